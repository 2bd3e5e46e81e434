// Gives the sample about NCCL the variables that it speaks of.
#include <docs/guides/ranks_2_top.inc>

void batches(cudaStream_t stream, ncclComm_t nccl_comm, std::span<double> r, void (*iterate)(), double tolerance) {
#include <docs/guides/ranks_2.inc>
}
