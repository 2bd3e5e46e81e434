// The quick way into an exact sum on the CPU, for rows of terms that are all within 48 binades of each other.
#pragma once

#include <cstdint>

#include <sumac/accumulate/exact.hpp>

namespace sumac::detail {

inline constexpr int lane_count = 32;

/// Its terms are zero, or lie below 2^top and within the band. Each is cut at fixed places into two slices of 52 bits,
/// and so is a product's error. The slices add up as integers, lane by lane.
class Band {
public:
    static constexpr int slices = 4;

    /// Takes the values `left`, or their products with `right`; or none of them, and returns false.
    /// It may move the band, and then empties it into `total`.
    template <bool Products>
    bool take(const double* left, const double* right, ExactSum& total);

    void empty_into(ExactSum& total);

private:
    template <bool Products>
    [[nodiscard]] bool holds(const double* left, const double* right) const;

    void move_to(double greatest);

    alignas(64) std::uint64_t sums_[slices][lane_count] = {};
    double anchors_[slices] = {};
    double floor_ = 0;
    double ceiling_ = 0;
    int top_ = 0;
    int rows_ = 0;
    int product_rows_ = 0;
    int rows_since_move_ = 0;
    int rows_to_skip_ = 0;
};

}  // namespace sumac::detail
