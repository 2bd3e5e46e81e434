// Gives the sample about SUNDIALS the variables that it speaks of.
#include <cvode/cvode.h>
#include <docs/guides/sundials_1_top.inc>

void integrate(CUstream_st* stream, int local_length, SUNContext context, std::span<double> start, void* cvode,
               CVRhsFn right_side, double end, double time) {
#include <docs/guides/sundials_1.inc>
}
