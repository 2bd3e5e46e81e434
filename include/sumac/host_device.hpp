// Marks the functions that run on both the host and the GPU.
#pragma once

/// `__host__ __device__` under a CUDA compiler, and nothing under a plain one.
#ifdef __CUDACC__
#define SUMAC_HOST_DEVICE __host__ __device__
#else
#define SUMAC_HOST_DEVICE
#endif
