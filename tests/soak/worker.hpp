// One thread's share of a soak: its stream, its reducer, and the calls that it has in flight.
#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#ifdef SUMAC_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#include "soak/trial.hpp"

namespace soak {

struct Counts {
    std::atomic<std::int64_t> checked = 0;
    std::atomic<std::int64_t> dropped = 0;
    std::atomic<std::int64_t> reducers = 0;
};

/// A worker's own back end.
template <class B>
struct Place {
    B backend;

    explicit Place(int worker) : backend{1 + (worker % 3)} {}

    static std::size_t gpu_bytes_in_use() { return 0; }
};

#ifdef SUMAC_WITH_CUDA
template <>
struct Place<sumac::Cuda> {
    sumac::Cuda backend;

    explicit Place(int /*worker*/) { require(cudaStreamCreateWithFlags(&backend.stream, cudaStreamNonBlocking)); }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place() { cudaStreamDestroy(backend.stream); }

    static std::size_t gpu_bytes_in_use() {
        std::size_t spare = 0;
        std::size_t all = 0;
        require(cudaMemGetInfo(&spare, &all));
        return all - spare;
    }

    static void require(cudaError_t status) {
        if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
    }
};
#endif

/// What it does depends on its seed and number alone.
///
/// A reducer keeps the storage of its largest calls, so new calls would hide a leak among honest growth. The first two
/// workers therefore keep their reducers and repeat their first round, and the others end each round with a new one.
template <class B>
class Worker {
public:
    Worker(std::uint64_t seed, int number, Counts& counts)
        : number_{number}, counts_{counts}, seed_{(seed << 16U) + number} {
        replace_reducer(number % 2 == 0 ? sumac::Completion::atomic : sumac::Completion::event);
    }

    /// One round, which goes on until it has checked `results` more. Throws if one is wrong.
    void work(std::int64_t results) {
        const bool keeps_reducer = number_ < 2;
        if (keeps_reducer) random_.seed(seed_);
        most_in_flight_ = 0;
        for (const std::int64_t goal = checked_ + results; checked_ < goal;) {
            start_trial();
            // Bursts with many in flight take turns with calls that are awaited at once.
            if (one_in(64)) most_in_flight_ = (std::size_t{1} << draw(random_, 0, 7)) - 1;
            while (outcomes_.size() > most_in_flight_) collect_one();
            if (!keeps_reducer && one_in(2000)) replace_reducer(any_completion());
            if (one_in(1000)) reducer_->synchronize();
        }
        if (!keeps_reducer) replace_reducer(any_completion());
        while (!outcomes_.empty()) collect_one();
    }

private:
    bool one_in(int turns) { return draw(random_, 1, turns) == 1; }
    sumac::Accuracy any_accuracy() { return static_cast<sumac::Accuracy>(draw(random_, 0, 2)); }
    sumac::Completion any_completion() { return one_in(2) ? sumac::Completion::atomic : sumac::Completion::event; }

    void replace_reducer(sumac::Completion completion) {
        reducer_.reset();
        reducer_ =
            std::make_unique<sumac::Reducer<B>>(place_.backend, sumac::ReducerOptions{any_accuracy(), completion});
        ++counts_.reducers;
    }

    void start_trial() {
        const Trial<B>& trial = trials_[draw(random_, 0, std::ssize(trials_) - 1)];
        if (!one_in(trial.rarity)) return;
        const std::int64_t n = draw(random_, 1, longest >> draw(random_, 0, 12));
        trial.run(*reducer_, stock_, outcomes_, random_, n, any_accuracy());
    }

    void collect_one() {
        std::swap(outcomes_[draw(random_, 0, std::ssize(outcomes_) - 1)], outcomes_.back());
        const std::unique_ptr<Outcome> outcome = std::move(outcomes_.back());
        outcomes_.pop_back();
        if (one_in(8)) {
            ++counts_.dropped;
            return;
        }
        for (const bool polls = one_in(2); polls && !outcome->ready();) {
        }
        if (!outcome->is_right()) {
            throw std::runtime_error{"result " + std::to_string(checked_) + " of thread " + std::to_string(number_) +
                                     " is wrong; it came from one of: " + outcome->calls};
        }
        ++checked_;
        ++counts_.checked;
    }

    int number_;
    Counts& counts_;
    std::uint64_t seed_;
    Random random_{seed_};
    Trials<B> trials_ = all_trials<B>();
    Place<B> place_{number_};
    Stock stock_{place_.backend, random_};
    std::unique_ptr<sumac::Reducer<B>> reducer_;
    Outcomes outcomes_;
    std::size_t most_in_flight_ = 0;
    std::int64_t checked_ = 0;
};

}  // namespace soak
