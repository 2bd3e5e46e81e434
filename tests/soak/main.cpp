// Runs many threads of mixed calls, and fails on a wrong result, a hang or memory that grows.
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <future>

#include <malloc.h>
#include <unistd.h>

#include "common/program.hpp"
#include "soak/worker.hpp"

namespace soak {
namespace {

constexpr int rounds = 10;
constexpr std::chrono::seconds patience{120};
constexpr std::int64_t slack_mib = 32;

constexpr const char* help =
    "usage: soak [options]\n"
    "Mixes every kind of call, accuracy and completion on many threads, and checks each result.\n"
    "  --backend auto|cpu|cuda          auto, the default, takes the GPU if there is one\n"
    "  --results N                      how many to check; the default is 10000000\n"
    "  --threads N                      each with its own reducer and stream; the default is 12\n"
    "  --seed S                         fixes each thread's calls; the default is 1\n";

struct Settings {
    std::int64_t results = 10'000'000;
    int threads = 12;
    std::int64_t seed = 1;
};

/// In MiB. The host's includes mapped memory, and the GPU's includes that of other processes.
struct Footprint {
    std::int64_t host = 0;
    std::int64_t gpu = 0;

    static Footprint now(std::size_t gpu_bytes) {
        malloc_trim(0);
        std::int64_t pages = 0;
        std::ifstream{"/proc/self/statm"} >> pages >> pages;
        if (pages == 0) throw std::runtime_error{"cannot read /proc/self/statm"};
        return {pages * getpagesize() / (1 << 20), static_cast<std::int64_t>(gpu_bytes >> 20U)};
    }
};

template <class B>
void run_round(std::deque<Worker<B>>& workers, const Counts& counts, std::int64_t share) {
    std::vector<std::future<void>> jobs;
    jobs.reserve(workers.size());
    for (Worker<B>& worker : workers) jobs.push_back(std::async(std::launch::async, &Worker<B>::work, &worker, share));
    for (const auto& each : jobs) {
        for (std::int64_t seen = counts.checked; each.wait_for(patience) != std::future_status::ready;) {
            if (std::exchange(seen, counts.checked) != counts.checked) continue;
            std::fputs("soak: a thread hangs\n", stderr);
            std::_Exit(1);  // It cannot be joined.
        }
    }
    for (auto& each : jobs) each.get();
}

template <class B>
void run(const Settings& settings) {
    Counts counts;
    std::deque<Worker<B>> workers;
    for (int number = 0; number < settings.threads; ++number) workers.emplace_back(settings.seed, number, counts);
    std::printf("backend %s\n", program::backend_name<B>);

    const std::int64_t share = ((settings.results - 1) / (std::int64_t{rounds} * settings.threads)) + 1;
    Footprint early;
    Footprint last;
    for (int round = 0; round < rounds; ++round) {
        run_round(workers, counts, share);
        last = Footprint::now(Place<B>::gpu_bytes_in_use());
        if (round < rounds / 2) early = {std::max(early.host, last.host), std::max(early.gpu, last.gpu)};
        std::printf("memory_mib %" PRId64 " %" PRId64 "\n", last.host, last.gpu);
        std::fflush(stdout);
    }
    std::printf("checked %" PRId64 "\ndropped %" PRId64 "\nreducers %" PRId64 "\n", counts.checked.load(),
                counts.dropped.load(), counts.reducers.load());
    if (last.host > early.host + slack_mib || last.gpu > early.gpu + slack_mib) {
        throw std::runtime_error{"memory grew by over " + std::to_string(slack_mib) + " MiB in the second half"};
    }
}

}  // namespace
}  // namespace soak

int main(int argc, char** argv) {
    return program::run("soak", [&] {
        soak::Settings settings;
        const auto line = program::parse(argc, argv,
                                         {program::integer_flag("results", 1, INT64_MAX, settings.results),
                                          program::integer_flag("threads", 1, 256, settings.threads),
                                          program::integer_flag("seed", 0, INT32_MAX, settings.seed)});
        if (line.help) {
            std::fputs(soak::help, stdout);
        } else if (program::wants_gpu(line)) {
#ifdef SUMAC_WITH_CUDA
            soak::run<sumac::Cuda>(settings);
#endif
        } else {
            soak::run<sumac::Cpu>(settings);
        }
    });
}
