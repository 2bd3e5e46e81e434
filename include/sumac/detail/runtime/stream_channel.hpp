// The interface to a transport whose collectives are work on the reducer's stream, as NCCL's are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <sumac/backend.hpp>
#include <sumac/communicator.hpp>

namespace sumac::detail {

/// Its `post` and `test` serve only to make the reducer, with `Fold::add_integers`. The members that queue a collective
/// take device memory, can be captured, and throw `RankError` if they fail.
class StreamChannel : public Channel {
public:
    /// Takes the reducer's stream. Throws `InvalidArgument` for a back end or a GPU that it cannot serve.
    virtual void attach(const AnyBackend& backend) = 0;

    /// Replaces each word by its sum over the ranks, modulo 2^64.
    virtual void add(std::uint64_t* words, std::size_t count) = 0;

    /// `pieces` has one of `bytes` for each rank. Each rank brings its own, and gets the others.
    virtual void gather(std::byte* pieces, std::size_t bytes) = 0;

    /// Both have a piece of `bytes` for each rank. Piece r of `out` goes to rank r, and piece r of `in` comes from it.
    virtual void transpose(const std::byte* out, std::byte* in, std::size_t bytes) = 0;

    /// What has gone wrong with the transport, if anything. Another thread may call it, and `abandon`, at any time.
    /// After `abandon`, the collectives that are queued end, whatever they leave in memory.
    [[nodiscard]] virtual std::optional<std::string> failure() = 0;

    /// Says, ahead of the destructor, that graphs with its collectives still exist.
    virtual void leave_to_graphs() noexcept {}
};

}  // namespace sumac::detail
