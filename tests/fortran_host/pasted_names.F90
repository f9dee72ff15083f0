! NVIDIA's preprocessor pastes with `##`, takes directives in capitals, and lets a macro name itself.
#DEFINE SUFFIXED(name) name##_gpu
#define BOTH(first, second) \
  first ## second
#define BANNER '## ##'
program pasted_names
  implicit none
  integer :: SUFFIXED(count) = 3
  integer :: grid(2, 3) = reshape([1, 2, 3, 4, 5, 6], [2, 3]), level = 0
#define grid(i, j) \
  grid(j, i)
#define level(k) level
  level(1) = grid(3, 1) + level(2)
#ifdef NEVER_DEFINED
  error stop 1
#endif
  if (level(1) /= 5) error stop 2
  if (BOTH(count,_gpu) /= 3 .or. len(BANNER) /= 5) error stop
  print '(a)', 'PASS'
end program pasted_names
