// What a CPU reducer owns, and the threads that run its chunks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <sumac/backend.hpp>
#include <sumac/completion.hpp>
#include <sumac/protocol/ledger.hpp>
#include <sumac/range.hpp>

namespace sumac::detail {

class CpuContext {
public:
    CpuContext(Cpu backend, Completion completion);

    [[nodiscard]] Cpu backend() const { return backend_; }
    Ledger& ledger() { return ledger_; }
    static void synchronize() {}

    /// Throws `InvalidArgument` unless the host can address `array`.
    static void require_accessible(const char* call, const Operand& array);

    /// Calls `body(i)` for each i below `count` on the back end's threads, with subnormals kept and rounding to
    /// nearest. If any call throws, one of the exceptions is passed on.
    template <class Body>
    void run(std::int64_t count, const Body& body) const {
        run(count, &body, [](const void* closure, std::int64_t i) { (*static_cast<const Body*>(closure))(i); });
    }

    /// Room for the partials of the call in progress, with no alignment.
    std::byte* partials(std::size_t bytes) {
        if (partials_.size() < bytes) partials_.resize(bytes);
        return partials_.data();
    }

private:
    void run(std::int64_t count, const void* closure, void (*body)(const void*, std::int64_t)) const;

    Cpu backend_;
    Ledger ledger_;
    std::vector<std::byte> partials_;
};

}  // namespace sumac::detail
