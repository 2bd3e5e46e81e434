// What a rank works out for itself: its slices, its GPU, its threads and its memory.
#include "common/ranks.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include <sched.h>

#include "common/host_memory.hpp"

namespace program {

bool is_launched() {
    // Without a launcher MPI_Init would start a daemon, which a lone process has no use for.
    return std::ranges::any_of(std::initializer_list<const char*>{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                               [](const char* name) { return std::getenv(name) != nullptr; });
}

Share share_of(int slices, int shares, int number) {
    const auto start = [&](std::int64_t share) { return static_cast<int>(share * slices / shares); };
    return {start(number), start(number + 1) - start(number)};
}

Ranks& Ranks::alone() {
    static Ranks only;
    return only;
}

void Ranks::announce() const {
    if (communicator_ && is_first()) std::fprintf(stderr, "%d rank%s\n", count_, count_ == 1 ? "" : "s");
}

Share Ranks::share(int slices, const char* units) const {
    if (slices < count_) {
        throw std::runtime_error{std::to_string(count_) + " ranks are too many: each needs one of the " + units +
                                 ", and there are only " + std::to_string(slices)};
    }
    return share_of(slices, count_, rank_);
}

void Ranks::use(std::unique_ptr<DeviceTransport> transport) {
    if (!transport) return;
    communicator_ = transport->communicator();
    device_transport_ = std::move(transport);
}

#ifdef SUMAC_WITH_CUDA
void Ranks::take_gpu() const {
    int gpus = 0;
    cudaError_t status = cudaGetDeviceCount(&gpus);
    if (status == cudaSuccess) status = cudaSetDevice(rank_on_machine_ % gpus);
    if (status != cudaSuccess)
        throw std::runtime_error{std::string{"no GPU can be taken: "} + cudaGetErrorString(status)};
}
#endif

std::int64_t Ranks::host_memory() const {
    return available_memory("/") / count_on_machine_;
}

int Ranks::threads() const {
    cpu_set_t allowed;
    if (count_on_machine_ == 1 || std::getenv("OMP_NUM_THREADS") != nullptr ||
        sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        return 0;
    const int fair = static_cast<int>(std::thread::hardware_concurrency()) / count_on_machine_;
    return std::clamp(fair, 1, CPU_COUNT(&allowed));
}

}  // namespace program
