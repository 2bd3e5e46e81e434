// All that a reducer needs from a transport, as an interface, so that the core links none.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

namespace sumac {

/// How the messages of two ranks become one. A later release may add others, which `Allreduce::join` will serve too.
enum class Fold : std::uint8_t {
    add_doubles,   ///< Word by word.
    add_integers,  ///< Word by word, modulo 2^64.
    join,          ///< As a whole, by `Allreduce::join`.
};

/// Each rank brings as many `words`, and gets the fold of them all in their place, with the same bits.
struct Allreduce {
    std::span<std::uint64_t> words;
    Fold fold;

    /// Folds the message `from` into another. It is associative and commutative, and needs no alignment.
    void (*join)(const void* closure, const std::byte* from, std::byte* into) noexcept;
    const void* closure;
};

/// One reducer's own connection to the other ranks. Its members throw `RankError` if they fail, and never block.
class Channel {
public:
    Channel() = default;
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    virtual ~Channel() = default;

    [[nodiscard]] virtual int rank() const = 0;
    [[nodiscard]] virtual int ranks() const = 0;

    /// Starts a collective, and returns a number for `test`. The ranks' collectives match in the order of posting.
    virtual std::size_t post(const Allreduce& allreduce) = 0;

    /// Makes progress on a collective, and returns whether it has ended. Its number is then free.
    virtual bool test(std::size_t request) = 0;

    /// Whether a thread of the reducer's may call it too, though never two at once. Global calls on a GPU are then
    /// asynchronous, and can be captured.
    [[nodiscard]] virtual bool allows_threads() const { return false; }

    /// The ranks are lost, so the destructor must not wait for requests in flight. Their memory stays valid.
    virtual void abandon() noexcept {}

    /// A channel whose transport can shut down under it calls `finish` first, which ends all the reducer's use of it.
    virtual void before_shutdown(const std::function<void()>& /*finish*/) {}
};

/// A group of ranks, as `mpi::communicator` and `nccl::communicator` make one.
class Communicator {
public:
    Communicator() = default;
    Communicator(const Communicator&) = delete;
    Communicator& operator=(const Communicator&) = delete;
    virtual ~Communicator() = default;

    /// All ranks call it together. The channel's messages never match any others.
    [[nodiscard]] virtual std::unique_ptr<Channel> open() const = 0;

    /// What a reducer calls. A transport that can give up throws `RankError` if a rank is silent for `deadline`.
    [[nodiscard]] virtual std::unique_ptr<Channel> open_within(std::chrono::duration<double> /*deadline*/) const {
        return open();
    }

    /// The address of its `MPI_Comm`, or null if it has none.
    [[nodiscard]] virtual void* native_handle() = 0;
};

}  // namespace sumac
