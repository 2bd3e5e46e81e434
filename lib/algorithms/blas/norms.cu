// The norms and extremes.
#include <cmath>
#include <cstdint>
#include <optional>

#include <cuda/std/array>

#include <sumac/blas/norms.hpp>
#include <sumac/detail/ops/elementwise.hpp>
#include <sumac/detail/ops/epilogue.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/vectors.hpp"

namespace sumac::detail {

/// Blue's method: the squares of tiny, middling and huge elements each have a sum, at a scale of their own.
struct ScaledSquares : SquareRange {
    SUMAC_HOST_DEVICE cuda::std::array<Product<double, double>, 3> operator()(double x) const {
        const bool is_tiny = ::fabs(x) < tiny;
        const bool is_huge = ::fabs(x) > huge;
        return {square(is_tiny ? x * shift : 0), square(is_tiny || is_huge ? 0 : x), square(is_huge ? x * unshift : 0)};
    }

    /// A float's square always fits a double.
    SUMAC_HOST_DEVICE Product<float, float> operator()(float x) const { return square(x); }
};

struct Root : SquareRange {
    static constexpr bool touches_no_memory = true;

    SUMAC_HOST_DEVICE double operator()(const cuda::std::array<double, 3>& sums) const {
        if (sums[2] != 0) return scaled(sums[2] + (sums[1] * unshift * unshift), shift);
        if (sums[1] != 0) return scaled(sums[1] + (sums[0] * unshift * unshift), 1);
        return scaled(sums[0], unshift);
    }

    SUMAC_HOST_DEVICE double operator()(double sum) const { return scaled(sum, 1); }

    SUMAC_HOST_DEVICE static double scaled(double sum, double scale) { return one_nan(::sqrt(sum) * scale); }
};

struct Magnitude {
    template <class T>
    SUMAC_HOST_DEVICE double operator()(T x) const {
        return magnitude(x);
    }

    template <Real T>
    SUMAC_HOST_DEVICE double operator()(T x, T y) const {
        return magnitude(widen(x) - widen(y));
    }

    template <Real T>
    SUMAC_HOST_DEVICE double operator()(Parts<T> x, Parts<T> y) const {
        return magnitude(Parts<double>{widen(x.real) - widen(y.real), widen(x.imag) - widen(y.imag)});
    }
};

/// Magnitudes are in the order of their bits, with NaN last and 0 as the identity. Integers compare much faster.
struct MagnitudeBits {
    template <class... T>
    SUMAC_HOST_DEVICE std::uint64_t operator()(T... elements) const {
        return detail::bit_cast<std::uint64_t>(Magnitude{}(elements...));
    }
};

struct FromBits {
    static constexpr bool touches_no_memory = true;

    SUMAC_HOST_DEVICE double operator()(std::uint64_t bits) const { return one_nan(detail::bit_cast<double>(bits)); }
};

/// Keys in the order of the true magnitudes, even of moduli that no double holds. All NaNs tie, so that the first wins.
/// A modulus has the bits of a double with one more bit of exponent, which is biased by `shift_bits` more.
template <class T>
struct MagnitudeKey {
    static constexpr bool touches_no_memory = true;
    static constexpr std::uint64_t nan_key = UINT64_MAX;
    static constexpr std::uint64_t step = std::uint64_t{SquareRange::shift_bits} << 52U;

    SUMAC_HOST_DEVICE static std::uint64_t of(Element<T> x) {
        if constexpr (Complex<T>) {
            const auto [root, range] = ScaledModulus::of(x);
            return is_nan(root) ? nan_key : detail::bit_cast<std::uint64_t>(root) + ((range + 1) * step);
        } else {
            return is_nan(x) ? nan_key : MagnitudeBits{}(x);
        }
    }

    SUMAC_HOST_DEVICE Indexed<double> operator()(Indexed<std::uint64_t> found) const {
        if (Real<T> || found.value == nan_key) return {FromBits{}(found.value), found.index};
        // Any range that leaves the root a normal number gives the same value.
        const int range = int{found.value >= 2 * step} + int{found.value >= 4 * step} - 1;
        return {ScaledModulus{detail::bit_cast<double>(found.value - ((range + 1) * step)), range}.value(),
                found.index};
    }
};

template <class T>
struct IndexedMagnitude {
    const Element<T>* x;
    std::int64_t offset;

    SUMAC_HOST_DEVICE Indexed<std::uint64_t> operator()(std::int64_t i) const {
        return {MagnitudeKey<T>::of(x[i]), offset + i};
    }
};

/// Its terms are those of the vector's parts.
template <Real T>
struct WeightedSquare {
    const T* x;
    const T* weights;
    const T* mask;  // the weights again, if there is none
    bool masked;
    unsigned shift;  // 1 for a complex vector

    SUMAC_HOST_DEVICE Product<double, double> operator()(std::int64_t i) const {
        const double weighted = widen(x[i]) * widen(weights[i >> shift]);
        const bool chosen = mask[i >> shift] > 0;
        return square(chosen || !masked ? weighted : 0);
    }
};

struct Widened {
    static constexpr bool touches_no_memory = true;

    template <Real T>
    SUMAC_HOST_DEVICE double operator()(T x) const {
        return one_nan(widen(x));
    }
};

FutureHandle entry::norm(const Call& call, const VectorView& x) {
    const auto check = [&] { require_vectors(call, {x}); };
    return with_parts(call, x, [&]<class T>(Tag<T>, int parts) {
        using Sums = std::conditional_t<std::same_as<T, float>, OneSum, SumsOf<3>>;
        const auto op_from = [](auto sum) { return WithEpilogue{Sums{}(sum), Root{}}; };
        return reduce_sums(call, check, x.size * parts, op_from, elementwise(ScaledSquares{}, elements<T>(x)));
    });
}

FutureHandle entry::norm1(const Call& call, const VectorView& x) {
    const auto check = [&] { require_vectors(call, {x}); };
    return with_scalar(call, x, [&]<class T>(Tag<T>) {
        return reduce_sums(call, check, x.size, OneSum{}, elementwise(Magnitude{}, elements<T>(x)));
    });
}

FutureHandle entry::weighted_norm_squared(const Call& call, const VectorView& x, const VectorView& weights,
                                          const std::optional<VectorView>& mask) {
    const VectorView& chosen = mask ? *mask : weights;
    return with_parts(call, x, [&]<class T>(Tag<T>, int parts) {
        const auto check = [&] {
            require_vectors(call, {x});
            require_type(call.name, weights, only(type_of<T>()));
            for (const VectorView& other : {weights, chosen}) require_same_size(call.name, x, other);
            require_vectors(call, {weights, chosen});
        };
        const WeightedSquare<T> terms{elements<T>(x), elements<T>(weights), elements<T>(chosen), mask.has_value(),
                                      parts - 1U};
        return reduce_sums(call, check, x.size * parts, OneSum{}, terms);
    });
}

FutureHandle entry::max_abs(const Call& call, const VectorView& x) {
    const auto check = [&] { require_vectors(call, {x}); };
    return with_scalar(call, x, [&]<class T>(Tag<T>) {
        return reduce_terms(call, check, x.size, WithEpilogue{Max<std::uint64_t>{}, FromBits{}},
                            elementwise(MagnitudeBits{}, elements<T>(x)));
    });
}

FutureHandle entry::argmax_abs(const Call& call, const VectorView& x, std::optional<Offset> offset) {
    const std::int64_t first = offset ? offset->first : 0;
    const auto check = [&] {
        if (!offset && call.exchange != nullptr) {
            throw InvalidArgument{call.name, "over several ranks it needs an Offset, the global index of x[0]"};
        }
        require_vectors(call, {x});
        require_count(call.name, "the offset", first);
    };
    return with_scalar(call, x, [&]<class T>(Tag<T>) {
        return reduce_terms(call, check, x.size, WithEpilogue{ArgMax<std::uint64_t>{}, MagnitudeKey<T>{}},
                            IndexedMagnitude<T>{elements<T>(x), first});
    });
}

FutureHandle entry::max_deviation(const Call& call, const VectorView& x, const VectorView& y) {
    const auto check = [&] { require_vectors(call, {x, y}); };
    return with_scalar(call, x, [&]<class T>(Tag<T>) {
        return reduce_terms(call, check, x.size, WithEpilogue{Max<std::uint64_t>{}, FromBits{}},
                            elementwise(MagnitudeBits{}, elements<T>(x), elements<T>(y)));
    });
}

template <template <class> class Extreme>
FutureHandle extreme_part(const Call& call, const VectorView& x) {
    const auto check = [&] { require_vectors(call, {x}); };
    return with_parts(call, x, [&]<class T>(Tag<T>, int parts) {
        return reduce_terms(call, check, x.size * parts, WithEpilogue{Extreme<T>{}, Widened{}},
                            elementwise(Itself{}, elements<T>(x)));
    });
}

FutureHandle entry::min(const Call& call, const VectorView& x) {
    return extreme_part<Min>(call, x);
}

FutureHandle entry::max(const Call& call, const VectorView& x) {
    return extreme_part<Max>(call, x);
}

}  // namespace sumac::detail
