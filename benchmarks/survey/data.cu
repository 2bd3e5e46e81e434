// Fills and samples the survey's arrays, on either back end.
#include <bit>
#include <cmath>
#include <numbers>

#include <sumac/reduce.hpp>

#ifdef __CUDACC__
#include <sumac/reduce.cuh>
#endif

#include "benchmarks/survey/survey.hpp"

namespace {

/// Box and Muller's method, which gives two values at a time.
template <class T>
struct DrawNormalPair {
    T* values;
    std::uint64_t seed;

    SUMAC_HOST_DEVICE void operator()(std::int64_t pair) const {
        const T radius = std::sqrt(-2 * std::log(static_cast<T>(std::abs(program::uniform(seed, 2 * pair)))));
        const auto angle = static_cast<T>(std::numbers::pi * program::uniform(seed, (2 * pair) + 1));
        values[2 * pair] = radius * std::cos(angle);
        values[(2 * pair) + 1] = radius * std::sin(angle);
    }
};

template <class T>
struct Gather {
    const T* values;
    const std::int64_t* places;
    T* found;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const { found[i] = values[places[i]]; }
};

}  // namespace

template <sumac::Real T>
T* Survey::normal_values(Pool pool, std::int64_t count) {
    sumac::Buffer<T>& values = std::get<Pools<T>>(pools_)[static_cast<int>(pool)];
    const auto refill = [&](auto* reducer) {
        const auto pairs = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>((count + 1) / 2));
        values = {};
        values = sumac::Buffer<T>{reducer->backend(), 2 * pairs};
        sumac::for_each(*reducer, pairs, DrawNormalPair<T>{values.data(), (2 * seed_) + static_cast<int>(pool)});
        reducer->synchronize();
    };
    if (values.size() < count) std::visit(refill, reducer_);
    return values.data();
}

template <sumac::Real T>
std::vector<T> Survey::sample(const T* values, const std::vector<std::int64_t>& places) const {
    const auto gather = [&](auto* reducer) {
        const sumac::Buffer<std::int64_t> where{reducer->backend(), places};
        sumac::Buffer<T> found{reducer->backend(), where.size()};
        const Gather<T> gather_one{values, where.data(), found.data()};
        // On the CPU it must not wake Sumac's threads, which would then spin beside a peer's.
        for (std::int64_t i = 0; i < where.size() && !on_gpu(); ++i) gather_one(i);
        if (on_gpu()) sumac::for_each(*reducer, where.size(), gather_one);
        return found.to_vector();
    };
    return std::visit(gather, reducer_);
}

template float* Survey::normal_values(Pool, std::int64_t);
template double* Survey::normal_values(Pool, std::int64_t);
template std::vector<float> Survey::sample(const float*, const std::vector<std::int64_t>&) const;
template std::vector<double> Survey::sample(const double*, const std::vector<std::int64_t>&) const;
