// The collectives of a `StreamChannel` for tests, each worked out from the inputs of all the ranks.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/detail/runtime/stream_channel.hpp>

class GatheringChannel : public sumac::detail::StreamChannel {
public:
    enum Kind : std::uint8_t { adds = 10, gathers, transposes };

    void add(std::uint64_t* words, std::size_t count) override {
        const auto bytes = std::as_writable_bytes(std::span{words, count});
        queue(adds, bytes, bytes, [=](int rank, const std::byte* part, std::byte* out) {
            if (rank == 0) std::fill_n(out, bytes.size(), std::byte{});
            sumac::detail::add_words(part, out, count);
        });
    }

    void gather(std::byte* pieces, std::size_t bytes) override {
        queue(gathers, {pieces + (rank() * bytes), bytes}, {pieces, ranks() * bytes},
              [=](int rank, const std::byte* part, std::byte* out) { std::copy_n(part, bytes, out + (rank * bytes)); });
    }

    void transpose(const std::byte* from, std::byte* to, std::size_t bytes) override {
        queue(transposes, {from, ranks() * bytes}, {to, ranks() * bytes},
              [=, own = rank()](int rank, const std::byte* part, std::byte* out) {
                  std::copy_n(part + (own * bytes), bytes, out + (rank * bytes));
              });
    }

protected:
    /// It is called with the `in` of each rank in turn, and makes `out` from them.
    using Take = std::function<void(int rank, const std::byte* part, std::byte* out)>;

    /// As with NCCL, a collective that does not match the other ranks' ends only when it is abandoned.
    virtual void queue(Kind kind, std::span<const std::byte> in, std::span<std::byte> out, Take take) = 0;
};
