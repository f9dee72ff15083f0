! A level that is repeated further in still gives the sequential result.
program repeated_levels
  implicit none
  integer :: q(40, 6, 50), total, row, column, i, j, k
  q = 1
  total = 0
  !$acc parallel reduction(+:total, row, column)
  !$acc loop gang reduction(+:total)
  do j = 1, 6
    row = 0
    !$acc loop vector reduction(+:row)
    do i = 1, 40
      column = 0
      !$acc loop vector reduction(+:column) ! warning: this `vector` loop stands in another
      do k = 1, 50
        column = column + q(i, j, k)
      end do
      !$acc loop vector ! warning: this `vector` loop stands in another
      do k = 1, 50
        q(i, j, k) = column + i
      end do
      row = row + column
    end do
    total = total + row
  end do
  !$acc end parallel
  if (total /= 12000 .or. any(q(7, :, :) /= 57)) error stop 1

  !$acc parallel loop gang worker
  do j = 1, 6
    !$acc loop worker ! warning: this `worker` loop stands in another
    do k = 1, j
      !$acc loop vector
      do i = 1, 40
        q(i, j, k) = -1
      end do
    end do
  end do
  if (count(q == -1) /= 840) error stop 2
  print '(a)', 'PASS'
end program
