! A compute construct's own `copy` makes a module's scalar present for the routines that it calls.
module settings
  implicit none
  integer :: factor = 2, calls = 0
contains
  pure integer function scaled(number)
    !$acc routine seq
    integer, value :: number
    scaled = factor * number
  end function

  subroutine count_call()
    !$acc routine seq
    !$acc atomic update
    calls = calls + 1
  end subroutine
end module

program copy_of_a_routines_global
  use settings
  implicit none
  integer :: results(40), i
  factor = 3
  !$acc parallel loop copy(factor)
  do i = 1, 40
    results(i) = scaled(i)
  end do
  if (any(results /= [(3 * i, i = 1, 40)])) error stop 1

  !$acc parallel loop copy(factor, calls)
  do i = 1, 40
    results(i) = scaled(i) + factor
    call count_call()
  end do
  if (any(results /= [(3 * i + 3, i = 1, 40)]) .or. calls /= 40) error stop 2

  !$acc serial copy(factor)
  factor = 5
  results(1) = scaled(2)
  !$acc end serial
  if (results(1) /= 10 .or. factor /= 5) error stop 3
  print '(a)', 'PASS'
end program
