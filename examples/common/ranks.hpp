// The ranks of a program that mpirun has started, or the one rank of a program that it has not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <sumac/communicator.hpp>

#include "common/program.hpp"

namespace program {

/// A rank's consecutive slices.
struct Share {
    int first;
    int count;
};

/// This class is a rank on its own. MPI's overrides it.
class Ranks {
public:
    static constexpr int nobody = -1;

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

#ifdef SUMAC_WITH_CUDA
    /// Makes a GPU current, by this rank's number on its machine.
    void take_gpu() const;
#endif

    /// This rank's part of its machine's cores, for `sumac::Cpu`.
    [[nodiscard]] int threads() const;

    /// Runs `body`. If it throws on any rank, this throws on all.
    virtual void together(const std::function<void()>& body) { body(); }

    /// Sends to one rank while it receives from another. Either may be `nobody`.
    virtual void pass(std::span<const std::byte> out, int to, std::span<std::byte> in, int from);

    /// On the first rank, the values of all, in their order. On the others, nothing.
    template <class T>
    std::vector<T> gather(std::vector<T> values) {
        for (int other = 1; other < count_; ++other) {
            const int to = rank_ == other ? 0 : nobody;
            const int from = is_first() ? other : nobody;
            const std::size_t mine = values.size();
            std::size_t more = 0;
            pass(std::as_bytes(std::span{&mine, 1}), to, std::as_writable_bytes(std::span{&more, 1}), from);
            values.resize(mine + more);
            pass(std::as_bytes(std::span{values}.first(mine)), to, std::as_writable_bytes(std::span{values}.last(more)),
                 from);
        }
        if (!is_first()) values.clear();
        return values;
    }

protected:
    int rank_ = 0;
    int count_ = 1;
    int rank_on_machine_ = 0;
    int count_on_machine_ = 1;
    std::shared_ptr<sumac::Communicator> communicator_;
};

/// `run` on each rank. Only one rank words a failure, and no rank is left waiting for one that has failed.
int run_on_ranks(const char* name, const std::function<void(Ranks&)>& body) noexcept;

/// Whether a launcher of MPI programs has started this process.
bool is_launched();

/// `with_reducer`, whose calls are global.
template <class Body>
void with_reducer(const CommandLine& line, Ranks& ranks, const Body& body) {
    bool on_gpu = false;
    ranks.together([&] {
        on_gpu = wants_gpu(line);
#ifdef SUMAC_WITH_CUDA
        if (on_gpu) ranks.take_gpu();
#endif
    });
    with_reducer(on_gpu, {ranks.threads()}, {.accuracy = line.accuracy, .communicator = ranks.communicator()}, body);
}

}  // namespace program
