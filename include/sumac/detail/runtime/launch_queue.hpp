// A reducer's record of its calls: it gives each launch its storage, keeps them in order, and settles them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <sumac/completion.hpp>
#include <sumac/detail/base/function_ref.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/record.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/device.hpp>
#include <sumac/detail/runtime/exact_launch_params.hpp>
#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/future_handle.hpp>
#include <sumac/detail/runtime/launch_params.hpp>

namespace sumac::detail {

/// The device memory that a launch borrows.
struct ScratchSizes {
    std::size_t counters = 0;
    std::size_t partial_bytes = 0;
    std::size_t rows = 0;
    std::size_t stage_bytes = 0;
    std::size_t global_column_bytes = 0;
};

/// Words a fault in the caller's input, from its place and the bound that it breaks.
struct InputError {
    std::string (*words)(std::uint32_t place, std::int64_t bound) = nullptr;
    std::int64_t bound = 0;
};

/// What a launch needs storage for.
struct LaunchRequest {
    const char* call;  // a literal, for error messages
    std::int64_t blocks = 1;
    std::int64_t count = 1;
    std::size_t partial_bytes = 0;
    std::size_t result_bytes = 0;
    void* destination = nullptr;
    std::size_t exact_sums = 0;
    std::uint32_t columns = 0;  // these two are passed on to the `ExactLaunchParams`
    std::uint32_t shared_behind = 0;
    std::optional<ScratchSizes> storage{};  // for a wide launch, whose shape alone does not say
    InputError input_error{};
    bool writes_records = false;    // its results are records
    std::size_t stage_bytes = 0;    // of each result with exact sums, before its epilogue
    bool fences = false;            // as in `LaunchParams`
    bool has_side_effects = false;  // later work may use what it leaves in memory, so its error must reach someone
    bool always_delivers = false;   // true of Sumac's own kernels, unless the device faults

    /// Whether it has one flagged entry however small that is, as the records of a wide launch are.
    [[nodiscard]] bool is_flagged() const { return writes_records && storage; }

    /// The bytes of each result that go to the host.
    [[nodiscard]] std::size_t host_bytes() const { return destination == nullptr ? result_bytes : 0; }
};

template <class Op>
LaunchRequest request_for(const char* call, std::int64_t blocks, std::int64_t count, void* destination = nullptr,
                          bool writes_records = false) {
    return {.call = call,
            .blocks = blocks,
            .count = count,
            .partial_bytes = sizeof(Partial<RestValue<Op>>),
            .result_bytes = writes_records ? record_of<Op>().bytes() : sizeof(ResultOf<Op>),
            .destination = destination,
            .exact_sums = Split<Op>::sums,
            .writes_records = writes_records,
            .stage_bytes = writes_records ? record_of<Op>().bytes() : sizeof(StageOf<Op>),
            .has_side_effects = destination != nullptr || EpilogueTraits<Op>::touches_memory};
}

/// Tags count up from here, far from any everyday integer that an old partial may hold.
inline constexpr std::uint32_t uncommon_tag = 0x9e37'79b9;

class ReducerLock;
class UnreadErrors;

class LaunchQueue {
public:
    struct SlotPool;

    /// A ledger with no device, for calls that finish before they return.
    LaunchQueue();

    /// `device` must outlive the ledger. Tags count up from `last_tag`.
    LaunchQueue(Device& device, Completion completion, std::uint32_t last_tag = uncommon_tag);

    LaunchQueue(const LaunchQueue&) = delete;
    LaunchQueue& operator=(const LaunchQueue&) = delete;

    /// Waits for every launch, so that tickets still held keep their results.
    ~LaunchQueue();

    /// Holds the ledger for the calling thread, for a scope. Scopes may nest.
    class Use {
    public:
        /// Throws `InvalidArgument` if the ledger is in use, and `CudaError` if its device is gone.
        Use(LaunchQueue& queue, const char* call);
        Use(const Use&) = delete;
        Use& operator=(const Use&) = delete;
        ~Use();

    private:
        ReducerLock& lock_;
    };

    [[nodiscard]] const std::shared_ptr<ReducerLock>& lock() const;
    [[nodiscard]] const std::shared_ptr<UnreadErrors>& unread_errors() const;

    /// Settles every launch, and throws an error that no future has delivered. The caller has seen the stream end.
    void settle_all();

    /// Says that the next work on the stream may write to memory that the host can read. The next result covers that.
    void expect_host_visible_writes() const;

    /// Where the stencils with no future report an offset into a window, in the words of `input_error`.
    FaultLog window_log(const char* call, InputError input_error);

    /// A ticket for a result that is already there.
    FutureHandle finished(std::span<const std::byte> results);

    /// A ticket for a call that has no results, and so needs no launch.
    FutureHandle nothing(const char* call);

    /// Device memory for the next launch alone. The stream orders its users.
    std::byte* workspace(std::size_t bytes);

    /// If the stream is being captured, device memory that lasts as long as the graph. Otherwise null.
    std::byte* graph_workspace(const char* call, std::size_t bytes);

    /// Calls `start(params)`, which queues the kernel. `start` may call `launch` again, to give one kernel two routes.
    FutureHandle launch(const LaunchRequest& request, FunctionRef<void(const ExactLaunchParams&)> start);

private:
    std::unique_ptr<SlotPool> slots_;
};

}  // namespace sumac::detail
