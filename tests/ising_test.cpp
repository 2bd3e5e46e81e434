// The ising program, as a user runs it.
#include <cmath>
#include <numbers>
#include <set>

#include "ising/bins.hpp"
#include "lattice_qcd/program.hpp"
#include "support/backends.hpp"
#include "support/pictures.hpp"
#include "support/terminal.hpp"

namespace {

SUMAC_SUITE(IsingProgram, BothBackends);

struct Estimate {
    double mean;
    double error;

    Estimate(const Outcome& outcome, const std::string& name) {
        EXPECT_EQ(outcome.status, 0) << outcome.error;
        std::istringstream{outcome.line(name)} >> mean >> error;
    }
};

/// The means of the energy and of |magnetisation| for each site, over every state of the 4 x 4 torus.
std::pair<double, double> enumerated(double beta) {
    double weights = 0;
    double energies = 0;
    double magnetisations = 0;
    for (unsigned state = 0; state < 1U << 16U; ++state) {
        const auto spin = [&](int row, int column) {
            return (state >> ((row % 4 * 4) + (column % 4)) & 1U) != 0 ? 1 : -1;
        };
        int energy = 0;
        int total = 0;
        for (int site = 0; site < 16; ++site) {
            const int row = site / 4;
            energy -= spin(row, site) * (spin(row + 1, site) + spin(row, site + 1));
            total += spin(row, site);
        }
        const double weight = std::exp(-beta * energy);
        weights += weight;
        energies += weight * energy;
        magnetisations += weight * std::abs(total);
    }
    return {energies / weights / 16, magnetisations / weights / 16};
}

TYPED_TEST(IsingProgram, ASmallTorusHasTheMeansOfAllItsStates) {
    const Workspace workspace{SUMAC_ISING};
    const double critical = std::log(1 + std::numbers::sqrt2) / 2;
    EXPECT_NEAR(enumerated(critical).first, -1.5656237876, 1e-10);
    for (const auto& [flag, beta] : {std::pair{"", critical}, {" --beta 0.25", 0.25}}) {
        const Outcome outcome = workspace.run("--size 4 --sweeps 40000" + backend_flag<TestFixture> + flag);
        const Estimate energy{outcome, "energy"};
        const Estimate magnetisation{outcome, "magnetisation"};
        EXPECT_NEAR(energy.mean, enumerated(beta).first, 3 * energy.error);
        EXPECT_NEAR(magnetisation.mean, enumerated(beta).second, 3 * magnetisation.error);
        EXPECT_LT(energy.error, 0.01);
        EXPECT_LT(magnetisation.error, 0.005);
    }
}

TYPED_TEST(IsingProgram, TheCriticalEnergyTendsToOnsagers) {
    const Workspace workspace{SUMAC_ISING};
    const auto energy = [&](const std::string& size) {
        return Estimate{workspace.run("--sweeps 6000 --size " + size + backend_flag<TestFixture>), "energy"};
    };
    // The distance from the limit falls as 1 / size.
    const Estimate small = energy("48");
    const Estimate large = energy("96");
    const double error = std::hypot(small.error, 2 * large.error);
    EXPECT_NEAR((2 * large.mean) - small.mean, -std::numbers::sqrt2, 3 * error);
    EXPECT_LT(error, 0.005);
}

TYPED_TEST(IsingProgram, ASeedGivesTheChainOfOneCpuThread) {
    const Workspace workspace{SUMAC_ISING};
    for (const std::string size : {"1", "2", "401"}) {
        const std::string arguments = "--seed 7 --discard 5 --sweeps 10 --size " + size;
        const Outcome here = workspace.run(arguments + backend_flag<TestFixture>, "OMP_NUM_THREADS=3");
        EXPECT_EQ(here.line("backend"), this->on_gpu ? "cuda" : "cpu");
        EXPECT_EQ(here.results(), workspace.run(arguments + " --backend cpu", "OMP_NUM_THREADS=1").results());
        if (size == "401") {
            EXPECT_NE(here.results(), workspace.run(arguments + " --seed 8 --backend cpu").results());
        }
    }
}

TYPED_TEST(IsingProgram, AFrozenLatticeNeverChangesAndProgressShowsOnATerminal) {
    const Workspace workspace{SUMAC_ISING};
    const Terminal terminal;
    EXPECT_EQ(
        workspace.run("--size 9 --beta 100 --sweeps 5" + backend_flag<TestFixture> + " 2>" + terminal.path()).results(),
        "\nenergy -2 0\nmagnetisation 1 0\n");
    EXPECT_TRUE(terminal.shown().starts_with("\rsweep 1 of 205"));
}

TEST(IsingProgram, ARunTooShortForItsErrorsSaysSo) {
    const Workspace workspace{SUMAC_ISING};
    EXPECT_NE(workspace.run("--backend cpu --size 32 --sweeps 100").error.find("raise --sweeps"), std::string::npos);
    EXPECT_EQ(workspace.run("--backend cpu --size 32").error.find("raise --sweeps"), std::string::npos);
}

TEST(IsingProgram, BadFlagsAreRefused) {
    const Workspace workspace{SUMAC_ISING};
    for (const std::string beta : {"-1", "nan", "inf", "101", "hot"}) {
        EXPECT_TRUE(workspace.run("--beta " + beta).refused("--beta takes a number from 0 to 100", 2));
    }
    EXPECT_TRUE(workspace.run("--size 32769").refused("--size takes a whole number from 1 to 32768", 2));
    EXPECT_TRUE(workspace.run("--sweeps 1").refused("--sweeps takes a whole number from 2", 2));
    EXPECT_TRUE(workspace.run("spins.txt").refused("no input", 2));
    EXPECT_TRUE(workspace.run("--size 32768 --out absent/s.png").refused("cannot write absent/s.png"));
    EXPECT_TRUE(workspace.run("--help").out.starts_with("usage: ising"));
}

TEST(IsingBins, TheErrorComesFromTheBinsAndNotFromSingleValues) {
    ising::Bins alternating{64};
    ising::Bins paired{64};
    for (int i = 0; i < 64; ++i) {
        alternating.add(std::int64_t{2} * (i % 2));
        paired.add(i & 2);
    }
    EXPECT_EQ(alternating.mean(), 1);
    EXPECT_EQ(alternating.error(), 0);
    EXPECT_EQ(paired.mean(), 1);
    EXPECT_DOUBLE_EQ(paired.error(), 1 / std::sqrt(31));
}

#ifdef SUMAC_WRITES_PNG
TYPED_TEST(IsingProgram, ThePictureHasAColourForEachCluster) {
    const Workspace workspace{SUMAC_ISING};
    const auto colours = [&](const std::string& beta) {
        EXPECT_EQ(workspace.run("--size 8 --sweeps 2 --out s.png --beta " + beta + backend_flag<TestFixture>).status,
                  0);
        const Pixels pixels = read_picture(workspace.path("s.png"), 8, 8);
        return std::set(pixels.begin(), pixels.end()).size();
    };
    EXPECT_EQ(colours("0"), 64);
    EXPECT_EQ(colours("100"), 1);
}
#endif

}  // namespace
