! Matrix products that add to their result in place: with few iterations and with many, with no trips, with a
! total that the loop also reads under another name, and with one that it sets before it reads it.
! remark: 4 iterations a thread
! remark: that the inner loop updates stays in a register
program running_totals
  implicit none
  call check(9, 11, 5)
  call check(70, 45, 13)
  call check(70, 45, 0)
  call check(601, 463, 2)
  print '(a)', 'PASS'
contains
  subroutine check(m, n, inner)
    integer, intent(in) :: m, n, inner
    integer :: a(m, inner), b(inner, n), c(m, n), d(m, n, 2), want(m, n), i, j, k, last
    a = reshape([(mod(7 * i, 11), i = 1, size(a))], shape(a))
    b = reshape([(mod(5 * i, 13), i = 1, size(b))], shape(b))
    want = matmul(a, b)
    c = 1
    d = 0
    last = size(d, 3)
    !$acc parallel loop collapse(2)
    do j = 1, n
      do i = 1, m
        do k = 1, inner
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
    if (any(c /= want + 1)) error stop 1

    !$acc parallel loop collapse(2)
    do j = 1, n
      do i = 1, m
        !$acc loop seq
        do k = 1, inner
          d(i, j, 2) = d(i, j, 2) + a(i, k) * b(k, j)
          c(i, j) = d(i, j, last)
        end do
      end do
    end do
    if (any(d(:, :, 2) /= want) .or. inner > 0 .and. any(c /= want)) error stop 2
  end subroutine
end program
