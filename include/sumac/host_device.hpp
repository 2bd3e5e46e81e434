// Marks the functions that run on both the host and the GPU.
#pragma once

/// `__host__ __device__` under a CUDA compiler, and nothing under a plain one.
#ifdef __CUDACC__
#define SUMAC_HOST_DEVICE __host__ __device__
#else
#define SUMAC_HOST_DEVICE
#endif

// Where such a function calls a caller's host-only code, nvcc only warns, and drops the call from the kernel.
// Between these two macros, that is an error.
#ifdef __NVCC__
#define SUMAC_BEGIN_STRICT_CALLS _Pragma("nv_diagnostic push") _Pragma("nv_diag_error 20011, 20013, 20014, 20015")
#define SUMAC_END_STRICT_CALLS _Pragma("nv_diagnostic pop")
#else
#define SUMAC_BEGIN_STRICT_CALLS
#define SUMAC_END_STRICT_CALLS
#endif
