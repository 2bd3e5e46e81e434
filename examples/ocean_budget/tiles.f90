!> Splits a grid of columns into a tile for each MPI rank, and fills the halo round a tile.
module tiles
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08, only: MPI_Cart_coords, MPI_Cart_create, MPI_Cart_shift, MPI_Comm, MPI_Comm_rank, MPI_Comm_size, &
                     MPI_COMM_WORLD, MPI_Dims_create, MPI_DOUBLE_PRECISION, MPI_Sendrecv, MPI_STATUS_IGNORE
  implicit none (type, external)
  private
  public :: fill_halo, own_tile, tile

  !> The columns from (is, js) to (ie, je), in the indices of the whole grid. That is periodic from west to east.
  type :: tile
    type(MPI_Comm) :: comm
    integer :: rank, layout(2), is, ie, js, je, west, east, south, north
  end type tile

contains

  type(tile) function own_tile(nx, ny) result(t)
    integer, intent(in) :: nx, ny
    integer :: ranks, place(2)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    t%layout = 0
    call MPI_Dims_create(ranks, 2, t%layout)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, t%layout, [.true., .false.], .false., t%comm)
    call MPI_Comm_rank(t%comm, t%rank)
    call MPI_Cart_coords(t%comm, t%rank, 2, place)
    call MPI_Cart_shift(t%comm, 0, 1, t%west, t%east)
    call MPI_Cart_shift(t%comm, 1, 1, t%south, t%north)
    t%is = 1 + place(1) * nx / t%layout(1)
    t%ie = (place(1) + 1) * nx / t%layout(1)
    t%js = 1 + place(2) * ny / t%layout(2)
    t%je = (place(2) + 1) * ny / t%layout(2)
  end function own_tile

  subroutine fill_halo(t, field)
    type(tile), intent(in) :: t
    real(real64), intent(inout) :: field(t%is - 1:, t%js - 1:, :)
    call pass(field(t%ie, t%js:t%je, :), t%east, field(t%is - 1, t%js:t%je, :), t%west)
    call pass(field(t%is, t%js:t%je, :), t%west, field(t%ie + 1, t%js:t%je, :), t%east)
    call pass(field(t%is:t%ie, t%je, :), t%north, field(t%is:t%ie, t%js - 1, :), t%south)
    call pass(field(t%is:t%ie, t%js, :), t%south, field(t%is:t%ie, t%je + 1, :), t%north)
  contains
    subroutine pass(edge, to, halo, from)
      real(real64), intent(in), contiguous :: edge(:, :)
      real(real64), intent(inout), contiguous :: halo(:, :)
      integer, intent(in) :: to, from
      call MPI_Sendrecv(edge, size(edge), MPI_DOUBLE_PRECISION, to, 0, halo, size(halo), MPI_DOUBLE_PRECISION, from, &
                        0, &
                        t%comm, MPI_STATUS_IGNORE)
    end subroutine pass
  end subroutine fill_halo

end module tiles
