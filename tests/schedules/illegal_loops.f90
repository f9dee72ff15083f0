! What OpenACC forbids of loops is an error on the user's line.
subroutine illegal_loops(a, b, n)
  implicit none
  integer :: n, a(n, n), b(*), i, j
  !$acc routine(elsewhere) vector
  !$acc parallel loop vector
  do j = 1, n
    call elsewhere(a(1, j))  ! error: of another file cannot be called in a `vector` loop
  end do
  !$acc parallel loop vector
  do j = 1, n
    !$acc loop gang ! error: a `gang` loop cannot stand in a `vector` loop
    do i = 1, n
      a(i, j) = 0
    end do
  end do
  !$acc parallel loop collapse(2)
  do j = 1, n
    do i = 1, j ! error: the bounds of a collapsed loop must not change
      a(i, j) = 0
    end do
  end do
  !$acc parallel loop collapse(2) ! error: collapsed loops must be tightly nested
  do j = 1, n
    a(1, j) = 1
    do i = 2, n
      a(i, j) = 0
    end do
  end do
  !$acc parallel loop
  do i = 1, n
    if (a(i, 1) == 0) exit ! error: this jumps out of a parallel loop
  end do
  !$acc parallel loop default(none) firstprivate(n) ! error: `a` needs a data clause
  do i = 1, n
    a(i, 1) = 0
  end do
  !$acc parallel loop private(b) ! error: the size of `b` is unknown
  do i = 1, n
    b(1) = i
  end do
end subroutine
