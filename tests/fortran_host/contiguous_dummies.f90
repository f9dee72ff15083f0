! An actual with no gaps reaches a `contiguous` dummy in place, and so is present. One with gaps still works.
module steps
  implicit none
  type stepper
    real, pointer :: u(:, :)
  contains
    procedure, nopass :: bound
  end type
contains
  subroutine relay(a, unused)
    real, contiguous, intent(inout) :: a(:)
    real, contiguous, optional :: unused(:)
    if (present(unused)) error stop 1
    call bound(a)
  end subroutine
  subroutine bound(a)
    real, contiguous, intent(inout) :: a(:)
    !$acc kernels present(a)
    a = a + 1
    !$acc end kernels
  end subroutine
  real function total(a)
    real, &  ! a comment, with a comma
      contiguous, intent(in) :: a(:)
    integer :: i
    total = 0
    !$acc parallel loop present(a) reduction(+:total)
    do i = 1, size(a)
      total = total + a(i)
    end do
  end function
  subroutine relay_columns(a)
    real, contiguous :: a(:, :)
    call bound(a(:, size(a, 2)))
  end subroutine
  subroutine number(a)
    real, contiguous :: a(:, :)
    a = size(a)
  end subroutine
  subroutine negate(a)
    real, contiguous :: a(:)
    a = -a
  end subroutine
end module
program contiguous_dummies
  use steps
  implicit none
  type(stepper) :: s
  real, pointer :: p(:), none(:) => null()
  real :: cube(0:2, 2, 2) = 0
  integer :: top = 2
  !$acc data copy(cube)
  call relay_columns(cube(0:top, 1:top, 2))
  call relay_columns(cube(:top, :1, 1))
  !$acc end data
  call number(cube(1:top, :, 1))
  if (any(reshape(cube, [12]) /= [1, 4, 4, 0, 4, 4, 0, 0, 0, 1, 1, 1])) error stop 4
  allocate (s%u(0:2, 2), source=0.0)
  p => s%u(:, 1)
  !$acc data copy(s%u)
  call relay(p, none)
  if (size(p) == 3) call s%bound(a=s%u(:, 2))
  call s%bound(p(2:))
  if (total(p) /= 5) error stop 2
  !$acc end data
  p => s%u(1, :)
  call negate(p)
  if (any(reshape(s%u, [6]) /= [1, -2, 2, 1, -1, 1])) error stop 3
  print '(a)', 'PASS'
end program
