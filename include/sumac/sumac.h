// All of Sumac's C API, in C99, which needs neither CUDA's headers nor MPI's.
#ifndef SUMAC_SUMAC_H
#define SUMAC_SUMAC_H

#include <sumac/c/arrays.h>
#include <sumac/c/axes.h>
#include <sumac/c/batch_norms.h>
#include <sumac/c/blas.h>
#include <sumac/c/fuse.h>
#include <sumac/c/label.h>
#include <sumac/c/many.h>
#include <sumac/c/reducer.h>
#include <sumac/c/status.h>
#include <sumac/c/stencil.h>
#include <sumac/version.h>

#endif
