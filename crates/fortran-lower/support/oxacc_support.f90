! What the code that stands for a directive needs.

! Each intrinsic is here for the scopes in which the user has given its name to something else.
module oxacc_intrinsics
  use, intrinsic :: iso_c_binding, only: oxacc_null => c_null_ptr
  implicit none
  intrinsic :: allocated, any, associated, is_contiguous, lbound, len, loc, min, move_alloc, present, size, &
    storage_size, transfer, ubound
end module oxacc_intrinsics

module oxacc_support
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t
  implicit none
  private
  public :: oxacc_site, oxacc_pure_site, oxacc_at, oxacc_stride, oxacc_aim, oxacc_fence
  public :: oxacc_at_intrinsic, oxacc_at_any_rank, oxacc_dynamic_type, oxacc_dynamic_bytes
  public :: oxacc_cuda_adopt, oxacc_cuda_assign, oxacc_cuda_configure, oxacc_cuda_wait, oxacc_grid_counter
  public :: oxacc_cuda_borrow, oxacc_cuda_disown, oxacc_cuda_present

  character, parameter, public :: oxacc_nul = achar(0)

  ! `target` tells the optimiser that a call may touch whatever an argument leads to.
  abstract interface
    subroutine oxacc_site(operands) bind(c)
      import :: c_int64_t
      integer(c_int64_t), intent(inout), target :: operands(*)
    end subroutine oxacc_site

    ! Only for where Fortran demands it. Elsewhere gfortran would infer that the caller is pure too,
    ! and drop or move calls of it.
    pure subroutine oxacc_pure_site(operands) bind(c)
      import :: c_int64_t
      integer(c_int64_t), intent(inout), target :: operands(*)
    end subroutine oxacc_pure_site
  end interface

  interface
    ! The address of a scalar or an element of a derived type or class, with no copy made.
    pure integer(8) function oxacc_at(x)
      class(*), intent(in), target :: x
    end function oxacc_at

    ! The same for an intrinsic type. A `class(*)` dummy would get a wrong address for an external function's result.
    pure integer(8) function oxacc_at_intrinsic(x)
      type(*), intent(in), target :: x
    end function oxacc_at_intrinsic

    ! The address of an array of assumed rank, which must have no gaps. `what` names it in a message.
    pure integer(8) function oxacc_at_any_rank(x, what)
      type(*), intent(in), target :: x(..)
      character(*), intent(in) :: what
    end function oxacc_at_any_rank

    ! gfortran's hash of the type.
    pure integer(8) function oxacc_dynamic_type(x)
      class(*), intent(in), target :: x
    end function oxacc_dynamic_type

    pure integer(8) function oxacc_dynamic_bytes(x)
      class(*), intent(in), target :: x
    end function oxacc_dynamic_bytes

    ! How many elements of `bytes` each make up `distance`. `what` names the array in a message.
    pure integer(8) function oxacc_stride(distance, bytes, what)
      integer(8), value :: distance, bytes
      character(*), intent(in) :: what
    end function oxacc_stride

    ! Fills in the pointer whose descriptor is at `descriptor`. `layout` holds the bytes in an element,
    ! gfortran's code for its type and the rank, then each dimension's lower bound, extent and stride.
    pure subroutine oxacc_aim(descriptor, address, layout)
      integer(8), intent(in), target :: descriptor, address, layout(*)
    end subroutine oxacc_aim

    ! Does nothing, where the optimiser cannot see it.
    pure subroutine oxacc_fence(address)
      integer(8), intent(in), target :: address
    end subroutine oxacc_fence
  end interface

  ! For CUDA Fortran.
  interface
    integer(c_int) function oxacc_cuda_adopt(holder, bytes, kind, flags, place) bind(c, name='ox_cuda_adopt')
      import :: c_char, c_int, c_int64_t
      integer(c_int64_t), value :: holder, bytes, kind, flags
      character(kind=c_char), intent(in) :: place(*)
    end function oxacc_cuda_adopt

    pure subroutine oxacc_cuda_disown(holder) bind(c, name='ox_cuda_disown')
      import :: c_int64_t
      integer(c_int64_t), intent(inout), target :: holder
    end subroutine oxacc_cuda_disown

    pure subroutine oxacc_cuda_borrow(holder, lender, bytes) bind(c, name='ox_cuda_borrow')
      import :: c_int64_t
      integer(c_int64_t), intent(inout), target :: holder, lender
      integer(c_int64_t), value :: bytes
    end subroutine oxacc_cuda_borrow

    integer(c_int64_t) function oxacc_cuda_present(host, place) bind(c, name='ox_cuda_present')
      import :: c_char, c_int64_t
      integer(c_int64_t), value :: host
      character(kind=c_char), intent(in) :: place(*)
    end function oxacc_cuda_present

    pure subroutine oxacc_cuda_assign(to, from, place) bind(c, name='ox_cuda_assign')
      import :: c_char, c_int64_t
      integer(c_int64_t), intent(inout), target :: to(*), from(*)
      character(kind=c_char), intent(in) :: place(*)
    end subroutine oxacc_cuda_assign

    pure subroutine oxacc_cuda_configure(chevrons) bind(c, name='ox_cuda_configure')
      import :: c_int64_t
      integer(c_int64_t), intent(in) :: chevrons(8)
    end subroutine oxacc_cuda_configure

    pure subroutine oxacc_cuda_wait() bind(c, name='ox_cuda_wait')
    end subroutine oxacc_cuda_wait

    integer(8) function oxacc_grid_counter() bind(c)
    end function oxacc_grid_counter
  end interface
end module oxacc_support
