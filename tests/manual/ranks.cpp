// Gives the sample about MPI the variables that it speaks of.
#include <docs/guides/ranks_1_top.inc>

void ranks(CUstream_st* stream, std::span<double> x, std::span<double> y, void (*do_other_work)()) {
#include <docs/guides/ranks_1.inc>
}
