// Seeded input, and the folder of published reference data.
#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include <sumac/scalar.hpp>

#include "support/backends.hpp"

/// Values of either sign, whose magnitudes span 2^`binades`.
template <class T>
std::vector<T> random_vector(std::int64_t n, std::uint64_t seed, int binades = 8) {
    std::mt19937_64 engine{seed};
    const auto draw = [&] {
        const double uniform = std::uniform_real_distribution{-1.0, 1.0}(engine);
        return std::ldexp(uniform, -static_cast<int>(engine() % binades));
    };
    std::vector<T> values(n);
    for (T& value : values) {
        if constexpr (sumac::Complex<T>) {
            using Part = typename T::value_type;
            value = T{static_cast<Part>(draw()), static_cast<Part>(draw())};
        } else if constexpr (sumac::Real<T>) {
            value = static_cast<T>(draw());
        } else {
            value = static_cast<T>(engine());
        }
    }
    return values;
}

/// 1, 2, ... n.
inline std::vector<double> counting(std::int64_t n) {
    std::vector<double> values(n);
    std::iota(values.begin(), values.end(), 1.0);
    return values;
}

/// 1 + 2 + ... + n.
inline double triangle(std::int64_t n) {
    return static_cast<double>(n) * static_cast<double>(n + 1) / 2;
}

inline const std::filesystem::path& reference_data() {
    static const std::filesystem::path folder = SUMAC_REFERENCE_DATA;
    return folder;
}

/// In `SetUp`: skips the test where the data is absent, or fails it under SUMAC_REQUIRE_DATA=1.
inline void need_reference_data() {
    if (std::filesystem::exists(reference_data())) return;
    ASSERT_FALSE(is_set("SUMAC_REQUIRE_DATA")) << reference_data() << " is absent, and SUMAC_REQUIRE_DATA=1";
    GTEST_SKIP() << reference_data() << " is absent";
}

template <class Where>
class WithReferenceData : public WithReducer<Where> {
public:
    void SetUp() override {
        need_reference_data();
        if (!this->IsSkipped() && !this->HasFatalFailure()) WithReducer<Where>::SetUp();
    }
};
