// The mean of a correlated series, with an error from the spread of its bins.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace ising {

/// It holds the sums of up to 32 bins of consecutive values.
class Bins {
public:
    /// There will be `length` values, and at least 2.
    explicit Bins(std::int64_t length) : length_{length}, bins_(std::min<std::int64_t>(length, 32)) {}

    void add(std::int64_t value) {
        Bin& bin = bins_[added_++ * std::ssize(bins_) / length_];
        bin.sum += value;
        ++bin.count;
        sum_ += value;
        squares_ += static_cast<double>(value) * value;
    }

    [[nodiscard]] double mean() const { return static_cast<double>(sum_) / length_; }

    [[nodiscard]] double error() const {
        double spread = 0;
        for (const Bin& bin : bins_) {
            const double distance = (static_cast<double>(bin.sum) / bin.count) - mean();
            spread += bin.count * distance * distance;
        }
        return std::sqrt(spread / (std::ssize(bins_) - 1) / length_);
    }

    /// Whether a bin is at least ten times the integrated autocorrelation time that the bins themselves suggest.
    [[nodiscard]] bool is_sound() const {
        const double variance = (squares_ / length_) - (mean() * mean());
        return error() == 0 || 5 * error() * error() * std::ssize(bins_) <= variance;
    }

private:
    struct Bin {
        std::int64_t sum = 0;
        std::int64_t count = 0;
    };

    std::int64_t length_;
    std::vector<Bin> bins_;
    std::int64_t added_ = 0;
    std::int64_t sum_ = 0;
    double squares_ = 0;
};

}  // namespace ising
