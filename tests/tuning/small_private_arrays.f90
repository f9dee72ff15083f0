! A small private array leaves an iteration to one thread, and a private copy has no say in the order of a nest's axes.
! remark: Loop written out
! remark: loop particle: gang, worker
! remark: loop i: gang, vector /* blockIdx.x threadIdx.x */ contiguous in field
! no-remark: Staging
program small_private_arrays
  implicit none
  call stream_lattice(50)
  call push_particles(3, 700)
  call sum_levels(40, 5)
  call mirror_rows(70)
  print '(a)', 'PASS'
contains
  subroutine stream_lattice(n)
    integer, intent(in) :: n
    integer, parameter :: shift(19) = [0, 1, -1, 0, 0, 0, 0, 1, 1, -1, -1, 1, 1, -1, -1, 0, 0, 0, 0]
    integer :: old(0:n + 1, 19), new(n, 19), held(19), after(n), cell, direction
    old = reshape([(cell, cell = 1, size(old))], shape(old))
    !$acc parallel loop private(held)
    do cell = 1, n
      do direction = 1, 19
        held(direction) = old(cell - shift(direction), direction)
      end do
      !$acc loop seq
      do direction = 19, 1, -1
        new(cell, direction) = held(20 - direction)
      end do
      after(cell) = direction
    end do
    do direction = 1, 19
      if (any(new(:, 20 - direction) /= old(1 - shift(direction):n - shift(direction), direction))) error stop 1
    end do
    if (any(after /= 0)) error stop 2
  end subroutine

  subroutine push_particles(axes, n)
    integer, intent(in) :: axes, n
    integer :: speed(axes, n), push(3), energy, particle
    speed = spread([1, 2, 3], 2, n)
    energy = 0
    !$acc parallel loop private(push) reduction(+:energy)
    do particle = 1, n
      push = mod(particle, 2)
      speed(:, particle) = speed(:, particle) + push
      energy = energy + dot_product(speed(:, particle), speed(:, particle))
    end do
    if (energy /= n / 2 * (14 + 29)) error stop 3
  end subroutine

  subroutine mirror_rows(n)
    integer, intent(in) :: n
    integer :: rows(20, n), held(20), products(n), row, k
    rows = reshape([(mod(k, 13), k = 1, size(rows))], shape(rows))
    !$acc parallel loop gang vector private(held)
    do row = 1, n
      do k = 1, 20
        held(k) = rows(k, row)
      end do
      products(row) = dot_product(held, held(20:1:-1))
    end do
    if (any(products /= sum(rows * rows(20:1:-1, :), 1))) error stop 5
  end subroutine

  subroutine sum_levels(n, levels)
    integer, intent(in) :: n, levels
    integer :: field(n, n, levels), total(levels), i, j, k
    field = reshape([(mod(i, 11), i = 1, size(field))], shape(field))
    total = 0
    !$acc parallel loop collapse(3) reduction(+:total)
    do k = 1, levels
      do j = 1, n
        do i = 1, n
          total(k) = total(k) + field(i, j, k)
        end do
      end do
    end do
    if (any(total /= sum(sum(field, 1), 1))) error stop 4
  end subroutine
end program
