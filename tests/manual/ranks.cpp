// Gives the samples about MPI the variables that they speak of.
#include <docs/guides/ranks_1_top.inc>

void ranks(CUstream_st* stream, std::span<double> x, std::span<double> y, void (*do_other_work)(), int rank,
           MPI_Comm comm) {
#include <docs/guides/ranks_1.inc>
#include <docs/guides/ranks_2.inc>
}
