// Loads and stores that tell a GPU's caches which values to give up first.
#pragma once

#include <type_traits>

#include <sumac/host_device.hpp>

#include "lattice_qcd/su3.hpp"

namespace qcd {

#ifdef __CUDA_ARCH__
template <class Real>
using CudaComplex = std::conditional_t<sizeof(Real) == sizeof(float), float2, double2>;
#endif

/// `LastUse` says that this sweep will not want the value again.
template <bool LastUse, class Real>
SUMAC_HOST_DEVICE ComplexOf<Real> load(const ComplexOf<Real>& place) {
#ifdef __CUDA_ARCH__
    if constexpr (LastUse) {
        const auto parts = __ldcs(reinterpret_cast<const CudaComplex<Real>*>(&place));
        return {parts.x, parts.y};
    }
#endif
    return place;
}

/// Stores a value that this sweep will not read.
template <class Real>
SUMAC_HOST_DEVICE void stream_to(ComplexOf<Real>& place, ComplexOf<Real> z) {
#ifdef __CUDA_ARCH__
    __stcs(reinterpret_cast<CudaComplex<Real>*>(&place), CudaComplex<Real>{z.real, z.imag});
#else
    place = z;
#endif
}

}  // namespace qcd
