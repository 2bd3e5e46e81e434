!> The contenders of main.cpp, each on the interior of the fields at `addresses`.
module benchmark_calls
  use, intrinsic :: iso_c_binding, only: c_double, c_f_pointer, c_int, c_ptr
  use sumac
  implicit none (type, external)
  private

  integer, parameter :: nx = 360, ny = 300, nz = 50, basins = 12

  !> The numbers of main.cpp's cases.
  enum, bind(C)
    enumerator :: section, masked_layers, masked_dot, masked_max, norm, keys, axpy_norm
  end enum

contains

  !> With a `halo` of 0, the arrays are contiguous.
  real(c_double) function by_sumac(which, addresses, halo, on_gpu) bind(C) result(value)
    integer(c_int), value :: which, halo, on_gpu
    type(c_ptr), intent(in) :: addresses(4)
    type(sumac_reducer), allocatable, save :: gpu
    if (on_gpu == 0) then
      call run()
    else
      if (.not. allocated(gpu)) then
        allocate (gpu)
        call sumac_reducer_create(gpu, sumac_backend_cuda)
      end if
      call run(gpu)
    end if
  contains
    subroutine run(reducer)
      type(sumac_reducer), intent(in), optional :: reducer
      real(c_double), pointer :: x(:, :, :), y(:, :, :)
      logical, pointer :: wet(:, :, :)
      integer, pointer :: basin(:, :, :)
      real(c_double) :: layers(nz), totals(basins)
      call interiors(addresses, halo, x, y, wet, basin)
      select case (which)
      case (section)
        value = sumac_sum(x, reducer=reducer)
      case (masked_layers)
        call sumac_sum_over(x, [1, 2], layers, wet, reducer)
        value = sum(layers)
      case (masked_dot)
        value = sumac_dot(x, y, wet, reducer)
      case (masked_max)
        value = sumac_max(x, wet, reducer)
      case (norm)
        value = sumac_norm(x, reducer=reducer)
      case (keys)
        call sumac_keyed_sums(x, basin, totals, wet, reducer=reducer)
        value = totals(1)
      case default
        call sumac_axpy_norm_squared(1e-30_c_double, x, y, value, reducer)
      end select
    end subroutine run
  end function by_sumac

  real(c_double) function by_intrinsics(which, addresses, halo) bind(C) result(value)
    integer(c_int), value :: which, halo
    type(c_ptr), intent(in) :: addresses(4)
    real(c_double), pointer :: x(:, :, :), y(:, :, :)
    logical, pointer :: wet(:, :, :)
    integer, pointer :: basin(:, :, :)
    call c_f_pointer(addresses(1), x, [nx + 2 * halo, ny + 2 * halo, nz])
    call c_f_pointer(addresses(2), y, shape(x))
    call c_f_pointer(addresses(3), wet, shape(x))
    call c_f_pointer(addresses(4), basin, shape(x))
    value = plainly(which, halo, x, y, wet, basin)
  end function by_intrinsics

  !> The arrays have explicit shapes, which lets the compiler do its best.
  real(c_double) function plainly(which, halo, x, y, wet, basin) result(value)
    integer(c_int), intent(in) :: which, halo
    real(c_double), intent(in) :: x(1 - halo:nx + halo, 1 - halo:ny + halo, nz)
    real(c_double), intent(inout) :: y(1 - halo:nx + halo, 1 - halo:ny + halo, nz)
    logical, intent(in) :: wet(1 - halo:nx + halo, 1 - halo:ny + halo, nz)
    integer, intent(in) :: basin(1 - halo:nx + halo, 1 - halo:ny + halo, nz)
    real(c_double) :: totals(basins)
    integer :: i, j, k
    select case (which)
    case (section)
      value = sum(x(1:nx, 1:ny, :))
    case (masked_layers)
      value = sum([(sum(x(1:nx, 1:ny, k), mask=wet(1:nx, 1:ny, k)), k=1, nz)])
    case (masked_dot)
      value = sum(x(1:nx, 1:ny, :) * y(1:nx, 1:ny, :), mask=wet(1:nx, 1:ny, :))
    case (masked_max)
      value = maxval(x(1:nx, 1:ny, :), mask=wet(1:nx, 1:ny, :))
    case (norm)
      value = norm2(x(1:nx, 1:ny, :))
    case (keys)
      totals = 0
      do k = 1, nz
        do j = 1, ny
          do i = 1, nx
            if (wet(i, j, k)) totals(basin(i, j, k)) = totals(basin(i, j, k)) + x(i, j, k)
          end do
        end do
      end do
      value = totals(1)
    case default
      value = 0
      do k = 1, nz
        do j = 1, ny
          do i = 1, nx
            y(i, j, k) = y(i, j, k) + 1e-30_c_double * x(i, j, k)
            value = value + y(i, j, k)**2
          end do
        end do
      end do
    end select
  end function plainly

  subroutine interiors(addresses, halo, x, y, wet, basin)
    type(c_ptr), intent(in) :: addresses(4)
    integer(c_int), intent(in) :: halo
    real(c_double), pointer, intent(out) :: x(:, :, :), y(:, :, :)
    logical, pointer, intent(out) :: wet(:, :, :)
    integer, pointer, intent(out) :: basin(:, :, :)
    call c_f_pointer(addresses(1), x, [nx + 2 * halo, ny + 2 * halo, nz])
    call c_f_pointer(addresses(2), y, shape(x))
    call c_f_pointer(addresses(3), wet, shape(x))
    call c_f_pointer(addresses(4), basin, shape(x))
    x => x(1 + halo:nx + halo, 1 + halo:ny + halo, :)
    y => y(1 + halo:nx + halo, 1 + halo:ny + halo, :)
    wet => wet(1 + halo:nx + halo, 1 + halo:ny + halo, :)
    basin => basin(1 + halo:nx + halo, 1 + halo:ny + halo, :)
  end subroutine interiors

end module benchmark_calls
