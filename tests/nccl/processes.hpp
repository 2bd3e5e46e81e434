// Ranks that are processes of the test's own, so that one can die while the others go on. They share a GPU.
//
// The test itself must not start CUDA, which its children could then not use.
#pragma once

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sumac/nccl.hpp>

#include "support/backends.hpp"

class OnProcesses : public testing::Test {
public:
    static constexpr int ranks = 3;

    void SetUp() override {
        const pid_t probe = fork();
        if (probe == 0) _exit(sumac::cuda_available() ? 0 : 1);
        if (status_of(probe) == 0) return;
        ASSERT_FALSE(is_set("SUMAC_REQUIRE_GPU")) << "there is no GPU, and SUMAC_REQUIRE_GPU=1";
        GTEST_SKIP() << "there is no GPU";
    }

    /// Runs `body` on each rank, with a communicator of the caller's own. Rank `dying` must be killed in it.
    void on_each_rank(const std::function<void(ncclComm_t, sumac::Cuda)>& body, int dying = -1) {
        void* const memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        ASSERT_NE(memory, MAP_FAILED);
        shared_ = new (memory) Shared;
        std::fflush(nullptr);
        std::vector<pid_t> children(ranks);
        for (rank = 0; rank < ranks; ++rank) {
            children[rank] = fork();
            if (children[rank] == 0) run_child(body);
        }
        for (int each = 0; each < ranks; ++each)
            EXPECT_EQ(status_of(children[each]), each == dying ? 128 + SIGKILL : 0) << "rank " << each;
        munmap(memory, sizeof(Shared));
    }

    /// Waits for all the ranks.
    void meet() {
        ++shared_->arrivals;
        for (++meetings_; shared_->arrivals < meetings_ * ranks;)
            std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }

    /// The result of a call on a communicator that may not block.
    static ncclResult_t awaited(ncclResult_t status, ncclComm_t comm) {
        while (status == ncclInProgress) ncclCommGetAsyncError(comm, &status);
        return status;
    }

    int rank = 0;
    bool blocks = true;  ///< Whether the caller's communicator does.

private:
    struct Shared {
        ncclUniqueId id{};
        std::atomic<int> arrivals = 0;
    };

    static int status_of(pid_t child) {
        int status = 0;
        waitpid(child, &status, 0);
        return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }

    [[noreturn]] void run_child(const std::function<void(ncclComm_t, sumac::Cuda)>& body) {
        // No rank outlives the test, or hangs it.
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        alarm(60);
        // tests/ranks/one_gpu.sh explains these.
        setenv("NCCL_HOSTID", ("rank" + std::to_string(rank)).c_str(), 1);
        for (const auto& [name, value] : {std::pair{"NCCL_SOCKET_IFNAME", "lo"},
                                          {"NCCL_NET", "Socket"},
                                          {"NCCL_NET_PLUGIN", "none"},
                                          {"NCCL_IB_DISABLE", "1"},
                                          {"NCCL_RAS_ENABLE", "0"}})
            setenv(name, value, 1);
        {
            const Stream stream;
            EXPECT_TRUE(rank != 0 || ncclGetUniqueId(&shared_->id) == ncclSuccess);
            meet();
            ncclComm_t comm = nullptr;
            ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
            config.blocking = blocks ? 1 : 0;
            const ncclResult_t status = ncclCommInitRankConfig(&comm, ranks, shared_->id, rank, &config);
            EXPECT_EQ(awaited(status, comm), ncclSuccess);
            EXPECT_NO_THROW(body(comm, stream.backend()));
            ncclCommAbort(comm);
        }
        std::exit(HasFailure() ? 1 : 0);
    }

    Shared* shared_ = nullptr;
    int meetings_ = 0;
};
