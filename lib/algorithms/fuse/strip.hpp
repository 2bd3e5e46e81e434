// One CPU thread's work on a strip, which is a few hundred reals of each vector of one member.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <sumac/detail/cpu/prefetch.hpp>

#include "algorithms/fuse/arithmetic.hpp"

namespace sumac::detail {

inline constexpr int strip_reals = 512;

/// The two arrays whose products are the terms of a sum.
struct FactorArrays {
    const double* a;
    const double* b;
};

/// A vector that lies in memory as contiguous `T`s is used there, and any other is staged as such.
template <Real T>
class Strip {
public:
    explicit Strip(const Plan& plan) : plan_{plan} {}

    /// Makes the updates on `count` elements of a member, from number `first` on.
    void update(std::uint32_t member, std::int64_t first, int count, const Parts<T>* coefficients) {
        first_ = first;
        count_ = count;
        const int reals = count * plan_.parts;
        for (unsigned left = plan_.loads | plan_.stores; left != 0; left &= left - 1) {
            const int k = std::countr_zero(left);
            const PlannedVector& vector = plan_.vectors[k];
            places_[k] = plan_.address(vector, member) + (first * vector.element_step);
            const bool in_place =
                vector.is_dense && vector.use.format() == format_of<T> && (plan_.replaced >> k & 1U) == 0;
            values_[k] = in_place ? reinterpret_cast<T*>(places_[k]) : staged_[k];
            if (!in_place && (plan_.loads >> k & 1U) != 0) load(vector, places_[k], staged_[k]);
        }
        for (const PlannedUpdate& each : std::span{plan_.updates, plan_.update_count}) {
            work_out(
                each, plan_.parts, [&](Use use) { return values_[use.vector()]; },
                [&](Use use) { return coefficients[use.coefficient()]; }, value_, reals);
            store(each.target.vector());
        }
    }

    /// Those of the last `update`. They last until the next call.
    FactorArrays factors(const PlannedSum& sum) {
        const int reals = count_ * plan_.parts;
        const T* const __restrict__ a = values_[sum.a.vector()];
        const T* const __restrict__ b = values_[sum.b.vector()];
        if constexpr (std::same_as<T, double>) {
            if (sum.factors == Factors::square || sum.factors == Factors::as_given) return {a, b};
        }
        each_product(
            sum.factors, a, [&] { return b; }, reals,
            [&](int i, double left, double right) {
                a_[i] = left;
                b_[i] = right;
            });
        return {a_, b_};
    }

private:
    /// Calls `visit(real, i)` for each real of a vector in memory, and its number in the strip.
    template <class Visit>
    void each_real(const PlannedVector& vector, std::byte* place, const Visit& visit) const {
        with_format<T>(vector.use.format(), [&]<class S>(S /*type*/) {
            const int parts = plan_.parts;
            const std::int64_t step = vector.element_step / std::int64_t{sizeof(S)};
            for (int done = 0, count = 0; done < count_; done += count) {
                count =
                    static_cast<int>(std::min<std::int64_t>(plan_.rest_of_row(vector, first_ + done), count_ - done));
                S* const __restrict__ reals =
                    reinterpret_cast<S*>(place + (done * vector.element_step) + plan_.skipped(vector, first_ + done));
                const int ahead = done * parts;
                if (step == parts && vector.parts == parts) {
                    if (vector.outer_axes != 0)
                        prefetch_after(reals, strip_reals * sizeof(S), sizeof(S) * count * parts);
                    for (int i = 0; i < count * parts; ++i) visit(reals[i], ahead + i);
                    continue;
                }
                for (int part = 0; part < vector.parts; ++part) {
                    for (int i = 0; i < count; ++i) visit(reals[(i * step) + part], ahead + (i * parts) + part);
                }
            }
        });
    }

    void load(const PlannedVector& vector, std::byte* place, T* __restrict__ staged) const {
        if (vector.parts != plan_.parts) std::fill_n(staged, 2 * count_, T{0});
        each_real(vector, place, [&](auto real, int i) { staged[i] = real; });
    }

    /// Later terms and the sums see the value as it is stored.
    void store(int k) {
        if (values_[k] == staged_[k]) {
            each_real(plan_.vectors[k], places_[k], [&]<class S>(S& real, int i) {
                const auto rounded = static_cast<S>(value_[i]);
                real = rounded;
                value_[i] = rounded;
            });
        }
        std::memcpy(values_[k], value_, sizeof(T) * count_ * plan_.parts);
    }

    const Plan& plan_;
    std::int64_t first_ = 0;
    int count_ = 0;
    std::byte* places_[most_vectors];
    T* values_[most_vectors];
    alignas(64) T value_[strip_reals];
    alignas(64) double a_[strip_reals];
    alignas(64) double b_[strip_reals];
    alignas(64) T staged_[most_vectors][strip_reals];
};

}  // namespace sumac::detail
