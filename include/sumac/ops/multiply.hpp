// The product of real, complex or integer terms.
#pragma once

#include <cstdint>

#include <sumac/accumulate/arithmetic.hpp>
#include <sumac/accumulate/operation.hpp>
#include <sumac/host_device.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// Multiplies terms in double, or integers modulo 2^64. The result is a `Wide<T>`.
template <class T>
struct Multiply {
    static_assert(Scalar<T> || Integer<T>, "sumac: Multiply takes float, double, their complex types and integers");
};

template <Real T>
struct Multiply<T> {
    static_assert(detail::require_ieee_arithmetic<T>());

    SUMAC_HOST_DEVICE static double identity() { return 1; }
    SUMAC_HOST_DEVICE static double join(double a, double b) { return a * b; }
    SUMAC_HOST_DEVICE static double finish(double product) { return detail::one_nan(product); }
};

template <Complex T>
struct Multiply<T> {
    static_assert(detail::require_ieee_arithmetic<T>());
    using Value = Parts<double>;

    SUMAC_HOST_DEVICE static Value identity() { return {1, 0}; }

    SUMAC_HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {detail::fused(a.real, b.real, -(a.imag * b.imag)), detail::fused(a.real, b.imag, a.imag * b.real)};
    }

    template <detail::FitsDouble Term>
    SUMAC_HOST_DEVICE static void add(Value& product, Term x) {
        product = {product.real * detail::widen(x), product.imag * detail::widen(x)};
    }

    template <Complex Term>
    SUMAC_HOST_DEVICE static void add(Value& product, const Term& z) {
        product = join(product, detail::parts_of(z));
    }

    SUMAC_HOST_DEVICE static Wide<T> finish(const Value& product) {
        return detail::bit_cast<Wide<T>>(Value{detail::one_nan(product.real), detail::one_nan(product.imag)});
    }
};

template <Integer T>
struct Multiply<T> {
    using Value = std::uint64_t;

    SUMAC_HOST_DEVICE static Value identity() { return 1; }
    SUMAC_HOST_DEVICE static Value join(Value a, Value b) { return a * b; }

    template <Integer Term>
    SUMAC_HOST_DEVICE static void add(Value& product, Term x) {
        product *= static_cast<Value>(x);
    }

    SUMAC_HOST_DEVICE static Wide<T> finish(Value product) { return static_cast<Wide<T>>(product); }
};

}  // namespace sumac
