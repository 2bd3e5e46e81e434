// Gives the sample in C the variables that it speaks of.
#include <stddef.h>

#include <sumac/sumac.h>

void update(void* stream, double* device_x, double* device_y, int64_t n, double alpha, void (*fail)(const char*)) {
#include <docs/reference/c_1.inc>
}

void fused(sumac_reducer* reducer, const void* half_x, sumac_vector y, int64_t n, double a, void (*fail)(const char*)) {
    sumac_future* future = NULL;
#include <docs/reference/c_2.inc>
}
