// Marks the functions that run on both the host and the GPU.
#pragma once

/// `__host__ __device__` under a CUDA compiler, and nothing under a plain one.
#ifdef __CUDACC__
#define SUMAC_HOST_DEVICE __host__ __device__
#else
#define SUMAC_HOST_DEVICE
#endif

// Keeps the next loop rolled on the GPU, where a long one would otherwise bloat the kernel.
#ifdef __CUDA_ARCH__
#define SUMAC_ROLLED _Pragma("unroll 1")
#else
#define SUMAC_ROLLED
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
