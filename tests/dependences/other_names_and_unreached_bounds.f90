! A scalar may have a second name, and a bound is not worked out unless its loop is reached.
module shared_storage
  implicit none
  integer, parameter :: n = 100
  integer :: shift
  common /settings/ shift
contains
  integer function both_parts()
    !$acc routine seq
    integer :: parts(2)
    common /pair/ parts
    !$acc declare create(/pair/)
    both_parts = parts(1) + parts(2)
  end function

  subroutine second_names()
    integer :: b(n), w(2), w1, w2, s, i, first, second
    equivalence (w(1), w1), (w(2), w2)
    common /pair/ first, second
    !$acc declare create(/pair/)
    w = 0
    !$acc kernels
    do i = 1, n
      w1 = i
      w2 = 2 * i
      b(i) = w(1) + w(2)
    end do
    !$acc end kernels
    if (any(b /= [(3 * i, i = 1, n)])) error stop 1
    s = 0
    associate (same => s)
      !$acc kernels
      do i = 1, n
        s = i
        b(i) = same
      end do
      !$acc end kernels
    end associate
    if (any(b /= [(i, i = 1, n)])) error stop 2
    !$acc kernels
    do i = 1, n
      first = i
      second = 1
      b(i) = both_parts()
    end do
    !$acc end kernels
    !$acc update self(first, second)
    if (any(b /= [(i + 1, i = 1, n)]) .or. first /= n) error stop 3
  end subroutine

  subroutine between_regions()
    integer :: before(n), after(n), i, same_shift
    common /settings/ same_shift
    shift = 1
    !$acc data copyout(before, after)
    !$acc parallel loop
    do i = 1, n
      before(i) = shift
    end do
    same_shift = 5
    !$acc parallel loop
    do i = 1, n
      after(i) = shift
    end do
    !$acc end data
    if (any(before /= 1) .or. any(after /= 5)) error stop 4
  end subroutine

  subroutine in_blocks(x, blocks)
    integer :: x(n, n), blocks, i, j
    !$acc parallel loop
    do i = 1, blocks
      !$acc loop
      do j = 1, n / blocks
        x(j, i) = x(j, i) + 1
      end do
    end do
    !$acc kernels
    do i = 1, blocks
      do j = 1, n / blocks
        x(j, n) = x(j, n) + i
      end do
    end do
    !$acc end kernels
  end subroutine
end module

program other_names_and_unreached_bounds
  use shared_storage
  implicit none
  integer :: x(n, n) = 0, blocks
  call second_names()
  call between_regions()
  do blocks = 0, 4, 4
    call in_blocks(x, blocks + command_argument_count())
  end do
  if (sum(x) /= n + 250) error stop 5
  print '(a)', 'PASS'
end program
