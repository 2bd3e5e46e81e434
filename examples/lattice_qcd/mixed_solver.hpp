// Solves for several sources at a time in mixed precision.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <sumac/reducer.hpp>

#include "lattice_qcd/bicgstab.hpp"
#include "lattice_qcd/slice_test.hpp"

namespace qcd {

/// Each member of the batch goes through its passes at its own pace, and then takes the next source. So a source's
/// exact digits do not depend on how many are solved beside it.
template <sumac::Backend B>
class MixedSolver {
public:
    /// It takes all its fields here, and sends no message. Throws `sumac::OutOfMemory` if they do not fit.
    MixedSolver(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid, int members);

    /// About what that takes.
    [[nodiscard]] static std::int64_t bytes_for(const Wilson& wilson, int members);

    /// Leaves each of `solves` done, or else stuck, as it is if a pass takes `most_iterations`.
    void solve(std::span<Solve> solves, std::int64_t most_iterations);

private:
    /// A member's current pass. Residuals are squared norms, and 1 at its start.
    struct Pass {
        Solve* solve = nullptr;  // none if the member is idle
        std::int64_t iterations = 0;
        std::int64_t last_update = 0;
        int halvings = 0;  // of |r|, at its least so far
        double peak = 1;   // since the last reliable update
    };

    void judge(int member);
    void follow(int member, double residual, std::int64_t most_iterations);

    Operator<B, double> precise_;
    SliceTest<B> test_;
    BiCgStab<B> bicgstab_;
    std::vector<Pass> passes_;
    double pace_;
};

}  // namespace qcd
