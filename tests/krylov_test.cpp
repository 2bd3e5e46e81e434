// The three solvers of the krylov example, against true residuals from a serial loop.
#include "krylov/bicgstab.hpp"
#include "krylov/multishift_cg.hpp"
#include "krylov/pipelined_cg.hpp"
#include "lattice_qcd/program.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace {

SUMAC_SUITE(Krylov, BothBackends);
SUMAC_SUITE(KrylovProgram, BothBackends);

/// |b - (A + shift) x|².
double true_square(int side, const std::vector<double>& b, const double* x, double shift) {
    long double total = 0;
    for (int site = 0; site < side * side; ++site) {
        long double residual = b[site] - (shift * x[site]);
        for (int k = 0; k < 9; ++k) {
            const int row = (site / side) + (k / 3) - 1;
            const int column = (site % side) + (k % 3) - 1;
            constexpr int sixths[] = {-1, -4, -1, -4, 20, -4, -1, -4, -1};
            if (std::min(row, column) >= 0 && std::max(row, column) < side)
                residual -= sixths[k] / 6.0L * x[(row * side) + column];
        }
        total += residual * residual;
    }
    return static_cast<double>(total);
}

TYPED_TEST(Krylov, EachSolverLeavesATrueResidualWithinItsTolerance) {
    for (const int side : {1, 2, 13}) {
        for (const double scale : {1.0, 0.0}) {
            std::vector<double> source = random_vector<double>(std::int64_t{side} * side, side);
            for (double& each : source) each *= scale;
            const auto b = this->buffer(source);
            const krylov::Problem<typename TestFixture::Backend> problem{this->reducer(), side, b, 1e-9};
            const auto expect_solved = [&](const krylov::Solution& solution, const std::vector<double>& shifts) {
                const std::vector<double> x = solution.x.to_vector();
                for (std::size_t k = 0; k < shifts.size(); ++k)
                    EXPECT_LE(true_square(side, source, &x[k * source.size()], shifts[k]), 1.01 * problem.limit)
                        << side << ' ' << k;
                EXPECT_LE(solution.iterations, 50);
            };
            const std::vector<double> shifts{0, 0.01, 1, 1e4};
            expect_solved(krylov::bicgstab(problem), {0});
            expect_solved(krylov::pipelined_cg(problem), {0});
            expect_solved(krylov::multishift_cg(problem, shifts), shifts);
        }
    }
}

TYPED_TEST(Krylov, ASolveThatDoesNotConvergeIsAnError) {
    const auto b = this->buffer(random_vector<double>(400, 1));
    const krylov::Problem<typename TestFixture::Backend> problem{this->reducer(), 20, b, 1e-9, 10};
    EXPECT_TRUE(throws<std::runtime_error>("did not converge by iteration 10", [&] { krylov::pipelined_cg(problem); }));
}

TYPED_TEST(KrylovProgram, UnderExactItPrintsTheSameSmallResidualsEverywhere) {
    const Workspace workspace{SUMAC_KRYLOV};
    const std::string exact = " --accuracy exact --size 40";
    const Outcome here = workspace.run((this->on_gpu ? "--backend cuda" : "--backend cpu") + exact);
    const Outcome there = workspace.run("--backend cpu" + exact, "OMP_NUM_THREADS=3");
    ASSERT_EQ(here.status, 0) << here.error;
    for (const char* name : {"bicgstab_residual", "pipelined_cg_residual", "multishift_cg_residual"}) {
        EXPECT_LT(std::stod(here.line(name)), 1.01e-8);
        EXPECT_EQ(here.line(name), there.line(name));
    }
    EXPECT_TRUE(workspace.run("--size 0").refused("--size", 2));
}

}  // namespace
