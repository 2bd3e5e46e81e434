// Seeded sums and dots that are hard to get right.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <random>

#include "exact/ways.hpp"

class Problems {
public:
    explicit Problems(std::uint64_t seed) : engine_{seed} {}

    int between(int least, int most) { return std::uniform_int_distribution{least, most}(engine_); }

    /// Of either sign, from 2^exponent up to twice that. Half have runs of equal bits, which make ties and carries.
    double number(int exponent) {
        std::uint64_t fraction = engine_();
        if (between(0, 1) == 0) fraction = (~0ULL >> between(0, 63)) ^ (~0ULL >> between(0, 63));
        const double magnitude = std::ldexp(std::bit_cast<double>((fraction >> 12U) | (1023ULL << 52U)), exponent);
        return between(0, 1) == 0 ? magnitude : -magnitude;
    }

    /// `n` terms with exponents from `least` to `most`. A dot's factors share that exponent out at random.
    Problem spread(bool is_dot, int n, int least, int most) {
        Problem problem{.x = {}, .is_dot = is_dot};
        for (int i = 0; i < n; ++i) {
            const int exponent = between(least, most);
            const int right = is_dot ? between(std::max(exponent - 1023, -1074), std::min(exponent + 1074, 1023)) : 0;
            problem.x.push_back(number(exponent - right));
            if (is_dot) problem.y.push_back(number(right));
        }
        return problem;
    }

    /// About `n` terms whose magnitudes add up to about 2^`lost_bits` times their sum, which is near 2^`exponent`.
    /// No term is simply the negative of another: each large one comes back in two unequal pieces.
    Problem cancelling(bool is_dot, int n, int lost_bits, int exponent = 0) {
        Problem problem = spread(is_dot, n / 3, exponent, exponent + lost_bits);
        for (int i = 0; i < n / 3; ++i) {
            const double whole = problem.x[i];
            const auto head = std::bit_cast<double>(std::bit_cast<std::uint64_t>(whole) & (~0ULL << between(1, 51)));
            for (const double piece : {head, whole - head}) {
                problem.x.push_back(-piece);
                if (is_dot) problem.y.push_back(problem.y[i]);
            }
        }
        append(problem, spread(is_dot, 5, exponent - 3, exponent));
        shuffle(problem);
        return problem;
    }

    /// A double, half its last place, and perhaps a far smaller term that decides the tie, among terms that cancel.
    Problem near_tie() {
        const int exponent = between(-1020, 1023);
        Problem problem = spread(false, 20, -1074, 1023);
        for (int i = 0; i < 20; ++i) problem.x.push_back(-problem.x[i]);
        problem.x.push_back(number(exponent));
        problem.x.push_back(std::ldexp(between(0, 1) == 0 ? 1 : -1, exponent - 53));
        for (int i = between(0, 2); i > 0; --i) {
            problem.x.push_back(
                number(between(std::max(-1074, exponent - 54 - (between(0, 1) == 0 ? 150 : 2100)), exponent - 54)));
        }
        shuffle(problem);
        return problem;
    }

    /// Replaces a few numbers with infinities, NaN, zeros and the extremes.
    void sprinkle(Problem& problem) {
        using Limits = std::numeric_limits<double>;
        const double odd[] = {Limits::infinity(), Limits::infinity(),  Limits::infinity(), std::nan("9"), 0.0,
                              Limits::max(),      Limits::denorm_min()};
        for (int i = between(1, 3); i > 0; --i) {
            auto& numbers = problem.is_dot && between(0, 1) == 0 ? problem.y : problem.x;
            numbers[engine_() % numbers.size()] = std::copysign(odd[between(0, 6)], number(0));
        }
    }

    void shuffle(Problem& problem) {
        const std::uint64_t seed = engine_();
        std::ranges::shuffle(problem.x, std::mt19937_64{seed});
        std::ranges::shuffle(problem.y, std::mt19937_64{seed});
    }

private:
    static void append(Problem& problem, const Problem& more) {
        problem.x.insert(problem.x.end(), more.x.begin(), more.x.end());
        problem.y.insert(problem.y.end(), more.y.begin(), more.y.end());
    }

    std::mt19937_64 engine_;
};
