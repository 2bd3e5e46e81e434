// Descriptions of the caller's vectors, grids and coefficients, none of which owns its memory.
#ifndef SUMAC_C_ARRAYS_H
#define SUMAC_C_ARRAYS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The type of an element. Zero is none, so a description that leaves it out is refused.
typedef int32_t sumac_type;
enum {
    SUMAC_FLOAT = 1,
    SUMAC_DOUBLE = 2,
    SUMAC_COMPLEX_FLOAT = 3,  ///< The real part and then the imaginary one, as in C and Fortran.
    SUMAC_COMPLEX_DOUBLE = 4,
    SUMAC_INT8 = 5,
    SUMAC_UINT8 = 6,
    SUMAC_INT16 = 7,
    SUMAC_UINT16 = 8,
    SUMAC_INT32 = 9,
    SUMAC_UINT32 = 10,
    SUMAC_INT64 = 11,
    SUMAC_UINT64 = 12,
    SUMAC_HALF = 13,  ///< IEEE 754's binary16. These four serve fusions, and sums over axes.
    SUMAC_BFLOAT16 = 14,
    SUMAC_COMPLEX_HALF = 15,
    SUMAC_COMPLEX_BFLOAT16 = 16
};

/// `size` contiguous elements. `data` may be null if there are none.
typedef struct sumac_vector {
    void* data;
    int64_t size;
    sumac_type type;
} sumac_vector;

/// That description, for constant data too. The call that takes it checks it, and writes only to its outputs.
sumac_vector sumac_vector_of(const void* data, int64_t size, sumac_type type);

enum { SUMAC_MOST_AXES = 8 };

/// An image, lattice or field whose last axis runs fastest. A Fortran array lists its extents in reverse.
typedef struct sumac_grid {
    void* data;
    sumac_type type;
    int32_t axes;  ///< How many of the extents and strides count.
    int64_t extents[SUMAC_MOST_AXES];
    int64_t strides[SUMAC_MOST_AXES];  ///< In elements. Zero means no padding: the next axis's extent times its stride.
} sumac_grid;

/// An array with any strides. Both lists are on the host, and may be null if there are no axes.
typedef struct sumac_array {
    const void* data;  ///< The element whose indices are all 0.
    sumac_type type;
    int32_t axes;  ///< From 0 to 64.
    const int64_t* extents;
    const int64_t* strides;  ///< In bytes, and literal: they may be negative, and 0 repeats an element.
} sumac_array;

/// A number that scales vectors, after rounding to their precision. It is complex only if they are.
/// With a numerator it is that, over the denominator if there is one, times `real`, which is then 1 or -1.
typedef struct sumac_coefficient {
    double real;
    double imag;
    sumac_vector numerator;    ///< All zero, or a double or complex double in the back end's memory.
    sumac_vector denominator;  ///< The same.
} sumac_coefficient;

/// A coefficient that the host knows.
sumac_coefficient sumac_real(double value);
sumac_coefficient sumac_complex(double real, double imag);

/// A coefficient in the back end's memory, which a call reads when it runs. It lies in no vector that the call writes.
sumac_coefficient sumac_resident(sumac_vector number);

/// One such number over another. 0 / 0 is 0, so a solver that has converged exactly stays where it is.
sumac_coefficient sumac_resident_quotient(sumac_vector numerator, sumac_vector denominator);

/// A step of a formula. It takes its operands from a stack, where the last was pushed last, and pushes its value.
typedef int32_t sumac_operator;
enum {
    SUMAC_NUMBER = 0,  ///< Pushes the step's `number`.
    SUMAC_NEGATE = 1,
    SUMAC_CONJ = 2,
    SUMAC_REAL_PART = 3,
    SUMAC_IMAG_PART = 4,
    SUMAC_ABS = 5,
    SUMAC_SQRT = 6,  ///< Of a real number.
    SUMAC_COMPLEX_SQRT = 7,
    SUMAC_ADD = 8,
    SUMAC_SUBTRACT = 9,
    SUMAC_MULTIPLY = 10,
    SUMAC_DIVIDE = 11,  ///< 0 / 0 is 0.
    SUMAC_LESS = 12,    ///< Comparisons give 1 or 0.
    SUMAC_LESS_EQUAL = 13,
    SUMAC_EQUAL = 14,
    SUMAC_CHOOSE = 15,     ///< Of c, a and b: a if c is not 0, and else b.
    SUMAC_PER_MEMBER = 16  ///< Pushes the member's own of the `numerator`s of `number`, which are on the host.
};

/// In `sumac_fuse`, a resident numerator or denominator may have a number for each member of a batch.
typedef struct sumac_step {
    sumac_operator operation;
    sumac_coefficient number;
    int64_t stride;  ///< From one member's number to the next's. Zero means 1.
} sumac_step;

/// A coefficient that a call works out in double when it runs, from up to 256 steps in postfix order. They are on the
/// host, and must last until that call returns.
sumac_coefficient sumac_formula(const sumac_step* steps, int64_t count);

/// The negative of any coefficient.
sumac_coefficient sumac_negated(sumac_coefficient coefficient);

#ifdef __cplusplus
}
#endif

#endif
