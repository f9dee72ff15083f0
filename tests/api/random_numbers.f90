! cuRAND's generator in a compute region, with a seed of the default kind.
program random_numbers
  use openacc_curand
  implicit none
  type(curandStateXORWOW) :: state
  real :: first(64)
  integer :: i
  !$acc parallel loop private(state)
  do i = 1, 64
    call curand_init(1234, i - 1, 0, state)
    first(i) = curand_uniform(state)
  end do
  if (abs(first(1) - 0.14546761) > 1e-7 .or. first(2) == first(1)) error stop 1
  print '(a)', 'PASS'
end program
