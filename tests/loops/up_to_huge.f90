! A loop may end at the largest integer, although its index cannot step past it.
program up_to_huge
  implicit none
  call narrow(huge(0), -huge(0) - 1)
  call wide(huge(0_8))
  print '(a)', 'PASS'

contains

  subroutine narrow(top, bottom)
    integer, intent(in) :: top, bottom
    integer :: counts(4, 64), a(top - 300:top), i, j, total
    counts = 0
    !$acc parallel loop
    do j = 1, 64
      !$acc loop seq
      do i = top - 3, top
        counts(1, j) = counts(1, j) + (top - i)
      end do
      !$acc loop seq
      do i = top - 9, top - 1, 4
        counts(2, j) = counts(2, j) + (top - i)
      end do
      !$acc loop seq
      do i = bottom + 4, bottom, -1
        counts(3, j) = counts(3, j) + (i - bottom)
      end do
      counts(4, j) = last_digits(top - 20, top)
    end do
    if (any(counts /= spread([6, 15, 10, 97], 2, 64))) error stop 1

    !$acc parallel loop
    do i = top - 300, top
      a(i) = top - i
    end do
    if (sum(a) /= 45150) error stop 2

    total = 0
    !$acc parallel loop gang reduction(+:total)
    do j = 1, 4
      !$acc loop vector reduction(+:total)
      do i = top - 50*j, top, 2
        total = total + 1
      end do
    end do
    if (total /= 254) error stop 3

    ! The host runs the outer loop.
    !$acc kernels
    !$acc loop seq
    do i = top - 2, top
      a = a(top:top - 300:-1) + 1
    end do
    !$acc end kernels
    if (a(top) /= 303) error stop 4
  end subroutine

  pure integer function last_digits(first, last)
    !$acc routine seq
    integer, intent(in) :: first, last
    integer :: i
    last_digits = 0
    do i = first, last
      last_digits = last_digits + mod(i, 10)
    end do
  end function

  subroutine wide(top)
    integer(8), intent(in) :: top
    integer(8) :: i, total
    total = 0
    !$acc serial copy(total)
    do i = top - 5, top
      total = total + (top - i)
    end do
    !$acc end serial
    !$acc parallel loop reduction(+:total)
    do i = top - 100, top
      total = total + (top - i)
    end do
    if (total /= 5065) error stop 5
  end subroutine
end program
