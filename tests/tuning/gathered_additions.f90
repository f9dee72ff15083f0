! Atomic additions that a block gathers first: bins inside and beyond its slots, a scalar, a subtraction,
! and an array too large for that to pay, alone and beside a small one.
! remark: Atomic additions to bins are gathered
! no-remark: Atomic additions to watched
program gathered_additions
  implicit none
  integer, parameter :: n = 20011, top = 3000
  integer :: bins(-5:top), want(-5:top), watched(2), nodes(0:3 * n), i, bin
  real(8) :: debt
  real :: zeros(0:9)

  bins = 1; want = 1; debt = 0.5d0; watched = 0
  do i = 1, n
    bin = mod(i * 7, top + 6) - 5
    want(bin) = want(bin) + mod(i, 3)
  end do
  !$acc parallel loop copy(debt)
  do i = 1, n
    bin = mod(i * 7, top + 6) - 5
    !$acc atomic
    bins(bin) = bins(bin) + mod(i, 3)
    !$acc atomic
    debt = debt - 2
  end do
  if (any(bins /= want) .or. debt /= 0.5d0 - 2 * n) error stop 1

  nodes = 0; bins = 0
  !$acc parallel loop
  do i = 0, 6 * n + 1
    !$acc atomic
    nodes(i / 2) = nodes(i / 2) + 1
  end do
  !$acc parallel loop
  do i = 0, 3 * n
    !$acc atomic
    nodes(i) = nodes(i) + i
    !$acc atomic
    bins(0) = bins(0) + 1
  end do
  if (any(nodes /= [(i + 2, i = 0, ubound(nodes, 1))]) .or. bins(0) /= 3 * n + 1) error stop 3

  !$acc parallel loop
  do i = 1, n
    !$acc atomic
    watched(1) = watched(1) + 1 + watched(2)
  end do
  if (watched(1) /= n) error stop 2

  ! A positive zero turns a negative one, and an element that gets nothing keeps its sign.
  zeros = sign(0.0, -1.0)
  !$acc parallel loop
  do i = 1, n
    !$acc atomic
    zeros(mod(i, 5)) = zeros(mod(i, 5)) + real(i - i)
  end do
  if (any(sign(1.0, zeros) /= [(merge(1, -1, i < 5), i = 0, 9)])) error stop 4
  print '(a)', 'PASS'
end program
