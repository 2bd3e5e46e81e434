// Finds functions of the CUDA driver, which a program that uses only the CPU must be able to do without.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include "base/cached.hpp"

namespace sumac::detail {

/// Null where there is no driver.
template <class Function>
Function* driver_function(const char* name) noexcept {
    void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
    return reinterpret_cast<Function*>(driver == nullptr ? nullptr : dlsym(driver, name));
}

}  // namespace sumac::detail

#define SUMAC_QUOTED(name) #name

/// The driver's function `name`, in the version that cuda.h gives that name.
#define SUMAC_DRIVER(name) \
    ::sumac::detail::cached([] { return ::sumac::detail::driver_function<decltype(name)>(SUMAC_QUOTED(name)); })
