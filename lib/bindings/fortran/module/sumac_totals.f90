!> The sums of whole arrays. Each type of array has a function of its own only to give the type of the result.
module sumac_totals
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use sumac_calls, only: complex_result, integer_result, real_result, reduce, sumac_future, sumac_reducer, &
            view, view_if
  implicit none (type, external)
  private
  public :: sumac_dot, sumac_mean, sumac_start_dot, sumac_start_mean, sumac_start_sum, sumac_sum

  !> The sum of the elements where `mask` is true.
  interface sumac_sum
    module procedure sum_real32, sum_real64, sum_complex32, sum_complex64, sum_int8, sum_int16, sum_int32, sum_int64
  end interface sumac_sum

  !> That sum over their number, rounded once. It is NaN if there are none.
  interface sumac_mean
    module procedure mean_real32, mean_real64, mean_complex32, mean_complex64
  end interface sumac_mean

  !> The sum of `conjg(x) * y`, or of `x * y` if `conjugate` is false.
  interface sumac_dot
    module procedure dot_real32_real32, dot_real32_real64, dot_real32_complex32, dot_real32_complex64, &
            dot_real64_real32, dot_real64_real64, dot_real64_complex32, dot_real64_complex64, dot_complex32_any, &
            dot_complex64_any
  end interface sumac_dot

contains

  real(real64) function sum_real32(array, mask, reducer, accuracy, stat, errmsg) result(total)
    real(real32), intent(in), target :: array(..)
    include "mask.inc"
    total = real_result("sum", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sum_real32

  real(real64) function sum_real64(array, mask, reducer, accuracy, stat, errmsg) result(total)
    real(real64), intent(in), target :: array(..)
    include "mask.inc"
    total = real_result("sum", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sum_real64

  complex(real64) function sum_complex32(array, mask, reducer, accuracy, stat, errmsg) result(total)
    complex(real32), intent(in), target :: array(..)
    include "mask.inc"
    total = complex_result("sum", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sum_complex32

  complex(real64) function sum_complex64(array, mask, reducer, accuracy, stat, errmsg) result(total)
    complex(real64), intent(in), target :: array(..)
    include "mask.inc"
    total = complex_result("sum", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sum_complex64

  integer(int64) function sum_int8(array, mask, reducer, accuracy, stat, errmsg) result(total)
    integer(int8), intent(in), target :: array(..)
    include "mask.inc"
    total = integer_result("sum", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sum_int8

  integer(int64) function sum_int16(array, mask, reducer, accuracy, stat, errmsg) result(total)
    integer(int16), intent(in), target :: array(..)
    include "mask.inc"
    total = integer_result("sum", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sum_int16

  integer(int64) function sum_int32(array, mask, reducer, accuracy, stat, errmsg) result(total)
    integer(int32), intent(in), target :: array(..)
    include "mask.inc"
    total = integer_result("sum", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sum_int32

  integer(int64) function sum_int64(array, mask, reducer, accuracy, stat, errmsg) result(total)
    integer(int64), intent(in), target :: array(..)
    include "mask.inc"
    total = integer_result("sum", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function sum_int64

  real(real64) function mean_real32(array, mask, reducer, accuracy, stat, errmsg) result(total)
    real(real32), intent(in), target :: array(..)
    include "mask.inc"
    total = real_result("mean", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function mean_real32

  real(real64) function mean_real64(array, mask, reducer, accuracy, stat, errmsg) result(total)
    real(real64), intent(in), target :: array(..)
    include "mask.inc"
    total = real_result("mean", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function mean_real64

  complex(real64) function mean_complex32(array, mask, reducer, accuracy, stat, errmsg) result(total)
    complex(real32), intent(in), target :: array(..)
    include "mask.inc"
    total = complex_result("mean", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function mean_complex32

  complex(real64) function mean_complex64(array, mask, reducer, accuracy, stat, errmsg) result(total)
    complex(real64), intent(in), target :: array(..)
    include "mask.inc"
    total = complex_result("mean", [view(array), view_if(mask)], reducer, accuracy, stat, errmsg)
  end function mean_complex64

  real(real64) function dot_real32_real32(x, y, mask, reducer, accuracy, stat, errmsg, conjugate) result(total)
    real(real32), intent(in), target :: x(..), y(..)
    logical, intent(in), optional, target :: conjugate
    include "mask.inc"
    total = real_result("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], reducer, accuracy, stat, errmsg)
  end function dot_real32_real32

  real(real64) function dot_real32_real64(x, y, mask, reducer, accuracy, stat, errmsg, conjugate) result(total)
    real(real32), intent(in), target :: x(..)
    real(real64), intent(in), target :: y(..)
    logical, intent(in), optional, target :: conjugate
    include "mask.inc"
    total = real_result("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], reducer, accuracy, stat, errmsg)
  end function dot_real32_real64

  complex(real64) function dot_real32_complex32(x, y, mask, reducer, accuracy, stat, errmsg, conjugate) result(total)
    real(real32), intent(in), target :: x(..)
    complex(real32), intent(in), target :: y(..)
    logical, intent(in), optional, target :: conjugate
    include "mask.inc"
    total = complex_result("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], reducer, accuracy, stat, &
                           errmsg)
  end function dot_real32_complex32

  complex(real64) function dot_real32_complex64(x, y, mask, reducer, accuracy, stat, errmsg, conjugate) result(total)
    real(real32), intent(in), target :: x(..)
    complex(real64), intent(in), target :: y(..)
    logical, intent(in), optional, target :: conjugate
    include "mask.inc"
    total = complex_result("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], reducer, accuracy, stat, &
                           errmsg)
  end function dot_real32_complex64

  real(real64) function dot_real64_real32(x, y, mask, reducer, accuracy, stat, errmsg, conjugate) result(total)
    real(real64), intent(in), target :: x(..)
    real(real32), intent(in), target :: y(..)
    logical, intent(in), optional, target :: conjugate
    include "mask.inc"
    total = real_result("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], reducer, accuracy, stat, errmsg)
  end function dot_real64_real32

  real(real64) function dot_real64_real64(x, y, mask, reducer, accuracy, stat, errmsg, conjugate) result(total)
    real(real64), intent(in), target :: x(..), y(..)
    logical, intent(in), optional, target :: conjugate
    include "mask.inc"
    total = real_result("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], reducer, accuracy, stat, errmsg)
  end function dot_real64_real64

  complex(real64) function dot_real64_complex32(x, y, mask, reducer, accuracy, stat, errmsg, conjugate) result(total)
    real(real64), intent(in), target :: x(..)
    complex(real32), intent(in), target :: y(..)
    logical, intent(in), optional, target :: conjugate
    include "mask.inc"
    total = complex_result("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], reducer, accuracy, stat, &
                           errmsg)
  end function dot_real64_complex32

  complex(real64) function dot_real64_complex64(x, y, mask, reducer, accuracy, stat, errmsg, conjugate) result(total)
    real(real64), intent(in), target :: x(..)
    complex(real64), intent(in), target :: y(..)
    logical, intent(in), optional, target :: conjugate
    include "mask.inc"
    total = complex_result("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], reducer, accuracy, stat, &
                           errmsg)
  end function dot_real64_complex64

  complex(real64) function dot_complex32_any(x, y, mask, reducer, accuracy, stat, errmsg, conjugate) result(total)
    complex(real32), intent(in), target :: x(..)
    type(*), intent(in), target :: y(..)
    logical, intent(in), optional, target :: conjugate
    include "mask.inc"
    total = complex_result("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], reducer, accuracy, stat, &
                           errmsg)
  end function dot_complex32_any

  complex(real64) function dot_complex64_any(x, y, mask, reducer, accuracy, stat, errmsg, conjugate) result(total)
    complex(real64), intent(in), target :: x(..)
    type(*), intent(in), target :: y(..)
    logical, intent(in), optional, target :: conjugate
    include "mask.inc"
    total = complex_result("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], reducer, accuracy, stat, &
                           errmsg)
  end function dot_complex64_any

  subroutine sumac_start_sum(array, future, mask, reducer, accuracy, stat, errmsg)
    type(*), intent(in), target :: array(..)
    type(sumac_future), intent(inout) :: future
    include "mask.inc"
    call reduce("sum", [view(array), view_if(mask)], future=future, reducer=reducer, accuracy=accuracy, stat=stat, &
                errmsg=errmsg)
  end subroutine sumac_start_sum

  subroutine sumac_start_mean(array, future, mask, reducer, accuracy, stat, errmsg)
    type(*), intent(in), target :: array(..)
    type(sumac_future), intent(inout) :: future
    include "mask.inc"
    call reduce("mean", [view(array), view_if(mask)], future=future, reducer=reducer, accuracy=accuracy, stat=stat, &
                errmsg=errmsg)
  end subroutine sumac_start_mean

  subroutine sumac_start_dot(x, y, future, mask, reducer, accuracy, stat, errmsg, conjugate)
    type(*), intent(in), target :: x(..), y(..)
    logical, intent(in), optional, target :: conjugate
    type(sumac_future), intent(inout) :: future
    include "mask.inc"
    call reduce("dot", [view(x), view(y), view_if(mask), view_if(conjugate)], future=future, reducer=reducer, &
                accuracy=accuracy, stat=stat, errmsg=errmsg)
  end subroutine sumac_start_dot

end module sumac_totals
