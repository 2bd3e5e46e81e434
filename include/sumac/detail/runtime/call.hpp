// What every call does around its kernel: it locks the reducer, checks where the results go, and merges the ranks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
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
    std::optional<Destination> into{};  // results of the call's type, or their bytes

    /// Where `count` results of `bytes` each go. Throws `InvalidArgument` unless `into` has room for just those.
    [[nodiscard]] Delivery delivery(std::int64_t count, std::size_t bytes) const;
};

/// Runs `body` in an NVTX range, with the reducer locked by this thread and its CUDA context current.
void run_call(Context& context, const char* name, FunctionRef<void()> body);

/// Spans a call that is global if its reducer is. If an exception leaves it before this rank has taken part, the other
/// ranks are told, and do not wait. Scopes may nest.
class GlobalScope {
public:
    explicit GlobalScope(const Call& call) noexcept
        : name_{call.name}, context_{call.context}, exchange_{call.exchange} {
        if (exchange_ == nullptr) return;
        calls_ = exchange_->calls();
        exceptions_ = std::uncaught_exceptions();
    }

    GlobalScope(const GlobalScope&) = delete;
    GlobalScope& operator=(const GlobalScope&) = delete;

    ~GlobalScope() {
        if (exchange_ != nullptr && exchange_->calls() == calls_ && std::uncaught_exceptions() > exceptions_) refuse();
    }

private:
    void refuse() const noexcept;

    const char* name_;
    Context& context_;
    Exchange* exchange_;
    std::uint64_t calls_ = 0;
    int exceptions_ = 0;
};

/// Runs a reduction over all the ranks. Only with several does it use `op`'s functions, or `finish`.
FutureHandle run_erased_reduction(const Call& call, const ErasedOp& op, StartReduction start, StartFinish finish);

/// The same on the CPU, for an operation whose results lie as `layout` says. cuda/finish.hpp has that for a GPU.
template <class Op, class Layout = InOrder>
FutureHandle run_reduction_on(Context& /*context*/, const Call& call, const Op& op, StartReduction start,
                              const Layout& layout = {}) {
    return run_erased_reduction(call, OpEraser<Op, Layout>{op, layout}.erased(call.name), start,
                                [](const GlobalStep& /*step*/, std::int64_t /*blocks*/) {});
}

}  // namespace sumac::detail
