// Runs the tests on every rank, with the flags --backend and --transport of the examples.
#include <chrono>
#include <stdexcept>

#include "lattice_qcd/ranks/job.hpp"

int main(int argc, char** argv) {
    GTEST_FLAG_SET(brief, true);
    testing::InitGoogleTest(&argc, argv);
    const auto run = [&](program::Ranks& ranks) {
        auto transport = program::Transport::mpi;
        program::CommandLine line = program::parse(argc, argv, {program::transport_flag(transport)});
        line.accuracy = sumac::Accuracy::exact;
        if (ranks.count() == 1) throw std::runtime_error{"these tests need mpirun, and several ranks"};
        program::with_reducer(line, ranks, transport, [&](auto& reducer) {
            job = {&ranks, &reducer};
            if (RUN_ALL_TESTS() != 0) throw std::runtime_error{"a test failed"};
        });
    };
    const std::chrono::seconds deadline{GTEST_FLAG_GET(filter) == "Silence.*" ? 3 : 600};
    return program::run_on_ranks("halo_tests", run, deadline);
}
