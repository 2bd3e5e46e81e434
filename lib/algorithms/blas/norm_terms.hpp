// The terms and epilogues of the norms and extremes.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>

#include <cuda/std/array>

#include <sumac/detail/ops/combine.hpp>
#include <sumac/detail/ops/extrema.hpp>

#include "algorithms/elements.hpp"

namespace sumac::detail {

/// Blue's method: the squares of tiny, middling and huge elements each have a sum, at a scale of their own.
/// This is a term of all three, and zero in two of them.
struct ScaledSquare : SquareRange {
    double x;

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_tiny() const { return ::fabs(x) < tiny; }
    [[nodiscard]] SUMAC_HOST_DEVICE bool is_huge() const { return ::fabs(x) > huge; }

    SUMAC_HOST_DEVICE Product<double, double> operator[](std::size_t sum) const {
        if (sum == 1) return square(is_tiny() || is_huge() ? 0 : x);
        return sum == 0 ? square(is_tiny() ? x * shift : 0) : square(is_huge() ? x * unshift : 0);
    }
};

template <class Op>
struct ScaledSums : Array<Op, 3> {};

/// A GPU's thread adds a term to its own superaccumulator alone. The lanes of a CPU must all do the same.
template <HasExactSums Op>
struct Split<ScaledSums<Op>> : Split<Array<Op, 3>> {
    template <class Sink>
    SUMAC_HOST_DEVICE static void add(const ScaledSums<Op>& sums, Nothing& value, const Sink& sink,
                                      const ScaledSquare& term) {
#ifdef __CUDA_ARCH__
        const double large = term.is_huge() ? SquareRange::unshift : 1;
        Split<Op>::add(sums.op, value, sink.skip(1 + int{term.is_huge()} - int{term.is_tiny()}),
                       square(term.x * (term.is_tiny() ? SquareRange::shift : large)));
#else
        Split<Array<Op, 3>>::add(sums, value, sink, term);
#endif
    }
};

/// A choice of `op_from`.
struct ThreeScales {
    template <class Op>
    ScaledSums<Op> operator()(Op sum) const {
        return {{sum}};
    }
};

struct ScaledSquares {
    SUMAC_HOST_DEVICE ScaledSquare operator()(double x) const { return {{}, x}; }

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

/// `X` gives elements of `T` by index.
template <class T, class X = const Element<T>*>
struct IndexedMagnitude {
    X x;
    std::int64_t offset;

    SUMAC_HOST_DEVICE Indexed<std::uint64_t> operator()(std::int64_t i) const {
        return {MagnitudeKey<T>::of(x[i]), offset + i};
    }
};

/// Its terms are those of the vector's parts, which `Reals` gives by index.
template <class Reals>
struct WeightedSquare {
    Reals x;
    Reals weights;
    Reals mask;  // the weights again, if there is none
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

}  // namespace sumac::detail

template <>
struct std::tuple_size<sumac::detail::ScaledSquare> : std::integral_constant<std::size_t, 3> {};
