// Moves messages in a back end's memory between the ranks, while the reducer's stream does other work.
#pragma once

#include <memory>
#include <span>

#include <sumac/backend.hpp>

#include "common/ranks.hpp"
#include "common/shift.hpp"

namespace program {

/// The messages follow the work that is queued on the back end before `start`, and the work after `finish` follows
/// them. Work in between must not write what goes out, touch what comes in, or make a global call: two of NCCL's
/// communicators can deadlock if they run at the same time.
class Exchange {
public:
    Exchange() = default;
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;
    virtual ~Exchange() = default;

    /// `shifts` must last until `finish` returns.
    virtual void start(std::span<const Shift> shifts) = 0;
    virtual void finish() = 0;

    /// NCCL connects two ranks at their first message. This sends one, so that a capture need not. MPI sends none.
    virtual void connect(std::span<const Shift> /*shifts*/) {}

    /// `start` and `finish`, with nothing between them.
    void run(std::span<const Shift> shifts) {
        start(shifts);
        finish();
    }
};

/// The exchange for a back end's memory, by the transport of `ranks`.
std::unique_ptr<Exchange> make_exchange(sumac::Cpu backend, Ranks& ranks);
#ifdef SUMAC_WITH_CUDA
std::unique_ptr<Exchange> make_exchange(sumac::Cuda backend, Ranks& ranks);
#endif

}  // namespace program
