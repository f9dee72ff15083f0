! The procedures behind the interfaces in oxacc_support. They are apart from those, as `loc` is not pure.

integer(8) function oxacc_at(x)
  implicit none
  class(*), intent(in), target :: x
  oxacc_at = loc(x)
end function oxacc_at

integer(8) function oxacc_at_intrinsic(x)
  implicit none
  integer(1), intent(in), target :: x
  oxacc_at_intrinsic = loc(x)
end function oxacc_at_intrinsic

integer(8) function oxacc_at_any_rank(x, what)
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  type(*), intent(in), target :: x(..)
  character(*), intent(in) :: what
  oxacc_at_any_rank = 0
  if (size(x, kind=8) == 0) return
  oxacc_at_any_rank = transfer(c_loc(x), 0_8)
  if (size(x, kind=8) > 0 .and. is_contiguous(x)) return
  write (error_unit, '(2a)') what, ' cannot go to the device: an assumed-rank array must be contiguous and of known size'
  stop 1, quiet=.true.
end function oxacc_at_any_rank

! A caller passes a `class(*)`: the address of the data, then that of the type's table, which starts with the hash.
integer(8) function oxacc_dynamic_type(x)
  use, intrinsic :: iso_c_binding
  implicit none
  type(c_ptr), intent(in) :: x(2)
  integer(4), pointer :: hash
  call c_f_pointer(x(2), hash)
  oxacc_dynamic_type = hash
end function oxacc_dynamic_type

integer(8) function oxacc_dynamic_bytes(x)
  implicit none
  class(*), intent(in), target :: x
  oxacc_dynamic_bytes = storage_size(x, 8)/8
end function oxacc_dynamic_bytes

! A caller declares `x` as the pointer or allocatable that it passes, and so passes the descriptor itself.
integer(8) function oxacc_descriptor(x)
  implicit none
  integer(8), intent(in), target :: x
  oxacc_descriptor = loc(x)
end function oxacc_descriptor

! Likewise for an allocatable or assumed-shape array. `request` holds its rank, 1 if it is allocatable, and a count of
! pairs. Each pair says which of `operands` is to get which of the facts: the descriptor's address, whether it is
! allocated, the data's address, and then each dimension's lower bound, extent and stride.
subroutine oxacc_read_descriptor(x, request, operands)
  implicit none
  integer(8), intent(in), target :: x(*)
  integer(8), intent(in) :: request(*)
  integer(8), intent(inout) :: operands(*)
  integer(8) :: facts(3 + 3*15), d, pair
  facts(1:3) = [loc(x), 1_8, x(1)]
  do d = 1, request(1)
    associate (stride => x(3*d + 3), lower => x(3*d + 4), upper => x(3*d + 5))
      ! gfortran takes a stride of 0 for 1.
      facts(3*d + 1:3*d + 3) = [lower, upper - lower + 1, merge(stride, 1_8, upper > lower .and. stride /= 0)]
      if (upper < lower) then
        facts(3) = 0
        facts(3*d + 1:3*d + 2) = [1, 0]
      end if
    end associate
  end do
  if (request(2) == 1 .and. x(1) == 0) facts(2:) = 0
  do pair = 1, request(3)
    operands(request(2*pair + 2)) = facts(request(2*pair + 3))
  end do
end subroutine oxacc_read_descriptor

integer(8) function oxacc_stride(distance, bytes, what)
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  integer(8), value :: distance, bytes
  character(*), intent(in) :: what
  oxacc_stride = distance/max(bytes, 1_8)
  if (oxacc_stride*bytes == distance) return
  write (error_unit, '(2a)') what, ' cannot go to the device: its elements are not a whole number of elements apart'
  stop 1, quiet=.true.
end function oxacc_stride

subroutine oxacc_aim(descriptor, address, layout)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(8), intent(in), target :: descriptor, address, layout(*)
  integer(8), pointer :: words(:)
  integer(8) :: d
  associate (bytes => layout(1), type_code => layout(2), rank => layout(3))
    call c_f_pointer(transfer(descriptor, c_null_ptr), words, [5 + 3*rank])
    words(1) = address
    if (rank == 0) return
    words(2:5) = [0_8, bytes, shiftl(rank, 32) + shiftl(type_code, 40), bytes]
    do d = 1, rank
      associate (lower => layout(3*d + 1), extent => layout(3*d + 2), stride => layout(3*d + 3))
        words(3*d + 3:3*d + 5) = [stride, lower, lower + extent - 1]
        words(2) = words(2) - lower*stride
      end associate
    end do
  end associate
end subroutine oxacc_aim

subroutine oxacc_fence(address)
  implicit none
  integer(8), intent(in), target :: address
end subroutine oxacc_fence
