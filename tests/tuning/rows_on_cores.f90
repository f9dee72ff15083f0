! What CPU forms do to a row: split it at a test of the index, and run neighbours through inner loops together.
! devices: multicore
! remark: shared among the cores; SIMD where its statements allow
! remark: shared among the cores; 32 iterations go through the inner loops together
! remark: shared among the cores; 4 iterations go through the inner loops together
! remark: Rows are split where a test of the index changes
! remark: A short row is never split between cores
! remark: Rows that adjoin in memory run as one loop
! remark: Large planes are taken in strips that fit a core's cache
! remark: shared among the cores; 512 iterations go through the inner loops together
! remark: Each core sweeps through whole slabs
program rows_on_cores
  use ieee_arithmetic, only: ieee_value, ieee_quiet_nan
  implicit none
  integer :: low, high
  do low = -3, 203, 103
    do high = -1, 202, 29
      call edges(200, 150, low, high)
    end do
  end do
  call private_columns(75, 1, 19)
  call private_columns(33, -2, 5000)
  call chains(39, 21)
  call strips(1100, 53, 4)
  call least_of_numbers(1001)
  call vertical_sweeps(1, 30, 4)
  call vertical_sweeps(1100, 3, 9)
  call short_rows(1)
  call short_rows(101)
  print '(a)', 'PASS'
contains
  subroutine vertical_sweeps(n, m, levels)
    integer, intent(in) :: n, m, levels
    integer :: w(n, m, levels), i, j, k, carried
    w = reshape([(((i + j, i = 1, n), j = 1, m), k = 1, levels)], shape(w))
    !$acc parallel loop
    do j = 1, m
      !$acc loop seq
      do k = 2, levels
        !$acc loop
        do i = 1, n
          w(i, j, k) = w(i, j, k) + w(i, j, k - 1)
        end do
      end do
      !$acc loop seq
      do k = 1, levels - 1
        !$acc loop
        do i = 1, n
          w(i, j, k) = w(i, j, k + 1) - w(i, j, k)
        end do
      end do
    end do
    !$acc parallel loop collapse(2)
    do j = 1, m
      do i = 1, n
        carried = i
        do k = 1, levels - 1
          carried = carried + w(i, j, k)
          w(i, j, k) = carried
        end do
      end do
    end do
    if (any(w /= reshape([(((merge(i, 0, k < levels) + k * (i + j), i = 1, n), j = 1, m), k = 1, levels)], shape(w)))) error stop 30
  end subroutine

  subroutine short_rows(n)
    integer, intent(in) :: n
    integer :: a(7, n, n), i, j, m, total
    a = 0
    total = 0
    !$acc parallel loop collapse(3) reduction(+:total)
    do j = n, 1, -1
      do i = 1, n
        do m = 2, 6
          a(m, i, j) = a(m, i, j) + m + i - j
          total = total + m
        end do
      end do
    end do
    if (any(a(2:6, :, :) /= reshape([(((m + i - j, m = 2, 6), i = 1, n), j = 1, n)], [5, n, n]))) error stop 20
    if (any(a(1::6, :, :) /= 0) .or. total /= 20 * n * n) error stop 21
  end subroutine

  subroutine edges(n, m, low, high)
    integer, intent(in) :: n, m, low, high
    integer :: a(n, m), want(n, m), i, j
    a = 0
    want = reshape([((merge(i + 1, -j, i > low .and. j /= 7 .and. i <= high), i = 1, n), j = 1, m)], [n, m])
    !$acc parallel loop collapse(2)
    do j = 1, m
      do i = 1, n
        if (i > low .and. j /= 7 .and. i <= high) then
          a(i, j) = a(i, j) + i + 1
        else
          a(i, j) = a(i, j) - j
        end if
      end do
    end do
    if (any(a /= want)) error stop 1
  end subroutine

  ! The second call's private array is too long for a batch.
  subroutine private_columns(n, bottom, top)
    integer, intent(in) :: n, bottom, top
    integer :: a(n, bottom:top), want(n, bottom:top), kept(2, bottom:top), i, k
    a = reshape([(mod(i, 13), i = 1, size(a))], shape(a))
    want = a(:, top:bottom:-1) + 2 * a
    !$acc parallel loop gang vector private(kept)
    do i = 1, n
      !$acc loop seq
      do k = bottom, top
        kept(1, k) = a(i, k)
        kept(2, k) = 2 * a(i, k)
      end do
      !$acc loop seq
      do k = bottom, top
        a(i, k) = kept(1, top + bottom - k) + kept(2, k)
      end do
    end do
    if (any(a /= want)) error stop 2
  end subroutine

  subroutine chains(n, m)
    integer, intent(in) :: n, m
    real(8) :: a(m, n), want(m, n), weights(m), sums(n), total
    integer :: i, k
    a = reshape([(mod(i, 7), i = 1, size(a))], shape(a))
    weights = [(k, k = 1, m)]
    want = reshape([((sum(a(:k, i)), k = 1, m), i = 1, n)], shape(a))
    !$acc parallel loop gang vector
    do i = 1, n
      !$acc loop seq
      do k = 2, m
        a(k, i) = a(k, i) + a(k - 1, i)
      end do
    end do
    !$acc parallel loop gang vector
    do i = 1, n
      total = 0
      !$acc loop seq
      do k = 1, m
        total = total + weights(k) * i
      end do
      sums(i) = total
    end do
    if (any(a /= want) .or. any(sums /= [(i * sum(weights), i = 1, n)])) error stop 3
  end subroutine

  ! The planes are cut into strips, and the last strip is short.
  subroutine strips(n, m, planes)
    integer, intent(in) :: n, m, planes
    integer, allocatable :: a(:, :, :), b(:, :, :)
    integer :: i, j, k
    allocate (a(n, m, 0:planes + 1), b(n, m, planes), source=1)
    do k = 0, planes + 1
      a(:, :, k) = spread([(j + 100*k, j = 1, m)], 1, n)
    end do
    !$acc parallel loop collapse(3)
    do k = 1, planes
      do j = 1, m
        do i = 1, n
          b(i, j, k) = b(i, j, k) + a(i, j, k - 1) + a(i, j, k) + a(i, j, k + 1)
        end do
      end do
    end do
    if (any(b /= 1 + 3*a(:, :, 1:planes))) error stop 5
  end subroutine

  ! As on the GPU, a minimum passes over NaNs.
  subroutine least_of_numbers(n)
    integer, intent(in) :: n
    real(8) :: a(n), twice(n), least
    integer :: i
    a = [(abs(i - 600) + 3, i = 1, n)]
    a(1::7) = ieee_value(least, ieee_quiet_nan)
    least = 1000
    !$acc parallel loop reduction(min:least)
    do i = 1, n
      twice(i) = 2 * a(i)
      least = min(least, a(i))
    end do
    if (least /= 3 .or. twice(600) /= 6) error stop 4
  end subroutine
end program
