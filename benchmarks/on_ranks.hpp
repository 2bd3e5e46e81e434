// Runs the harness on the first of MPI's ranks, which ahead of each call tells the others which one to join.
#pragma once

#include <cstdio>
#include <exception>
#include <functional>
#include <string>
#include <vector>

#include <mpi.h>

#include "benchmarks/harness.hpp"

class RankCases {
public:
    RankCases() {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }

    /// All ranks add the same contenders, in the same order. Each call starts after a barrier.
    void add(const Case& to, const std::string& contender, const std::function<double()>& call) {
        const auto choice = static_cast<int>(calls_.size());
        calls_.push_back(call);
        if (rank != 0) return;
        const auto timed = [choice, clocked = Case::by_the_clock(call)] {
            agree(choice);
            return clocked();
        };
        const auto value = [choice, call] {
            agree(choice);
            return call();
        };
        to.add_timed(contender, timed, value, to.expected);
    }

    void run(int argc, char** argv) {
        if (rank == 0) {
            benchmark::AddCustomContext("ranks", std::to_string(ranks));
            run_benchmarks(argc, argv);
            benchmark::ClearRegisteredBenchmarks();
            agree(stop);
        } else {
            for (int choice = 0; (choice = agree(stop)) != stop;) calls_[choice]();
        }
        calls_.clear();
    }

    int rank = 0;
    int ranks = 0;

private:
    static constexpr int stop = -1;

    static int agree(int choice) {
        MPI_Bcast(&choice, 1, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
        return choice;
    }

    std::vector<std::function<double()>> calls_;
};

/// The whole of `main`, with MPI at `thread_level`.
inline int run_with_mpi(int thread_level, const std::function<void(RankCases&)>& body) noexcept {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, thread_level, &provided);
    try {
        RankCases cases;
        body(cases);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
    return 0;
}
