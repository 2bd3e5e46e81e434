// The survey's reference for sums.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "benchmarks/survey/survey.hpp"

/// A serial sum with about 128 bits. Its rounding is the true sum's, unless that is absurdly near a tie.
class SerialSum {
public:
    void add(double x) {
        const long double sum = high_ + x;
        const long double part = sum - high_;
        low_ += (high_ - (sum - part)) + (x - part);
        high_ = sum;
        magnitude_ += std::abs(x);
        ++terms_;
    }

    void add_product(double a, double b) {
        add(a * b);
        add(std::fma(a, b, -(a * b)));
    }

    /// Whether `found` is the nearest double, or else within `slack` times the error bound of a plain sum.
    [[nodiscard]] bool agrees_with(double found, bool exactly, double slack = 1) const {
        const long double error = std::abs((high_ - found) + low_);
        if (!exactly) return error <= slack * static_cast<double>(terms_) * 0x1p-53 * magnitude_;
        const auto is_no_nearer = [&](double way) {
            return std::abs((high_ - std::nextafter(found, way)) + low_) >= error;
        };
        return is_no_nearer(-HUGE_VAL) && is_no_nearer(HUGE_VAL);
    }

private:
    long double high_ = 0;
    long double low_ = 0;
    double magnitude_ = 0;
    std::int64_t terms_ = 0;
};

/// The true values of some of a case's real results.
struct SampledSums {
    std::vector<std::int64_t> places;
    std::vector<SerialSum> truths;

    SerialSum& add(std::int64_t place) {
        places.push_back(place);
        return truths.emplace_back();
    }

    /// Whether `call` leaves them in `results`, where they are first overwritten.
    bool passes(const Survey& survey, double* results, bool exactly, const std::function<void()>& call) const {
        survey.spoil(results, places);
        call();
        const std::vector<double> found = survey.sample(results, places);
        for (std::size_t k = 0; k < found.size(); ++k) {
            if (!truths[k].agrees_with(found[k], exactly)) return false;
        }
        return true;
    }
};
