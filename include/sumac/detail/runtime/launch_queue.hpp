// Gives each launch its scratch memory and mailbox, and tracks it until its results or its error have arrived.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <sumac/completion.hpp>
#include <sumac/detail/base/array_view.hpp>
#include <sumac/detail/base/function_ref.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/device.hpp>
#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/future_handle.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/detail/runtime/result_writer.hpp>

namespace sumac::detail {

/// The device memory that a launch needs while it runs.
struct ScratchSizes {
    std::size_t counters = 0;
    std::size_t partial_bytes = 0;
    std::size_t exact_sums = 0;
    std::size_t stage_bytes = 0;
    std::size_t global_column_bytes = 0;
};

/// Builds the error message for a bad key, offset or label that a kernel found.
struct InputError {
    std::string (*message)(std::uint32_t place, std::int64_t bound) = nullptr;
    std::int64_t bound = 0;
};

struct LaunchRequest;

/// Takes the records of a launch, and its faults, in place of a future.
class RecordSink {
public:
    /// Says in `params` where they go.
    virtual void direct(const LaunchRequest& request, LaunchParams& params) = 0;

protected:
    ~RecordSink() = default;
};

/// Where an engine sends its results. `Call` decides it, and an engine only passes it on.
struct Delivery {
    VectorView array{};       // the caller's `Into`, or an empty view
    void* address = nullptr;  // memory on the back end that gets a copy, or null
    bool to_host = true;      // the future gets a copy
    bool records = false;     // they are records for the ranks to merge, and not results
    RecordSink* sink = nullptr;
    bool is_staged = false;  // a later launch of the call delivers the results, or the fault

    /// For a call that delivers some results while it still reads `input`.
    void require_apart_from(const char* call, const VectorView& input) const { require_apart(call, array, input); }

    /// How many records or results it gets from `reductions` that give `results`, and the size of each.
    [[nodiscard]] std::int64_t count(std::int64_t reductions, std::int64_t results) const {
        return records ? reductions : results;
    }

    template <class Op>
    [[nodiscard]] std::size_t bytes_each() const {
        return records ? record_of<Op>().bytes() : sizeof(ResultOf<Op>);
    }
};

struct LaunchRequest {
    const char* call;  // a literal, for error messages
    std::int64_t blocks = 1;
    std::int64_t count = 1;  // of mailbox entries
    std::size_t entry_bytes = 0;
    Delivery delivery{};
    ScratchSizes scratch{};
    std::uint32_t columns = 0;  // these two are passed on to the `ExactLaunchParams`
    std::uint32_t shared_behind = 0;
    InputError input_error{};
    bool is_wide = false;
    bool shares_entry = false;      // all its results go in one flagged entry, however few their bytes
    bool fences = false;            // it needs `ToHost::after_fence`
    bool has_side_effects = false;  // later work may use what it writes, so its error must reach someone
    bool always_delivers = false;   // true of Sumac's own kernels, unless the device faults
    std::int64_t local_blocks = 0;  // these two are not 0 if it finishes a global call: those of this rank's own kernel
    std::int64_t local_count = 0;

    /// The bytes of each entry that go to the host.
    [[nodiscard]] std::size_t host_bytes() const { return delivery.to_host ? entry_bytes : 0; }

    /// Adds room to finish `places` reductions of `Op` at once.
    template <class Op>
    void reserve_exact_sums(std::size_t places) {
        scratch.exact_sums = places * Split<Op>::sums;
        if (HasExactSums<Op> && !fits_tagged_words(sizeof(StageOf<Op>)))
            scratch.stage_bytes = places * sizeof(StageOf<Op>);
    }
};

/// For a scalar launch: `count` reductions, each fed by `blocks` blocks and finished in a last-block step of its own.
template <class Op>
LaunchRequest scalar_request(const char* call, std::int64_t blocks, std::int64_t count, const Delivery& delivery = {},
                             std::uint32_t columns = 0) {
    LaunchRequest request{
        .call = call,
        .blocks = blocks,
        .count = count,
        .entry_bytes = delivery.bytes_each<Op>(),
        .delivery = delivery,
        .columns = columns,
        .has_side_effects = !delivery.to_host || delivery.address != nullptr || EpilogueTraits<Op>::touches_memory};
    const std::size_t all_blocks = static_cast<std::size_t>(blocks) * count;
    if (blocks > 1)
        request.scratch = {.counters = static_cast<std::size_t>(count),
                           .partial_bytes = all_blocks * sizeof(Partial<RestValue<Op>>)};
    if (HasExactSums<Op> && columns == 0)
        request.scratch.global_column_bytes = all_blocks * column_bytes(Split<Op>::sums, 1);
    request.reserve_exact_sums<Op>(count);
    return request;
}

/// For a wide launch: `count` results of `bytes` each, which many threads and blocks give to one `WideWriter`.
LaunchRequest wide_request(const char* call, std::int64_t count, std::size_t bytes, const Delivery& delivery,
                           ScratchSizes scratch);

/// The same for results of `bytes` in all that the host sees together, after one flag, however few they are.
LaunchRequest flagged_request(const char* call, std::size_t bytes, const Delivery& delivery, ScratchSizes scratch);

/// The same for `reductions` of `Op` that give `results`, and of which up to `places` are being finished at once.
template <class Op>
LaunchRequest wide_request(const char* call, std::int64_t reductions, std::int64_t results, const Delivery& delivery,
                           ScratchSizes scratch, std::size_t places) {
    LaunchRequest request =
        wide_request(call, delivery.count(reductions, results), delivery.bytes_each<Op>(), delivery, scratch);
    request.reserve_exact_sums<Op>(places);
    return request;
}

/// Tags count up from here, far from any everyday integer that an old partial may hold.
inline constexpr std::uint32_t uncommon_tag = 0x9e37'79b9;

struct SlotPool;
class ReducerLock;
class UnreadErrors;

class LaunchQueue {
public:
    /// A queue with no device, for calls that finish before they return.
    LaunchQueue();

    /// `device` must outlive the queue. Tags count up from `last_tag`.
    LaunchQueue(Device& device, Completion completion, std::uint32_t last_tag = uncommon_tag);

    LaunchQueue(const LaunchQueue&) = delete;
    LaunchQueue& operator=(const LaunchQueue&) = delete;

    /// Waits for every launch, so that futures still held keep their results.
    ~LaunchQueue();

    /// Locks the queue for the calling thread, for a scope. Scopes may nest.
    class Use {
    public:
        /// Throws `InvalidArgument` if the queue is in use, and `CudaError` if its device is gone.
        Use(LaunchQueue& queue, const char* call);
        Use(const Use&) = delete;
        Use& operator=(const Use&) = delete;
        ~Use();

    private:
        ReducerLock& lock_;
    };

    [[nodiscard]] SlotPool& slots() const { return *slots_; }
    [[nodiscard]] const std::shared_ptr<ReducerLock>& lock() const;
    [[nodiscard]] const std::shared_ptr<UnreadErrors>& unread_errors() const;

    /// Collects every launch, and throws an error that no future has delivered. The caller has seen the stream end.
    void settle_all();

    /// Says that the next work on the stream may write to memory that the host can read, so the next result is fenced.
    void expect_host_visible_writes() const;

    /// The log in which stencils with no future report a bad window offset. `input_error` builds the message.
    FaultLog window_log(const char* call, InputError input_error);

    /// A handle that is ready, and the room in it for `bytes` of results that the host computes itself.
    std::pair<FutureHandle, std::byte*> finished(std::size_t bytes);

    /// A handle for a call that has no results, and so needs no launch.
    FutureHandle nothing(const char* call);

    /// Device memory for the next launch alone. The stream orders its users.
    std::byte* workspace(std::size_t bytes);

    /// If the stream is being captured, device memory that lasts as long as the graph. Otherwise null.
    /// The graph's launches share it, unless it `is_filled` now, for every replay.
    std::byte* graph_workspace(const char* call, std::size_t bytes, bool is_filled);

    /// Calls `start(params)`, which queues the kernel. `start` may call `launch` again, to give one kernel two args.
    /// With a `RecordSink` the handle is empty.
    FutureHandle launch(const LaunchRequest& request, FunctionRef<void(const ExactLaunchParams&)> start);

    /// The same for a wide launch of Sumac's own, in which `writers` blocks close the writer.
    FutureHandle launch_wide(LaunchRequest request, std::int64_t writers, FunctionRef<void(const WideWriter&)> start);

private:
    std::unique_ptr<SlotPool> slots_;
};

}  // namespace sumac::detail
