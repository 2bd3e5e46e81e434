!> The same dot over three ranks.
program ranks
  use mpi, only: MPI_COMM_WORLD, MPI_Comm_rank, MPI_Finalize, MPI_Init
  use sumac, only: sumac_dot, sumac_mpi_reducer_create, sumac_reducer
  implicit none (type, external)
  type(sumac_reducer) :: world
  integer :: rank, error, total
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call sumac_mpi_reducer_create(world, MPI_COMM_WORLD)
  total = nint(sumac_dot([rank + 1.0], [rank + 1.0], reducer=world))
  if (rank == 0) print "(a, i0)", "cpu ", total
  call MPI_Finalize(error)
end program ranks
