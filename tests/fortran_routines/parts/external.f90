module shared_data
  implicit none
  real(8), allocatable :: table(:)
  !$acc declare create(table)
contains
  !$acc routine seq
  pure real(8) function look_up(i)
    integer, intent(in) :: i
    look_up = table(i)
  end function
end module
subroutine add_gain(x, n)
  !$acc routine seq
  common /gains/ offset, gain
  !$acc declare create(/gains/)
  dimension x(*)
  do i = 1, n
    x(i) = gain*x(i) + offset
  end do
end subroutine
!$acc routine seq
function twice(x)
  intent(in) :: x
  twice = 2*x
end function
