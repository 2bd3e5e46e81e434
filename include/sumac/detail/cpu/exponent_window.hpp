// The quick way into an exact sum on the CPU, for terms that are all within 48 binades of each other.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/exact_sum.hpp>

namespace sumac::detail {

/// Its terms are zero, or lie in a window of exponents below 2^top. Each is split at fixed places into two slices of 52
/// bits, and so is a product's error. The slices add up as integers.
class ExponentWindow {
public:
    static constexpr int slices = 4;

    /// Takes up to 1024 values `left`, or their products with `right`; or none of them, and returns false. It may move
    /// the window, and then empties it into `total`.
    template <bool Products>
    bool take(const double* left, const double* right, int count, ExactSum& total);

    /// Whether to try it on `count` more terms. A window that has had to move often is skipped for a while.
    bool is_worth_trying(int count) {
        if (terms_to_skip_ <= 0) return true;
        terms_to_skip_ -= count;
        return false;
    }

    void empty_into(ExactSum& total);

private:
    template <bool Products>
    bool add(const double* left, const double* right, int count);

    void move_to(double greatest);

    Int128 units_[slices] = {};
    double anchors_[slices] = {};
    double floor_ = 0;  // 0 until the window is first placed
    int top_ = 0;
    int terms_to_skip_ = 0;
    std::int64_t terms_since_move_ = 0;
};

}  // namespace sumac::detail
