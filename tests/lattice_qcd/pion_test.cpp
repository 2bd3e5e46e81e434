// The pion correlators that lattice_qcd prints, on both back ends.
#include "lattice_qcd/program.hpp"
#include "lattice_qcd/writers.hpp"
#include "reference/wilson.hpp"
#include "support/data.hpp"
#include "support/terminal.hpp"

namespace {

SUMAC_SUITE(PionProgram, BothBackends);

template <class Where>
using PublishedPionProgram = WithReferenceData<Where>;
TYPED_TEST_SUITE(PublishedPionProgram, BothBackends);

std::vector<double> correlator(const Outcome& outcome) {
    std::vector<double> values;
    for (std::string text; (text = outcome.line("pion " + std::to_string(values.size()))) != "missing";) {
        values.push_back(std::strtod(text.c_str(), nullptr));  // which, unlike stod, takes a subnormal
    }
    return values;
}

void expect_correlator(const Outcome& outcome, const std::vector<double>& expected) {
    ASSERT_EQ(outcome.status, 0) << outcome.error;
    const std::vector<double> found = correlator(outcome);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t t = 0; t < found.size(); ++t) EXPECT_NEAR(found[t] / expected[t], 1, 1e-9) << t;
    EXPECT_GE(std::stoi(outcome.line("iterations")), 12);
}

template <class Fixture>
void expect_published(const std::string& name, const std::string& kappa, const std::vector<double>& expected) {
    std::ostringstream arguments;
    arguments << reference_data() / "gauge" / name << " --kappa " << kappa << backend_flag<Fixture>;
    expect_correlator(Workspace{}.run(arguments.str()), expected);
}

TYPED_TEST(PublishedPionProgram, ASmallNerscFieldGivesItsPublishedCorrelator) {
    expect_published<TestFixture>("latticeqcd_rs_2x2x2x4.nersc", "0.08",
                                  {15.829112101336706, 0.4105744516046125, 0.05807612704986843, 0.410117974890062});
}

TYPED_TEST(PublishedPionProgram, ALargerNerscFieldGivesItsKnownCorrelator) {
    expect_published<TestFixture>("toolbox_8x8x8x4.nersc", "0.12",
                                  {14.4382267194, 0.625819534139, 0.104645173187, 0.614993982630});
}

TYPED_TEST(PublishedPionProgram, AnIldgFieldGivesItsKnownCorrelator) {
    if (!reads_ildg) GTEST_SKIP() << "built without the ILDG reader";
    expect_published<TestFixture>("milc_4x4x4x4.ildg", "0.12",
                                  {14.5512650155, 0.768579981620, 0.187713911337, 0.708237494712});
}

TYPED_TEST(PionProgram, UnitLinksGiveTheFreeCorrelatorInAnyGauge) {
    reference::Field field{{4, 4, 4, 8}, 1};
    std::ranges::fill(field.links, reference::unit_link());
    for (const reference::Field& each : {field, field.transformed({field.extents, 2})}) {
        expect_correlator(Workspace{}.run_on(nersc_file(each), "--kappa 0.12" + backend_flag<TestFixture>),
                          {14.3909972383, 1.19578916313, 0.556763335147, 0.444389305142, 0.419424218593, 0.444389305142,
                           0.556763335147, 1.19578916313});
    }
}

TYPED_TEST(PionProgram, EachSliceOfALongLatticeIsRightHoweverSmall) {
    const reference::Field field{{1, 1, 1, 40}, 1};
    // The hopping expansion, whose error at each site is small beside that site's value.
    std::vector<double> expected(40);
    for (int source = 0; source < 12; ++source) {
        reference::Quarks solution(40);
        for (int order = 0; order < 45; ++order) {
            const reference::Quarks image = reference::wilson(field, 0.02, solution);
            for (int i = 0; i < 480; ++i) solution[i / 12][i / 3 % 4][i % 3] -= image[i / 12][i / 3 % 4][i % 3];
            solution[0][source / 3][source % 3] += 1;
        }
        for (int i = 0; i < 480; ++i) expected[i / 12] += static_cast<double>(norm(solution[i / 12][i / 3 % 4][i % 3]));
    }
    ASSERT_LT(expected[20], 1e-50);
    expect_correlator(Workspace{}.run_on(nersc_file(field), "--kappa 0.02" + backend_flag<TestFixture>), expected);
}

/// Runs on unit links in a random gauge, and compares with the sum over momenta.
Outcome expect_free(const reference::Point& extents, const std::string& kappa, const std::string& flags) {
    reference::Field field{extents, 1};
    std::ranges::fill(field.links, reference::unit_link());
    Outcome outcome = Workspace{}.run_on(nersc_file(field.transformed({extents, 2})), "--kappa " + kappa + flags);
    expect_correlator(outcome, reference::free_correlator(extents, std::stod(kappa)));
    return outcome;
}

bool needed_double(const Outcome& outcome) {
    return outcome.error.find("needed double precision") != std::string::npos;
}

TYPED_TEST(PionProgram, TheFreeCorrelatorIsRightCloseToTheCriticalKappa) {
    expect_free({4, 2, 2, 8}, "0.1249", backend_flag<TestFixture>);
    expect_free({3, 2, 2, 40}, "0.12499", backend_flag<TestFixture>);
}

TYPED_TEST(PionProgram, APreconditionedCorrelatorIsRightDownToItsSmallestSlice) {
    const Outcome outcome = expect_free({2, 2, 2, 40}, "0.03", backend_flag<TestFixture>);
    EXPECT_LT(correlator(outcome).at(20), 1e-45);
    EXPECT_FALSE(needed_double(outcome));
}

TYPED_TEST(PionProgram, PastTheCriticalKappaItFallsBackOnDouble) {
    for (const reference::Point extents : {reference::Point{4, 4, 2, 8}, {3, 4, 2, 8}})
        EXPECT_TRUE(needed_double(expect_free(extents, "0.23", backend_flag<TestFixture>)));
}

TYPED_TEST(PionProgram, ALargeKappaIsSolvedWithoutThePreconditioning) {
    const Outcome outcome = Workspace{}.run("--lattice 2x2x2x8 --kappa 30" + backend_flag<TestFixture>);
    EXPECT_EQ(correlator(outcome).size(), 8) << outcome.error;
    expect_free({2, 2, 2, 4}, "1000", backend_flag<TestFixture>);
}

TYPED_TEST(PionProgram, TheCorrelatorIsRightDownToTheLeastNormalDouble) {
    EXPECT_LT(correlator(expect_free({2, 2, 2, 96}, "3e-4", backend_flag<TestFixture>)).at(48), 1e-305);
}

TYPED_TEST(PionProgram, WithNoHoppingTheQuarkStaysAtItsSource) {
    const Outcome outcome = Workspace{}.run("--lattice 2x1x3x2 --kappa 0" + backend_flag<TestFixture>);
    EXPECT_EQ(correlator(outcome), (std::vector<double>{12, 0}));
    EXPECT_EQ(outcome.line("iterations"), "12");
}

TYPED_TEST(PionProgram, ExactPrintsTheDigitsOfOneCpuThread) {
    const Workspace workspace;
    for (const std::string problem : {"7x6x5x5 --kappa 0.05", "8x6x6x8 --kappa 0.11", "4x2x2x4 --kappa 0.2"}) {
        const std::string arguments = "--accuracy exact --lattice " + problem;
        const Outcome here = workspace.run(arguments + backend_flag<TestFixture>, "OMP_NUM_THREADS=3");
        ASSERT_EQ(here.status, 0) << here.error;
        EXPECT_EQ(here.results(), workspace.run(arguments + " --backend cpu", "OMP_NUM_THREADS=1").results());
    }
}

TYPED_TEST(PionProgram, FewerSourcesAtATimeGiveTheSameDigits) {
    const Workspace workspace;
    // At this kappa some sources need double precision, and the others do not.
    const std::string arguments = "--lattice 4x2x2x4 --kappa 0.153 --accuracy exact" + backend_flag<TestFixture>;
    const Outcome all = workspace.run(arguments);
    ASSERT_TRUE(needed_double(all) && all.error.find("12 of the sources needed") == std::string::npos) << all.error;
    for (const auto& [most, taken] : {std::pair{"1", " 1 of"}, {"5", " 4 of"}}) {
        const Outcome fewer = workspace.run(arguments + " --sources " + most);
        EXPECT_EQ(fewer.results(), all.results());
        EXPECT_NE(fewer.error.find(taken + std::string{" the sources at a time"}), std::string::npos) << fewer.error;
    }
}

TEST(PionProgram, UnderACapOnMemoryItTakesFewerSourcesAtATime) {
    const Workspace workspace;
    // All 12 take 210 MB.
    const std::string arguments = "--lattice 16x16x8x16 --kappa 1e-4 --accuracy exact --backend cpu";
    const Outcome capped = workspace.run(arguments, "ulimit -d 150000 && OMP_NUM_THREADS=2");
    ASSERT_EQ(capped.status, 0) << capped.error;
    EXPECT_EQ(capped.error.find("12 of the sources"), std::string::npos) << capped.error;
    EXPECT_EQ(capped.results(), workspace.run(arguments).results());
}

TYPED_TEST(PionProgram, ASolveThatFailsSaysWhyAndPrintsNothing) {
    const Workspace workspace;
    const std::string small = "--lattice 2x2x2x4" + backend_flag<TestFixture>;
    EXPECT_TRUE(workspace.run(small + " --kappa 0.12 --max-iterations 5").refused("did not converge by iteration 5"));
    EXPECT_TRUE(workspace.run(small + " --kappa 1e200").refused("broke down"));
    // On one site with unit links M is 1 - 4 κ, so here the normal equations read 0 = 0.
    reference::Field field{{1, 1, 1, 1}, 1};
    std::ranges::fill(field.links, reference::unit_link());
    EXPECT_TRUE(workspace.run_on(nersc_file(field), "--kappa 0.25" + backend_flag<TestFixture>)
                    .refused("its true residual stays at 1"));
}

TEST(PionProgram, ProgressShowsOnATerminal) {
    const Terminal terminal;
    ASSERT_EQ(Workspace{}.run("--lattice 2x2x2x2 --kappa 0.1 2>" + terminal.path()).status, 0);
    EXPECT_TRUE(terminal.shown().starts_with("\r12 sources to go: iteration "));
}

TEST(PionProgram, BadFlagsOfTheSolveAreRefused) {
    for (const std::string kappa : {"nan", "inf", "1e999", "0,12"}) {
        EXPECT_TRUE(Workspace{}.run("--kappa " + kappa).refused("--kappa takes a finite number", 2));
    }
    EXPECT_TRUE(Workspace{}.run("--kappa ''").refused("--kappa needs a value", 2));
    EXPECT_TRUE(Workspace{}.run("--max-iterations 3").refused("needs --kappa", 2));
    EXPECT_TRUE(Workspace{}.run("--sources 3").refused("--sources is for a solve", 2));
    for (const std::string count : {"0", "13"})
        EXPECT_TRUE(Workspace{}.run("--kappa 0.1 --sources " + count).refused("--sources takes a whole number", 2));
}

}  // namespace
