! A thread's nested sum keeps the order of its terms, which is also their order in memory.
! no-remark: moved inside
program sums_in_a_thread
  implicit none
  call contract(70, 6)
  print '(a)', 'PASS'
contains
  subroutine contract(n, m)
    integer, intent(in) :: n, m
    integer :: weights(n, m, m), totals(n), total, a, c, d
    weights = reshape([(mod(a, 7), a = 1, size(weights))], shape(weights))
    !$acc parallel loop gang vector private(total)
    do a = 1, n
      total = 0
      !$acc loop seq
      do d = 1, m
        do c = 1, m
          total = total + weights(a, c, d)
        end do
      end do
      totals(a) = total
    end do
    if (any(totals /= sum(sum(weights, 3), 2))) error stop
  end subroutine
end program
