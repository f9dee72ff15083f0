! A directive may be the first thing in an OpenMP construct.
! flags: -mp
program first_in_openmp_construct
  implicit none
  real :: a(8)
  integer :: threads
  a = 1
  threads = 0
  !$omp parallel num_threads(2) default(none) shared(a, threads)
  !$acc wait
  !$omp critical
  !$acc kernels
  a = a + 1
  !$acc end kernels
  threads = threads + 1
  !$omp end critical
  !$omp end parallel
  if (threads /= 2 .or. any(a /= 3)) error stop 'each thread adds 1'
  print '(a)', 'PASS'
end program
