// The least and the greatest term, with or without its index.
#pragma once

#include <cstdint>
#include <limits>

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/host_device.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// A value and where it stands: the term and the result of `ArgMin` and `ArgMax`.
template <class T>
struct Indexed {
    T value;
    std::int64_t index;

    friend bool operator==(const Indexed&, const Indexed&) = default;
};

template <class T, class Index>
Indexed(T, Index) -> Indexed<T>;

namespace detail {

enum class Toward : std::uint8_t { least, greatest };

template <class T, Toward Direction>
struct Extreme {
    static_assert(Real<T> || Integer<T>, "sumac: Min, Max, ArgMin and ArgMax take float, double and integers");
    using Limits = std::numeric_limits<T>;
    static constexpr bool greatest = Direction == Toward::greatest;
    static constexpr T top = Real<T> ? Limits::infinity() : Limits::max();
    static constexpr T bottom = Real<T> ? static_cast<T>(-top) : Limits::lowest();

    /// An integer that grows as `x` gets more extreme. `<` would leave NaN and the two zeros to the order of joining.
    template <bool ZerosTie = false>
    SUMAC_HOST_DEVICE static auto rank(T x) {
        if constexpr (Real<T>) {
            const auto magnitude = Encoding<T>::magnitude(x);
            const bool negative = detail::bit_cast<typename Encoding<T>::Bits>(x) < 0;
            const auto ordered = negative ? -magnitude - (ZerosTie ? 0 : 1) : magnitude;
            const auto directed = greatest ? ordered : ~ordered;
            return is_nan(x) ? Encoding<T>::magnitude_mask : directed;
        } else {
            return greatest ? +x : ~+x;
        }
    }

    SUMAC_HOST_DEVICE static T identity() { return greatest ? bottom : top; }
    SUMAC_HOST_DEVICE static T join(T a, T b) { return rank(b) > rank(a) ? b : a; }

    SUMAC_HOST_DEVICE static T finish(T x) {
        if constexpr (Real<T>) {
            return one_nan(x);
        } else {
            return x;
        }
    }
};

template <class T, Toward Direction>
struct IndexedExtreme {
    using Plain = Extreme<T, Direction>;
    static constexpr std::int64_t nowhere = INT64_MAX;

    SUMAC_HOST_DEVICE static Indexed<T> identity() { return {Plain::identity(), nowhere}; }

    SUMAC_HOST_DEVICE static Indexed<T> join(const Indexed<T>& a, const Indexed<T>& b) {
        const auto rank_a = Plain::template rank<true>(a.value);
        const auto rank_b = Plain::template rank<true>(b.value);
        const bool second = rank_b > rank_a || (rank_b == rank_a && b.index < a.index);
        return {second ? b.value : a.value, second ? b.index : a.index};
    }

    template <Fits<T> Term>
    SUMAC_HOST_DEVICE static void add(Indexed<T>& best, const Indexed<Term>& term) {
        best = join(best, {detail::convert<T>(term.value), term.index});
    }

    template <Fits<T> Term>
    SUMAC_HOST_DEVICE static void add(Indexed<T>& /*best*/, const Term& /*term*/) {
        static_assert(sizeof(Term) == 0, "sumac: a term of ArgMin or ArgMax is Indexed{value, index}");
    }

    SUMAC_HOST_DEVICE static Indexed<T> finish(const Indexed<T>& best) {
        return {Plain::finish(best.value), best.index == nowhere ? -1 : best.index};
    }
};

}  // namespace detail

/// The least term; -0 is less than +0, and any NaN gives NaN. With no terms, +inf or the largest integer.
template <class T>
struct Min : detail::Extreme<T, detail::Toward::least> {};

/// The greatest term; +0 is greater than -0, and any NaN gives NaN. With no terms, -inf or the lowest integer.
template <class T>
struct Max : detail::Extreme<T, detail::Toward::greatest> {};

/// The least `Indexed` term, or the first NaN. Equal values go to the lowest index. With no terms, index -1.
template <class T>
struct ArgMin : detail::IndexedExtreme<T, detail::Toward::least> {};

/// The greatest `Indexed` term, or the first NaN. Equal values go to the lowest index. With no terms, index -1.
template <class T>
struct ArgMax : detail::IndexedExtreme<T, detail::Toward::greatest> {};

}  // namespace sumac
