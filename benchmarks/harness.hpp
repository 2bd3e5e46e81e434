// Registers a contender, times it from the call to the value on the host, and checks that value.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <benchmark/benchmark.h>

#include <sumac/accuracy.hpp>

struct Case {
    std::string name;
    int calls;                         // in one repetition, whose time is their median
    std::function<double()> expected;  // computed another way; asked once in each repetition
    std::function<void()> settle;      // leaves the processor idle before a call
    double tolerance = 1e-9;
    int steps = 1;  // in one call, among which its time is shared
    int repetitions = 15;

    /// Adds `<name>/<contender>`. Its value is checked against `expected`, unless it has an expectation of its own.
    void add(const std::string& contender, const std::function<double()>& call,
             const std::function<double()>& own = {}) const {
        add_timed(contender, by_the_clock(call), call, own ? own : expected);
    }

    /// Adds one that only writes, and is timed until the processor is idle. Its value is `look()`, after `wipe()` and
    /// one call.
    void add_writer(const std::string& contender, const std::function<void()>& wipe, const std::function<void()>& write,
                    const std::function<double()>& look) const {
        const auto call = [write, settle = settle] {
            write();
            settle();
            return 0.0;
        };
        const auto value = [wipe, write, look] {
            wipe();
            write();
            return look();
        };
        add_timed(contender, by_the_clock(call), value, expected);
    }

    /// Adds `call(accuracy)` as `sumac`, `sumac_double_double` and `sumac_exact`.
    void add_each_accuracy(const std::function<double(sumac::Accuracy)>& call) const {
        add("sumac", [call] { return call(sumac::Accuracy::double_precision); });
        add("sumac_double_double", [call] { return call(sumac::Accuracy::double_double); });
        add("sumac_exact", [call] { return call(sumac::Accuracy::exact); });
    }

    /// Adds one whose `call` returns its own time in seconds.
    void add_timed(const std::string& contender, const std::function<double()>& call,
                   const std::function<double()>& value, const std::function<double()>& right_value) const {
        const auto run = [*this, call, value, right_value](benchmark::State& state) {
            if (settle) settle();
            const double truth = right_value();
            if (!(std::abs(value() - truth) <= tolerance * std::abs(truth))) {
                state.SkipWithError("wrong result");
                return;
            }
            for (int i = 0; i <= calls / 10; ++i) call();
            while (state.KeepRunning()) state.SetIterationTime(median_seconds(call) / steps);
        };
        benchmark::RegisterBenchmark((name + '/' + contender).c_str(), run)
            ->UseManualTime()
            ->Iterations(1)
            ->Repetitions(repetitions)
            ->ReportAggregatesOnly()
            ->Unit(benchmark::kMicrosecond);
    }

    static std::function<double()> by_the_clock(const std::function<double()>& call) {
        return [call] {
            const auto start = std::chrono::steady_clock::now();
            const double value = call();
            const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
            benchmark::DoNotOptimize(value);
            return time.count();
        };
    }

private:
    [[nodiscard]] double median_seconds(const std::function<double()>& timed_call) const {
        std::vector<double> times(calls);
        for (double& time : times) {
            if (settle) settle();
            time = timed_call();
        }
        std::ranges::nth_element(times, times.begin() + (calls / 2));
        return times[calls / 2];
    }
};

/// `make()`, computed at the first call and kept.
template <class Make>
std::function<double()> once(const Make& make) {
    return [make, value = std::make_shared<std::optional<double>>()] {
        if (!*value) *value = make();
        return **value;
    };
}

/// Lets the other library's threads stop spinning before a repetition begins.
inline std::function<double()> after_a_rest(const std::function<double()>& truth) {
    return [truth] {
        std::this_thread::sleep_for(std::chrono::milliseconds{200});
        return truth();
    };
}

/// Runs the registered benchmarks, with their repetitions interleaved so that drift falls on all alike.
inline void run_benchmarks(int argc, char** argv) {
    std::string interleave = "--benchmark_enable_random_interleaving=true";
    std::vector<char*> arguments{argv, argv + argc};
    arguments.insert(arguments.begin() + 1, interleave.data());
    int count = argc + 1;
    benchmark::Initialize(&count, arguments.data());
    if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) throw std::runtime_error{"see --help"};
    benchmark::RunSpecifiedBenchmarks();
}
