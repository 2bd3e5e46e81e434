// Any fusion of vector updates and sums in one pass, on any mix of floating-point types, and on batches.
#ifndef SUMAC_C_FUSE_H
#define SUMAC_C_FUSE_H

#include <stdint.h>

#include <sumac/c/arrays.h>
#include <sumac/c/reducer.h>
#include <sumac/c/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A vector, or a batch of up to 4096 vectors of one size and type. A vector among batches serves all their members.
typedef struct sumac_symbol {
    sumac_vector vector;    ///< The vector, or the first member.
    int64_t members;        ///< Zero for a vector.
    int64_t stride;         ///< In elements, from one element of a member to the next. Zero means 1.
    int64_t member_stride;  ///< In elements, from one member to the next. Zero means the size times `stride`.
    const sumac_vector*
        list;  ///< Null, or the members, in an array on the host. `vector` and the strides are then unused.
} sumac_symbol;

/// A symbol for one vector.
sumac_symbol sumac_symbol_of(sumac_vector vector);

/// A batch of separate vectors, from an array on the host, which must last until the call that takes it returns.
sumac_symbol sumac_batch_of(const sumac_vector* vectors, int64_t members);

/// A batch whose element i of member m is `all[i * members + m]`. `members` divides the size.
sumac_symbol sumac_interleaved(sumac_vector all, int64_t members);

/// `symbol` is an index among the call's symbols, as are the other integers of these structs but for the counts.
typedef struct sumac_term {
    sumac_coefficient coefficient;
    int32_t symbol;
} sumac_term;

/// target = the sum of up to 4 terms, from left to right. With none, each element becomes `terms[0].coefficient`.
typedef struct sumac_assignment {
    int32_t target;
    int32_t term_count;
    sumac_term terms[4];
} sumac_assignment;

typedef int32_t sumac_sum_kind;
enum {
    SUMAC_SUM_OF = 1,               ///< Σ x[i].
    SUMAC_NORM_SQUARED_OF = 2,      ///< Σ |x[i]|².
    SUMAC_DOT_OF = 3,               ///< Σ conj(x[i]) y[i].
    SUMAC_UNCONJUGATED_DOT_OF = 4,  ///< Σ x[i] y[i].
    SUMAC_REAL_DOT_OF = 5           ///< The real part of the dot.
};

typedef struct sumac_summation {
    sumac_sum_kind kind;
    int32_t x;
    int32_t y;  ///< Only for a dot.
} sumac_summation;

/// Up to 8 updates, and up to 8 sums, on up to 16 different vectors or batches. The arrays are on the host.
typedef struct sumac_fusion {
    const sumac_symbol* symbols;
    int64_t symbol_count;
    const sumac_assignment* updates;
    int64_t update_count;
    const sumac_summation* sums;
    int64_t sum_count;
} sumac_fusion;

/// Makes the updates in order, and then the sums of the values as stored. It computes in double if any vector is, and
/// otherwise in float. The results are the sums of one member after another: all complex doubles if any vector that it
/// uses is complex, and else doubles. With no sums and a null `future`, it is a plain update, which stays on its rank.
sumac_status sumac_fuse(sumac_reducer* reducer, const sumac_fusion* fusion, const sumac_call_options* options,
                        sumac_future** future);

#ifdef __cplusplus
}
#endif

#endif
