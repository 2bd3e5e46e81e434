// What the survey's families share: the random draws, the data, and the way in which a case is timed and checked.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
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
    std::function<bool()> is_right;  // makes a call of its own, and checks it; empty for the floor
    std::function<void()> renew{};   // replaces its reducer with a new one; empty for a peer
};

/// A `renew` for `reducer`.
template <class B>
std::function<void()> renewal_of(sumac::Reducer<B>& reducer) {
    return [&reducer] { reducer = sumac::Reducer<B>{reducer.backend()}; };
}

class Floor;

class Survey {
public:
#ifdef SUMAC_WITH_CUDA
    using AnyReducer = std::variant<sumac::Reducer<sumac::Cpu>*, sumac::Reducer<sumac::Cuda>*>;
#else
    using AnyReducer = std::variant<sumac::Reducer<sumac::Cpu>*>;
#endif

    struct Options {
        std::int64_t seed = 1;
        int shapes = 40;
        int scale = 1;  // of every size
        bool measures_memory = false;
    };

    Survey(AnyReducer reducer, const Options& options) : reducer_{reducer}, options_{options} {}

    template <class Body>
    void with_reducer(const Body& body) const {
        std::visit([&](auto* reducer) { body(*reducer); }, reducer_);
    }

    /// Calls `body(draws, elements)` for each shape, which is to have about so many elements in all.
    template <class Body>
    void for_each_shape(const Body& body) const {
        for (int shape = 0; shape < options_.shapes; ++shape) {
            Draws draws{static_cast<std::uint64_t>(options_.seed), shape};
            const std::int64_t elements =
                on_gpu() ? draws.log_uniform(1 << 10, 1 << 27) : draws.log_uniform(1 << 14, 1 << 25);
            body(draws, elements * options_.scale);
        }
    }

    /// `survey_` or `cpu_survey_`, and then the words.
    template <class... Words>
    [[nodiscard]] std::string name_of(const Words&... words) const {
        return (std::string{on_gpu() ? "survey_" : "cpu_survey_"} + ... + words);
    }

    /// Adds `<name>/<contender>`, for a case whose inputs and results have `bytes`. One that may take `slowness` times
    /// as long as those suggest gets fewer calls.
    void add(const std::string& name, std::int64_t bytes, const Contender& contender, int slowness = 1);

    /// Only for a GPU.
    Floor& floor();

    /// Cases share their memory, so that it is filled once. They only read the first pool.
    enum class Pool : std::uint8_t { inputs, outputs };

    /// At least `count` normal values in the back end's memory. A later call for more of that pool moves them.
    template <sumac::Real T>
    T* normal_values(Pool pool, std::int64_t count);

    /// A host copy of the inputs, as far as `normal_values` has been asked for them.
    template <sumac::Real T>
    const T* inputs_on_host();

    /// A host copy of `values[place]` for each of `places`.
    template <sumac::Real T>
    std::vector<T> sample(const T* values, const std::vector<std::int64_t>& places) const;

    /// Overwrites `values[place]` for each of `places`, so that a call must write those to be right.
    void spoil(double* values, const std::vector<std::int64_t>& places) const;

    [[nodiscard]] bool on_gpu() const { return reducer_.index() != 0; }

    /// Times each contender once in each of five rounds, under Google Benchmark's flags. Throws if a result is wrong.
    void run(std::vector<char*> arguments);

private:
    void add_memory(const std::string& name, std::int64_t bytes, const Contender& contender);

    template <class T>
    using Pools = std::array<sumac::Buffer<T>, 2>;

    AnyReducer reducer_;
    Options options_;
    std::shared_ptr<Floor> floor_;
    int wrong_results_ = 0;
    std::string last_contender_;
    std::map<std::string, std::vector<std::function<void()>>> by_contender_;  // each registers one case
    std::tuple<Pools<float>, Pools<double>> pools_;
    std::tuple<std::vector<float>, std::vector<double>> host_inputs_;
};

// The families, which are also in the table of main.cpp.
void add_axes_cases(Survey& survey);
void add_segments_cases(Survey& survey);
void add_keys_cases(Survey& survey);
void add_block_dot_cases(Survey& survey);
void add_block_axpy_cases(Survey& survey);
void add_label_cases(Survey& survey);
void add_cluster_cases(Survey& survey);
