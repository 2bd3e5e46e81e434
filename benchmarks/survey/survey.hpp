// What the survey's families share: the random draws, the data, and the way in which a case is timed and checked.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <sumac/buffer.hpp>
#include <sumac/reducer.hpp>

#include "common/random.hpp"

/// The random choices of one shape. They depend on the seed and the shape's number alone.
class Draws {
public:
    Draws(std::uint64_t seed, int shape) : seed_{program::splitmix64(seed) + shape} {}

    /// From 0 up to `count`.
    std::int64_t below(std::int64_t count);

    /// From `least` to `most`, with a uniform logarithm.
    std::int64_t log_uniform(std::int64_t least, std::int64_t most);

    /// `size`, made odd three times in four if it is even.
    std::int64_t mostly_odd(std::int64_t size);

    /// Returns `body(T{}, name)` for one of the four scalar types.
    template <class Body>
    auto with_scalar(const Body& body) {
        const std::int64_t kind = below(4);
        if (kind < 2) return kind == 0 ? body(float{}, "f32") : body(double{}, "f64");
        return kind == 2 ? body(std::complex<float>{}, "c64") : body(std::complex<double>{}, "c128");
    }

private:
    std::uint64_t seed_;
    std::uint64_t drawn_ = 0;
};

/// One way to do a case's work.
struct Contender {
    std::string name;
    std::function<void()> call;      // returns when the results are in the back end's memory
    std::function<bool()> is_right;  // makes a call of its own, and checks it
};

class Survey {
public:
#ifdef SUMAC_WITH_CUDA
    using AnyReducer = std::variant<sumac::Reducer<sumac::Cpu>*, sumac::Reducer<sumac::Cuda>*>;
#else
    using AnyReducer = std::variant<sumac::Reducer<sumac::Cpu>*>;
#endif

    Survey(AnyReducer reducer, std::uint64_t seed, int shapes) : reducer_{reducer}, seed_{seed}, shapes_{shapes} {}

    template <class Body>
    void with_reducer(const Body& body) const {
        std::visit([&](auto* reducer) { body(*reducer); }, reducer_);
    }

    /// Calls `body(draws, elements)` for each shape, which is to have about so many elements in all.
    template <class Body>
    void for_each_shape(const Body& body) const {
        for (int shape = 0; shape < shapes_; ++shape) {
            Draws draws{seed_, shape};
            const std::int64_t elements =
                on_gpu() ? draws.log_uniform(1 << 10, 1 << 27) : draws.log_uniform(1 << 14, 1 << 25);
            body(draws, elements);
        }
    }

    /// Adds `survey_<name>/<contender>`, or `cpu_survey_...`, for a case that moves about `bytes`.
    void add(const std::string& name, std::int64_t bytes, const Contender& contender);

    /// Cases share their memory, so that it is filled once. They only read the first pool.
    enum class Pool : std::uint8_t { inputs, outputs };

    /// At least `count` normal values in the back end's memory. A later call for more of that pool moves them.
    template <sumac::Real T>
    T* normal_values(Pool pool, std::int64_t count);

    /// A host copy of `values[place]` for each of `places`.
    template <sumac::Real T>
    std::vector<T> sample(const T* values, const std::vector<std::int64_t>& places) const;

    [[nodiscard]] bool on_gpu() const { return reducer_.index() != 0; }

    /// Times each contender once in each of five rounds, under Google Benchmark's flags. Throws if a result is wrong.
    void run(std::vector<char*> arguments);

private:
    template <class T>
    using Pools = std::array<sumac::Buffer<T>, 2>;

    AnyReducer reducer_;
    std::uint64_t seed_;
    int shapes_;
    int wrong_results_ = 0;
    std::string last_contender_;
    std::map<std::string, std::vector<std::function<void()>>> by_contender_;  // each registers one case
    std::tuple<Pools<float>, Pools<double>> pools_;
};

// The families, each in a file of its own, and in the table of main.cpp.
void add_block_axpy_cases(Survey& survey);
