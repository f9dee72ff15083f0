! A `parallel` construct of one gang and one lane runs its loops in order, as `serial` does.
! remark: its construct has one thread
program one_thread
  implicit none
  integer :: a(0:500), i, total, own
  a = 0
  total = 0
  own = 1
  !$acc parallel loop num_gangs(1) vector_length(1) copy(a)
  do i = 1, 500
    a(i) = a(i - 1) + 1
    total = total + a(i)
  end do
  if (a(500) /= 500 .or. total /= 125250) error stop 1
  !$acc parallel num_gangs(1) num_workers(1) vector_length(1) copy(a)
  own = own + 1
  !$acc loop vector reduction(+:total)
  do i = 1, 500
    a(i) = a(i - 1) + own
    total = total + 1
  end do
  !$acc end parallel
  if (a(500) /= 1000 .or. total /= 125750 .or. own /= 1) error stop 2
  print '(a)', 'PASS'
end program one_thread
