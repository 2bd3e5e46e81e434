!> The updates of a solver's vectors, alone or in one pass with their sums. A coefficient is a scalar of any type.
module sumac_solvers
  use sumac_calls, only: reduce, sumac_future, sumac_reducer, update, view
  implicit none (type, external)
  private
  public :: sumac_fill, sumac_copy, sumac_scale, sumac_axpy, sumac_axpby, sumac_cg_direction, &
            sumac_axpy_norm_squared, sumac_axpby_norm_squared, sumac_subtract_norm_squared, sumac_axpy_dot, &
            sumac_cg_step, sumac_dot_with_norms, sumac_cg_three_sums, sumac_cg_four_sums, sumac_heavy_quark_residual

contains

  !> x = value.
  subroutine sumac_fill(value, x, reducer, stat, errmsg)
    type(*), intent(in), target :: value(..)
    type(*), intent(inout), target :: x(..)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call update("fill", [view(value), view(x)], reducer, stat, errmsg)
  end subroutine sumac_fill

  !> y = x.
  subroutine sumac_copy(x, y, reducer, stat, errmsg)
    type(*), intent(in), target :: x(..)
    type(*), intent(inout), target :: y(..)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call update("copy", [view(x), view(y)], reducer, stat, errmsg)
  end subroutine sumac_copy

  !> x = a x.
  subroutine sumac_scale(a, x, reducer, stat, errmsg)
    type(*), intent(in), target :: a(..)
    type(*), intent(inout), target :: x(..)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call update("scale", [view(a), view(x)], reducer, stat, errmsg)
  end subroutine sumac_scale

  !> y = y + a x.
  subroutine sumac_axpy(a, x, y, reducer, stat, errmsg)
    type(*), intent(in), target :: a(..), x(..)
    type(*), intent(inout), target :: y(..)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call update("axpy", [view(a), view(x), view(y)], reducer, stat, errmsg)
  end subroutine sumac_axpy

  !> y = a x + b y.
  subroutine sumac_axpby(a, x, b, y, reducer, stat, errmsg)
    type(*), intent(in), target :: a(..), x(..), b(..)
    type(*), intent(inout), target :: y(..)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call update("axpby", [view(a), view(b), view(x), view(y)], reducer, stat, errmsg)
  end subroutine sumac_axpby

  !> x = x + alpha p, and then p = r + beta p.
  subroutine sumac_cg_direction(alpha, beta, r, p, x, reducer, stat, errmsg)
    type(*), intent(in), target :: alpha(..), beta(..), r(..)
    type(*), intent(inout), target :: p(..), x(..)
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call update("cg_direction", [view(alpha), view(beta), view(r), view(p), view(x)], reducer, stat, errmsg)
  end subroutine sumac_cg_direction

  !> y = y + a x, and gives |y|^2.
  subroutine sumac_axpy_norm_squared(a, x, y, result, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: a(..), x(..)
    type(*), intent(inout), target :: y(..)
    include "result.inc"
    include "options.inc"
    call reduce("axpy_norm_squared", [view(a), view(x), view(y)], result, future, reducer, accuracy, stat, errmsg)
  end subroutine sumac_axpy_norm_squared

  !> y = a x + b y, and gives |y|^2.
  subroutine sumac_axpby_norm_squared(a, x, b, y, result, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: a(..), x(..), b(..)
    type(*), intent(inout), target :: y(..)
    include "result.inc"
    include "options.inc"
    call reduce("axpby_norm_squared", [view(a), view(b), view(x), view(y)], result, future, reducer, accuracy, stat, &
                errmsg)
  end subroutine sumac_axpby_norm_squared

  !> out = x - y, and gives |out|^2.
  subroutine sumac_subtract_norm_squared(x, y, out, result, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: x(..), y(..)
    type(*), intent(inout), target :: out(..)
    include "result.inc"
    include "options.inc"
    call reduce("subtract_norm_squared", [view(x), view(y), view(out)], result, future, reducer, accuracy, stat, errmsg)
  end subroutine sumac_subtract_norm_squared

  !> y = y + a x, and gives the dot of z with y.
  subroutine sumac_axpy_dot(a, x, y, z, result, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: a(..), x(..), z(..)
    type(*), intent(inout), target :: y(..)
    include "result.inc"
    include "options.inc"
    call reduce("axpy_dot", [view(a), view(x), view(y), view(z)], result, future, reducer, accuracy, stat, errmsg)
  end subroutine sumac_axpy_dot

  !> x = x + alpha p and r = r - alpha ap. It gives |r|^2, and the real part of the dot of r with its change.
  subroutine sumac_cg_step(alpha, p, ap, x, r, result, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: alpha(..), p(..), ap(..)
    type(*), intent(inout), target :: x(..), r(..)
    include "result.inc"
    include "options.inc"
    call reduce("cg_step", [view(alpha), view(p), view(ap), view(x), view(r)], result, future, reducer, accuracy, &
                stat, errmsg)
  end subroutine sumac_cg_step

  !> Gives the dot of x with y, |x|^2 and |y|^2.
  subroutine sumac_dot_with_norms(x, y, result, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: x(..), y(..)
    include "result.inc"
    include "options.inc"
    call reduce("dot_with_norms", [view(x), view(y)], result, future, reducer, accuracy, stat, errmsg)
  end subroutine sumac_dot_with_norms

  !> Gives |r|^2, |ap|^2, and the real part of the dot of p with ap.
  subroutine sumac_cg_three_sums(r, ap, p, result, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: r(..), ap(..), p(..)
    include "result.inc"
    include "options.inc"
    call reduce("cg_three_sums", [view(r), view(ap), view(p)], result, future, reducer, accuracy, stat, errmsg)
  end subroutine sumac_cg_three_sums

  !> Gives those three, and |p|^2.
  subroutine sumac_cg_four_sums(r, ap, p, result, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: r(..), ap(..), p(..)
    include "result.inc"
    include "options.inc"
    call reduce("cg_four_sums", [view(r), view(ap), view(p)], result, future, reducer, accuracy, stat, errmsg)
  end subroutine sumac_cg_four_sums

  !> Gives the mean over sites of |r|^2 / |x|^2. A site is `site_size` consecutive elements.
  subroutine sumac_heavy_quark_residual(x, r, site_size, result, reducer, accuracy, stat, errmsg, future)
    type(*), intent(in), target :: x(..), r(..)
    integer, intent(in), target :: site_size
    include "result.inc"
    include "options.inc"
    call reduce("heavy_quark_residual", [view(x), view(r), view(site_size)], result, future, reducer, accuracy, &
                stat, errmsg)
  end subroutine sumac_heavy_quark_residual

end module sumac_solvers
