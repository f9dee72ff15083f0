! A routine sees what a loop writes to a global, though the loop's scope has no `declare` for it.
module table
  integer :: sums(600) = 0
contains
  integer function sum_before(i)
    !$acc routine seq
    sum_before = sums(i - 1)
  end function
end module

integer function step_before(i)
  !$acc routine seq
  integer :: earlier(600)
  common /stairs/ earlier
  !$acc declare create(/stairs/)
  step_before = earlier(i - 1)
end function

program undeclared_globals
  use table
  integer :: steps(600), step_before
  common /stairs/ steps
  !$acc kernels
  steps(1) = 2
  do i = 2, 600
    steps(i) = step_before(i) + 2
  end do
  do i = 2, 600
    sums(i) = sum_before(i) + steps(i)
  end do
  !$acc end kernels
  if (sums(600) /= 600*601 - 2) error stop 1
  print '(a)', 'PASS'
end program
