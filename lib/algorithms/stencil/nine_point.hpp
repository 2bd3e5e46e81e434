// The compiled nine-point stencil, written once for both back ends.
#pragma once

#include <cmath>
#include <cstdint>

#include <sumac/nine_point.hpp>

#include "algorithms/dispatch.hpp"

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

template <Backend B, class T>
void CompiledNinePoint<B, T>::sweep(Reducer<B>& reducer, const NinePoint<T>& weights, const ArrayView& in,
                                    const ArrayView& out, const Boundaries<2>& boundaries) {
    const char* const call = "nine_point";
    run_call(reducer.context(), call, [&] {
        const Stencil<T, T, 2, 1, NinePoint<T>> swept{
            checked_domain<T, T, 2>(reducer.context(), call, in, out, boundaries.along, 1), weights};
        sweep_stencil(reducer.context(), call, swept);
    });
}

template <Backend B, class T>
FutureHandle CompiledNinePoint<B, T>::reduce(Reducer<B>& reducer, const NinePoint<T>& weights, const ArrayView& in,
                                             const ArrayView& out, const Boundaries<2>& boundaries,
                                             const Request& request) {
    const char* const call = "nine_point_sums";
    return with_accuracy(request.accuracy, [&](auto accuracy) {
        const Sum<double, decltype(accuracy)::value> sum;
        const WithEpilogue op{All{sum, sum, Max<std::uint64_t>{}}, AsNinePointSums{}};
        return over_ranks(reducer, call, op, request.destination, [&](const Destination& to) {
            const Stencil<T, T, 2, 1, NinePointTerms<T>> swept{
                checked_domain<T, T, 2>(reducer.context(), call, in, out, boundaries.along, 1), {weights}};
            return reduce_stencil(reducer.context(), call, op, swept, to);
        });
    });
}

}  // namespace sumac::detail
