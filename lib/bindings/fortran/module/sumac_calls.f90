!> Passes a call to the library, as its name and a view of each argument, and reports its error. It has the reducers
!> and the futures too, since only this module may see what they hold.
!>
!> A view keeps the address of its argument, so that is a `target` in every procedure that it passes through.
module sumac_calls
  use, intrinsic :: iso_c_binding, only: c_bool, c_char, c_int32_t, c_int64_t, c_loc, c_null_char, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int64, real64
  implicit none (type, external)
  private
  public :: adopt, complex_result, integer_result, real_result, reduce, update, view, view_if

  integer, parameter, public :: sumac_success = 0, sumac_invalid_argument = 1, sumac_out_of_memory = 2, &
                                sumac_kernel_error = 3, sumac_cuda_error = 4, sumac_rank_error = 5, &
                                sumac_internal_error = 6

  !> It mirrors `sumac_fortran_view`, and is that of an absent argument by default.
  type, bind(C) :: argument
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: element_bytes = 0
    integer(c_int32_t) :: category = 0, rank = 0
    integer(c_int64_t) :: extents(15) = 0, strides(15) = 0
  end type argument

  !> Owns what calls on one back end need. An assignment shares it, and it ends with the last variable that has it.
  type, public :: sumac_reducer
    private
    integer(c_int64_t) :: handle = 0
  contains
    !> Waits until all work on its stream has ended.
    procedure :: synchronize
    !> Ends it now, for all of its copies.
    procedure :: free => free_reducer
    procedure, private :: assign_reducer
    generic :: assignment(=) => assign_reducer
    final :: finalise_reducer
  end type sumac_reducer

  !> The results of a call, which may still be on their way. It is shared and freed as a reducer is, read or not.
  type, public :: sumac_future
    private
    integer(c_int64_t) :: handle = 0
  contains
    !> Waits, and then stores the results or reports the call's error. It may be called again.
    procedure :: get
    !> Whether `get` would return at once.
    procedure :: ready
    procedure :: free => free_future
    procedure, private :: assign_future
    generic :: assignment(=) => assign_future
    final :: finalise_future
  end type sumac_future

  real(real64), parameter :: nan = transfer(-1_int64, 1.0_real64)

  interface
    type(argument) function describe(array, default_logical) bind(C, name="sumac_fortran_describe")
      import :: argument
      implicit none (type, external)
      type(*), intent(in), target :: array(..), default_logical(..)
    end function describe

    integer(c_int32_t) function c_run(name, arguments, count, result, has_results, reducer, accuracy, future) &
      bind(C, name="sumac_fortran_run")
      import :: argument, c_bool, c_char, c_int32_t, c_ptr
      implicit none (type, external)
      integer(c_int32_t), value :: count, accuracy
      character(kind=c_char), intent(in) :: name(*)
      type(argument), intent(in), target :: arguments(count), result
      logical(c_bool), value :: has_results
      type(c_ptr), value :: reducer, future
    end function c_run

    integer(c_int32_t) function c_get(future, result) bind(C, name="sumac_fortran_get")
      import :: argument, c_int32_t, c_int64_t
      implicit none (type, external)
      integer(c_int64_t), value :: future
      type(argument), intent(in), target :: result
    end function c_get

    integer(c_int32_t) function c_ready(future, is_ready) bind(C, name="sumac_fortran_ready")
      import :: c_bool, c_int32_t, c_int64_t
      implicit none (type, external)
      integer(c_int64_t), value :: future
      logical(c_bool), intent(out) :: is_ready
    end function c_ready

    integer(c_int32_t) function c_synchronize(reducer) bind(C, name="sumac_fortran_synchronize")
      import :: c_int32_t, c_int64_t
      implicit none (type, external)
      integer(c_int64_t), value :: reducer
    end function c_synchronize

    integer(c_int32_t) function c_hold_reducer(handle, made, has_stream) bind(C, name="sumac_fortran_hold_reducer")
      import :: c_bool, c_int32_t, c_int64_t, c_ptr
      implicit none (type, external)
      integer(c_int64_t), intent(inout) :: handle
      type(c_ptr), value :: made
      logical(c_bool), value :: has_stream
    end function c_hold_reducer

    integer(c_int32_t) function c_assign(to, from) bind(C, name="sumac_fortran_assign")
      import :: c_int32_t, c_int64_t
      implicit none (type, external)
      integer(c_int64_t), intent(inout) :: to
      integer(c_int64_t), value :: from
    end function c_assign

    subroutine c_release(handle) bind(C, name="sumac_fortran_release")
      import :: c_int64_t
      implicit none (type, external)
      integer(c_int64_t), intent(inout) :: handle
    end subroutine c_release

    subroutine c_free(handle) bind(C, name="sumac_fortran_free")
      import :: c_int64_t
      implicit none (type, external)
      integer(c_int64_t), intent(inout) :: handle
    end subroutine c_free

    subroutine c_cause(text, length) bind(C, name="sumac_fortran_cause")
      import :: c_char, c_int32_t
      implicit none (type, external)
      integer(c_int32_t), value :: length
      character(kind=c_char), intent(out) :: text(length)
    end subroutine c_cause
  end interface

contains

  !> gfortran takes some empty arrays for absent ones, so an argument that must be there does not go to `view_if`.
  type(argument) function view(array)
    type(*), intent(in), target :: array(..)
    view = describe(array, .true.)
  end function view

  type(argument) function view_if(array)
    type(*), intent(in), optional, target :: array(..)
    if (present(array)) view_if = view(array)
  end function view_if

  !> Gives the `status` of the call `name` to `stat` and `errmsg`. With no `stat`, a failure ends the program.
  subroutine report(name, status, stat, errmsg)
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: status
    include "status.inc"
    character(1024) :: cause, message
    if (present(stat)) stat = status
    if (status == sumac_success) return
    call c_cause(cause, len(cause, c_int32_t))
    message = "sumac_" // name // ": " // cause
    if (.not. present(stat)) error stop message(:len_trim(message))
    if (present(errmsg)) errmsg = message
  end subroutine report

  subroutine run(name, arguments, has_results, result, future, reducer, accuracy, stat, errmsg)
    character(*), intent(in) :: name
    type(argument), intent(in), target :: arguments(:)
    logical, intent(in) :: has_results
    include "result.inc"
    include "options.inc"
    integer(c_int32_t) :: chosen, status
    integer(c_int64_t), target :: handle
    type(c_ptr) :: given_reducer, given_future
    chosen = 0
    given_reducer = c_null_ptr
    given_future = c_null_ptr
    if (present(accuracy)) chosen = int(accuracy, c_int32_t)
    if (present(reducer)) handle = reducer%handle
    if (present(reducer)) given_reducer = c_loc(handle)
    if (present(future)) given_future = c_loc(future%handle)
    status = c_run(name // c_null_char, arguments, size(arguments, kind=c_int32_t), view_if(result), &
                   logical(has_results, c_bool), given_reducer, chosen, given_future)
    call report(name, status, stat, errmsg)
  end subroutine run

  subroutine reduce(name, arguments, result, future, reducer, accuracy, stat, errmsg)
    character(*), intent(in) :: name
    type(argument), intent(in), target :: arguments(:)
    include "result.inc"
    include "options.inc"
    call run(name, arguments, .true., result, future, reducer, accuracy, stat, errmsg)
  end subroutine reduce

  subroutine update(name, arguments, reducer, stat, errmsg)
    character(*), intent(in) :: name
    type(argument), intent(in), target :: arguments(:)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call run(name, arguments, .false., reducer=reducer, stat=stat, errmsg=errmsg)
  end subroutine update

  function real_result(name, arguments, reducer, accuracy, stat, errmsg) result(total)
    character(*), intent(in) :: name
    type(argument), intent(in), target :: arguments(:)
    include "options.inc"
    real(real64), target :: total
    total = nan
    call reduce(name, arguments, total, reducer=reducer, accuracy=accuracy, stat=stat, errmsg=errmsg)
  end function real_result

  function complex_result(name, arguments, reducer, accuracy, stat, errmsg) result(total)
    character(*), intent(in) :: name
    type(argument), intent(in), target :: arguments(:)
    include "options.inc"
    complex(real64), target :: total
    total = transfer([-1_int64, -1_int64], total)
    call reduce(name, arguments, total, reducer=reducer, accuracy=accuracy, stat=stat, errmsg=errmsg)
  end function complex_result

  function integer_result(name, arguments, reducer, accuracy, stat, errmsg) result(total)
    character(*), intent(in) :: name
    type(argument), intent(in), target :: arguments(:)
    include "options.inc"
    integer(int64), target :: total
    total = 0
    call reduce(name, arguments, total, reducer=reducer, accuracy=accuracy, stat=stat, errmsg=errmsg)
  end function integer_result

  !> Ends the call `name`, which has `made` a reducer if its `status` says so. If not, it leaves `reducer` empty.
  subroutine adopt(name, status, made, has_stream, reducer, stat, errmsg)
    character(*), intent(in) :: name
    integer(c_int32_t), value :: status
    type(c_ptr), intent(in) :: made
    logical, intent(in) :: has_stream
    type(sumac_reducer), intent(inout) :: reducer
    include "status.inc"
    call c_release(reducer%handle)
    if (status == sumac_success) status = c_hold_reducer(reducer%handle, made, logical(has_stream, c_bool))
    call report(name, status, stat, errmsg)
  end subroutine adopt

  subroutine synchronize(self, stat, errmsg)
    class(sumac_reducer), intent(in) :: self
    include "status.inc"
    call report("reducer%synchronize", c_synchronize(self%handle), stat, errmsg)
  end subroutine synchronize

  subroutine free_reducer(self)
    class(sumac_reducer), intent(inout) :: self
    call c_free(self%handle)
  end subroutine free_reducer

  subroutine assign_reducer(to, from)
    class(sumac_reducer), intent(inout) :: to
    type(sumac_reducer), intent(in) :: from
    call report("reducer", c_assign(to%handle, from%handle))
  end subroutine assign_reducer

  impure elemental subroutine finalise_reducer(self)
    type(sumac_reducer), intent(inout) :: self
    call c_release(self%handle)
  end subroutine finalise_reducer

  subroutine get(self, result, stat, errmsg)
    class(sumac_future), intent(in) :: self
    type(*), intent(inout), optional, target :: result(..)
    include "status.inc"
    call report("future%get", c_get(self%handle, view_if(result)), stat, errmsg)
  end subroutine get

  logical function ready(self, stat, errmsg)
    class(sumac_future), intent(in) :: self
    include "status.inc"
    logical(c_bool) :: is_ready
    call report("future%ready", c_ready(self%handle, is_ready), stat, errmsg)
    ready = is_ready
  end function ready

  subroutine free_future(self)
    class(sumac_future), intent(inout) :: self
    call c_free(self%handle)
  end subroutine free_future

  subroutine assign_future(to, from)
    class(sumac_future), intent(inout) :: to
    type(sumac_future), intent(in) :: from
    call report("future", c_assign(to%handle, from%handle))
  end subroutine assign_future

  impure elemental subroutine finalise_future(self)
    type(sumac_future), intent(inout) :: self
    call c_release(self%handle)
  end subroutine finalise_future

end module sumac_calls
