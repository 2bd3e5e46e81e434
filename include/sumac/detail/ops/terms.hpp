// The real terms of a sum, and how each becomes doubles without loss.
#pragma once

#include <concepts>
#include <cstdint>

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/ops/running_sum.hpp>
#include <sumac/host_device.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// The term `left * right` of a `Sum`, which multiplies at its own accuracy. Neither factor is conjugated.
template <class Left, class Right>
struct Product {
    Left left;
    Right right;
};

template <class Left, class Right>
Product(Left, Right) -> Product<Left, Right>;

/// The number `high + low`, where `high` is the double nearest to it. `low` is 0 beside an infinity or NaN.
struct DoubleDouble {
    double high = 0;
    double low = 0;

    friend bool operator==(const DoubleDouble&, const DoubleDouble&) = default;
};

namespace detail {

/// The term Re(conj(`left`) `right`) of a real sum.
template <class T>
struct RealProduct {
    Parts<T> left;
    Parts<T> right;
};

template <class T>
concept RealTerm = Real<T> || Integer<T>;

/// Every `From` is exactly a double.
template <class From>
concept FitsDouble = Real<From> || (Integer<From> && sizeof(From) <= sizeof(std::int32_t));

/// Calls `take` with doubles whose sum is exactly `x`: one, or two of the same sign for a 64-bit integer.
template <RealTerm T, class Take>
SUMAC_HOST_DEVICE void as_doubles(T x, const Take& take) {
    if constexpr (FitsDouble<T>) {
        take(widen(x));
    } else {
        const T low = x % (T{1} << 32U);
        take(widen(x - low));
        take(widen(low));
    }
}

/// Gives a term to `sink`, through its `add(double)` or its `add_product(double, double)`.
template <class Sink, RealTerm Term>
SUMAC_HOST_DEVICE void feed(Sink& sink, Term x) {
    as_doubles(x, [&](double piece) { sink.add(piece); });
}

template <class Sink, RealTerm Left, RealTerm Right>
SUMAC_HOST_DEVICE void feed(Sink& sink, const Product<Left, Right>& term) {
    if constexpr (std::same_as<Product<Left, Right>, Product<float, float>> &&
                  !std::derived_from<Sink, RunningSum<Accuracy::double_precision>>) {
        // A double holds this product, so a sink that would keep its rounding error has none to keep.
        sink.add(widen(term.left) * widen(term.right));
    } else if constexpr (Real<Left> && !FitsDouble<Right>) {
        feed(sink, Product<Right, Left>{term.right, term.left});
    } else {
        as_doubles(term.left, [&](double left) {
            // A piece of an integer can be zero where the integer is not, and must not make an infinity NaN.
            const bool idle = !FitsDouble<Left> && left == 0 && term.left != Left{0};
            as_doubles(term.right, [&](double right) { sink.add_product(left, idle ? 0.0 : right); });
        });
    }
}

template <class Sink, Real T>
SUMAC_HOST_DEVICE void feed(Sink& sink, const RealProduct<T>& term) {
    feed(sink, Product<T, T>{term.left.real, term.right.real});
    feed(sink, Product<T, T>{term.left.imag, term.right.imag});
}

template <class Sink>
SUMAC_HOST_DEVICE void feed(Sink& sink, const DoubleDouble& x) {
    sink.add(x.high);
    sink.add(x.low);
}

/// The value of a sum that names no accuracy is a term of it, whichever it gets.
template <class Sink>
SUMAC_HOST_DEVICE void feed(Sink& sink, const RunningSum<unnamed_accuracy>& x) {
    sink.add(x.total);
}

}  // namespace detail
}  // namespace sumac
