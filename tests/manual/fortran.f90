!> The samples of the Fortran guide, with what they take for granted. Only the first is run.
module fortran_samples
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
  use, intrinsic :: iso_fortran_env, only: real64
  use sumac
  implicit none (type, external)
  public

  integer, parameter :: nx = 10, ny = 8, is = 2, ie = 9, js = 2, je = 7
  type(sumac_reducer) :: world, gpu
  real(real64) :: heat(nx, ny, 3), by_layer(3), total
  logical :: wet(nx, ny, 3)

contains

  subroutine solve(alpha, p, ap, x, r, old_norm_squared)
    real(real64), intent(in) :: alpha, ap(:, :), old_norm_squared
    real(real64), intent(inout) :: p(:, :), x(:, :), r(:, :)
    real(real64) :: sums(2)
    include "docs/guides/fortran_2.inc"
  end subroutine solve

  subroutine label(cell_area)
    real(real64), intent(in) :: cell_area(:, :)
    real(real64), allocatable :: area(:)
    integer :: basin(is:ie, js:je), basins
    include "docs/guides/fortran_3.inc"
  end subroutine label

  subroutine create(comm)
    integer, intent(in) :: comm
    include "docs/guides/fortran_4.inc"
  end subroutine create

  subroutine overlap(u)
    real(real64), intent(in) :: u(:, :)
    include "docs/guides/fortran_5.inc"
  end subroutine overlap

  subroutine other_work()
  end subroutine other_work

  subroutine offload(device_pointer, u)
    type(c_ptr), intent(in) :: device_pointer
    real(real64), intent(in), target :: u(nx, ny)
    real(real64), pointer :: field(:, :)
    include "docs/guides/fortran_6.inc"
  end subroutine offload

  subroutine fail(u)
    real(real64), intent(in) :: u(:, :)
    integer :: status
    character(200) :: message
    include "docs/guides/fortran_7.inc"
  end subroutine fail

end module fortran_samples
