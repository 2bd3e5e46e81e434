// One CPU thread's superaccumulator, with a buffer in which a round (one index in each vector lane) leaves its terms.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/cpu/anchored_run.hpp>
#include <sumac/detail/cpu/exponent_window.hpp>
#include <sumac/detail/cpu/instructions.hpp>
#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/ops/float_split.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

inline constexpr int lane_count = 32;

/// What an operation calls is marked for the GPU too, only because nvcc compiles operations for both.
class ExactLanes : public ExactSum {
public:
    /// The sink of one lane, for one index. A term has at most two values, or four products.
    class Sink {
    public:
        SUMAC_HOST_DEVICE Sink(ExactLanes* sum, int lane) : sum_{sum}, lane_{lane} {}

        [[nodiscard]] SUMAC_HOST_DEVICE Sink skip(std::size_t sums) const { return {sum_ + sums, lane_}; }

        SUMAC_HOST_DEVICE void add(double x) {
            sum_->values_[values_][lane_] = x;
            sum_->value_rows_ = ++values_;
        }

        SUMAC_HOST_DEVICE void add_product(double a, double b) {
            sum_->left_[products_][lane_] = a;
            sum_->right_[products_][lane_] = b;
            sum_->product_rows_ = ++products_;
        }

        SUMAC_HOST_DEVICE void add(const ExactSum& terms) const { sum_->merge(terms); }

    private:
        ExactLanes* sum_;
        int lane_;
        int values_ = 0;
        int products_ = 0;
    };

    /// Starts a new sum.
    void reset(Instructions instructions);

    /// Takes in what the first `lanes` lanes have left. It needs IEEE 754's default modes.
    void absorb(int lanes);

    /// Takes in leading terms straight from memory, for as long as their range allows, and returns how many. They are
    /// the values `left`, or their products with `right` if there is one.
    std::int64_t absorb_run(const double* left, const double* right, std::int64_t count);

    /// Brings the `ExactSum` up to date with all that has been taken in.
    void fold();

private:
    /// The total of the terms in one place, which is a range of 16 exponents.
    struct alignas(32) Cell {
        Halves term;
        Halves error;
    };

    /// Neighbouring lanes add to different copies, or each would wait for the last one's store.
    static constexpr int copies = 4;
    static constexpr int places = 128;

    /// A row is one term from each lane. Returns false, having taken nothing, if it has an infinity or NaN.
    template <bool Products>
    bool absorb_row(int row);

    template <bool Products>
    bool absorb_in_window(const double* left, const double* right, int count);

    void fold_cells();

    alignas(64) double values_[2][lane_count] = {};
    alignas(64) double left_[4][lane_count] = {};
    alignas(64) double right_[4][lane_count] = {};
    int value_rows_ = 0;
    int product_rows_ = 0;
    int rows_in_cells_ = 0;
    Instructions instructions_ = Instructions::baseline;

    AnchoredRun run_;
    ExponentWindow window_;
    alignas(64) Cell cells_[places][copies] = {};
};

}  // namespace sumac::detail
