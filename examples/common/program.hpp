// What the example programs share: their flags, their choice of back end, and how they report.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#ifdef SUMAC_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#include <sumac/reducer.hpp>

namespace program {

/// A mistake on the command line, which gives exit status 2.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A program's own `--name VALUE`, or `--name` alone.
struct Flag {
    const char* name;
    std::function<void(std::string_view)> take;
    bool has_value = true;
};

/// The whole number that `value` spells. Throws `UsageError`, which names `--name`, unless it lies within the bounds.
std::int64_t parse_integer(const char* name, std::string_view value, std::int64_t least, std::int64_t most);

/// A flag that sets `number`.
template <std::integral T>
Flag integer_flag(const char* name, std::type_identity_t<T> least, std::type_identity_t<T> most, T& number) {
    return {name,
            [=, &number](std::string_view value) { number = static_cast<T>(parse_integer(name, value, least, most)); }};
}

struct CommandLine {
    bool help = false;
    std::string backend = "auto";
    sumac::Accuracy accuracy = sumac::Accuracy::double_precision;
    std::vector<std::string> operands;
};

/// The lines of `--help` for the flags that `parse` itself handles.
extern const char* const shared_flags_help;

CommandLine parse(int argc, char** argv, std::vector<Flag> flags);

/// Whether to run on the GPU. Throws if the command line asks for one and there is none.
bool wants_gpu(const CommandLine& line);

/// Calls `body(reducer)` on `cpu`, or on the current GPU if `wants_gpu` has chosen it.
template <class Body>
void with_reducer([[maybe_unused]] bool on_gpu, sumac::Cpu cpu, const sumac::ReducerOptions& options,
                  const Body& body) {
#ifdef SUMAC_WITH_CUDA
    if (on_gpu) {
        // Unlike the legacy default stream, this one can be captured in a graph.
        sumac::Reducer reducer{sumac::Cuda{cudaStreamPerThread}, options};
        body(reducer);
        return;
    }
#endif
    sumac::Reducer reducer{cpu, options};
    body(reducer);
}

/// The same on the back end, and with the accuracy, that `line` chooses.
template <class Body>
void with_reducer(const CommandLine& line, const Body& body) {
    with_reducer(wants_gpu(line), {}, {.accuracy = line.accuracy}, body);
}

/// The value of the `backend` line.
template <sumac::Backend B>
inline constexpr const char* backend_name = std::same_as<B, sumac::Cuda> ? "cuda" : "cpu";

/// Runs `body` and returns the exit status. An exception becomes one line on standard error.
int run(const char* name, const std::function<void()>& body) noexcept;

}  // namespace program
