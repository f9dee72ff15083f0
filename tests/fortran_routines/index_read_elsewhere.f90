! A routine or a pointer that reaches a loop's index sees each of its values.
module indices
  implicit none
  integer :: level = 100
  !$acc declare create(level)
contains
  integer function current_level()
    !$acc routine seq
    current_level = level
  end function

  integer function through_routine()
    !$acc routine seq
    through_routine = 0
    do level = 1, 4
      through_routine = through_routine + current_level()
    end do
  end function

  integer function through_pointer()
    !$acc routine seq
    integer, target :: j
    integer, pointer :: p
    through_pointer = 0
    p => j
    do j = 1, 4
      through_pointer = through_pointer + p
    end do
  end function
end module

program index_read_elsewhere
  use indices
  implicit none
  integer :: sums(2)
  !$acc serial copyout(sums)
  sums = [through_routine(), through_pointer()]
  !$acc end serial
  !$acc update self(level)
  if (any(sums /= 10) .or. level /= 5) error stop 1
  print '(a)', 'PASS'
end program
