// Runs the tests on every rank, and then those that need MPI not to be running.
#include <gtest/gtest.h>

#include <sumac/blas.hpp>
#include <sumac/mpi.hpp>

#include "support/errors.hpp"

namespace {

using namespace sumac;

bool is_refused(const char* words) {
    return throws<InvalidArgument>(words, [] { mpi::communicator(MPI_COMM_WORLD); });
}

/// Returns whether a reducer and its calls in flight came through MPI_Finalize.
bool finalize_under_a_reducer() {
    Reducer reducer{Cpu{}, {.communicator = mpi::communicator(MPI_COMM_WORLD)}};
    const std::vector x{1.0};
    sum(reducer, x);
    const auto kept = sum(reducer, x, Accuracy::double_double);
    MPI_Finalize();
    return kept.get() == reducer.ranks() &&
           (reducer.ranks() == 1 || throws<RankError>("MPI_Finalize", [&] { sum(reducer, x).get(); }));
}

}  // namespace

int main(int argc, char** argv) try {
    bool passed = is_refused("MPI_Init has not been called");
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    GTEST_FLAG_SET(brief, true);
    testing::InitGoogleTest(&argc, argv);
    const bool suite_passed = RUN_ALL_TESTS() == 0;
    passed = finalize_under_a_reducer() && is_refused("MPI_Finalize has been called") && passed;
    if (!passed) std::fputs("a check before MPI_Init or after MPI_Finalize failed\n", stderr);
    return passed && suite_passed ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
