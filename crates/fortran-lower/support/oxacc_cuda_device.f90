! The modules of CUDA Fortran's device code. A procedure whose label starts with `ox_cuda_` is defined in a
! header that kernels include. One that gives a derived type receives the result's address first.

! The compiler itself knows the procedures of this one.
module cudadevice
  implicit none
  integer(4), parameter :: warpsize = 32
end module cudadevice

! Only for the pipeline procedures, which the compiler knows too. It has no matrix types.
module wmma
end module wmma

! `call syncthreads(group)` waits for a group.
module cooperative_groups
  implicit none

  type, bind(c) :: thread_group
    integer(4) :: size, rank
  end type thread_group

  type, bind(c) :: coalesced_group
    integer(4) :: size, rank
  end type coalesced_group

  type, bind(c) :: grid_group
    integer(4) :: size, rank
  end type grid_group

  interface
    type(thread_group) function this_thread_block() bind(c, name='ox_cuda_this_thread_block')
      import :: thread_group
    end function this_thread_block

    type(coalesced_group) function this_warp() bind(c, name='ox_cuda_this_warp')
      import :: coalesced_group
    end function this_warp

    type(grid_group) function this_grid() bind(c, name='ox_cuda_this_grid')
      import :: grid_group
    end function this_grid
  end interface
end module cooperative_groups

module curand_device
  implicit none

  type, bind(c) :: curandStateXORWOW
    integer(4) :: d, v(5), boxmuller_flag, boxmuller_flag_double
    real(4) :: boxmuller_extra
    real(8) :: boxmuller_extra_double
  end type curandStateXORWOW

  interface curand_init
    subroutine curand_init(seed, sequence, offset, state) bind(c, name='ox_cuda_curand_init')
      import :: curandStateXORWOW
      integer(8), value :: seed, sequence, offset
      type(curandStateXORWOW), intent(out) :: state
    end subroutine curand_init

    subroutine ox_curand_init_i32(seed, sequence, offset, state) bind(c, name='ox_cuda_curand_init_i32')
      import :: curandStateXORWOW
      integer(4), value :: seed, sequence, offset
      type(curandStateXORWOW), intent(out) :: state
    end subroutine ox_curand_init_i32
  end interface

  interface
    integer(4) function curand(state) bind(c, name='ox_cuda_curand')
      import :: curandStateXORWOW
      type(curandStateXORWOW) :: state
    end function curand

    real(4) function curand_uniform(state) bind(c, name='ox_cuda_curand_uniform')
      import :: curandStateXORWOW
      type(curandStateXORWOW) :: state
    end function curand_uniform

    real(8) function curand_uniform_double(state) bind(c, name='ox_cuda_curand_uniform_double')
      import :: curandStateXORWOW
      type(curandStateXORWOW) :: state
    end function curand_uniform_double

    real(4) function curand_normal(state) bind(c, name='ox_cuda_curand_normal')
      import :: curandStateXORWOW
      type(curandStateXORWOW) :: state
    end function curand_normal

    real(8) function curand_normal_double(state) bind(c, name='ox_cuda_curand_normal_double')
      import :: curandStateXORWOW
      type(curandStateXORWOW) :: state
    end function curand_normal_double
  end interface
end module curand_device

! The device address of the word in which grid barriers count their blocks.
integer(8) function oxacc_grid_counter() bind(c)
  use oxacc_support, only: oxacc_cuda_adopt, oxacc_nul
  use, intrinsic :: iso_c_binding
  implicit none
  integer(8), parameter :: device_memory = 1, with_value_on_each_device = 5
  integer(8), save, target :: address = 0
  interface
    integer(c_int64_t) function calloc(count, bytes) bind(c)
      import :: c_int64_t
      integer(c_int64_t), value :: count, bytes
    end function calloc
  end interface
  if (address == 0) then
    address = calloc(1_8, 4_8)
    if (oxacc_cuda_adopt(loc(address), 4_8, device_memory, with_value_on_each_device, 'a grid barrier'//oxacc_nul) /= 0) error stop
  end if
  oxacc_grid_counter = address
end function oxacc_grid_counter
