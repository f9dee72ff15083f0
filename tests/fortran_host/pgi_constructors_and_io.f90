! NVIDIA's compiler takes mixed constructors and arguments, real bounds of an implied do, `name=`, formats with no widths, and
! list-directed output that does not advance.
! output: step 2  PASS
program pgi_constructors_and_io
  implicit none
  real :: last = 3.5
  character(12) :: text = '42'
  character(4), parameter :: ways(2) = ['up', 'down']
  real(8) :: wide = -0.1d0
  integer :: i, unit
  if (any([0.5, -1] /= [0.5, -1.0]) .or. sum([(i, i = 1, last)]) /= 6) error stop 1
  if (any(ways /= ['up  ', 'down']) .or. sum([0.5, wide]) /= 0.5d0 + wide) error stop 4
  if (sign(2.0, wide) /= -2 .or. max(wide, -1, 0) /= 0 .or. mod(last, 2) /= 1.5 .or. sign(1, -2_8**40) /= -1) error stop 5
  if (sum([0.5, 1, (real(i), i = 1, 2)]) /= 4.5 .or. sum([(i, 0.25d0, i = 1, 2)]) /= 3.5) error stop 6
  if (1/sngl(1 + 3) /= 0.25) error stop 15
  read (text, '(i)') i
  if (i /= 42) error stop 2
  open (newunit=unit, name='/dev/null')
  inquire (unit, name=text)
  if (text /= '/dev/null') error stop 3
  write (*, *, advance='no') 'step', 2
  print *, 'PASS'
end program pgi_constructors_and_io
