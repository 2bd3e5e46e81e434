// Device or mapped storage that grows by chunks and never moves.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <sumac/protocol/device.hpp>

namespace sumac::detail {

/// Hands out pieces that stay valid until it is destroyed, because queued kernels hold their addresses.
class Arena {
public:
    Arena(Device* device, Memory kind) : device_{device}, kind_{kind} {}
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;

    ~Arena() {
        for (void* chunk : chunks_) device_->release(kind_, chunk);
    }

    /// `bytes` must be a multiple of `storage_alignment`.
    void* take(std::size_t bytes) {
        if (bytes > left_) {
            const std::size_t chunk_bytes = std::max(bytes, std::clamp(total_, smallest_chunk, largest_spare));
            chunks_.reserve(chunks_.size() + 1);
            next_ = static_cast<std::byte*>(device_->allocate(kind_, chunk_bytes));
            chunks_.push_back(next_);
            left_ = chunk_bytes;
            total_ += chunk_bytes;
        }
        left_ -= bytes;
        next_ += bytes;
        return next_ - bytes;
    }

private:
    static constexpr std::size_t smallest_chunk = std::size_t{64} << 10U;
    static constexpr std::size_t largest_spare = std::size_t{16} << 20U;

    Device* device_;
    Memory kind_;
    std::vector<void*> chunks_;
    std::byte* next_ = nullptr;
    std::size_t left_ = 0;
    std::size_t total_ = 0;
};

}  // namespace sumac::detail
