// What every call does around its kernel: it locks the reducer, checks where the results go, and merges the ranks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <sumac/accuracy.hpp>
#include <sumac/detail/base/array_view.hpp>
#include <sumac/detail/base/function_ref.hpp>
#include <sumac/detail/runtime/context.hpp>
#include <sumac/detail/runtime/erased_op.hpp>
#include <sumac/detail/runtime/exchange.hpp>

namespace sumac::detail {

/// The reducer and the options of one call. Every entry (the compiled function behind a public call) takes it first.
struct Call {
    const char* name;  // a literal, for errors and profilers
    Context& context;
    Exchange* exchange;  // null on one rank
    Accuracy accuracy;
    bool unrounded = false;
    std::optional<VectorView> into{};  // results of the call's type, or their bytes
    bool also_to_host = false;         // the future gets the results as well as `into`

    /// Where `count` results of `bytes` each go. Throws `InvalidArgument` unless `into` has room for just those.
    [[nodiscard]] Delivery delivery(std::int64_t count, std::size_t bytes) const;
};

/// Runs `body` in an NVTX range, with the reducer locked by this thread and its CUDA context current.
void run_call(Context& context, const char* name, FunctionRef<void()> body);

/// Checks whatever may fail on one rank alone, and queues this rank's kernel.
using StartReduction = FunctionRef<FutureHandle(const Delivery&)>;

/// Queues an epilogue on the GPU, for the results that the ranks have merged on the host.
using StartEpilogue = FunctionRef<FutureHandle(std::span<const std::byte>, const Delivery&)>;

/// Runs a reduction over all the ranks. Only with several does it use `op`'s functions, or `epilogue`.
FutureHandle run_erased_reduction(const Call& call, const ErasedOp& op, StartReduction start,
                                  const StartEpilogue* epilogue = nullptr);

/// The same for an operation that the host can finish, whose results lie as `layout` says.
template <class Op, class Layout = InOrder>
FutureHandle run_reduction(const Call& call, const Op& op, StartReduction start, const Layout& layout = {}) {
    return run_erased_reduction(call, OpEraser<Op, Layout>{op, layout}.erased(call.name), start);
}

}  // namespace sumac::detail
