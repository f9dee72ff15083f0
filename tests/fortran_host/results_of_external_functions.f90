! An external function's result goes by the function's own name, in regions and in calls of the library.
function dot(a, b, n)
  real(8) :: dot, a(n), b(n)
  dot = 1
  !$acc parallel loop reduction(+:dot)
  do i = 1, n
    dot = dot + a(i)*b(i)
  end do
end function

logical function ascends(a, n)
  real(8) :: a(n)
  complex :: total
  ascends = .false.
  !$acc kernels
  ascends = all(a(2:) > a(:n - 1))
  !$acc end kernels
  return
entry total(a, n)
  total = 0
  !$acc parallel loop reduction(+:total)
  do i = 1, n
    total = total + cmplx(a(i), 1)
  end do
end function

pure function squares(n)
  integer, intent(in) :: n
  integer :: squares(n)
  !$acc parallel loop copyout(squares)
  do i = 1, n
    squares(i) = i*i
  end do
end function

character(3) function word()
  call spell
contains
  subroutine spell
    !$acc serial copyout(word)
    word = 'abc'
    !$acc end serial
  end subroutine
end function

integer function queue()
  use openacc
  queue = 7
  call acc_set_default_async(queue)
  if (acc_get_default_async() /= 7) error stop 1
  call acc_wait(wait_arg=queue)
  if (.not. acc_async_test(queue)) error stop 2
  call double(queue)
  return
entry next_queue()
  next_queue = 8
  call double(next_queue)
contains
  subroutine double(number)
    class(*) :: number
    select type (number)
    type is (integer)
      number = 2*number
    end select
  end subroutine
end function

program results_of_external_functions
  interface
    pure function squares(n)
      integer, intent(in) :: n
      integer :: squares(n)
    end function
  end interface
  real(8) :: a(4) = [1, 2, 3, 4], dot
  logical :: ascends
  complex :: total
  character(3) :: word
  integer :: queue
  if (dot(a, a, 4) /= 31) error stop 3
  if (.not. ascends(a, 4) .or. total(a, 4) /= (10, 4)) error stop 4
  if (any(squares(3) /= [1, 4, 9])) error stop 5
  if (word() /= 'abc') error stop 6
  if (queue() /= 14 .or. next_queue() /= 16) error stop 7
  print '(a)', 'PASS'
end program
