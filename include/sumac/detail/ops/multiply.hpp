// The product of real, complex or integer terms.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/signed_total.hpp>
#include <sumac/host_device.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// Multiplies terms in double, or unsigned integers modulo 2^64. The result is a `Wide<T>`. A signed product that does
/// not fit 64 bits is an `OverflowError`.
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
    requires std::is_signed_v<T>
struct Multiply<T> {
    struct Value {
        std::uint64_t magnitude;  // It stops at the largest, from which only a zero brings it back.
        std::uint64_t negative;
    };

    SUMAC_HOST_DEVICE static Value identity() { return {1, 0}; }

    SUMAC_HOST_DEVICE static Value join(const Value& a, const Value& b) {
        const __uint128_t product = __uint128_t{a.magnitude} * b.magnitude;
        return {product > UINT64_MAX ? UINT64_MAX : static_cast<std::uint64_t>(product), a.negative ^ b.negative};
    }

    template <Integer Term>
    SUMAC_HOST_DEVICE static void add(Value& product, Term x) {
        product = join(product, {detail::absolute(x), detail::is_negative(x) ? 1U : 0U});
    }

    SUMAC_HOST_DEVICE static bool overflows(const Value& product) {
        return product.magnitude > INT64_MAX + product.negative;
    }

    SUMAC_HOST_DEVICE static std::int64_t finish(const Value& product) {
        return static_cast<std::int64_t>(product.negative != 0 ? 0 - product.magnitude : product.magnitude);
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

    SUMAC_HOST_DEVICE static std::uint64_t finish(Value product) { return product; }
};

}  // namespace sumac
