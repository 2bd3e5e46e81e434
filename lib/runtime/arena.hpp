// Device or mapped storage that grows by chunks and never moves.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include <sumac/detail/runtime/device.hpp>

namespace sumac::detail {

/// The size in which storage for `bytes` is taken. Doubling keeps all outgrown pieces smaller than the newest.
inline std::size_t rounded_size(std::size_t bytes) {
    return std::bit_ceil(std::max(bytes, storage_alignment));
}

/// Hands out pieces that stay valid until it is destroyed, because queued kernels hold their addresses.
class Arena {
public:
    /// With `zeroed`, it queues the clearing of each whole chunk as it starts on it.
    Arena(Device* device, Memory kind, bool zeroed = false) : device_{device}, kind_{kind}, zeroed_{zeroed} {}
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;

    ~Arena() {
        for (const Chunk& chunk : chunks_) device_->release(kind_, chunk.start);
    }

    /// `bytes` must be a multiple of `storage_alignment`.
    void* take(std::size_t bytes) {
        if (bytes > rest_.bytes) start_chunk(bytes);
        rest_ = {rest_.start + bytes, rest_.bytes - bytes};
        return rest_.start - bytes;
    }

    /// Makes sure that a piece is zero, in stream order. In a `zeroed` arena it must be unused.
    void clear(void* piece, std::size_t bytes) const {
        if (!zeroed_) device_->clear(piece, bytes);
    }

    /// Takes back every piece, to hand it out again.
    void rewind() {
        started_ = 0;
        total_ = 0;
        rest_ = {};
    }

private:
    struct Chunk {
        std::byte* start = nullptr;
        std::size_t bytes = 0;
    };

    static constexpr std::size_t smallest_chunk = std::size_t{64} << 10U;
    static constexpr std::size_t largest_spare = std::size_t{16} << 20U;

    void start_chunk(std::size_t bytes) {
        const std::size_t wanted = std::max(bytes, std::clamp(total_, smallest_chunk, largest_spare));
        // A much larger one would take as much longer to clear.
        const auto suits = [&](const Chunk& chunk) { return chunk.bytes >= bytes && chunk.bytes <= 2 * wanted; };
        std::size_t found = started_;
        while (found < chunks_.size() && !suits(chunks_[found])) ++found;
        if (found == chunks_.size()) {
            chunks_.reserve(found + 1);
            chunks_.push_back({static_cast<std::byte*>(device_->allocate(kind_, wanted)), wanted});
        }
        if (zeroed_) device_->clear(chunks_[found].start, chunks_[found].bytes);
        std::swap(chunks_[found], chunks_[started_]);
        rest_ = chunks_[started_++];
        total_ += rest_.bytes;
    }

    Device* device_;
    Memory kind_;
    bool zeroed_;
    std::vector<Chunk> chunks_;
    std::size_t started_ = 0;  // the chunks from which pieces have been taken, which come first
    Chunk rest_;
    std::size_t total_ = 0;  // their bytes
};

}  // namespace sumac::detail
