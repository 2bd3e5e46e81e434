// A Fortran argument as the library takes it, in a form that is the same for every compiler.
#ifndef SUMAC_FORTRAN_VIEW_H
#define SUMAC_FORTRAN_VIEW_H

#include <stdint.h>

enum {
    SUMAC_FORTRAN_ABSENT = 0,
    SUMAC_FORTRAN_INTEGER = 1,
    SUMAC_FORTRAN_REAL = 2,  ///< These two are of `float` or `double` alone.
    SUMAC_FORTRAN_COMPLEX = 3,
    SUMAC_FORTRAN_LOGICAL = 4,
    SUMAC_FORTRAN_DERIVED = 5,
    SUMAC_FORTRAN_OTHER = 6
};

enum { SUMAC_FORTRAN_MOST_DIMENSIONS = 15 };

/// sumac_calls.f90 mirrors it.
typedef struct sumac_fortran_view {
    void* data;  ///< The first element.
    int64_t element_bytes;
    int32_t category;
    int32_t rank;
    int64_t extents[SUMAC_FORTRAN_MOST_DIMENSIONS];  ///< In Fortran's order, as the compiler gave them.
    int64_t strides[SUMAC_FORTRAN_MOST_DIMENSIONS];  ///< In bytes.
} sumac_fortran_view;

#endif
