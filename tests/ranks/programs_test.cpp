// The two solvers under mpirun, against themselves without it.
#include "lattice_qcd/program.hpp"
#include "lattice_qcd/writers.hpp"
#include "support/backends.hpp"

namespace {

/// Left to itself, mpirun adds its own words to a failure.
std::string on(int ranks) {
    return SUMAC_MPIRUN " --quiet -n " + std::to_string(ranks);
}

/// `arguments` print the same on 1 to `most` ranks as on one CPU process.
void expect_same(const Workspace& workspace, const std::string& arguments, const std::string& backend, int most = 4) {
    const Outcome alone = workspace.run(arguments + " --accuracy exact --backend cpu");
    ASSERT_EQ(alone.status, 0) << alone.error;
    EXPECT_EQ(alone.error.find("rank"), std::string::npos);
    for (int ranks = 1; ranks <= most; ++ranks) {
        const Outcome outcome = workspace.run((arguments + backend).append(" --accuracy exact"), on(ranks));
        ASSERT_EQ(outcome.status, 0) << outcome.error;
        EXPECT_EQ(outcome.results(), alone.results()) << ranks << " ranks";
        EXPECT_TRUE(outcome.error.starts_with(std::to_string(ranks) + (ranks == 1 ? " rank\n" : " ranks\n")))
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
    expect_same(workspace, "ildg", backend_flag<TestFixture>, 3);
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
    for (const std::string& file : files) {
        const Outcome outcome = workspace.run((file + flags).append(backend_flag<TestFixture>), on(3));
        ASSERT_EQ(outcome.status, 0) << outcome.error;
        EXPECT_EQ(outcome.results(), file == "payload" ? replaced(alone.results(), "ok", "absent") : alone.results())
            << file;
    }
}

TEST(RanksProgram, AGapInOneRanksPartOfASiteListIsOneLine) {
    const reference::Field field{{2, 2, 2, 4}, 1};
    Sites sites = node_order(field, 2);
    std::ranges::replace(sites, 31, 0);
    const Workspace workspace;
    std::ofstream{workspace.path("listed"), std::ios::binary} << milc_file(field, true, sites);
    EXPECT_TRUE(workspace.run("listed", on(3)).refused("listed: the site list lacks site 31"));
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

TEST(RanksProgram, MoreRanksThanSlicesIsOneLine) {
    EXPECT_TRUE(Workspace{}
                    .run("--lattice 4x4x4x2", on(3))
                    .refused("3 ranks are too many: each needs one of the time slices, and there are only 2"));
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
