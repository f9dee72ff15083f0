subroutine @NAME@(n1, n2, n3, a1, b1, a2, b2, a3, b3, flat, r1, r2, r3, pick, scalars)
  integer, intent(in) :: n1, n2, n3
  integer :: a1(-2:n1+3), b1(-2:n2+3), a2(-2:n1+3, -2:n2+3), b2(-2:n2+3, -2:n3+3), pick(-2:n1+3), scalars(8)
  integer :: a3(-2:n1+3, -2:n2+3, -2:n3+3), b3(-2:n3+3, -2:n1+3, -2:n2+3), flat(0:(n1+6)*(n2+6)-1)
  real(8) :: r1(-2:n3+3), r2(-2:n1+3, -2:n3+3), r3(-2:n1+3, -2:n2+3, -2:n3+3), total
  integer :: turn, i0, i1, i2, i3, i4, s0, s1, s2, t0, t1, t2, t3, high, low, bits, row(-2:n1+3), few(4), many(19)
  s0 = scalars(1); s1 = scalars(2); s2 = scalars(3); total = scalars(4); high = 50; low = 50; bits = 5
@BODY@
  scalars = [s0, s1, s2, int(mod(total, 1000003d0)), high, low, bits, 0]
end subroutine
