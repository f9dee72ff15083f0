! `use_device` gives the device address, with the variable's own bounds and strides.
module device_side
  implicit none
contains
  subroutine fill(a, n, value)
    integer :: n, i
    real :: a(n), value
    !$acc parallel loop deviceptr(a)
    do i = 1, n
      a(i) = value
    end do
  end subroutine
  subroutine relay(a, maybe)
    real :: a(2, *)
    real, optional :: maybe(:)
    !$acc host_data use_device(a, maybe, a)
    if (.not. present(maybe)) call fill(a(1, 2), 2, 9.0)
    !$acc end host_data
  end subroutine
end module
program host_data
  use device_side
  implicit none
  type holder
    real, allocatable :: r(:)
  end type
  type(holder) :: v
  real, allocatable :: a(:, :)
  real :: absent(2) = 0
  integer :: i
  allocate (a(0:1, -1:1), v%r(4), source=0.0)
  !$acc data copy(a, v%r)
  !$acc host_data use_device(a, v%r)
  if (.not. allocated(a) .or. any(lbound(a) /= [0, -1]) .or. size(a) /= 6) error stop 1
  call fill(a(:, -1), 2, 1.0)
  call fill(v%r(2:3), 2, 2.0)
  !$acc parallel loop deviceptr(a)
  do i = 0, 1
    a(i, 1) = 3
  end do
  !$acc end host_data
  call relay(a)
  !$acc end data
  !$acc host_data use_device(absent) if_present
  absent(1) = 4
  !$acc end host_data
  if (any(reshape(a, [6]) /= [1, 1, 9, 9, 3, 3]) .or. any(v%r /= [0, 2, 2, 0]) .or. absent(1) /= 4) error stop 2
  print '(a)', 'PASS'
end program
