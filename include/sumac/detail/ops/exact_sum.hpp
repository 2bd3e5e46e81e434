// A sum with no rounding error, as a value for the host or for one device thread.
#pragma once

#include <concepts>
#include <cstdint>

#include <sumac/accuracy.hpp>
#include <sumac/detail/ops/limbs.hpp>
#include <sumac/detail/ops/rounding.hpp>
#include <sumac/detail/ops/running_sum.hpp>
#include <sumac/detail/ops/terms.hpp>
#include <sumac/host_device.hpp>

namespace sumac {

class ExactSum;

namespace detail {

SUMAC_HOST_DEVICE inline Limb* limbs_of(ExactSum& sum);
SUMAC_HOST_DEVICE inline const Limb* limbs_of(const ExactSum& sum);

}  // namespace detail

/// The true sum of any number of terms, in 1 KiB that can be copied as bytes. It starts at zero.
/// Equal sums can have different bytes, so compare them with `==`.
class ExactSum {
public:
    /// Adds a float, a double or an integer.
    template <detail::RealTerm Term>
    SUMAC_HOST_DEVICE void add(Term x) {
        spread(unflushed(x));
    }

    /// Adds the product of two of those. It is exact unless it overflows a double or falls below 2^-969.
    template <detail::RealTerm Left, detail::RealTerm Right>
    SUMAC_HOST_DEVICE void add(const Product<Left, Right>& term) {
        spread(Product{unflushed(term.left), unflushed(term.right)});
    }

    SUMAC_HOST_DEVICE void add(const DoubleDouble& x) { spread(x); }

    /// The sum of the terms' negatives.
    SUMAC_HOST_DEVICE ExactSum operator-() const {
        ExactSum opposite;
        for (int k = detail::first_limb; k < detail::limb_count; ++k) opposite.limbs_[k] = -limbs_[k];
        opposite.limbs_[detail::plus_infinity_limb] = limbs_[detail::minus_infinity_limb];
        opposite.limbs_[detail::minus_infinity_limb] = limbs_[detail::plus_infinity_limb];
        return opposite;
    }

    /// Adds all the terms of `other`, which may be this sum.
    SUMAC_HOST_DEVICE void merge(const ExactSum& other) {
        rebalance([&](int k) { return limbs_[k] + other.limbs_[k]; });
    }

    /// The nearest double, with ties to even. Zero is +0, and NaN is the positive quiet NaN.
    [[nodiscard]] SUMAC_HOST_DEVICE double rounded() const {
        return detail::round_limbs([&](int k) { return limbs_[k]; });
    }

    /// Whether both are the same number, the same infinity, or NaN.
    SUMAC_HOST_DEVICE friend bool operator==(const ExactSum& a, const ExactSum& b) {
        const auto has = [](const ExactSum& sum, int k) { return sum.limbs_[k] != 0; };
        constexpr int plus = detail::plus_infinity_limb;
        constexpr int minus = detail::minus_infinity_limb;
        if (has(a, plus) != has(b, plus) || has(a, minus) != has(b, minus)) return false;
        if (has(a, plus) || has(a, minus)) return true;
        bool equal = true;
        detail::balance([&](int k) { return a.limbs_[k] - b.limbs_[k]; },
                        [&](int /*k*/, detail::Limb digit) { equal = equal && digit == 0; });
        return equal;
    }

private:
    friend SUMAC_HOST_DEVICE detail::Limb* detail::limbs_of(ExactSum& sum);
    friend SUMAC_HOST_DEVICE const detail::Limb* detail::limbs_of(const ExactSum& sum);

    /// No limb is left beyond this, so that two sums can be added without overflow.
    static constexpr detail::Limb fullest = detail::Limb{1} << 61;

    /// A process that flushes subnormals also does so when it widens a float.
    template <class Term>
    SUMAC_HOST_DEVICE static auto unflushed(Term x) {
        if constexpr (std::same_as<Term, float>) {
            const std::int32_t bits = detail::Encoding<float>::magnitude(x);
            if (bits >> 23 != 0) return detail::widen(x);
            return (detail::bit_cast<std::int32_t>(x) < 0 ? -bits : bits) * 0x1p-149;
        } else {
            return x;
        }
    }

    template <class Term>
    SUMAC_HOST_DEVICE void spread(const Term& term) {
        const detail::LimbSplitter splitter{[this](int k, detail::Limb amount) {
            limbs_[k] += amount;
            if (limbs_[k] > fullest || limbs_[k] < -fullest) [[unlikely]] {
                rebalance([this](int each) { return limbs_[each]; });
            }
        }};
        detail::feed(splitter, term);
    }

    template <class Read>
    SUMAC_HOST_DEVICE void rebalance(const Read& limb) {
        detail::balance(limb, [this](int k, detail::Limb digit) { limbs_[k] = digit; });
    }

    detail::Limb limbs_[detail::limb_count] = {};
};

namespace detail {

SUMAC_HOST_DEVICE inline Limb* limbs_of(ExactSum& sum) {
    return sum.limbs_;
}

SUMAC_HOST_DEVICE inline const Limb* limbs_of(const ExactSum& sum) {
    return sum.limbs_;
}

/// Consecutive sums, each an `ExactSum` or derived from one, as the sink of the first.
template <class Sum>
struct SumList {
    Sum* first;

    [[nodiscard]] SUMAC_HOST_DEVICE SumList skip(std::size_t sums) const { return {first + sums}; }
    [[nodiscard]] SUMAC_HOST_DEVICE Limb take(int k) const { return limbs_of(*first)[k]; }

    template <class Block>
    SUMAC_HOST_DEVICE void round_alone(const Block& block, double& result) const {
        block.round([*this](int k) { return take(k); }, result);
    }

    SUMAC_HOST_DEVICE void add(double x) const { first->add(x); }
    SUMAC_HOST_DEVICE void add_product(double a, double b) const { first->add(Product{a, b}); }
    SUMAC_HOST_DEVICE void add(const ExactSum& terms) const { first->merge(terms); }
};

/// The engines have faster superaccumulators of their own. This one serves a `Sum` inside a caller's operation.
template <>
struct RunningSum<Accuracy::exact> {
    ExactSum total;

    SUMAC_HOST_DEVICE void add(double x) { total.add(x); }
    SUMAC_HOST_DEVICE void add_product(double a, double b) { total.add(Product{a, b}); }
    SUMAC_HOST_DEVICE void add(const ExactSum& terms) { total.merge(terms); }
    SUMAC_HOST_DEVICE void merge(const RunningSum& other) { total.merge(other.total); }
    [[nodiscard]] SUMAC_HOST_DEVICE ExactSum unrounded() const { return total; }
    [[nodiscard]] SUMAC_HOST_DEVICE double rounded() const { return total.rounded(); }
};

}  // namespace detail
}  // namespace sumac
