! `oxacc_same(x)` is the variable `x`, in a form that gfortran can pass to a `class(*)` dummy.
module oxacc_results
  implicit none
  interface oxacc_same
    module procedure same_i4, same_i8, same_r4, same_r8
  end interface
contains
  function same_i4(x) result(same)
    integer(4), target :: x
    integer(4), pointer :: same
    same => x
  end function

  function same_i8(x) result(same)
    integer(8), target :: x
    integer(8), pointer :: same
    same => x
  end function

  function same_r4(x) result(same)
    real(4), target :: x
    real(4), pointer :: same
    same => x
  end function

  function same_r8(x) result(same)
    real(8), target :: x
    real(8), pointer :: same
    same => x
  end function
end module oxacc_results
