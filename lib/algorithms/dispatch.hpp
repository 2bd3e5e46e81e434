// Takes an entry from the run-time tags of its arguments to code that is compiled for one type and back end.
#pragma once

#include <complex>
#include <type_traits>

#include <sumac/detail/cpu/context.hpp>
#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/finish.hpp>
#include <sumac/detail/runtime/call.hpp>

#ifdef __CUDACC__
#include <sumac/detail/cuda/finish.cuh>
#endif

#include "base/types.hpp"

namespace sumac::detail {

template <class T>
using Tag = std::type_identity<T>;

/// Returns `body` of the call's `CpuContext` or `CudaContext`.
template <class Body>
auto with_backend(const Call& call, const Body& body) {
#ifdef SUMAC_WITH_CUDA
    if (call.context.is_gpu()) return body(static_cast<CudaContext&>(call.context));
#endif
    return body(static_cast<CpuContext&>(call.context));
}

/// Runs a reduction over all the ranks, on the call's back end.
template <class Op, class Layout = InOrder>
FutureHandle run_reduction(const Call& call, const Op& op, StartReduction start, const Layout& layout = {}) {
    return with_backend(call, [&](auto& context) { return run_reduction_on(context, call, op, start, layout); });
}

/// Returns `body(Tag<T>{})` for a `Scalar` type, and throws `InvalidArgument` for any other.
template <class Body>
auto with_scalar(const Call& call, const VectorView& array, const Body& body) {
    require_type(call.name, array, scalar_types);
    if (array.type == Type::complex64) return body(Tag<std::complex<float>>{});
    if (array.type == Type::complex128) return body(Tag<std::complex<double>>{});
    return array.type == Type::float32 ? body(Tag<float>{}) : body(Tag<double>{});
}

/// Returns `body(Tag<T>{}, parts)` with the real type of its parts, of which an element has 1 or 2. Many calls treat a
/// complex vector as the real one of its parts, and so share the real call's code.
template <class Body>
auto with_parts(const Call& call, const VectorView& array, const Body& body) {
    const TypeFacts& facts = require_type(call.name, array, scalar_types);
    return facts.bytes == facts.parts * sizeof(float) ? body(Tag<float>{}, facts.parts)
                                                      : body(Tag<double>{}, facts.parts);
}

/// Returns `body(Tag<T>{}, count)`: with the array's type if `is_complex`, and else with that of its parts.
template <class Body>
auto with_parts_unless(bool is_complex, const Call& call, const VectorView& array, const Body& body) {
    if (is_complex) return with_scalar(call, array, [&](auto tag) { return body(tag, array.size); });
    return with_parts(call, array, [&](auto tag, int parts) { return body(tag, array.size * parts); });
}

}  // namespace sumac::detail
