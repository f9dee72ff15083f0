! NVIDIA's modules for OpenACC programs.

module accel_lib
  use openacc
  use openacc, only: acc_set_device_type, acc_set_device => acc_set_device_type
  implicit none
  interface
    integer(8) function acc_get_memory() bind(c)
    end function
    integer(8) function acc_get_free_memory() bind(c)
    end function
  end interface
end module accel_lib

module openacc_curand
  use curand_device
end module openacc_curand
