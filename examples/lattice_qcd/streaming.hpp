// Loads and stores that tell a GPU's caches which values to give up first.
#pragma once

#include <sumac/host_device.hpp>

#include "lattice_qcd/su3.hpp"

namespace qcd {

/// `LastUse` says that this sweep will not want the value again.
template <bool LastUse>
SUMAC_HOST_DEVICE Complex load(const Complex& place) {
#ifdef __CUDA_ARCH__
    if constexpr (LastUse) {
        const double2 parts = __ldcs(reinterpret_cast<const double2*>(&place));
        return {parts.x, parts.y};
    }
#endif
    return place;
}

/// Stores a value that this sweep will not read.
SUMAC_HOST_DEVICE inline void stream_to(Complex& place, Complex z) {
#ifdef __CUDA_ARCH__
    __stcs(reinterpret_cast<double2*>(&place), double2{z.real, z.imag});
#else
    place = z;
#endif
}

}  // namespace qcd
