// The ranks and the reducer of the tests that run under mpirun, on the back end and transport of the command line.
//
// They use EXPECT, never ASSERT: a rank that left a test early would leave the others waiting.
#pragma once

#include <variant>
#include <vector>

#include <gtest/gtest.h>

#include "common/ranks.hpp"
#include "lattice_qcd/rank_grid.hpp"

struct Job {
    program::Ranks* ranks = nullptr;
#ifdef SUMAC_WITH_CUDA
    std::variant<sumac::Reducer<sumac::Cpu>*, sumac::Reducer<sumac::Cuda>*> reducer;
#else
    std::variant<sumac::Reducer<sumac::Cpu>*> reducer;
#endif
};

inline Job job;

/// Calls `body(reducer, grid, part)` for every grid of the job's ranks that fits `whole`.
template <class Body>
void on_each_grid(const qcd::Lattice& whole, const Body& body) {
    for (int i = 0; i < whole.sites(); ++i) {
        qcd::Extents counts{};
        for (int axis = 0; axis < qcd::dimensions; ++axis) counts[axis] = whole.coordinate(i, axis) + 1;
        if (counts[0] * counts[1] * counts[2] * counts[3] != job.ranks->count()) continue;
        SCOPED_TRACE("rank " + std::to_string(job.ranks->rank()) + " of " + qcd::name_of(counts) + " on " +
                     whole.name());
        const qcd::RankGrid grid{*job.ranks, counts};
        std::visit([&](auto* reducer) { body(*reducer, grid, grid.part_of(whole)); }, job.reducer);
    }
}

/// Where ranks share a GPU each message takes milliseconds, so a test there takes fewer cases.
inline bool is_on_gpu() {
    return job.reducer.index() != 0;
}
