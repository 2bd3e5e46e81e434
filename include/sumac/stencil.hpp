// Sweeps a caller's functor over the windows of a grid, and reduces as it goes. On `Cuda` it also needs stencil.cuh.
#pragma once

#include <type_traits>

#include <sumac/detail/base/stencil_domain.hpp>
#include <sumac/detail/cpu/stencil_engine.hpp>
#include <sumac/detail/ops/window.hpp>
#include <sumac/grid.hpp>
#include <sumac/reduce.hpp>

namespace sumac {

/// An `mdspan` of 2 to 4 axes. The last is contiguous, and the others are in order, with or without padding.
/// An extent is at most 2^30, and there are at most 2^36 sites.
template <class G>
concept StencilInput =
    Grid<G> && G::rank() >= 2 && G::rank() <= 4 && std::is_trivially_copyable_v<typename G::value_type>;

/// One with the shape of `In`, whose memory from its first element to its last lies apart from that of `In`.
template <class G, class In>
concept StencilOutput = StencilInput<G> && G::rank() == In::rank() && !std::is_const_v<typename G::element_type>;

template <class G>
using BoundariesOf = std::type_identity_t<Boundaries<G::rank()>>;

namespace detail {

/// Overload resolution prefers the real engine wherever stencil.cuh has declared it.
template <class... Arguments>
FutureHandle reduce_stencil(CudaContext& /*context*/, const Arguments&... /*arguments*/) {
    static_assert(sizeof...(Arguments) == 0, "sumac: a functor on the GPU needs nvcc, and sumac.hpp or stencil.cuh");
    return {};
}

template <class... Arguments>
void sweep_stencil(CudaContext& context, const Arguments&... arguments) {
    reduce_stencil(context, arguments...);
}

template <class T, class U, int Rank>
Domain<T, U, Rank> checked_domain(Context& context, const char* call, const ArrayView& in, const ArrayView& out,
                                  std::span<const Boundary> boundaries, int radius) {
    Domain<T, U, Rank> domain{
        static_cast<const T*>(in.origin.data), static_cast<U*>(const_cast<void*>(out.origin.data)), {}};
    const auto [input, output] = describe_domain(call, in, out, boundaries, radius, domain.axes);
    context.require_readable(call, input);
    context.require_accessible(call, output);
    return domain;
}

template <int Radius, class In, class Out, class Functor>
constexpr bool suits_grids() {
    return takes_window<Functor, Window<typename In::value_type, In::rank(), Radius>, typename Out::value_type>();
}

template <int Radius, class In, class Out, class Functor>
auto checked_stencil(Context& context, const In& in, const Out& out, const BoundariesOf<In>& boundaries,
                     const Functor& functor) {
    static_assert(Radius == 1 || Radius == 2, "sumac: a stencil's radius is 1 or 2");
    using T = typename In::value_type;
    using U = typename Out::value_type;
    if (!promises_only_window<Functor>) context.queue().expect_host_visible_writes();
    return Stencil<T, U, In::rank(), Radius, Functor>{
        checked_domain<T, U, In::rank()>(context, "stencil", view_of("in", in), view_of("out", out), boundaries.along,
                                         Radius),
        functor};
}

template <int Radius, Backend B, class In, class Out, class Op, class Functor>
FutureHandle stencil_over_ranks(Reducer<B>& reducer, const In& in, const Out& out, const BoundariesOf<In>& boundaries,
                                const Op& op, const Functor& functor, std::optional<Destination> into) {
    if constexpr (suits_grids<Radius, In, Out, Functor>()) {
        const Call call = reducer.call("stencil", into);
        const GlobalScope scope{call};
        return with_reducer_accuracy(call.name, call.accuracy, op, [&](const auto& named) {
            return run_reduction_on(reducer.context(), call, named, [&](const Delivery& delivery) {
                const auto checked = checked_stencil<Radius>(reducer.context(), in, out, boundaries, functor);
                return reduce_stencil(reducer.context(), "stencil", named, checked, delivery);
            });
        });
    } else {
        return {};
    }
}

}  // namespace detail

/// Calls `functor(window, value)` once for each site that is not left untouched, in no set order, then stores `value`
/// at that site of `out`, and joins the terms that it returns. `window` is a `Window<T, rank, Radius>` on `in`, and
/// `value` starts as zero. The functor may read its site of `out`, and write to whatever else belongs to its site.
///
/// One that touches no memory but its arguments can say `static constexpr bool touches_only_window = true`. Its kernel
/// is then a programmatic dependent launch, so `op` must not read memory through `__ldg` or `__restrict__`.
template <int Radius, Backend B, StencilInput In, StencilOutput<In> Out, Operation Op, class Functor>
Future<ResultOf<Op>> stencil(Reducer<B>& reducer, const In& in, const Out& out, const BoundariesOf<In>& boundaries,
                             const Op& op, const Functor& functor) {
    return Future<ResultOf<Op>>{detail::stencil_over_ranks<Radius>(reducer, in, out, boundaries, op, functor, {})};
}

/// The same, with a result that stays in the back end's memory.
template <int Radius, Backend B, StencilInput In, StencilOutput<In> Out, Operation Op, class Functor, bool AlsoToHost>
detail::FutureIf<AlsoToHost, ResultOf<Op>> stencil(Reducer<B>& reducer, const In& in, const Out& out,
                                                   const BoundariesOf<In>& boundaries, const Op& op,
                                                   const Functor& functor, Into<ResultOf<Op>, AlsoToHost> into) {
    return detail::FutureIf<AlsoToHost, ResultOf<Op>>{
        detail::stencil_over_ranks<Radius>(reducer, in, out, boundaries, op, functor, detail::view_of(into))};
}

/// The same with no result. Later work on the reducer's stream sees `out`.
template <int Radius, Backend B, StencilInput In, StencilOutput<In> Out, class Functor>
void stencil(Reducer<B>& reducer, const In& in, const Out& out, const BoundariesOf<In>& boundaries,
             const Functor& functor) {
    if constexpr (detail::suits_grids<Radius, In, Out, Functor>()) {
        detail::run_call(reducer.context(), "stencil", [&] {
            const auto checked = detail::checked_stencil<Radius>(reducer.context(), in, out, boundaries, functor);
            sweep_stencil(reducer.context(), "stencil", checked, true);
        });
    }
}

/// Only to say what `op` lacks.
template <int Radius, Backend B, StencilInput In, StencilOutput<In> Out, class Op, class Functor, class... Rest>
    requires(!Operation<Op>)
Future<int> stencil(Reducer<B>& /*reducer*/, const In& /*in*/, const Out& /*out*/, const BoundariesOf<In>& /*edges*/,
                    const Op& /*op*/, const Functor& /*functor*/, const Rest&... /*rest*/) {
    detail::refuse_operation<Op>();
    return {};
}

}  // namespace sumac
