!> Makes reducers, through the C API.
module sumac_reducers
  use, intrinsic :: iso_c_binding, only: c_double, c_int32_t, c_int64_t, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: real64
  use sumac_calls, only: adopt, sumac_reducer
  implicit none (type, external)
  private
  public :: options_of, reducer_options, sumac_cuda_available, sumac_reducer_create

  integer, parameter, public :: sumac_backend_cpu = 0, sumac_backend_cuda = 1
  integer, parameter, public :: sumac_accuracy_double_precision = 1, sumac_accuracy_double_double = 2, &
                                sumac_accuracy_exact = 3

  !> It mirrors `sumac_reducer_options`.
  type, bind(C) :: reducer_options
    integer(c_int32_t) :: backend = sumac_backend_cpu, accuracy = sumac_accuracy_exact, completion = 0, threads = 0
    type(c_ptr) :: stream = c_null_ptr
    real(c_double) :: deadline = 0
    integer(c_int64_t) :: reserved(3) = 0
  end type reducer_options

  interface
    integer(c_int32_t) function c_create(options, made) bind(C, name="sumac_reducer_create")
      import :: c_int32_t, c_ptr, reducer_options
      implicit none (type, external)
      type(reducer_options), intent(in) :: options
      type(c_ptr), intent(out) :: made
    end function c_create

    integer(c_int32_t) function c_cuda_available() bind(C, name="sumac_cuda_available")
      import :: c_int32_t
      implicit none (type, external)
    end function c_cuda_available
  end interface

contains

  !> Whether this process has a CUDA driver and a GPU.
  logical function sumac_cuda_available()
    sumac_cuda_available = c_cuda_available() /= 0
  end function sumac_cuda_available

  !> Makes a reducer for this process alone. By default it is exact, and uses as many of the CPU's threads as OpenMP.
  subroutine sumac_reducer_create(reducer, backend, accuracy, threads, stream, stat, errmsg)
    type(sumac_reducer), intent(inout) :: reducer
    integer, intent(in), optional :: backend, accuracy, threads
    type(c_ptr), intent(in), optional :: stream
    include "status.inc"
    type(c_ptr) :: made
    integer(c_int32_t) :: status
    status = c_create(options_of(backend, accuracy, threads, stream), made)
    call adopt("reducer_create", status, made, present(stream), reducer, stat, errmsg)
  end subroutine sumac_reducer_create

  type(reducer_options) function options_of(backend, accuracy, threads, stream, deadline) result(options)
    integer, intent(in), optional :: backend, accuracy, threads
    type(c_ptr), intent(in), optional :: stream
    real(real64), intent(in), optional :: deadline
    if (present(backend)) options%backend = int(backend, c_int32_t)
    if (present(accuracy)) then
      ! To the C API, 0 is double precision.
      if (accuracy /= 0) options%accuracy = int(accuracy, c_int32_t)
    end if
    if (present(threads)) options%threads = int(threads, c_int32_t)
    if (present(stream)) options%stream = stream
    if (present(deadline)) options%deadline = deadline
  end function options_of

end module sumac_reducers
