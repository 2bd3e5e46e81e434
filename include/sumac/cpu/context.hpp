// What a CPU reducer owns, and the threads that run its chunks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <sumac/backend.hpp>
#include <sumac/completion.hpp>
#include <sumac/cpu/exact_lanes.hpp>
#include <sumac/protocol/ledger.hpp>
#include <sumac/range.hpp>

namespace sumac::detail {

class CpuContext {
public:
    CpuContext(Cpu backend, Completion completion);

    [[nodiscard]] Cpu backend() const { return backend_; }
    Ledger& ledger() { return ledger_; }
    static void synchronize() {}
    static bool is_captured() { return false; }

    static void copy_in(const char* /*call*/, void* address, std::span<const std::byte> bytes) {
        std::ranges::copy(bytes, static_cast<std::byte*>(address));
    }

    /// Throws `InvalidArgument` unless the host can address `array`. Returns its bytes.
    static std::size_t require_accessible(const char* call, const Operand& array);

    /// The indices that one thread takes, from `begin` up to `end`.
    struct Share {
        int thread;
        std::int64_t begin;
        std::int64_t end;
    };

    /// The most threads that `run` uses for `count` indices.
    [[nodiscard]] int threads_for(std::int64_t count) const;

    /// Calls `body(share)` on each of the back end's threads, with subnormals kept and rounding to nearest, and returns
    /// how many there were. If any call throws, one of the exceptions is passed on.
    template <class Body>
    int run(std::int64_t count, const Body& body) const {  // NOLINT(modernize-use-nodiscard)
        return run(count, &body, [](const void* closure, Share share) { (*static_cast<const Body*>(closure))(share); });
    }

    /// Room for `count` exact sums of the call in progress.
    ExactLanes* exact_sums(std::size_t count) {
        if (exact_sums_.size() < count) exact_sums_.resize(count);
        return exact_sums_.data();
    }

    /// Room for the partials of the call in progress, with no alignment.
    std::byte* partials(std::size_t bytes) {
        if (partials_.size() < bytes) partials_.resize(bytes);
        return partials_.data();
    }

    /// Memory for the call in progress: a copy of `contents`, then `spare` bytes more. It is aligned for any scalar.
    std::byte* workspace(const char* /*call*/, std::span<const std::byte> contents, std::size_t spare = 0) {
        if (workspace_.size() < contents.size() + spare) workspace_.resize(contents.size() + spare);
        std::copy(contents.begin(), contents.end(), workspace_.begin());  // NOLINT(modernize-use-ranges)
        return workspace_.data();
    }

private:
    int run(std::int64_t count, const void* closure, void (*body)(const void*, Share)) const;

    Cpu backend_;
    Ledger ledger_;
    std::vector<std::byte> partials_;
    std::vector<std::byte> workspace_;
    std::vector<ExactLanes> exact_sums_;
};

}  // namespace sumac::detail
