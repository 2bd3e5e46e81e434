// The arithmetic of a fusion on a run of reals, which both engines share.
#pragma once

#include "algorithms/elements.hpp"
#include "algorithms/fuse/plan.hpp"

namespace sumac::detail {

/// sum += a x, with the bits of `times_plus`. `a` has an imaginary part only if the reals are complex pairs.
template <Real T>
SUMAC_HOST_DEVICE void add_scaled(Parts<T> a, const T* __restrict__ x, T* __restrict__ sum, int count) {
    if (a.imag != 0) {
        for (int i = 0; i < count; i += 2) {
            sum[i] = times_plus(-a.imag, x[i + 1], sum[i]);
            sum[i + 1] = times_plus(a.imag, x[i], sum[i + 1]);
        }
    }
    for (int i = 0; i < count; ++i) sum[i] = times_plus(a.real, x[i], sum[i]);
}

/// Works an update out into `value`. `read(use)` gives the reals of a term's vector, and `coefficient(use)` its factor.
template <bool IsUsual = false, Real T, class Read, class Coefficient>
SUMAC_HOST_DEVICE void work_out(PlannedUpdate update, int parts, const Read& read, const Coefficient& coefficient,
                                T* value, int count) {
    if (!IsUsual && update.count == 0) [[unlikely]] {
        const Parts<T> constant = coefficient(update.target);
        for (int i = 0; i < count; ++i) value[i] = i % 2 == 0 || parts == 1 ? constant.real : constant.imag;
        return;
    }
    // Adding a product to -0 changes nothing, not even a zero.
    for (int i = 0; i < count; ++i) value[i] = -T{0};
    const auto add = [&](Use term) { add_scaled(coefficient(term), read(term), value, count); };
    if constexpr (IsUsual) {
        add(update.terms[0]);
        add(update.terms[1]);
    } else {
        SUMAC_ROLLED
        for (int t = 0; t < update.count; ++t) {
            add(update.terms[0]);
            // A run-time subscript would move the terms out of a GPU's registers.
            for (std::size_t k = 1; k < most_terms; ++k) update.terms[k - 1] = update.terms[k];
        }
        if (update.clears_imag != 0) [[unlikely]] {
            for (int i = 1; i < count; i += 2) value[i] = 0;
        }
    }
}

/// Calls `take(i, left, right)` with the factors of each product of a sum. `read_b()` gives the reals of b.
template <Real T, class Read, class Take>
SUMAC_HOST_DEVICE void each_product(Factors factors, const T* a, const Read& read_b, int count, const Take& take) {
    const auto each_real = [&](const auto& right) {
        for (int i = 0; i < count; ++i) take(i, a[i], right(i));
    };
    const auto each_pair = [&](const auto& left, const auto& right) {
        for (int i = 0; i < count; i += 2) {
            take(i, left(i).real, right(i).real);
            take(i + 1, left(i).imag, right(i).imag);
        }
    };
    using Pair = Parts<double>;
    if (factors == Factors::square) return each_real([&](int i) { return a[i]; });
    if (factors >= Factors::ones) {
        if (factors == Factors::ones) return each_real([](int /*i*/) { return 1.0; });
        const bool is_real = factors == Factors::real_parts;
        return each_pair([&](int i) { return Pair{is_real ? a[i] : a[i + 1], 0}; },
                         [](int /*i*/) { return Pair{1, 0}; });
    }
    const T* const b = read_b();
    const auto whole = [&](int i) { return Pair{a[i], a[i + 1]}; };
    if (factors == Factors::as_given) return each_real([&](int i) { return b[i]; });
    if (factors == Factors::turned) return each_pair(whole, [&](int i) { return Pair{b[i + 1], -b[i]}; });
    if (factors == Factors::change) return each_real([&](int i) { return double{a[i]} - b[i]; });
    if (factors >= Factors::by_real) {
        return each_pair(whole, [&](int i) {
            if (factors == Factors::by_real) return Pair{b[i], 0};
            return Pair{factors == Factors::by_imag ? b[i + 1] : -b[i + 1], 0};
        });
    }
    if (factors == Factors::swapped) return each_pair(whole, [&](int i) { return Pair{b[i + 1], b[i]}; });
    each_pair(whole, [&](int i) { return Pair{b[i], -b[i + 1]}; });
}

}  // namespace sumac::detail
