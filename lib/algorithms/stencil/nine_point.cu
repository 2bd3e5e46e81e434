// The nine-point stencil.
#include <cmath>
#include <cstdint>

#include <sumac/nine_point.hpp>

#ifdef __CUDACC__
#include <sumac/stencil.cuh>
#endif

#include "algorithms/dispatch.hpp"
#include "base/grid.hpp"

namespace sumac::detail {

template <Real T>
struct NinePointTerms {
    static constexpr bool touches_only_window = true;

    NinePoint<T> weights;

    /// Magnitudes are in the order of their bits, with NaN above them all.
    SUMAC_HOST_DEVICE Tuple<Product<T, T>, Product<T, T>, std::uint64_t> operator()(const Window<T, 2, 1>& in,
                                                                                    T& out) const {
        weights(in, out);
        const T old = in.centre();
        return {
            {out, out}, {old, out}, static_cast<std::uint64_t>(Encoding<double>::magnitude(widen(out) - widen(old)))};
    }
};

struct AsNinePointSums {
    static constexpr bool touches_no_memory = true;

    SUMAC_HOST_DEVICE NinePointSums operator()(const Tuple<double, double, std::uint64_t>& sums) const {
        return {get<0>(sums), get<1>(sums), one_nan(detail::bit_cast<double>(get<2>(sums)))};
    }
};

/// Returns `body` of the weights in the type of the grids.
template <class Body>
auto with_weights(const Call& call, const VectorView& weights, const ArrayView& in, const ArrayView& out,
                  const Body& body) {
    for (const ArrayView* grid : {&in, &out}) require_rank(call.name, *grid, 2, 2);
    require_type(call.name, in.origin, real_types);
    require_type(call.name, out.origin, only(in.origin.type));
    const auto* const bytes = static_cast<const std::byte*>(weights.data);
    if (weights.type == Type::float32) return body(from_bytes<NinePoint<float>>(bytes));
    const auto wide = from_bytes<NinePoint<double>>(bytes);
    if (in.origin.type == Type::float64) return body(wide);
    return body(NinePoint<float>{static_cast<float>(wide.centre), static_cast<float>(wide.edge),
                                 static_cast<float>(wide.corner)});
}

void entry::nine_point(const Call& call, const VectorView& weights, const ArrayView& in, const ArrayView& out,
                       const Boundaries<2>& boundaries) {
    with_weights(call, weights, in, out, [&]<class T>(const NinePoint<T>& functor) {
        run_call(call.context, call.name, [&] {
            const Stencil<T, T, 2, 1, NinePoint<T>> checked{
                checked_domain<T, T, 2>(call.context, call.name, in, out, boundaries.along, 1), functor};
            with_backend(call, [&](auto& context) { sweep_stencil(context, call.name, checked); });
        });
    });
}

template <Accuracy A, class T>
FutureHandle sweep_with_sums(const Call& call, const NinePoint<T>& weights, const ArrayView& in, const ArrayView& out,
                             const Boundaries<2>& boundaries) {
    const WithEpilogue op{All{Sum<double, A>{}, Sum<double, A>{}, Max<std::uint64_t>{}}, AsNinePointSums{}};
    return run_reduction(call, op, [&](const Delivery& delivery) {
        const Stencil<T, T, 2, 1, NinePointTerms<T>> checked{
            checked_domain<T, T, 2>(call.context, call.name, in, out, boundaries.along, 1), {weights}};
        return with_backend(call,
                            [&](auto& context) { return reduce_stencil(context, call.name, op, checked, delivery); });
    });
}

FutureHandle entry::nine_point_sums(const Call& call, const VectorView& weights, const ArrayView& in,
                                    const ArrayView& out, const Boundaries<2>& boundaries) {
    return with_weights(call, weights, in, out, [&](const auto& typed) {
        return with_accuracy(call.accuracy, [&](auto accuracy) {
            return sweep_with_sums<decltype(accuracy)::value>(call, typed, in, out, boundaries);
        });
    });
}

}  // namespace sumac::detail
