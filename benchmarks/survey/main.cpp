// The survey: times Sumac beside a peer on shapes that are drawn at random, so that no rule is fitted to a few.
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "benchmarks/gpu_name.hpp"
#include "benchmarks/harness.hpp"
#include "benchmarks/survey/blas.hpp"
#include "benchmarks/survey/survey.hpp"
#include "common/program.hpp"

namespace {

struct Family {
    const char* name;
    void (*add_cases)(Survey&);
};

constexpr Family families[] = {
    {"axes", add_axes_cases},           {"segments", add_segments_cases},     {"keys", add_keys_cases},
    {"block_dot", add_block_dot_cases}, {"block_axpy", add_block_axpy_cases}, {"label", add_label_cases},
    {"clusters", add_cluster_cases}};

void print_help() {
    std::puts(
        "usage: survey [--seed S] [--family F] [--shapes N] [--scale K] [--measure M] [--backend B] [--benchmark_...]\n"
        "  --seed S                 chooses the shapes and the values; 1 by default\n"
        "  --family F               this family, and any others that are named; all by default\n"
        "  --shapes N               of each family; 40 by default\n"
        "  --scale K                makes every size K times as large\n"
        "  --measure time|memory    time by default; memory is what a new reducer holds after one call\n"
        "  --backend auto|cpu|cuda  auto, the default, takes the GPU if there is one\n"
        "  --benchmark_filter=CASE  with the same seed, runs one case again\n"
        "  --benchmark_out=FILE     writes the times as JSON; Google Benchmark's other flags work too\n"
        "The families are:");
    for (const Family& family : families) std::printf("  %s\n", family.name);
}

bool is_memory(std::string_view measure) {
    if (measure != "time" && measure != "memory") throw program::UsageError{"--measure must be time or memory"};
    return measure == "memory";
}

/// The bytes in use on the GPU, or on the heap.
double bytes_in_use([[maybe_unused]] bool on_gpu) {
#ifdef SUMAC_WITH_CUDA
    if (on_gpu) {
        std::size_t free = 0;
        std::size_t total = 0;
        if (cudaMemGetInfo(&free, &total) != cudaSuccess) throw std::runtime_error{"cannot ask the GPU for its memory"};
        return static_cast<double>(total - free);
    }
#endif
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

void run_survey(std::span<char*> words) {
    std::vector<char*> ours{words[0]};
    std::vector<char*> theirs{words[0]};
    for (char* const word : words.subspan(1)) {
        (std::string_view{word}.starts_with("--benchmark_") ? theirs : ours).push_back(word);
    }
    Survey::Options options;
    std::vector<std::string> chosen;
    const auto count = static_cast<int>(ours.size());
    ours.push_back(nullptr);
    const program::CommandLine line =
        program::parse(count, ours.data(),
                       {program::integer_flag("seed", 0, INT64_MAX, options.seed),
                        program::integer_flag("shapes", 1, 10'000, options.shapes),
                        program::integer_flag("scale", 1, 16, options.scale),
                        {"measure", [&](std::string_view value) { options.measures_memory = is_memory(value); }},
                        {"family", [&](std::string_view value) { chosen.emplace_back(value); }}});
    if (line.help) {
        print_help();
        return;
    }
    if (!line.operands.empty()) throw program::UsageError{"unexpected operand '" + line.operands[0] + "'"};
    for (const std::string& name : chosen) {
        if (std::ranges::count(families, name, &Family::name) == 0)
            throw program::UsageError{"there is no family '" + name + "'"};
    }

    program::with_reducer(line, [&](auto& reducer) {
        Survey survey{&reducer, options};
        if (survey.on_gpu()) name_the_gpu();
        if (!survey.on_gpu()) benchmark::AddCustomContext("openblas", Blas<sumac::Cpu>::version());
        benchmark::AddCustomContext("seed", std::to_string(options.seed));
        for (const Family& family : families) {
            if (chosen.empty() || std::ranges::count(chosen, family.name) != 0) family.add_cases(survey);
        }
        survey.run(theirs);
    });
}

}  // namespace

std::int64_t Draws::below(std::int64_t count) {
    return static_cast<std::int64_t>(program::splitmix64(program::splitmix64(seed_) + drawn_++) % count);
}

std::int64_t Draws::log_uniform(std::int64_t least, std::int64_t most) {
    constexpr std::int64_t steps = std::int64_t{1} << 40;
    const double fraction = static_cast<double>(below(steps)) / steps;
    return static_cast<std::int64_t>(least * std::pow(static_cast<double>(most + 1) / least, fraction));
}

std::int64_t Draws::mostly_odd(std::int64_t size) {
    return below(4) != 0 && size % 2 == 0 ? std::max<std::int64_t>(size - 1, 1) : size;
}

void Survey::add_memory(const std::string& name, std::int64_t bytes, const Contender& contender) {
    const auto add_figure = [&](const std::string& figure, const std::function<double()>& measure) {
        const auto run = [measure](benchmark::State& state) {
            while (state.KeepRunning()) state.counters["mib"] = measure() * 0x1p-20;
        };
        benchmark::RegisterBenchmark(("memory_" + name + '/' + figure).c_str(), run)->Iterations(1);
    };
    // The first call loads the kernels and makes the data.
    add_figure(contender.name, [this, contender] {
        pools_ = {};
        contender.call();
        contender.renew();
        const double before = bytes_in_use(on_gpu());
        contender.call();
        return bytes_in_use(on_gpu()) - before;
    });
    if (contender.name == "sumac")
        add_figure("allowed", [bytes] { return (2.0 * static_cast<double>(bytes)) + 0x1p26; });
}

void Survey::add(const std::string& name, std::int64_t bytes, const Contender& contender, int slowness) {
    if (options_.measures_memory && contender.renew) add_memory(name, bytes, contender);
    if (options_.measures_memory) return;
    const std::int64_t bytes_in_a_round = std::int64_t{1} << (on_gpu() ? 31 : 27);
    const auto calls = static_cast<int>(std::clamp<std::int64_t>(bytes_in_a_round / bytes / slowness, 3, 101) | 1);
    const Case timed{.name = name, .calls = calls, .expected = {}, .settle = {}, .repetitions = 1};
    const auto verdict = once([this, is_right = contender.is_right] {
        const bool right = !is_right || is_right();
        wrong_results_ += right ? 0 : 1;
        return right ? 1 : 0;
    });
    const std::function<double()> right = [] { return 1; };
    const auto expected = [this, right, who = contender.name] {
        return (std::exchange(last_contender_, who) != who && !on_gpu() ? after_a_rest(right) : right)();
    };
    const auto call = [call = contender.call] {
        call();
        return 0.0;
    };
    by_contender_[contender.name].emplace_back(
        [=, who = contender.name] { timed.add_timed(who, Case::by_the_clock(call), verdict, expected); });
}

void Survey::run(std::vector<char*> arguments) {
    // The contenders take turns at whole rounds, because on the CPU each change needs a rest.
    constexpr int rounds = 5;
    for (int round = 0; round < rounds; ++round) {
        for (const auto& [contender, registrations] : by_contender_) {
            for (const auto& registration : registrations) registration();
        }
    }
    std::string in_order = "--benchmark_enable_random_interleaving=false";
    arguments.push_back(in_order.data());
    run_benchmarks(static_cast<int>(arguments.size()), arguments.data());
    // The cases own memory of the back end's, which must go before the reducer does.
    benchmark::ClearRegisteredBenchmarks();
    if (wrong_results_ != 0)
        throw std::runtime_error{std::to_string(wrong_results_) + " contenders gave wrong results"};
}

int main(int argc, char** argv) {
    return program::run("survey", [&] { run_survey({argv, argv + argc}); });
}
