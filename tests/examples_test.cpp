// What the example programs share: flags that lack a value, output that fails, and how a picture is stored.
#include <set>

#include <sys/stat.h>

#include "lattice_qcd/program.hpp"
#include "support/pictures.hpp"

namespace {

namespace fs = std::filesystem;

TEST(ExampleProgramFlags, AnOptionIsNotTakenForAMissingValue) {
    const std::pair<const char*, std::vector<std::string>> programs[] = {
        {SUMAC_LATTICE_QCD, {"--lattice", "--kappa", "--backend"}},
        {SUMAC_POISSON, {"--out", "--size"}},
        {SUMAC_ISING, {"--out", "--beta", "--accuracy"}},
        {SUMAC_GRAM_SCHMIDT, {"--vectors"}}};
    for (const auto& [program, flags] : programs) {
        const Workspace workspace{program};
        for (const std::string& flag : flags) {
            for (const char* rest : {"", " --help", " -h", " --", " ''", "= --help"}) {
                EXPECT_TRUE(workspace.run(flag + rest).refused(flag + " needs a value", 2)) << flag << rest;
            }
        }
    }
}

TEST(ExampleProgramFlags, ANegativeNumberIsAValue) {
    const Workspace workspace;
    const std::string arguments = "--backend cpu --lattice 1x1x1x1 --kappa";
    const Outcome joined = workspace.run(arguments + "=-0.05");
    ASSERT_EQ(joined.status, 0) << joined.error;
    for (const char* kappa : {" -0.05", " -.05", " -5e-2"}) EXPECT_EQ(workspace.run(arguments + kappa).out, joined.out);
    EXPECT_TRUE(workspace.run(arguments + " -inf").refused("--kappa takes a finite number", 2));
}

TEST(ExampleProgramOutput, ResultsThatCannotBeWrittenAreAFailure) {
    const std::pair<const char*, std::string> programs[] = {{SUMAC_LATTICE_QCD, "--lattice 1x1x1x2"},
                                                            {SUMAC_POISSON, "--size 2"},
                                                            {SUMAC_ISING, "--size 2 --sweeps 2"},
                                                            {SUMAC_GRAM_SCHMIDT, "--size 2 --vectors 2"}};
    for (const auto& [program, arguments] : programs) {
        const Workspace workspace{program};
        for (const char* rest : {" --backend cpu >/dev/full", " --help >/dev/full", " --backend cpu 1</dev/null"}) {
            EXPECT_TRUE(workspace.run(arguments + rest).refused("cannot write to standard output")) << program << rest;
        }
        EXPECT_TRUE(workspace.run(arguments + " >&-").refused("standard output: it is closed")) << program;
    }
}

#ifdef SUMAC_WRITES_PNG
class ExampleProgramPicture : public testing::Test {
public:
    ExampleProgramPicture() {
        fs::create_directory(workspace.path("folder"));
        std::ofstream{workspace.path("folder/old.png")} << old;
    }
    ExampleProgramPicture(const ExampleProgramPicture&) = delete;
    ExampleProgramPicture& operator=(const ExampleProgramPicture&) = delete;
    ~ExampleProgramPicture() override { chmod(workspace.path("folder").c_str(), 0700); }

    /// The picture takes several kilobytes.
    [[nodiscard]] Outcome draw(const std::string& path, const std::string& prefix = "") const {
        return workspace.run("--backend cpu --size 40 --beta 0 --discard 0 --sweeps 2 --out " + path, prefix);
    }

    /// A run that would take days.
    [[nodiscard]] Outcome start_long_run(const std::string& path, const std::string& prefix = "") const {
        return workspace.run("--backend cpu --sweeps 2000000000 --out " + path, "timeout 60 " + prefix);
    }

    [[nodiscard]] std::string expected() const {
        EXPECT_EQ(draw("fresh.png").status, 0);
        EXPECT_EQ(read_picture(workspace.path("fresh.png"), 40, 40).size(), 1600);
        return workspace.contents("fresh.png");
    }

    [[nodiscard]] std::set<std::string> names() const {
        std::set<std::string> found;
        for (const auto& file : fs::directory_iterator{workspace.path("folder")}) found.insert(file.path().filename());
        return found;
    }

    Workspace workspace{SUMAC_ISING};
    std::string old = std::string(20'000, 'o');
    std::string small_files = "ulimit -f 1 && ";
    /// Holds root to a file's permissions too.
    std::string as_user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-dac_override" : "";
};

TEST_F(ExampleProgramPicture, AFailedWriteKeepsTheOldFileAndLeavesNoOther) {
    EXPECT_TRUE(draw("folder/old.png", small_files).refused("cannot write folder/old.png: File too large"));
    EXPECT_TRUE(draw("folder/new.png", small_files).refused("cannot write folder/new.png: File too large"));
    const Workspace poisson{SUMAC_POISSON};
    EXPECT_TRUE(poisson.run("--backend cpu --size 60 --out folder/old.png", small_files).refused("File too large"));
    EXPECT_TRUE(workspace.contents("folder/old.png") == old);
    EXPECT_EQ(names(), std::set<std::string>{"old.png"});
}

TEST_F(ExampleProgramPicture, AnOldFileKeepsItsPermissionsAndANewOneFollowsTheUmask) {
    fs::permissions(workspace.path("folder/old.png"), fs::perms{0604});
    for (const char* path : {"folder/old.png", "folder/new.png"}) ASSERT_EQ(draw(path, "umask 027 && ").status, 0);
    EXPECT_EQ(fs::status(workspace.path("folder/old.png")).permissions(), fs::perms{0604});
    EXPECT_EQ(fs::status(workspace.path("folder/new.png")).permissions(), fs::perms{0640});
    EXPECT_TRUE(workspace.contents("folder/old.png") == expected());
    EXPECT_EQ(names(), (std::set<std::string>{"new.png", "old.png"}));
}

TEST_F(ExampleProgramPicture, ASymbolicLinkIsFollowedAndKept) {
    for (const std::string name : {"old.png", "new.png"}) {
        const std::string link = "folder/link-to-" + name;
        fs::create_symlink(name, workspace.path(link));
        EXPECT_TRUE(draw(link, small_files).refused("File too large"));
        EXPECT_TRUE(workspace.contents(link) == (name == "old.png" ? old : ""));
        ASSERT_EQ(draw(link).status, 0);
        EXPECT_TRUE(fs::is_symlink(workspace.path(link)));
        EXPECT_TRUE(workspace.contents("folder/" + name) == expected());
    }
}

TEST_F(ExampleProgramPicture, AHardLinkSeesTheNewPictureOrKeepsTheOld) {
    fs::create_hard_link(workspace.path("folder/old.png"), workspace.path("other.png"));
    EXPECT_TRUE(draw("folder/old.png", small_files).refused("File too large"));
    EXPECT_TRUE(workspace.contents("other.png") == old);
    ASSERT_EQ(draw("folder/old.png").status, 0);
    EXPECT_TRUE(workspace.contents("other.png") == expected());
}

TEST_F(ExampleProgramPicture, PermissionsAreThoseOfTheFileAndNotOfItsFolder) {
    fs::permissions(workspace.path("folder/old.png"), fs::perms{0444});
    if (workspace.run("", as_user + " sh -c 'test ! -w folder/old.png'").status != 0) {
        GTEST_SKIP() << "this user cannot be held to permissions";
    }
    EXPECT_TRUE(start_long_run("folder/old.png", as_user).refused("folder/old.png: Permission denied"));
    fs::permissions(workspace.path("folder/old.png"), fs::perms{0644});
    fs::permissions(workspace.path("folder"), fs::perms{0555});
    EXPECT_TRUE(start_long_run("folder/new.png", as_user).refused("folder/new.png: Permission denied"));
    EXPECT_TRUE(draw("folder/old.png", small_files + as_user).refused("File too large"));
    EXPECT_TRUE(workspace.contents("folder/old.png") == old);
    ASSERT_EQ(draw("folder/old.png", as_user).status, 0);
    EXPECT_TRUE(workspace.contents("folder/old.png") == expected());
}

TEST_F(ExampleProgramPicture, APathThatCannotBeWrittenIsRefusedBeforeTheRun) {
    fs::create_symlink("absent/s.png", workspace.path("dangling"));
    fs::create_symlink("loop", workspace.path("loop"));
    EXPECT_TRUE(start_long_run("dangling").refused("cannot write dangling: No such file"));
    EXPECT_TRUE(start_long_run("loop").refused("cannot write loop: Too many levels"));
    EXPECT_TRUE(start_long_run("absent/").refused("cannot write absent/: No such file"));
    EXPECT_TRUE(start_long_run("folder/old.png/s.png").refused("Not a directory"));
    EXPECT_TRUE(start_long_run(std::string(300, 'n')).refused("File name too long"));
}

TEST_F(ExampleProgramPicture, AFifoIsWrittenAndNotReplaced) {
    ASSERT_EQ(mkfifo(workspace.path("fifo").c_str(), 0600), 0);
    ASSERT_EQ(draw("fifo & timeout 60 cat fifo >copy; wait $!; }", "{").status, 0);
    EXPECT_TRUE(fs::is_fifo(workspace.path("fifo")));
    EXPECT_TRUE(workspace.contents("copy") == expected());
}

TEST_F(ExampleProgramPicture, OnStandardOutputItComesBeforeTheResults) {
    const std::string picture = expected();
    const std::string results = draw("fresh.png").out;
    EXPECT_TRUE(draw("/dev/stdout").out == picture + results);
}

TEST_F(ExampleProgramPicture, ANameThatStartsWithDashesCanFollowAnEqualsSign) {
    ASSERT_EQ(workspace.run("--backend cpu --size 3 --sweeps 2 --out=--s.png").status, 0);
    EXPECT_EQ(read_picture(workspace.path("--s.png"), 3, 3).size(), 9);
}
#endif

}  // namespace
