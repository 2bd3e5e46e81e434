// Runs reaction_diffusion as a user would, beside an explicit solution of the same equations.
#include <algorithm>
#include <cmath>
#include <string>
#include <valarray>

#include "lattice_qcd/program.hpp"
#include "support/backends.hpp"

namespace {

constexpr int side = 13;
constexpr int cells = side * side;
using State = std::valarray<double>;

State rates_of(const State& y) {
    const auto at = [&](int species, int row, int column) {
        return y[(species * cells) + (std::clamp(row, 0, side - 1) * side) + std::clamp(column, 0, side - 1)];
    };
    State rates(y.size());
    for (int cell = 0; cell < cells; ++cell) {
        const int r = cell / side;
        const int c = cell % side;
        const auto spreading = [&](int s) {
            return 0.02 * cells *
                   (at(s, r - 1, c) + at(s, r + 1, c) + at(s, r, c - 1) + at(s, r, c + 1) - (4 * at(s, r, c)));
        };
        const double u = at(0, r, c);
        const double v = at(1, r, c);
        rates[cell] = spreading(0) + 1 - (4.4 * u) + (u * u * v);
        rates[cells + cell] = spreading(1) + (3.4 * u) - (u * u * v);
    }
    return rates;
}

/// The state at time 1, by the classical Runge-Kutta method.
State explicit_solution() {
    State y(std::size_t{2} * cells);
    for (int cell = 0; cell < cells; ++cell) {
        const int row = cell / side;
        y[cell] = 0.5 + ((row + 0.5) / side);
        y[cells + cell] = 1 + (5 * ((cell % side) + 0.5) / side);
    }
    constexpr int steps = 1000;
    constexpr double h = 1.0 / steps;
    for (int step = 0; step < steps; ++step) {
        const State a = rates_of(y);
        const State b = rates_of(y + (h / 2 * a));
        const State c = rates_of(y + (h / 2 * b));
        const State d = rates_of(y + (h * c));
        y += h / 6 * (a + (2.0 * b) + (2.0 * c) + d);
    }
    return y;
}

SUMAC_SUITE(ReactionDiffusionProgram, BothBackends);

TYPED_TEST(ReactionDiffusionProgram, AgreesWithAnExplicitSolution) {
    const Workspace workspace{SUMAC_REACTION_DIFFUSION};
    const Outcome outcome = workspace.run("--size 13 --time 1 --tolerance 1e-10" + backend_flag<TestFixture>);
    ASSERT_EQ(outcome.status, 0) << outcome.error;
    EXPECT_EQ(outcome.line("backend"), this->on_gpu ? "cuda" : "cpu");
    const State y = explicit_solution();
    for (const std::string species : {"u", "v"}) {
        const State field = y[std::slice(species == "u" ? 0 : cells, cells, 1)];
        EXPECT_NEAR(std::stod(outcome.line(species + "_mean")), field.sum() / cells, 1e-7);
        EXPECT_NEAR(std::stod(outcome.line(species + "_rms")), std::sqrt((field * field).sum() / cells), 1e-7);
        EXPECT_NEAR(std::stod(outcome.line(species + "_min")), field.min(), 1e-7);
        EXPECT_NEAR(std::stod(outcome.line(species + "_max")), field.max(), 1e-7);
    }
}

TYPED_TEST(ReactionDiffusionProgram, ExactTakesTheSameStepsToTheSameBitsEverywhere) {
    const Workspace workspace{SUMAC_REACTION_DIFFUSION};
    const std::string flags = "--size 37 --time 0.05 --accuracy exact";
    const Outcome first = workspace.run(flags + " --backend cpu", "OMP_NUM_THREADS=1");
    ASSERT_EQ(first.status, 0) << first.error;
    EXPECT_GT(std::stoi(first.line("gmres_iterations")), std::stoi(first.line("steps")));

    const auto expect_the_same = [&](const std::string& launcher) {
        const Outcome outcome = workspace.run(flags + backend_flag<TestFixture>, launcher);
        ASSERT_EQ(outcome.status, 0) << launcher << ": " << outcome.error;
        EXPECT_EQ(outcome.results(), first.results()) << launcher;
    };
    expect_the_same("OMP_NUM_THREADS=3");
#ifdef SUMAC_MPIRUN
    for (const char* ranks : {"1", "2", "3", "4"}) {
        expect_the_same(std::string{"OMP_NUM_THREADS=1 " SUMAC_MPIRUN " -n "}.append(ranks));
    }
#endif
}

TEST(ReactionDiffusionProgramUsage, RefusalsNameTheirCause) {
    const Workspace workspace{SUMAC_REACTION_DIFFUSION};
    EXPECT_TRUE(workspace.run("--size 0").refused("--size takes a whole number from 1", 2));
    EXPECT_TRUE(workspace.run("--time nan").refused("--time takes a number from 1e-6 to 1e6, not 'nan'", 2));
    EXPECT_TRUE(workspace.run("--tolerance 1").refused("--tolerance takes a number", 2));
    EXPECT_TRUE(workspace.run("file").refused("there is no input", 2));
    EXPECT_TRUE(workspace.run("--backend cpu --size 8 --max-steps 3").refused("not reached in 3 steps"));
    EXPECT_TRUE(workspace.run("--help").out.starts_with("usage: reaction_diffusion"));
}

}  // namespace
