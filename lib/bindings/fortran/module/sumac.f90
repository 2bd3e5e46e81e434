!> Exact, reproducible sums of any Fortran array. This is the one module that a program uses.
module sumac
  use sumac_calls, only: sumac_future, sumac_reducer, sumac_success, sumac_invalid_argument, sumac_out_of_memory, &
    sumac_kernel_error, sumac_cuda_error, sumac_rank_error, sumac_internal_error
  use sumac_reducers, only: sumac_accuracy_double_double, sumac_accuracy_double_precision, sumac_accuracy_exact, &
    sumac_backend_cpu, sumac_backend_cuda, sumac_cuda_available, sumac_reducer_create
  use sumac_labels
  use sumac_many
  use sumac_norms
  use sumac_ranks
  use sumac_solvers
  use sumac_totals
  implicit none (type, external)
  public
end module sumac
