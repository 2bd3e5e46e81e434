// How a C call reports failure.
#ifndef SUMAC_C_STATUS_H
#define SUMAC_C_STATUS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// What a call returns. No exception leaves one.
typedef int32_t sumac_status;
enum {
    SUMAC_SUCCESS = 0,
    SUMAC_INVALID_ARGUMENT = 1,  ///< The call was refused.
    SUMAC_OUT_OF_MEMORY = 2,     ///< Device, mapped or host memory ran out. The reducer stays usable.
    SUMAC_KERNEL_ERROR = 3,      ///< A kernel ended without its result.
    SUMAC_CUDA_ERROR = 4,        ///< There is no GPU, a launch failed, or a kernel faulted.
    SUMAC_RANK_ERROR = 5,        ///< The call failed on another rank, or MPI failed.
    SUMAC_INTERNAL_ERROR = 6     ///< Any other failure.
};

/// The name of a status, such as "SUMAC_INVALID_ARGUMENT", or "unknown". It is never null, and is never freed.
const char* sumac_status_name(sumac_status status);

/// The message of this thread's latest failure, or "". It lasts until the thread's next failure.
const char* sumac_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
