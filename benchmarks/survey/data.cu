// Fills and samples the survey's arrays, on either back end.
#include <algorithm>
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

struct Spoil {
    double* values;
    const std::int64_t* places;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const { values[places[i]] = 1e9; }
};

/// On the CPU it must not wake Sumac's threads, which would then spin beside a peer's.
template <class B, class Functor>
void for_each_place(sumac::Reducer<B>& reducer, std::int64_t count, const Functor& functor) {
    if constexpr (std::same_as<B, sumac::Cpu>) {
        for (std::int64_t i = 0; i < count; ++i) functor(i);
    } else {
        sumac::for_each(reducer, count, functor);
        reducer.synchronize();
    }
}

}  // namespace

template <sumac::Real T>
T* Survey::normal_values(Pool pool, std::int64_t count) {
    sumac::Buffer<T>& values = std::get<Pools<T>>(pools_)[static_cast<int>(pool)];
    const auto refill = [&](auto* reducer) {
        const std::int64_t pairs = std::max((count + 1) / 2, values.size());
        values = {};
        values = sumac::Buffer<T>{reducer->backend(), 2 * pairs};
        sumac::for_each(
            *reducer, pairs,
            DrawNormalPair<T>{values.data(), (static_cast<std::uint64_t>(options_.seed) * 2) + static_cast<int>(pool)});
        reducer->synchronize();
    };
    if (values.size() < count) std::visit(refill, reducer_);
    return values.data();
}

template <sumac::Real T>
const T* Survey::inputs_on_host() {
    const sumac::Buffer<T>& values = std::get<Pools<T>>(pools_)[static_cast<int>(Pool::inputs)];
    if (!on_gpu()) return values.data();
    auto& copy = std::get<std::vector<T>>(host_inputs_);
    if (std::ssize(copy) != values.size()) copy = values.to_vector();
    return copy.data();
}

template <sumac::Real T>
std::vector<T> Survey::sample(const T* values, const std::vector<std::int64_t>& places) const {
    const auto gather = [&](auto* reducer) {
        const sumac::Buffer<std::int64_t> where{reducer->backend(), places};
        sumac::Buffer<T> found{reducer->backend(), where.size()};
        for_each_place(*reducer, where.size(), Gather<T>{values, where.data(), found.data()});
        return found.to_vector();
    };
    return std::visit(gather, reducer_);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
void Survey::spoil(double* values, const std::vector<std::int64_t>& places) const {
    const auto overwrite = [&](auto* reducer) {
        const sumac::Buffer<std::int64_t> where{reducer->backend(), places};
        for_each_place(*reducer, where.size(), Spoil{values, where.data()});
    };
    std::visit(overwrite, reducer_);
}

template float* Survey::normal_values(Pool, std::int64_t);
template double* Survey::normal_values(Pool, std::int64_t);
template const float* Survey::inputs_on_host();
template const double* Survey::inputs_on_host();
template std::vector<float> Survey::sample(const float*, const std::vector<std::int64_t>&) const;
template std::vector<double> Survey::sample(const double*, const std::vector<std::int64_t>&) const;
