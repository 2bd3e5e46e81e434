!> The lives of reducers and futures, and arrays in the back end's own memory.
module handles_test
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_int, c_int64_t, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: real64
  use harness
  use sumac
  implicit none (type, external)
  private
  public :: test_handles

  interface
    !> See cpp_calls.cpp.
    type(c_ptr) function test_buffer(is_on_gpu, doubles) bind(C)
      import :: c_int, c_int64_t, c_ptr
      implicit none (type, external)
      integer(c_int), value :: is_on_gpu
      integer(c_int64_t), value :: doubles
    end function test_buffer
  end interface

  type :: model
    type(sumac_reducer) :: world
  end type model

  real(real64), pointer :: x(:, :, :)
  real(real64) :: total
  integer :: backend

contains

  subroutine test_handles()
    backend = merge(sumac_backend_cuda, sumac_backend_cpu, on_gpu)
    call draw(x, [5, 4, 3])
    x = 2
    call futures()
    call copies()
    call futures_from_a_function_do_not_pile_up()
    call finalisers()
    call device_memory()
    call arrays_that_change_after_the_call()
  end subroutine test_handles

  subroutine futures()
    type(sumac_future) :: started(9), layers, unused
    real(real64) :: found(9), by_layer(3)
    integer :: k
    call sumac_start_sum(x, started(1), reducer=on)
    call sumac_start_mean(x, started(2), reducer=on)
    call sumac_start_dot(x, x, started(3), reducer=on)
    call sumac_start_norm(x(:4, 1, 1), started(4), reducer=on)
    call sumac_start_norm_squared(x(:, 1, 1), started(5), reducer=on)
    call sumac_start_norm1(x(:, :, 1), started(6), reducer=on)
    call sumac_start_min(x, started(7), reducer=on)
    call sumac_start_max(x, started(8), reducer=on)
    call sumac_start_max_abs(x, started(9), reducer=on)
    call sumac_sum_over(x, [1, 2], reducer=on, future=layers)
    do k = 9, 1, -1
      call started(k)%get(found(k))
    end do
    call check(all(nint(found) == [120, 2, 240, 4, 20, 40, 2, 2, 2]), "futures are read in any order")
    call layers%get(total, status, message)
    call check_refusal("sumac_future%get: result has the shape of a scalar; it needs the shape (3)")
    call layers%get()
    call check(layers%ready(), "one that has been waited for is ready")
    call layers%get(by_layer)
    call check(all(nint(by_layer) == 40), "and can be read again")
    call unused%get(total, status, message)
    call check_refusal("the future has been freed, or was never started")
    call sumac_start_dot(x, x(:2, :, :), layers, reducer=on, stat=status)
    call layers%get(by_layer, status, message)
    call check_refusal("was never started")
  end subroutine futures

  type(sumac_reducer) function made()
    call sumac_reducer_create(made, backend)
  end function made

  type(model) function made_model()
    call sumac_reducer_create(made_model%world, backend)
  end function made_model

  type(sumac_future) function begun()
    call sumac_start_sum(x, begun, reducer=on)
  end function begun

  !> gfortran assigns a component by way of a variable of its own, which ends with this procedure.
  subroutine assign_model(to, from)
    type(model), intent(inout) :: to
    type(model), intent(in) :: from
    to = from
  end subroutine assign_model

  subroutine copies()
    type(sumac_reducer) :: first, second
    type(sumac_reducer), allocatable :: cloned
    type(sumac_future) :: future, other
    type(model) :: ocean, twin, models(2)
    integer :: k
    total = sumac_sum(x, reducer=first, stat=status, errmsg=message)
    call check_refusal("the reducer has been freed, or was never created")
    first = made()
    second = first
    ocean%world = first
    call assign_model(twin, ocean)
    allocate (cloned, source=first)
    call sumac_reducer_create(first, backend=7, stat=status, errmsg=message)
    call check_refusal("sumac_reducer_create: backend is 7")
    call check_bits(sumac_sum(x, reducer=cloned), 120.0_real64, "a clone works while the reducer lasts")
    call check_bits(sumac_sum(x, reducer=twin%world), 120.0_real64, "a type that has one can be assigned")
    call sumac_start_sum(x, future, reducer=second)
    other = future
    call sumac_start_max(x, future, reducer=second)
    call twin%world%free()
    total = sumac_sum(x, reducer=second, stat=status, errmsg=message)
    call check_refusal("the reducer is a copy of one that has been freed")
    call other%get(total)
    call check_bits(total, 120.0_real64, "an assignment shares, and a future outlives its reducer")
    do k = 1, 2
      call assign_model(models(k), made_model())
    end do
    do k = 1, 2
      call check_bits(sumac_sum(x, reducer=models(k)%world), 120.0_real64, "a function may return a type that has one")
      call models(k)%world%free()
    end do
  end subroutine copies

  subroutine futures_from_a_function_do_not_pile_up()
    type(sumac_future) :: future
    type(sumac_future), allocatable :: cloned
    integer :: k
    do k = 1, 2
      future = begun()
      if (k == 1) allocate (cloned, source=future)
      call future%get(total)
      call check_bits(total, 120.0_real64, "a function may return a future")
    end do
    call cloned%get(total, status, message)
    call check_refusal("the future is a copy of one that has been freed")
  end subroutine futures_from_a_function_do_not_pile_up

  !> A clone shows whether its source still exists.
  subroutine finalisers()
    type(sumac_reducer), allocatable :: cloned, list(:)
    block
      type(sumac_reducer) :: local
      call sumac_reducer_create(local, backend)
      allocate (cloned, source=local)
      deallocate (cloned)
      call check_bits(sumac_sum(x, reducer=local), 120.0_real64, "the end of a clone frees nothing")
      allocate (cloned, source=local)
    end block
    call cloned%synchronize(status, message)
    call check_refusal("a copy of one that has been freed")
    deallocate (cloned)
    allocate (list(2))
    call sumac_reducer_create(list(2), backend)
    allocate (cloned, source=list(2))
    deallocate (list)
    call cloned%synchronize(status, message)
    call check_refusal("a copy of one that has been freed")
  end subroutine finalisers

  !> On a GPU the host cannot touch these arrays, so a copy that the compiler made would crash.
  subroutine device_memory()
    type(sumac_reducer) :: queued
    type(sumac_future) :: future
    real(real64), pointer :: field(:, :), columns(:)
    real(real64) :: on_host(4)
    call sumac_reducer_create(queued, backend)
    if (on_gpu) call sumac_reducer_create(queued, backend, stream=c_null_ptr)
    call c_f_pointer(test_buffer(merge(1, 0, on_gpu), 60000_c_int64_t), field, [300, 200])
    call c_f_pointer(test_buffer(merge(1, 0, on_gpu), 100_c_int64_t), columns, [100])
    call sumac_fill(1, field, queued)
    call sumac_axpy(2, field(2:299, 1:199:2), field(2:299, 2:200:2), queued)
    call sumac_sum_over(field(:, 200:2:-2), 1, columns, reducer=queued)
    call sumac_start_sum(columns, future, reducer=queued)
    call future%get(total)
    call check_bits(total, 89600.0_real64, "arrays and results stay in the back end's memory")
    call check_bits(sumac_sum(columns, .true., queued) - sumac_sum(columns, .false., queued), total, "a scalar mask")
    if (.not. on_gpu) return
    total = sumac_sum(field, stat=status, errmsg=message)
    call check_refusal("is in device memory")
    on_host = 1
    total = sumac_sum(on_host, reducer=on, stat=status, errmsg=message)
    call check_refusal("array is not in memory that the GPU can read")
    call sumac_sum_over(field(:, :50), 1, columns(::2), reducer=on, stat=status, errmsg=message)
    call check_refusal("a result in device memory must be contiguous")
  end subroutine device_memory

  !> The host can write this array, as it could a temporary. The sum is queued behind other work.
  subroutine arrays_that_change_after_the_call()
    type(sumac_reducer) :: queued
    type(sumac_future) :: future
    real(real64), pointer :: busy(:)
    integer :: k
    call sumac_reducer_create(queued, backend)
    if (on_gpu) call sumac_reducer_create(queued, backend, stream=c_null_ptr)
    call c_f_pointer(test_buffer(merge(1, 0, on_gpu), 2_c_int64_t**22), busy, [2**22])
    do k = 1, merge(200, 1, on_gpu)
      call sumac_fill(k, busy, queued)
    end do
    call sumac_start_sum(x, future, reducer=queued)
    call check(future%ready(), "a call on the host's memory has ended when it returns")
    x = 0
    call future%get(total)
    call check_bits(total, 120.0_real64, "so nothing later reaches it")
  end subroutine arrays_that_change_after_the_call

end module handles_test
