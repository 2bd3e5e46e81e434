!> A toy ocean, in which heat enters at the surface and diffuses along the layers. A cell's arithmetic does not depend
!> on the tiles, so only a global sum could.
module ocean
  use, intrinsic :: iso_fortran_env, only: real64
  use tiles, only: fill_halo, tile
  implicit none (type, external)
  private
  public :: initial_state, state, step

  integer, parameter, public :: nx = 180, ny = 150, nz = 12

  !> Each array has a halo of one column.
  type :: state
    logical, allocatable :: wet(:, :, :)
    real(real64), allocatable :: temperature(:, :, :)  !< In degrees Celsius. On land it is a fill value.
    real(real64), allocatable :: capacity(:, :, :)     !< Of a cell, in J/K.
    real(real64), allocatable :: heating(:, :)         !< Of a column, in J for each step.
  end type state

  real(real64), parameter :: pi = acos(-1.0_real64), fill_value = -1e34_real64

contains

  type(state) function initial_state(t) result(s)
    type(tile), intent(in) :: t
    real(real64), parameter :: radius = 6.371e6_real64, joules_per_cubic_metre = 4.1e6_real64, day = 86400
    real(real64) :: longitude, latitude, area, floor_layer
    integer :: i, j, k
    allocate (s%wet(t%is - 1:t%ie + 1, t%js - 1:t%je + 1, nz), s%heating(t%is - 1:t%ie + 1, t%js - 1:t%je + 1))
    allocate (s%temperature(t%is - 1:t%ie + 1, t%js - 1:t%je + 1, nz))
    allocate (s%capacity, mold=s%temperature)
    do j = t%js - 1, t%je + 1
      do i = t%is - 1, t%ie + 1
        longitude = 2 * pi * modulo(i, nx) / nx
        latitude = 0.8_real64 * pi * ((j - 0.5_real64) / ny - 0.5_real64)
        area = radius**2 * cos(latitude) * (2 * pi / nx) * (0.8_real64 * pi / ny)
        floor_layer = nz * (0.5_real64 + sin(2 * longitude) * cos(3 * latitude) + sin(5 * longitude + 7 * latitude) / 4)
        s%heating(i, j) = 150 * (cos(2 * latitude) - 0.4_real64) * area * day
        do k = 1, nz
          s%wet(i, j, k) = k <= floor_layer .and. j >= 1 .and. j <= ny
          s%capacity(i, j, k) = joules_per_cubic_metre * area * 50 * k
          s%temperature(i, j, k) = merge((28 * cos(latitude) + sin(3 * longitude)) / k, fill_value, s%wet(i, j, k))
        end do
      end do
    end do
  end function initial_state

  subroutine step(t, s)
    type(tile), intent(in) :: t
    type(state), intent(inout) :: s
    real(real64), allocatable :: old(:, :, :)
    real(real64) :: gain
    integer :: i, j, k
    call fill_halo(t, s%temperature)
    allocate (old, source=s%temperature)
    do k = 1, nz
      do j = t%js, t%je
        do i = t%is, t%ie
          if (.not. s%wet(i, j, k)) cycle
          gain = (inflow(i - 1, j) + inflow(i + 1, j)) + (inflow(i, j - 1) + inflow(i, j + 1))
          if (k == 1) gain = gain + s%heating(i, j)
          s%temperature(i, j, k) = old(i, j, k) + gain / s%capacity(i, j, k)
        end do
      end do
    end do
  contains
    real(real64) function inflow(from_i, from_j)
      integer, intent(in) :: from_i, from_j
      inflow = 0
      if (.not. s%wet(from_i, from_j, k)) return
      inflow = min(s%capacity(i, j, k), s%capacity(from_i, from_j, k)) * (old(from_i, from_j, k) - old(i, j, k)) / 8
    end function inflow
  end subroutine step

end module ocean
