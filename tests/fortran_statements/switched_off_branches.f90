! A branch that constants rule out may hold what a device cannot do, and needs none of its data.
program switched_off_branches
  implicit none
  logical, parameter :: debug = .false.
  integer, parameter :: verbosity = 1
  integer :: a(50), trace(50), unit, i
  !$acc parallel loop default(present) copyout(a)
  do i = 1, 50
    if (debug) call flush(unit)
    if (i == 3 .and. (verbosity > 2 .or. debug)) then
      write (unit, *) trace(i)
    else if (i > 40) then
      a(i) = 0
    else if (.not. debug .or. i == 1) then
      a(i) = i
    else
      call undefined(trace)
    end if
  end do
  if (sum(a) /= 820) error stop 1
  print '(a)', 'PASS'
end program
