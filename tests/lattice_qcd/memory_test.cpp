// How the solver finds out how much memory it may take.
#include "common/host_memory.hpp"
#include "lattice_qcd/program.hpp"

namespace {

TEST(HostMemory, ItIsTheLeastThatTheMachineOrAnyControlGroupHasLeft) {
    const Workspace root;
    const auto after = [&](const std::string& name, const std::string& text) {
        std::filesystem::create_directories(root.path(name).parent_path());
        std::ofstream{root.path(name)} << text;
        return program::available_memory(root.path(""));
    };
    EXPECT_EQ(after("proc/self/cgroup", "4:memory:/batch/job\n3:cpu:/other\n0::/user/job\n"), INT64_MAX);
    EXPECT_EQ(after("proc/meminfo", "MemTotal: 900 kB\nMemFree: 1 kB\nMemAvailable:   100 kB\n"), 102'400);
    EXPECT_EQ(after("sys/fs/cgroup/user/job/memory.max", "max\n"), 102'400);
    EXPECT_EQ(after("sys/fs/cgroup/user/memory.max", "9000\n"), 9000);
    EXPECT_EQ(after("sys/fs/cgroup/user/memory.current", "4000\n"), 5000);
    EXPECT_EQ(after("sys/fs/cgroup/user/memory.stat", "anon 1000\ninactive_file 3000\n"), 8000);
    EXPECT_EQ(after("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"), 8000);
    EXPECT_EQ(after("sys/fs/cgroup/memory/batch/job/memory.limit_in_bytes", "700\n"), 700);
    EXPECT_EQ(after("sys/fs/cgroup/memory/batch/job/memory.usage_in_bytes", "800\n"), 0);
}

}  // namespace
