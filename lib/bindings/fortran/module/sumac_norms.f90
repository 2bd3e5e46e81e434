!> The norms and extremes of the elements where `mask` is true.
module sumac_norms
  use, intrinsic :: iso_fortran_env, only: real64
  use sumac_calls, only: real_result, reduce, sumac_future, sumac_reducer, view, view_if
  implicit none (type, external)
  private
  public :: sumac_norm, sumac_norm_squared, sumac_norm1, sumac_min, sumac_max, sumac_max_abs, sumac_max_deviation, &
            sumac_minloc, sumac_maxloc, sumac_maxloc_abs, sumac_start_norm, sumac_start_norm_squared, &
            sumac_start_norm1, sumac_start_min, sumac_start_max, sumac_start_max_abs

contains

  !> The root of the sum of squared magnitudes. It overflows or underflows only if the norm does.
  real(real64) function sumac_norm(array, mask, reducer, accuracy, stat, errmsg) result(total)
    type(*), intent(in), target :: array(..)
    include "mask.inc"
    total = real_result("norm", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sumac_norm

  !> The sum of squared magnitudes.
  real(real64) function sumac_norm_squared(array, mask, reducer, accuracy, stat, errmsg) result(total)
    type(*), intent(in), target :: array(..)
    include "mask.inc"
    total = real_result("norm_squared", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sumac_norm_squared

  !> The sum of magnitudes.
  real(real64) function sumac_norm1(array, mask, reducer, accuracy, stat, errmsg) result(total)
    type(*), intent(in), target :: array(..)
    include "mask.inc"
    total = real_result("norm1", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sumac_norm1

  !> The least element of a real array, or +infinity if there is none. Any NaN makes an extreme NaN.
  real(real64) function sumac_min(array, mask, reducer, accuracy, stat, errmsg) result(total)
    type(*), intent(in), target :: array(..)
    include "mask.inc"
    total = real_result("min", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sumac_min

  !> The greatest, or -infinity.
  real(real64) function sumac_max(array, mask, reducer, accuracy, stat, errmsg) result(total)
    type(*), intent(in), target :: array(..)
    include "mask.inc"
    total = real_result("max", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sumac_max

  !> The greatest magnitude, or 0.
  real(real64) function sumac_max_abs(array, mask, reducer, accuracy, stat, errmsg) result(total)
    type(*), intent(in), target :: array(..)
    include "mask.inc"
    total = real_result("max_abs", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sumac_max_abs

  !> The greatest magnitude of `x - y`, or 0.
  real(real64) function sumac_max_deviation(x, y, mask, reducer, accuracy, stat, errmsg) result(total)
    type(*), intent(in), target :: x(..), y(..)
    include "mask.inc"
    total = real_result("max_deviation", [view(x), view(y), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sumac_max_deviation

  !> The indices of the first least element, or zeros if there is none. They count from `first`, or else from 1. Over
  !> ranks, the array is the part from `first` on of one with the shape `whole`.
  function sumac_minloc(array, mask, first, whole, reducer, stat, errmsg) result(indices)
    type(*), intent(in), target :: array(..)
    type(*), intent(in), optional, target :: mask(..)
    integer, intent(in), optional, target :: first(:), whole(:)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    integer, allocatable, target :: indices(:)
    allocate (indices(rank(array)), source=0)
    call reduce("minloc", [view(array), view_if(mask), view_if(first), view_if(whole)], indices, reducer=reducer, &
                stat=stat, errmsg=errmsg)
  end function sumac_minloc

  !> The same for the greatest element.
  function sumac_maxloc(array, mask, first, whole, reducer, stat, errmsg) result(indices)
    type(*), intent(in), target :: array(..)
    type(*), intent(in), optional, target :: mask(..)
    integer, intent(in), optional, target :: first(:), whole(:)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    integer, allocatable, target :: indices(:)
    allocate (indices(rank(array)), source=0)
    call reduce("maxloc", [view(array), view_if(mask), view_if(first), view_if(whole)], indices, reducer=reducer, &
                stat=stat, errmsg=errmsg)
  end function sumac_maxloc

  !> The same for the greatest magnitude.
  function sumac_maxloc_abs(array, mask, first, whole, reducer, stat, errmsg) result(indices)
    type(*), intent(in), target :: array(..)
    type(*), intent(in), optional, target :: mask(..)
    integer, intent(in), optional, target :: first(:), whole(:)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    integer, allocatable, target :: indices(:)
    allocate (indices(rank(array)), source=0)
    call reduce("maxloc_abs", [view(array), view_if(mask), view_if(first), view_if(whole)], indices, &
                reducer=reducer, stat=stat, errmsg=errmsg)
  end function sumac_maxloc_abs

  subroutine sumac_start_norm(array, future, mask, reducer, accuracy, stat, errmsg)
    type(*), intent(in), target :: array(..)
    type(sumac_future), intent(inout) :: future
    include "mask.inc"
    call reduce("norm", [view(array), view_if(mask)], future=future, reducer=reducer, accuracy=accuracy, stat=stat, &
                errmsg=errmsg)
  end subroutine sumac_start_norm

  subroutine sumac_start_norm_squared(array, future, mask, reducer, accuracy, stat, errmsg)
    type(*), intent(in), target :: array(..)
    type(sumac_future), intent(inout) :: future
    include "mask.inc"
    call reduce("norm_squared", [view(array), view_if(mask)], future=future, reducer=reducer, accuracy=accuracy, &
                stat=stat, errmsg=errmsg)
  end subroutine sumac_start_norm_squared

  subroutine sumac_start_norm1(array, future, mask, reducer, accuracy, stat, errmsg)
    type(*), intent(in), target :: array(..)
    type(sumac_future), intent(inout) :: future
    include "mask.inc"
    call reduce("norm1", [view(array), view_if(mask)], future=future, reducer=reducer, accuracy=accuracy, stat=stat, &
                errmsg=errmsg)
  end subroutine sumac_start_norm1

  subroutine sumac_start_min(array, future, mask, reducer, accuracy, stat, errmsg)
    type(*), intent(in), target :: array(..)
    type(sumac_future), intent(inout) :: future
    include "mask.inc"
    call reduce("min", [view(array), view_if(mask)], future=future, reducer=reducer, accuracy=accuracy, stat=stat, &
                errmsg=errmsg)
  end subroutine sumac_start_min

  subroutine sumac_start_max(array, future, mask, reducer, accuracy, stat, errmsg)
    type(*), intent(in), target :: array(..)
    type(sumac_future), intent(inout) :: future
    include "mask.inc"
    call reduce("max", [view(array), view_if(mask)], future=future, reducer=reducer, accuracy=accuracy, stat=stat, &
                errmsg=errmsg)
  end subroutine sumac_start_max

  subroutine sumac_start_max_abs(array, future, mask, reducer, accuracy, stat, errmsg)
    type(*), intent(in), target :: array(..)
    type(sumac_future), intent(inout) :: future
    include "mask.inc"
    call reduce("max_abs", [view(array), view_if(mask)], future=future, reducer=reducer, accuracy=accuracy, &
                stat=stat, errmsg=errmsg)
  end subroutine sumac_start_max_abs

end module sumac_norms
