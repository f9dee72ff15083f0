! A region sees the bounds and strides that the host does, however an allocatable or an assumed-shape array lies.
module shapes
  implicit none
  type point
    real :: x, height
  end type
  type grid
    real, allocatable :: cells(:, :)
    real, pointer :: heights(:) => null()
  end type
contains
  subroutine check_assumed(x)
    real, intent(in) :: x(-2:, 0:)
    integer :: seen(4), i, j
    real :: total, expected
    total = 0
    !$acc serial copyout(seen) copy(total) present(x)
    seen = [lbound(x, 1), lbound(x, 2), size(x, 1), size(x, 2)]
    do j = lbound(x, 2), ubound(x, 2)
      do i = lbound(x, 1), ubound(x, 1)
        total = total + x(i, j) * (i + 3 * j)
      end do
    end do
    !$acc end serial
    if (any(seen /= [lbound(x), shape(x)])) error stop 'bounds of a dummy'
    expected = sum([((x(i, j) * (i + 3 * j), i = lbound(x, 1), ubound(x, 1)), j = lbound(x, 2), ubound(x, 2))])
    if (total /= expected) error stop 'elements of a dummy'
  end subroutine

  subroutine check_component(it)
    type(grid), intent(in) :: it
    integer :: seen(4)
    !$acc serial copyout(seen) copyin(it%cells)
    seen = 0
    if (allocated(it%cells)) seen = [lbound(it%cells, 1), lbound(it%cells, 2), ubound(it%cells, 1), size(it%cells, 2)]
    !$acc end serial
    if (.not. allocated(it%cells)) then
      if (any(seen /= 0)) error stop 'an unallocated component'
    else if (any(seen /= [lbound(it%cells), ubound(it%cells, 1), size(it%cells, 2)])) then
      error stop 'bounds of a component'
    end if
  end subroutine
end module

program bounds_from_descriptors
  use shapes
  implicit none
  real, allocatable :: a(:, :)
  type(grid) :: it
  type(point), target :: points(3)
  integer :: i

  allocate (a(-1:6, 3:9))
  a = reshape([(real(i), i = 1, size(a))], shape(a))
  !$acc data copyin(a)
  call check_assumed(a)
  call check_assumed(a(5:0:-2, 4:8:3))
  call check_assumed(a(2:2, 9:3:-1))
  call check_assumed(a(4:3, :))
  !$acc end data
  call check_assumed(reshape([real ::], [3, 0]))

  call check_component(it)
  allocate (it%cells(-4:-2, 7:8), source=1.0)
  call check_component(it)
  ! From here on, gfortran would pass a copy of any of its arrays.
  it%heights => points%height
  !$acc kernels copy(it%cells)
  it%cells(-4, 7) = 2
  !$acc end kernels
  if (it%cells(-4, 7) /= 2) error stop 'a component beside a pointer'
  deallocate (it%cells)
  call check_component(it)
  allocate (it%cells(5:2, 7:9))
  call check_component(it)
  print '(a)', 'PASS'
end program
