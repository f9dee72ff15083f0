! The C library's mathematical functions, for host and device code.
#define BOTH(name, dummies) \
  interface name; \
    pure real(8) function name(dummies) bind(c); real(8), value :: dummies; end function; \
    pure real(4) function name/**/f(dummies) bind(c); real(4), value :: dummies; end function; \
  end interface
#define ONE x
#define TWO x, y
#define THREE x, y, z
module libm
  implicit none
  BOTH(cbrt, ONE)
  BOTH(ceil, ONE)
  BOTH(erf, ONE)
  BOTH(erfc, ONE)
  BOTH(exp2, ONE)
  BOTH(expm1, ONE)
  BOTH(fabs, ONE)
  BOTH(floor, ONE)
  BOTH(lgamma, ONE)
  BOTH(log1p, ONE)
  BOTH(log2, ONE)
  BOTH(rint, ONE)
  BOTH(round, ONE)
  BOTH(tgamma, ONE)
  BOTH(trunc, ONE)
  BOTH(copysign, TWO)
  BOTH(fmax, TWO)
  BOTH(fmin, TWO)
  BOTH(fmod, TWO)
  BOTH(pow, TWO)
  BOTH(fma, THREE)
end module libm
