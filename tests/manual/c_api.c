// Gives the sample in C the variables that it speaks of.
#include <stddef.h>

#include <sumac/sumac.h>

void update(void* stream, double* device_x, double* device_y, int64_t n, double alpha, void (*fail)(const char*)) {
#include <docs/reference/c_1.inc>
}
