// A block update that has passed its checks, as each back end gets it.
#pragma once

#include <cstdint>

#include <sumac/block_dot.hpp>
#include <sumac/detail/cpu/context.hpp>
#include <sumac/detail/cpu/instructions.hpp>
#include <sumac/detail/cuda/context.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The matrix `a`, row after row.
struct CoefficientMatrix {
    const double* first;
    int stride;  // 2 if each has an imaginary part
    bool negated;

    /// The real or imaginary part of a coefficient, rounded to `T`.
    template <class T>
    [[nodiscard]] SUMAC_HOST_DEVICE T part(int index, int which) const {
        const double value = first[(index * stride) + which];
        return static_cast<T>(negated ? -value : value);
    }
};

/// The back ends take a complex vector as the real one of its parts. A complex term is then two real ones: the
/// imaginary part of `a` times i x, unless that part is zero, and then the real part of `a` times x.
struct BlockUpdate {
    const char* call;
    CoefficientMatrix a;
    const ListView& xs;
    const ListView& ys;
    bool resident;           // `a` is in the back end's memory
    bool in_place;           // some y is among the xs
    std::int64_t reals = 0;  // in each vector

    /// If so, `a` must be copied before any y is written.
    [[nodiscard]] bool a_overlaps_ys() const;
};

/// `U` is the vectors' type if `a` is complex, and otherwise that of their parts.
/// It has no constraint, since compilers differ in how they mangle one.
template <class U>
void update_block(CpuContext& context, const BlockUpdate& update, Instructions instructions = widest_instructions());

template <class U>
void update_block(CudaContext& context, const BlockUpdate& update);

}  // namespace sumac::detail
