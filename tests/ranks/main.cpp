// Runs the tests on every rank, and then those that need MPI not to be running.
//
// Its argument is the transport: `mpi` at MPI_THREAD_FUNNELED, `threads` for MPI at MPI_THREAD_MULTIPLE, `nccl`, or
// `staged` for a `StagedChannel`.
#include <algorithm>
#include <string_view>

#include <gtest/gtest.h>

#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>
#include <sumac/mpi.hpp>

#include "ranks/world.hpp"
#include "support/errors.hpp"

#ifdef SUMAC_WITH_CUDA
#include "ranks/staged_channel.hpp"
#endif
#ifdef SUMAC_WITH_NCCL
#include <sumac/nccl_mpi.hpp>
#endif

std::shared_ptr<sumac::Communicator> communicator_for([[maybe_unused]] bool on_gpu, MPI_Comm comm) {
#ifdef SUMAC_WITH_CUDA
    if (on_gpu && chosen_transport == Transport::staged) return std::make_shared<StagedCommunicator>(comm);
#endif
#ifdef SUMAC_WITH_NCCL
    if (on_gpu && chosen_transport == Transport::nccl) return sumac::nccl::communicator(comm);
#endif
    return sumac::mpi::communicator(comm);
}

namespace {

using namespace sumac;

bool is_refused(const char* words) {
    return throws<InvalidArgument>(words, [] { mpi::communicator(MPI_COMM_WORLD); });
}

void take_gpu() {
#ifdef SUMAC_WITH_CUDA
    int rank = 0;
    int gpus = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (cuda_available() && cudaGetDeviceCount(&gpus) == cudaSuccess) cudaSetDevice(rank % gpus);
#endif
}

/// Returns whether a reducer and its calls in flight came through MPI_Finalize.
bool finalize_under_a_reducer() {
    Reducer reducer{Cpu{}, {.communicator = mpi::communicator(MPI_COMM_WORLD)}};
    const std::vector x{1.0};
    sum(reducer, x);
    const auto kept = sum(reducer, x, Accuracy::double_double);
    const auto wide = gram(reducer, std::vector(9, x), Accuracy::exact);
    MPI_Finalize();
    return kept.get() == reducer.ranks() && wide.get()(8, 8) == reducer.ranks() &&
           (reducer.ranks() == 1 || throws<RankError>("MPI_Finalize", [&] { sum(reducer, x).get(); }));
}

}  // namespace

int main(int argc, char** argv) try {
    bool passed = is_refused("MPI_Init has not been called");
    GTEST_FLAG_SET(brief, true);
    testing::InitGoogleTest(&argc, argv);
    constexpr std::array<std::string_view, 4> names{"mpi", "threads", "staged", "nccl"};
    const auto* const name = std::ranges::find(names, argc == 2 ? argv[1] : "");
    if (name == names.end()) throw std::invalid_argument{"name a transport: mpi, threads, staged or nccl"};
    chosen_transport = static_cast<Transport>(name - names.begin());
    const bool has_threads = chosen_transport == Transport::threads || chosen_transport == Transport::staged;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
    take_gpu();
    const bool suite_passed = RUN_ALL_TESTS() == 0;
    passed = finalize_under_a_reducer() && is_refused("MPI_Finalize has been called") && passed;
    if (!passed) std::fputs("a check before MPI_Init or after MPI_Finalize failed\n", stderr);
    return passed && suite_passed ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
