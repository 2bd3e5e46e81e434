!> Prints the heat budget and the layer means of a toy ocean: by Sumac, and as `intrinsic_...` by `sum` and
!> `MPI_Allreduce`. Sumac's have the same digits on any number of ranks. Run it as `mpirun -n 6 ocean_budget`.
program ocean_budget
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08, only: MPI_Allreduce, MPI_DOUBLE_PRECISION, MPI_Finalize, MPI_Init, MPI_SUM
  use ocean, only: initial_state, nx, ny, nz, state, step
  use sumac, only: sumac_dot, sumac_dot_over, sumac_maxloc, sumac_mpi_reducer_create, sumac_reducer, sumac_sum, &
                   sumac_sum_over
  use tiles, only: own_tile, tile
  implicit none (type, external)

  integer, parameter :: days = 10
  type(tile) :: t
  type(state) :: s
  type(sumac_reducer) :: world
  ! The first of each pair is Sumac's.
  real(real64) :: before(2), after(2), gained(2), heat(nz, 2), capacity(nz, 2)
  integer :: day, k, warmest(3)
  character(20) :: name

  if (command_argument_count() > 0) error stop "usage: mpirun -n RANKS ocean_budget"
  call MPI_Init()
  t = own_tile(nx, ny)
  s = initial_state(t)
  call sumac_mpi_reducer_create(world, t%comm)

  before = heat_content()
  do day = 1, days
    call step(t, s)
  end do
  after = heat_content()

  associate (temperature => s%temperature(t%is:t%ie, t%js:t%je, :), cells => s%capacity(t%is:t%ie, t%js:t%je, :), &
             wet => s%wet(t%is:t%ie, t%js:t%je, :), heating => s%heating(t%is:t%ie, t%js:t%je))
    gained(1) = days * sumac_sum(heating, mask=wet(:, :, 1), reducer=world)
    gained(2) = days * over_ranks(sum(heating, mask=wet(:, :, 1)))
    call sumac_dot_over(temperature, cells, [1, 2], heat(:, 1), mask=wet, reducer=world)
    call sumac_sum_over(cells, [1, 2], capacity(:, 1), mask=wet, reducer=world)
    do k = 1, nz
      heat(k, 2) = over_ranks(sum(temperature(:, :, k) * cells(:, :, k), mask=wet(:, :, k)))
      capacity(k, 2) = over_ranks(sum(cells(:, :, k), mask=wet(:, :, k)))
    end do
    warmest = sumac_maxloc(temperature, mask=wet, first=[t%is, t%js, 1], whole=[nx, ny, nz], reducer=world)
  end associate

  if (t%rank == 0) then
    print "(a, i0, a, i0)", "tiles ", t%layout(1), "x", t%layout(2)
    call show("heat_before", before)
    call show("heat_after", after)
    call show("heat_gained", gained)
    call show("imbalance", (after - before - gained) / before)
    do k = 1, nz
      write (name, "(a, i0)") "layer_mean_", k
      call show(trim(name), heat(k, :) / capacity(k, :))
    end do
    print "(a, *(i0, :, ','))", "warmest_cell ", warmest
  end if
  call MPI_Finalize()

contains

  function heat_content() result(joules)
    real(real64) :: joules(2)
    associate (temperature => s%temperature(t%is:t%ie, t%js:t%je, :), cells => s%capacity(t%is:t%ie, t%js:t%je, :), &
               wet => s%wet(t%is:t%ie, t%js:t%je, :))
      joules(1) = sumac_dot(temperature, cells, mask=wet, reducer=world)
      joules(2) = over_ranks(sum(temperature * cells, mask=wet))
    end associate
  end function heat_content

  real(real64) function over_ranks(own) result(total)
    real(real64), intent(in) :: own
    call MPI_Allreduce(own, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, t%comm)
  end function over_ranks

  subroutine show(label, pair)
    character(*), intent(in) :: label
    real(real64), intent(in) :: pair(2)
    print "(a, t25, es24.16)", label, pair(1), "intrinsic_" // label, pair(2)
  end subroutine show

end program ocean_budget
