// Runs the tests alone, or on every rank of an mpirun.
#include <stdexcept>

#include <gtest/gtest.h>

#include "common/ranks.hpp"
#include "sundials/world.hpp"

namespace {

program::Ranks* all_ranks = nullptr;

}  // namespace

std::shared_ptr<sumac::Communicator> world() {
    return all_ranks->communicator();
}

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    return program::run_on_ranks("sundials_tests", [](program::Ranks& ranks) {
        all_ranks = &ranks;
        if (RUN_ALL_TESTS() != 0) throw std::runtime_error{"a test failed"};
    });
}
