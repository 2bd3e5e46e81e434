!> Makes reducers over MPI ranks. It is apart so that only a program that calls it has to link MPI.
module sumac_ranks
  use, intrinsic :: iso_c_binding, only: c_int, c_int32_t, c_ptr
  use, intrinsic :: iso_fortran_env, only: real64
  use sumac_calls, only: adopt, sumac_reducer
  use sumac_reducers, only: options_of, reducer_options
  implicit none (type, external)
  private
  public :: sumac_mpi_reducer_create

  !> The MPI standard fixes this definition, and Fortran takes two `bind(C)` types that agree for one. So this is the
  !> type of `mpi_f08`, with no need of that module.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type MPI_Comm

  !> Makes a reducer whose sums are global over `comm`. All its ranks call this together, and then make the same calls
  !> in the same order. A rank that is silent for `deadline` seconds is an error on the others.
  interface sumac_mpi_reducer_create
    module procedure create_from_integer, create_from_type
  end interface sumac_mpi_reducer_create

  interface
    integer(c_int32_t) function c_create(comm, options, made) bind(C, name="sumac_mpi_reducer_create_fortran")
      import :: c_int, c_int32_t, c_ptr, reducer_options
      implicit none (type, external)
      integer(c_int), value :: comm
      type(reducer_options), intent(in) :: options
      type(c_ptr), intent(out) :: made
    end function c_create
  end interface

contains

  subroutine create_from_integer(reducer, comm, backend, accuracy, threads, stream, deadline, stat, errmsg)
    type(sumac_reducer), intent(inout) :: reducer
    integer, intent(in) :: comm
    integer, intent(in), optional :: backend, accuracy, threads
    type(c_ptr), intent(in), optional :: stream
    real(real64), intent(in), optional :: deadline
    include "status.inc"
    type(c_ptr) :: made
    integer(c_int32_t) :: status
    status = c_create(int(comm, c_int), options_of(backend, accuracy, threads, stream, deadline), made)
    call adopt("mpi_reducer_create", status, made, present(stream), reducer, stat, errmsg)
  end subroutine create_from_integer

  subroutine create_from_type(reducer, comm, backend, accuracy, threads, stream, deadline, stat, errmsg)
    type(sumac_reducer), intent(inout) :: reducer
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in), optional :: backend, accuracy, threads
    type(c_ptr), intent(in), optional :: stream
    real(real64), intent(in), optional :: deadline
    include "status.inc"
    call create_from_integer(reducer, int(comm%MPI_VAL), backend, accuracy, threads, stream, deadline, stat, errmsg)
  end subroutine create_from_type

end module sumac_ranks
