// What each consumer in C prints.
#ifndef CONSUMER_SHOW_DOT_H
#define CONSUMER_SHOW_DOT_H

#include <stdio.h>

#include <sumac/sumac.h>

// Takes the dot of `values` with themselves, prints it unless `name` is null, and frees the reducer.
static inline int show_dot(sumac_reducer* reducer, const char* name, const double* values, int count) {
    sumac_buffer* buffer = NULL;
    sumac_future* future = NULL;
    sumac_vector x;
    double dot = 0;
    const int failed = sumac_buffer_create(reducer, count, SUMAC_DOUBLE, &buffer) ||
                       sumac_buffer_copy_from(buffer, sumac_vector_of(values, count, SUMAC_DOUBLE), 0) ||
                       sumac_buffer_vector(buffer, &x) || sumac_dot(reducer, x, x, NULL, &future) ||
                       sumac_future_get(future, &dot, sizeof dot);
    if (name != NULL) printf("%s %g%s\n", name, dot, sumac_last_error());
    sumac_future_free(future);
    sumac_buffer_free(buffer);
    sumac_reducer_free(reducer);
    return failed;
}

#endif
