// The ranks of a program that mpirun has started, or the one rank of a program that it has not.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include <sumac/communicator.hpp>

#include "common/program.hpp"
#include "common/shift.hpp"
#include "common/transport.hpp"

namespace program {

/// A rank's consecutive slices.
struct Share {
    int first;
    int count;
};

/// Share `number` of `slices`, which are cut into `shares` as evenly as can be.
Share share_of(int slices, int shares, int number);

/// This class is a rank on its own. MPI's overrides it.
class Ranks {
public:
    Ranks() = default;
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;
    virtual ~Ranks() = default;

    static Ranks& alone();

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int count() const { return count_; }

    /// Whether this is the rank that prints.
    [[nodiscard]] bool is_first() const { return rank_ == 0; }

    /// Under mpirun, names the number of ranks on standard error.
    void announce() const;

    /// Shares out `slices` as evenly as can be. Throws `std::runtime_error` if some rank would get none of those
    /// `units`.
    [[nodiscard]] Share share(int slices, const char* units) const;

    /// For a reducer's options.
    [[nodiscard]] const std::shared_ptr<sumac::Communicator>& communicator() const { return communicator_; }

    /// Has `transport` carry the sums and the halos from now on, unless it is null. Call it at most once.
    void use(std::unique_ptr<DeviceTransport> transport);

    /// Null where MPI carries them.
    [[nodiscard]] DeviceTransport* device_transport() const { return device_transport_.get(); }

    /// Whether a graph can hold a halo exchange, which it cannot if the host takes part.
    [[nodiscard]] bool can_capture() const { return count_ == 1 || device_transport_ != nullptr; }

#ifdef SUMAC_WITH_CUDA
    /// Makes a GPU current, by this rank's number on its machine.
    void take_gpu() const;
#endif

    /// This rank's part of its machine's cores, for `sumac::Cpu`.
    [[nodiscard]] int threads() const;

    /// This rank's part of the host memory that its machine has left, in bytes.
    [[nodiscard]] std::int64_t host_memory() const;

    /// Whether `holds` is true on every rank.
    [[nodiscard]] virtual bool all(bool holds) { return holds; }

    /// Runs `body`. If it throws on any rank, this throws on all.
    virtual void together(const std::function<void()>& body) { body(); }

    /// Returns `body()`. If that throws, the job ends in 10 seconds at the latest. Freeing device memory waits for the
    /// GPU, where a halo may be waiting for a lost rank, so put this between the owners of such memory and a wait for
    /// the other ranks.
    template <class Body>
    decltype(auto) guard(const Body& body) {
        try {
            return body();
        } catch (...) {
            start_deadline(std::current_exception());
            throw;
        }
    }

    /// Sends and receives host memory, all at once, and waits. A rank on its own has nobody to do that with.
    virtual void exchange(std::span<const Shift> /*shifts*/) {}

    /// Gives every rank the few `bytes` of the first.
    virtual void broadcast(std::span<std::byte> /*bytes*/) {}

    /// On the first rank, the values of all, in their order. On the others, nothing.
    template <class T>
    std::vector<T> gather(std::vector<T> values) {
        for (int other = 1; other < count_; ++other) {
            const int to = rank_ == other ? 0 : nobody;
            const int from = is_first() ? other : nobody;
            const std::size_t mine = values.size();
            std::size_t more = 0;
            exchange(std::array{shift(std::span{&mine, 1}, to, std::span{&more, 1}, from)});
            values.resize(mine + more);
            exchange(std::array{shift(std::span{values}.first(mine), to, std::span{values}.last(more), from)});
        }
        if (!is_first()) values.clear();
        return values;
    }

protected:
    virtual void start_deadline(const std::exception_ptr& /*failure*/) {}

    int rank_ = 0;
    int count_ = 1;
    int rank_on_machine_ = 0;
    int count_on_machine_ = 1;
    std::unique_ptr<DeviceTransport> device_transport_;
    std::shared_ptr<sumac::Communicator> communicator_;
};

/// `run` on each rank. Only one rank words a failure, and no rank is left waiting for one that has failed. A rank
/// that has waited `deadline` for a message of MPI's ends the job.
int run_on_ranks(const char* name, const std::function<void(Ranks&)>& body,
                 std::chrono::seconds deadline = std::chrono::minutes{30}) noexcept;

/// Whether a launcher of MPI programs has started this process.
bool is_launched();

/// `with_reducer`, whose calls are global.
template <class Body>
void with_reducer(const CommandLine& line, Ranks& ranks, Transport transport, const Body& body) {
    bool on_gpu = false;
    ranks.together([&] {
        on_gpu = wants_gpu(line);
        if (transport == Transport::nccl && !on_gpu)
            throw std::runtime_error{"--transport nccl needs a GPU, and this run is on the CPU back end"};
#ifdef SUMAC_WITH_CUDA
        if (on_gpu) ranks.take_gpu();
#endif
    });
    if (transport == Transport::nccl) ranks.use(open_nccl(ranks));
    with_reducer(on_gpu, {ranks.threads()}, {.accuracy = line.accuracy, .communicator = ranks.communicator()},
                 [&](auto& reducer) { ranks.guard([&] { body(reducer); }); });
}

}  // namespace program
