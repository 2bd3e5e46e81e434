// The two solvers under mpirun, against themselves without it.
#include "lattice_qcd/program.hpp"
#include "lattice_qcd/writers.hpp"
#include "support/backends.hpp"

namespace {

/// Left to itself, mpirun adds its own words to a failure.
std::string on(int ranks) {
    return SUMAC_MPIRUN " --quiet -n " + std::to_string(ranks);
}

struct Split {
    int ranks;
    std::string flags{};
};

/// `arguments` print the same on each of `splits` as on one CPU process. `wrapper` starts each rank.
void expect_same(const Workspace& workspace, const std::string& arguments, const std::string& backend,
                 const std::vector<Split>& splits = {{1}, {2}, {3}, {4}}, const std::string& wrapper = "") {
    const Outcome alone = workspace.run(arguments + " --accuracy exact --backend cpu");
    ASSERT_EQ(alone.status, 0) << alone.error;
    EXPECT_EQ(alone.error.find("rank"), std::string::npos);
    for (const auto& [ranks, flags] : splits) {
        const Outcome outcome =
            workspace.run((arguments + backend).append(" --accuracy exact ").append(flags), on(ranks) + wrapper);
        ASSERT_EQ(outcome.status, 0) << outcome.error;
        EXPECT_EQ(outcome.results(), alone.results()) << ranks << " ranks " << flags;
        EXPECT_NE(("\n" + outcome.error).find('\n' + std::to_string(ranks) + (ranks == 1 ? " rank\n" : " ranks\n")),
                  std::string::npos)
            << outcome.error;
    }
}

SUMAC_SUITE(RanksProgram, BothBackends);

TYPED_TEST(RanksProgram, PoissonPrintsTheSameDigitsOnEvenAndUnevenSlabs) {
    const Workspace workspace{SUMAC_POISSON};
    for (const char* size : {"--size 4", "--size 37"}) expect_same(workspace, size, backend_flag<TestFixture>);
}

TYPED_TEST(RanksProgram, PoissonDrawsTheSamePicture) {
    if (!writes_png) GTEST_SKIP() << "this build writes no PNG";
    const Workspace workspace{SUMAC_POISSON};
    const std::string arguments = "--size 22 --accuracy exact" + backend_flag<TestFixture>;
    ASSERT_EQ(workspace.run(arguments + " --out alone.png").status, 0);
    ASSERT_EQ(workspace.run(arguments + " --out ranks.png", on(3)).status, 0);
    EXPECT_EQ(workspace.contents("ranks.png"), workspace.contents("alone.png"));
}

TYPED_TEST(RanksProgram, ThePionHasTheSameDigitsOnSlabsThatCutTiles) {
    expect_same(Workspace{}, "--lattice 3x2x1x5 --kappa 0.05", backend_flag<TestFixture>);
}

TYPED_TEST(RanksProgram, ThePionHasTheSameDigitsWhicheverAxesAreSplit) {
    // Ranks that share a GPU take milliseconds over each sum, so there the solves are short.
    const std::string kappa = TestFixture::on_gpu ? "1e-5" : "0.1";
    expect_same(Workspace{}, "--lattice 7x3x2x2 --kappa " + kappa, backend_flag<TestFixture>,
                {{2, "--grid 2x1x1x1"}, {3, "--grid 1x3x1x1"}, {4, "--grid 1x1x2x2"}});
}

TYPED_TEST(RanksProgram, ThePreconditionedPionHasTheSameDigitsOnPartsWithOddExtents) {
    const std::string kappa = TestFixture::on_gpu ? "1e-5" : "0.12";
    expect_same(Workspace{}, "--lattice 6x2x4x2 --kappa " + kappa, backend_flag<TestFixture>,
                {{2, "--grid 2x1x1x1 --sources 6"}, {3, "--grid 1x1x3x1"}, {4, "--grid 2x1x1x2"}});
}

TEST(RanksProgram, TheFallbackOnDoubleHasTheSameDigits) {
    expect_same(Workspace{}, "--lattice 6x2x2x2 --kappa 0.22", " --backend cpu", {{2, "--grid 2x1x1x1"}});
}

TEST(RanksProgram, AllRanksTakeFewerSourcesIfOneIsShortOfMemory) {
    const Workspace workspace;
    const std::string arguments = "--lattice 16x16x16x8 --kappa 1e-4 --accuracy exact --backend cpu";
    const std::string second = " : -n 1 prlimit --data=150000000 '" SUMAC_LATTICE_QCD "' ";
    const Outcome split = workspace.run((arguments + second).append(arguments), "OMP_NUM_THREADS=1 " + on(1));
    ASSERT_EQ(split.status, 0) << split.error;
    EXPECT_EQ(split.error.find("12 of the sources"), std::string::npos) << split.error;
    EXPECT_EQ(split.results(), workspace.run(arguments).results());
}

TEST(RanksProgram, AllFourAxesSplitAtOnce) {
    // A rank of the second has one site, and so none of one parity.
    for (const std::string lattice : {"3x2x2x3", "2x2x2x2"})
        expect_same(Workspace{}, "--kappa 1e-6 --lattice " + lattice, " --backend cpu", {{16, "--grid 2x2x2x2"}});
}

TEST(RanksProgram, TheDefaultGridGoesPastTheTimeSlicesAndIsNamed) {
    const Outcome outcome = Workspace{}.run("--lattice 4x6x4x2 --backend cpu", on(3));
    EXPECT_TRUE(outcome.error.starts_with("3 ranks\nin a grid of 1x3x1x1\n")) << outcome.error;
}

TYPED_TEST(RanksProgram, PoissonsRoundedSumsAgreeToRounding) {
    const Workspace workspace{SUMAC_POISSON};
    const double expected = std::stod(workspace.run("--size 15 --backend cpu").line("max_error"));
    const std::string arguments = "--size 15" + backend_flag<TestFixture> + " --accuracy ";
    for (const char* accuracy : {"double", "double-double"}) {
        const Outcome split = workspace.run(arguments + accuracy, on(2));
        ASSERT_EQ(split.status, 0) << split.error;
        EXPECT_NEAR(std::stod(split.line("max_error")), expected, 1e-9) << accuracy;
    }
}

#ifdef SUMAC_WITH_NCCL
// Where ranks share a GPU each of NCCL's operations takes milliseconds, so these solves are short.
SUMAC_SUITE(NcclProgram, OnGpu);

const std::string by_nccl = " --backend cuda --transport nccl";
const std::string sharing_a_gpu = " '" SUMAC_ONE_GPU "'";

TYPED_TEST(NcclProgram, PoissonPrintsTheDigitsOfTheCpu) {
    expect_same(Workspace{SUMAC_POISSON}, "--size 11", by_nccl, {{1}, {2}, {3}, {4}}, sharing_a_gpu);
}

TYPED_TEST(NcclProgram, ThePionHasTheDigitsOfTheCpu) {
    expect_same(Workspace{}, "--lattice 7x3x2x2 --kappa 1e-5", by_nccl,
                {{2, "--grid 2x1x1x1"}, {3}, {4, "--grid 2x1x1x2"}}, sharing_a_gpu);
    expect_same(Workspace{}, "--lattice 6x2x2x2 --kappa 1e-5", by_nccl, {{2, "--grid 2x1x1x1"}}, sharing_a_gpu);
}

TYPED_TEST(NcclProgram, TheFallbackOnDoubleIsAGraphThatCanFail) {
    EXPECT_TRUE(Workspace{}
                    .run("--lattice 6x2x2x2 --kappa 0.1 --max-iterations 2" + by_nccl, on(2) + sharing_a_gpu)
                    .refused("did not converge by iteration 2"));
}

TYPED_TEST(NcclProgram, WithoutMpirunItIsOneRank) {
    const Workspace workspace{SUMAC_POISSON};
    const Outcome outcome = workspace.run("--size 11 --accuracy exact" + by_nccl);
    ASSERT_EQ(outcome.status, 0) << outcome.error;
    EXPECT_EQ(outcome.results(), workspace.run("--size 11 --accuracy exact --backend cpu").results());
}

TYPED_TEST(NcclProgram, ASolveThatFailsWithAGraphInFlightIsOneLine) {
    EXPECT_TRUE(Workspace{SUMAC_POISSON}
                    .run("--size 40 --max-iterations 3" + by_nccl, on(2) + sharing_a_gpu)
                    .refused("did not converge"));
}
#elif defined(SUMAC_WITH_CUDA)
SUMAC_SUITE(NcclProgram, OnGpu);

TYPED_TEST(NcclProgram, ABuildWithoutItSaysSoInOneLine) {
    EXPECT_TRUE(Workspace{}.run("--transport nccl", on(2)).refused("this program was built without it"));
}
#endif

TYPED_TEST(RanksProgram, PlainSumsAgreeToRounding) {
    const Workspace workspace;
    const std::string arguments = "--lattice 4x4x3x2 --kappa 0.05" + backend_flag<TestFixture>;
    const Outcome alone = workspace.run(arguments);
    const Outcome split = workspace.run(arguments, on(2));
    ASSERT_EQ(split.status, 0) << split.error;
    for (const char* name : {"plaquette", "link_trace", "polyakov", "pion 0", "pion 1"}) {
        EXPECT_NEAR(std::stod(split.line(name)), std::stod(alone.line(name)), 1e-9) << name;
    }
}

TYPED_TEST(RanksProgram, EachRankReadsItsPartOfAFile) {
    const Workspace workspace;
    const reference::Field field{{3, 2, 5, 7}, 1};
    std::ofstream{workspace.path("nersc"), std::ios::binary} << nersc_file(field, {.rows = 2, .bits = 32});
    expect_same(workspace, "nersc", backend_flag<TestFixture>);
    if (!reads_ildg) return;
    std::ofstream{workspace.path("ildg"), std::ios::binary} << IldgRecords{field, 64}.file();
    expect_same(workspace, "ildg", backend_flag<TestFixture>, {{3}, {4, "--grid 2x2x1x1"}});
}

TYPED_TEST(RanksProgram, EachRankFindsItsSitesInEveryFormat) {
    const Workspace workspace;
    const reference::Field field{{3, 2, 5, 7}, 1};
    const auto save = [&](const char* name, const std::string& bytes) {
        std::ofstream{workspace.path(name), std::ios::binary} << bytes;
    };
    const ScidacRecords scidac{field, 32};
    save("stated", nersc_file(field, {.bits = 32}));
    save("bare", replaced(nersc_file(field, {3, 32, false}), "LITTLE", ""));
    save("milc", milc_file(field, true));
    save("listed", milc_file(field, false, node_order(field, 2)));
    save("payload", lime_record("ildg-binary-data", scidac.data));
    save("set.vol0000", scidac.volume(sites_by_node(field, 2)[0], true));
    save("set.vol0001", scidac.volume(sites_by_node(field, 2)[1], false));
    std::vector<std::string> files{"bare", "milc", "listed"};
    if (reads_ildg) files.insert(files.end(), {"payload", "set.vol0000"});
    const std::string flags = " --lattice 3x2x5x7 --accuracy exact";
    const Outcome alone = workspace.run("stated --backend cpu" + flags);
    for (const auto& [ranks, grid] : {Split{3, " --grid 1x1x1x3"}, Split{4, " --grid 2x1x2x1"}}) {
        for (const std::string& file : files) {
            const Outcome outcome = workspace.run((file + flags).append(grid + backend_flag<TestFixture>), on(ranks));
            ASSERT_EQ(outcome.status, 0) << outcome.error;
            EXPECT_EQ(outcome.results(),
                      file == "payload" ? replaced(alone.results(), "ok", "absent") : alone.results())
                << file << grid;
        }
    }
}

TEST(RanksProgram, AGapInOneRanksPartOfASiteListIsOneLine) {
    const reference::Field field{{2, 2, 2, 4}, 1};
    Sites sites = node_order(field, 2);
    std::ranges::replace(sites, 31, 0);
    const Workspace workspace;
    std::ofstream{workspace.path("listed"), std::ios::binary} << milc_file(field, true, sites);
    EXPECT_TRUE(workspace.run("listed", on(3)).refused("listed: the site list lacks site 31"));
    EXPECT_TRUE(workspace.run("listed --grid 2x2x1x1", on(4)).refused("listed: the site list lacks site 31"));
}

TEST(RanksProgram, DamageInOneRanksPartIsOneLine) {
    const Workspace workspace;
    std::string file = nersc_file(reference::Field{{2, 2, 2, 4}, 1});
    file.replace(file.size() - 8, 2, "\x7f\xf8");
    std::ofstream{workspace.path("altered"), std::ios::binary} << file;
    std::ofstream{workspace.path("unchecked"), std::ios::binary} << replaced(file, "CHECKSUM", "OTHER");
    EXPECT_TRUE(workspace.run("altered", on(3)).refused("altered: the payload's checksum is"));
    EXPECT_TRUE(workspace.run("unchecked", on(3)).refused("unchecked: site 31 holds an infinity or NaN"));
    EXPECT_TRUE(workspace.run("absent", on(3)).refused("absent: No such file"));
}

TEST(RanksProgram, TheFirstSiteThatIsNotFiniteIsNamedWhicheverRankHasIt) {
    const Workspace workspace;
    std::string file = replaced(nersc_file(reference::Field{{2, 2, 2, 4}, 1}), "CHECKSUM", "OTHER");
    for (const std::size_t site : {29, 30}) file.replace(file.size() - ((32 - site) * 576), 2, "\x7f\xf8");
    std::ofstream{workspace.path("field"), std::ios::binary} << file;
    EXPECT_TRUE(workspace.run("field --grid 2x1x1x1", on(2)).refused("field: site 29 holds an infinity or NaN"));
}

TEST(RanksProgram, ABadGridIsOneLine) {
    const Workspace workspace;
    EXPECT_TRUE(workspace.run("--grid 1x1x2x2", on(3)).refused("1x1x2x2 is not the number of ranks, 3", 2));
    EXPECT_TRUE(workspace.run("--grid 1x1x1x2").refused("1x1x1x2 is not the number of ranks, 1", 2));
    EXPECT_TRUE(workspace.run("--lattice 4x4x4x2 --grid 1x1x1x3", on(3)).refused("has 3 ranks along t"));
    for (const std::string grid : {"1x1x1", "1x1x1x1x1", "1x1x1x", "1x1x0x1", "-1x-1x1x1", "one"})
        EXPECT_TRUE(workspace.run("--grid " + grid).refused("--grid takes the ranks along the four axes", 2)) << grid;
}

TEST(RanksProgram, ABadTransportIsOneLine) {
    for (const char* program : {SUMAC_POISSON, SUMAC_LATTICE_QCD}) {
        const Workspace workspace{program};
        EXPECT_TRUE(workspace.run("--transport tcp").refused("--transport takes mpi or nccl, not 'tcp'", 2));
        for (const std::string& launcher : {std::string{}, on(2)})
            EXPECT_TRUE(workspace.run("--transport nccl --backend cpu", launcher).refused("nccl needs a GPU"));
    }
}

TEST(RanksProgram, MoreRanksThanFitIsOneLine) {
    EXPECT_TRUE(Workspace{}.run("--lattice 2x2x2x2", on(3)).refused("no grid of 3 ranks fits the lattice 2x2x2x2"));
    EXPECT_TRUE(
        Workspace{SUMAC_POISSON}.run("--size 3", on(4)).refused("4 ranks are too many: each needs one of the rows"));
}

TEST(RanksProgram, OneRankWordsEachOtherFailureAndTheHelp) {
    const Workspace workspace{SUMAC_POISSON};
    EXPECT_TRUE(workspace.run("--size many", on(3)).refused("--size takes a whole number", 2));
    EXPECT_TRUE(workspace.run("--size 40 --max-iterations 9", on(3)).refused("did not converge"));
    EXPECT_TRUE(workspace.run("--out absent/u.png", on(3)).refused(writes_png ? "absent/u.png" : "PNG"));
    EXPECT_EQ(workspace.run("--help", on(3)).out, workspace.run("--help").out);
}

TEST(RanksProgram, ARankThatFailsAloneEndsTheJob) {
    const std::string second = " : -n 1 '" SUMAC_POISSON "' --size many";
    const Outcome outcome = Workspace{SUMAC_POISSON}.run("--size 8" + second, on(1));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_NE(outcome.error.find("--size takes a whole number"), std::string::npos) << outcome.error;
}

}  // namespace
