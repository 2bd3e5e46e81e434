!> Many sums at once: over dimensions, by key, and of lists of vectors.
module sumac_many
  use sumac_calls, only: reduce, sumac_future, sumac_reducer, update, view, view_if
  implicit none (type, external)
  private
  public :: sumac_block_axpy, sumac_block_dot, sumac_dot_over, sumac_gram, sumac_keyed_sums, sumac_mean_over, &
            sumac_sum_over

contains

  !> Sums over the dimensions `dims`. `result` has the shape of the others, and its kind says what to round to.
  subroutine sumac_sum_over(array, dims, result, mask, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: array(..)
    integer, intent(in), target :: dims(..)
    include "result.inc"
    include "mask.inc"
    call reduce("sum_over", [view(array), view(dims), view_if(mask)], result, future, reducer, accuracy, stat, &
                errmsg)
  end subroutine sumac_sum_over

  !> The same sums, each divided by its number of terms before it is rounded.
  subroutine sumac_mean_over(array, dims, result, mask, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: array(..)
    integer, intent(in), target :: dims(..)
    include "result.inc"
    include "mask.inc"
    call reduce("mean_over", [view(array), view(dims), view_if(mask)], result, future, reducer, accuracy, stat, &
                errmsg)
  end subroutine sumac_mean_over

  !> The same sums of `conjg(x) * y`.
  subroutine sumac_dot_over(x, y, dims, result, mask, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: x(..), y(..)
    integer, intent(in), target :: dims(..)
    include "result.inc"
    include "mask.inc"
    call reduce("dot_over", [view(x), view(y), view(dims), view_if(mask)], result, future, reducer, accuracy, &
                stat, errmsg)
  end subroutine sumac_dot_over

  !> `result(k)` is the exact sum of the values whose key is `k`. A future needs the `count` of results.
  subroutine sumac_keyed_sums(values, keys, result, mask, count, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: values(..), keys(..)
    integer, intent(in), optional, target :: count
    include "result.inc"
    include "mask.inc"
    call reduce("keyed_sums", [view(values), view(keys), view_if(mask), view_if(count)], result, future, reducer, &
                accuracy, stat, errmsg)
  end subroutine sumac_keyed_sums

  !> `result(i, j)` is the dot of vector `i` of `xs` with vector `j` of `ys`. The last dimension of each counts its
  !> vectors. If `ys` lacks that, it is one vector, and `result` a list.
  subroutine sumac_block_dot(xs, ys, result, mask, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: xs(..), ys(..)
    include "result.inc"
    include "mask.inc"
    call reduce("block_dot", [view(xs), view(ys), view_if(mask)], result, future, reducer, accuracy, stat, errmsg)
  end subroutine sumac_block_dot

  !> The block dot of `xs` with itself, from one triangle, so that it is exactly Hermitian.
  subroutine sumac_gram(xs, result, mask, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: xs(..)
    include "result.inc"
    include "mask.inc"
    call reduce("gram", [view(xs), view_if(mask)], result, future, reducer, accuracy, stat, errmsg)
  end subroutine sumac_gram

  !> Adds `a(i, j)` times vector `i` of `xs` to vector `j` of `ys`, for each `i` in turn.
  subroutine sumac_block_axpy(a, xs, ys, reducer, stat, errmsg)
    type(*), intent(in), target :: a(..), xs(..)
    type(*), intent(inout), target :: ys(..)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call update("block_axpy", [view(a), view(xs), view(ys)], reducer, stat, errmsg)
  end subroutine sumac_block_axpy

end module sumac_many
