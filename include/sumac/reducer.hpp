// The owner of everything that reductions on one back end and stream need.
#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <sumac/accuracy.hpp>
#include <sumac/backend.hpp>
#include <sumac/communicator.hpp>
#include <sumac/completion.hpp>
#include <sumac/detail/base/lifetime.hpp>
#include <sumac/detail/cpu/context.hpp>
#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/launch_check.hpp>
#include <sumac/detail/cuda/shared_reservation.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/requirements.hpp>
#include <sumac/detail/ops/unnamed_accuracy.hpp>
#include <sumac/detail/runtime/call.hpp>
#include <sumac/detail/runtime/context.hpp>
#include <sumac/error.hpp>
#include <sumac/future.hpp>
#include <sumac/range.hpp>

namespace sumac {

template <Operation Op>
class ReduceArg;

struct ReducerOptions {
    Accuracy accuracy = Accuracy::double_precision;  ///< For calls and sums that name none.
    Completion completion = Completion::atomic;
    std::shared_ptr<Communicator> communicator{};  ///< Makes every reduction global over its ranks.
};

namespace detail {

/// A number of any integer type. It has no default, so a designated initialiser cannot leave it out.
struct Given {
    std::int64_t value;

    template <std::integral T>
    Given(T number) : value{static_cast<std::int64_t>(number)} {}  // NOLINT(google-explicit-constructor)
};

struct AnyShape {
    Given blocks;
    Given count = 1;
    std::optional<SharedBytes> shared_limit{};
};

}  // namespace detail

/// `{.blocks = b}`: one reduction, fed by a grid of `b` blocks.
struct OneReduction {
    detail::Given blocks;
    std::optional<SharedBytes> shared_limit{};  ///< The most that `arg.shared_bytes()` may be.
};

/// `{.blocks = b, .count = c}`: `c` reductions, each fed by `b` blocks. In linear order, the grid is groups of `b`
/// blocks that share the indices out in equal, consecutive runs: one group for all, or up to one for each.
struct ManyReductions {
    detail::Given blocks;
    detail::Given count;
    std::optional<SharedBytes> shared_limit{};  ///< The most that `arg.shared_bytes()` may be.
};

/// Owns the partials, counters and result buffers of its calls, and grows them on demand. One thread uses it at a
/// time, and a second gets `InvalidArgument`; separate reducers are independent. The destructor waits for the calls in
/// flight.
///
/// With a communicator, all its ranks make the reducer together, and then make the same reductions in the same order,
/// each with the same operation and number of results.
template <Backend B>
class Reducer {
public:
    using Context = std::conditional_t<std::same_as<B, Cuda>, detail::CudaContext, detail::CpuContext>;

    /// Throws `CudaError` if `B` is `Cuda` and there is no GPU. If it fails on one rank, it throws on all.
    explicit Reducer(B backend = {}, ReducerOptions options = {}) : options_{std::move(options)} {
        constexpr const char* call = "Reducer";
        exchange_ = detail::allocating(call, [&] { return detail::Exchange::open(options_.communicator.get()); });
        std::exception_ptr failure;
        try {
            detail::allocating(call, [&] {
                context_ = std::make_shared<Context>(backend, options_.completion);
                if (!exchange_) return;
                local_.reset(new Reducer{context_, {options_.accuracy, options_.completion}});
                exchange_->attach({context_, &context_->queue()});
                // A kernel that waits for another rank would otherwise hold up the first call of each kind.
                load_kernels();
            });
        } catch (...) {
            if (!exchange_) throw;
            failure = std::current_exception();
        }
        if (exchange_) detail::allocating(call, [&] { exchange_->agree(call, failure); });
    }

    [[nodiscard]] B backend() const { return context().backend(); }
    [[nodiscard]] const ReducerOptions& options() const { return options_; }

    /// This rank's number, and how many there are: 0 and 1 without a communicator.
    [[nodiscard]] int rank() const { return exchange_ ? exchange_->channel().rank() : 0; }
    [[nodiscard]] int ranks() const { return exchange_ ? exchange_->channel().ranks() : 1; }

    /// This reducer with no communicator: its calls share the stream, and stay on this rank.
    [[nodiscard]] Reducer& local() { return local_ ? *local_ : *this; }

    /// Posts the collectives of all calls so far. It waits for this rank's kernels, and never for another rank.
    /// Call it before you block on other ranks in any way but through this reducer's futures.
    void flush() {
        if (exchange_) detail::run_call(context(), "flush", [&] { exchange_->flush(); });
    }

    /// Flushes, and waits until all work on the back end's stream has ended. If a call that wrote to memory has failed
    /// with no future to say so, it throws that error, once.
    void synchronize() {
        detail::run_call(context(), "synchronize", [&] {
            if (exchange_) exchange_->flush();
            context().synchronize();
        });
    }

    /// Loads the kernels of Sumac and of every source file that includes it. CUDA otherwise loads each at its first
    /// launch, which then waits for all kernels that are running, on any stream. On `Cpu` it does nothing.
    void load_kernels() {
        detail::run_call(context(), "load_kernels", [&] { context().load_kernels("load_kernels"); });
    }

    /// Calls `start(arg)` with a `ReduceArg<Op>`; `start` launches a kernel that takes it, on `arg.stream()`.
    /// For several args in one kernel, call `launch` again inside `start`; only one of them may be global.
    /// Throws `CudaError` if the launch fails, and `KernelError` if it is on another stream. The kernel's type fixes
    /// its accuracy, so a sum that names none is refused unless the reducer's is `double_precision`.
    template <Operation Op, class Start>
    Future<ResultOf<Op>> launch(const Op& op, OneReduction shape, const Start& start) {
        return Future<ResultOf<Op>>{launch_kernel(op, {shape.blocks, 1, shape.shared_limit}, start, {})};
    }

    /// The same for several reductions, whose results come in the order of their indices.
    /// `Shape` only makes this the second choice, since nvcc lets a list with no `count` match it too.
    template <Operation Op, class Start, class Shape = ManyReductions>
    Future<std::vector<ResultOf<Op>>> launch(const Op& op, Shape shape, const Start& start) {
        return Future<std::vector<ResultOf<Op>>>{launch_kernel(op, shape, start, {})};
    }

    /// The same two, with results that stay on the device.
    template <Operation Op, class Start>
    Future<void> launch(const Op& op, OneReduction shape, const Start& start, Into<ResultOf<Op>> into) {
        return launch(op, ManyReductions{shape.blocks, 1, shape.shared_limit}, start, into);
    }

    template <Operation Op, class Start, class Shape = ManyReductions>
    Future<void> launch(const Op& op, Shape shape, const Start& start, Into<ResultOf<Op>> into) {
        return Future<void>{launch_kernel(op, shape, start, detail::Destination{into})};
    }

    /// Only to say what `op` lacks.
    template <class Op, class... Rest>
        requires(!Operation<Op>)
    Future<int> launch(const Op& /*op*/, const detail::AnyShape& /*shape*/, const Rest&... /*rest*/) {
        detail::refuse_operation<Op>();
        return {};
    }

    /// These are for Sumac's own calls. There is no exchange on one rank.
    [[nodiscard]] detail::Exchange* exchange() const { return exchange_.get(); }
    [[nodiscard]] std::weak_ptr<void> watch() { return lifetime_.watch(); }

    [[nodiscard]] Context& context() const { return *shared_context(); }

    [[nodiscard]] const std::shared_ptr<Context>& shared_context() const {
        if (!context_) throw InvalidArgument{"Reducer", "the reducer was moved from"};
        return context_;
    }

private:
    Reducer(std::shared_ptr<Context> context, ReducerOptions options)
        : context_{std::move(context)}, options_{std::move(options)} {}

    template <class Op, class Start>
    detail::FutureHandle launch_kernel(const Op& op, ManyReductions shape, const Start& start,
                                       const detail::Destination& destination) {
        static_assert(std::same_as<B, Cuda>, "sumac: launch needs a Reducer<Cuda>; on the CPU, use reduce");
        const auto here = [&](const detail::Destination& to) { return launch_here(op, shape, start, to); };
        return detail::over_ranks(*this, "launch", op, destination, here, detail::InOrder{shape.count.value});
    }

    template <class Op, class Start>
    detail::FutureHandle launch_here(const Op& op, ManyReductions shape, const Start& start,
                                     const detail::Destination& destination) {
        detail::require_named_accuracy<Op>("launch", options_.accuracy);
        detail::LaunchRequest request = detail::request_for<Op>(
            "launch", shape.blocks.value, shape.count.value,
            destination.address(context(), "launch", shape.count.value), destination.takes_records);
        // NOLINTNEXTLINE(misc-const-correctness): `shared_bytes()` marks it.
        detail::SharedReservation reservation{request.call, request.exact_sums, shape.shared_limit};
        request.columns = reservation.columns();
        request.shared_behind = reservation.behind();
        request.fences = true;
        return context().queue().launch(request, [&](const detail::LaunchParamsOf<Op>& params) {
            // NOLINTNEXTLINE(misc-const-correctness): `stream()` marks it.
            detail::LaunchCheck watch{request.call, backend().stream};
            start(ReduceArg<Op>{op, params, backend().stream});
            watch.check();
            reservation.require_asked(request.call);
        });
    }

    std::unique_ptr<detail::Exchange> exchange_;
    std::shared_ptr<Context> context_;
    ReducerOptions options_;
    std::unique_ptr<Reducer> local_;
    detail::Lifetime lifetime_;
};

}  // namespace sumac
