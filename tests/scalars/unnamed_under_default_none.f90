! Scalars with no clause follow the usual rules, as with NVIDIA's compilers.
program unnamed_under_default_none
  implicit none
  integer :: a(9), i, step, square, total
  step = 2
  !$acc parallel loop default(none) copyout(a)  ! warning: wants a clause for each scalar too: `step`
  do i = 1, 9
    square = i*i
    a(i) = step*square
  end do
  !$acc kernels default(none) copyin(a)  ! warning: `step`
  total = sum(a)/step
  !$acc end kernels
  if (total /= 285) error stop 1
  print '(a)', 'PASS'
end program
