! An allocatable that is assigned a value of its own shape stays where it is, and so stays present.
program assigned_while_present
  implicit none
  real, allocatable :: table(:, :), peaks(:)
  real :: values(4) = [1, 2, 3, 4], total
  allocate (table(2, 2), peaks(2))
  !$acc enter data create(table, peaks)
  table = reshape(values, [2, 2])
  if (size(peaks) > 0) peaks = maxval(table, 1)
  !$acc update device(table, peaks)
  !$acc kernels present(table, peaks)
  total = table(1, 2) + 10*peaks(2)
  !$acc end kernels
  !$acc exit data delete(table, peaks)
  if (total /= 43) error stop 1
  peaks = pack(table, table > 1)
  if (size(peaks) /= 3 .or. peaks(3) /= 4) error stop 2
  print '(a)', 'PASS'
end program
