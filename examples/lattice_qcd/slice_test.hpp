// Decides when a solution is accurate, slice by slice, and what the next pass of a solver must remove.
//
// A solution falls by many orders of magnitude along time, so a small residual in all does not make its far slices
// right. Each pass solves A d = r for those slices of the true residual r that are still too large.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include <sumac/reducer.hpp>

#include "lattice_qcd/operator.hpp"

namespace qcd {

/// One for each spin and colour at the origin.
inline constexpr int sources = components;

/// Where the solve for one source stands between two passes.
struct Solve {
    enum class State : std::uint8_t {
        short_of_goal,
        done,
        stuck,  // the last pass gained nothing
    };

    int source;
    State state = State::short_of_goal;
    int passes = 0;
    std::int64_t iterations = 0;
    double shortfall = HUGE_VAL;   // the norm of the slices of the residual that are too large
    double tolerance = 0;          // for the next pass, beside that norm
    std::vector<double> slices{};  // |s|² on each
};

template <sumac::Backend B>
class SliceTest {
public:
    SliceTest(sumac::Reducer<B>& reducer, Operator<B, double>& a);

    /// Brings `solve` up to date with `solution`, which is zero before the first pass. If it is short of its goal,
    /// `residual` gets the slices that are too large, divided by the shortfall.
    void judge(Solve& solve, const Complex* solution, Complex* residual);

private:
    sumac::Reducer<B>& reducer_;
    Operator<B, double>& a_;
    sumac::Buffer<double> densities_;  // |r|² and |s|² at each site
    sumac::Buffer<double> weights_;    // of each slice
};

}  // namespace qcd
