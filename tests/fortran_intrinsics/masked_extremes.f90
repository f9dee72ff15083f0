! An infinity that passes the mask is the extreme. Only a mask that passes nothing gives `huge`.
program masked_extremes
  use ieee_arithmetic
  implicit none
  real :: a(300, 3), lowest, whole(3), columns(3), least(3), inner(3)
  logical :: passes(300, 3)
  integer :: j

  lowest = ieee_value(1., ieee_negative_inf)
  a = lowest
  a(7, 3) = -2
  a(8, :) = 5
  passes = a < 0
  passes(:, 1) = .false.

  !$acc kernels
  whole(1) = maxval(a(:, 1), mask=passes(:, 1))
  whole(2) = maxval(a(:, 2), mask=passes(:, 2))
  whole(3) = maxval(a, mask=passes)
  columns = maxval(a, dim=1, mask=passes)
  least = minval(-a, dim=1, mask=passes)
  !$acc end kernels
  !$acc parallel loop
  do j = 1, 3
    inner(j) = maxval(a(:, j), mask=passes(:, j))
  end do

  associate (expected => [-huge(1.), lowest, -2.])
    if (any(whole /= expected)) error stop 'whole'
    if (any(columns /= expected)) error stop 'columns'
    if (any(least /= -expected)) error stop 'minval'
    if (any(inner /= expected)) error stop 'in a loop'
  end associate
  print '(a)', 'PASS'
end program
