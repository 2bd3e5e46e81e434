// The nine-point stencil, which is compiled into the library, so that a caller needs no nvcc.
#pragma once

#include <cmath>
#include <concepts>

#include <sumac/call_options.hpp>
#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/host_device.hpp>
#include <sumac/stencil.hpp>

namespace sumac {

/// The weights of a site, of its four edge neighbours, and of its four corners. It is a functor for `stencil` too.
template <Real T>
struct NinePoint {
    static constexpr bool touches_only_window = true;

    T centre;
    T edge;
    T corner;

    /// It computes in `T`, with the same bits on every back end. A zero weight does not hide an infinity or NaN.
    SUMAC_HOST_DEVICE void operator()(const Window<T, 2, 1>& in, T& out) const {
        static_assert(detail::require_ieee_arithmetic<T>());
        const auto sides = [&](int row) { return in(row, -1) + in(row, 1); };
        const T edges = sides(0) + (in(-1, 0) + in(1, 0));
        const T corners = sides(-1) + sides(1);
        if constexpr (std::same_as<T, float>) {
            out = ::fmaf(corner, corners, ::fmaf(edge, edges, centre * in(0, 0)));
        } else {
            out = ::fma(corner, corners, ::fma(edge, edges, centre * in(0, 0)));
        }
    }
};

/// Over the sites that were written, with the values as they are stored.
struct NinePointSums {
    double norm_squared;    ///< Σ out².
    double dot;             ///< Σ in out.
    double largest_change;  ///< max |out - in|, with the difference taken in double. It is 0 if there are no sites.
};

/// A `StencilInput` of rows by columns of `float` or `double`, and the output that goes with it.
template <class G>
concept Plane = StencilInput<G> && G::rank() == 2 && Real<typename G::value_type>;

template <class G, class In>
concept OutputPlane = StencilOutput<G, In> && std::same_as<typename G::value_type, typename In::value_type>;

namespace detail::entry {

/// The three `weights` are doubles, or have the grids' type.
void nine_point(const Call& call, const VectorView& weights, const ArrayView& in, const ArrayView& out,
                const Boundaries<2>& boundaries);
FutureHandle nine_point_sums(const Call& call, const VectorView& weights, const ArrayView& in, const ArrayView& out,
                             const Boundaries<2>& boundaries);

}  // namespace detail::entry

/// out = centre in + edge (the edge neighbours) + corner (the corners). Later work on the reducer's stream sees it.
template <Backend B, Plane In, OutputPlane<In> Out>
void nine_point(Reducer<B>& reducer, const NinePoint<typename In::value_type>& weights, const In& in, const Out& out,
                const Boundaries<2>& boundaries = {}) {
    detail::entry::nine_point(reducer.call("nine_point"), detail::view_of("weights", &weights.centre, 3),
                              detail::view_of("in", in), detail::view_of("out", out), boundaries);
}

/// The same, and a `Future<NinePointSums>` from the same pass.
template <Backend B, Plane In, OutputPlane<In> Out, CallOption... Options>
auto nine_point_sums(Reducer<B>& reducer, const NinePoint<typename In::value_type>& weights, const In& in,
                     const Out& out, const Boundaries<2>& boundaries, Options... options) {
    return detail::call_for<NinePointSums>(reducer, "nine_point_sums", options...)(
        detail::entry::nine_point_sums, detail::view_of("weights", &weights.centre, 3), detail::view_of("in", in),
        detail::view_of("out", out), boundaries);
}

template <Backend B, Plane In, OutputPlane<In> Out, CallOption... Options>
auto nine_point_sums(Reducer<B>& reducer, const NinePoint<typename In::value_type>& weights, const In& in,
                     const Out& out, Options... options) {
    return nine_point_sums(reducer, weights, in, out, Boundaries<2>{}, options...);
}

}  // namespace sumac
