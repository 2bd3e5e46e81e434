// The owner of everything that reductions on one back end and stream need.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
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
#include <sumac/detail/cuda/finish.hpp>
#include <sumac/detail/cuda/launch_check.hpp>
#include <sumac/detail/cuda/shared_reservation.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/requirements.hpp>
#include <sumac/detail/ops/unnamed_accuracy.hpp>
#include <sumac/detail/runtime/call.hpp>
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

    /// How long a silent rank is waited for before that is a `RankError`. With none, the wait has no end.
    std::optional<std::chrono::duration<double>> deadline = std::chrono::minutes{30};

    /// Goes through the communicator even if that has one rank, to test or to time it.
    bool exchange_alone = false;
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

// A namespace of its own keeps the rest of `detail` out of the lookup for a caller's functions of a `Reducer`.
namespace reducers {

/// All of a `Reducer` that is the same on both back ends. The bindings hold one of these.
class AnyReducer {
public:
    /// Moves the reducer for `local()` to the heap, in the type that the caller will want back.
    using MakeLocal = std::shared_ptr<AnyReducer> (*)(AnyReducer&&);

    AnyReducer(const AnyBackend& backend, ReducerOptions options, MakeLocal make_local);

    [[nodiscard]] const ReducerOptions& options() const { return options_; }

    /// This rank's number, and how many there are: 0 and 1 without a communicator.
    [[nodiscard]] int rank() const { return exchange_ ? exchange_->rank() : 0; }
    [[nodiscard]] int ranks() const { return exchange_ ? exchange_->ranks() : 1; }

    /// Moves the collectives in flight along, without waiting. No program needs it to be right.
    void flush();

    /// Waits until all work on the back end's stream has ended. If a call that wrote to memory has failed with no
    /// future to say so, it throws that error, once.
    void synchronize();

    /// Loads the kernels of Sumac and of every source file that includes it. CUDA otherwise loads each at its first
    /// launch, which then waits for all kernels that are running, on any stream. On `Cpu` it does nothing.
    void load_kernels();

    /// The others are for Sumac's own calls.
    [[nodiscard]] Call call(const char* name, std::optional<Destination> into = {}) const {
        return {.name = name,
                .context = *shared_context(),
                .exchange = exchange_.get(),
                .accuracy = options_.accuracy,
                .into = into};
    }

    [[nodiscard]] Exchange* exchange() const { return exchange_.get(); }
    [[nodiscard]] AnyBackend any_backend() const;
    [[nodiscard]] AnyReducer& any_local() { return local_ ? *local_ : *this; }
    [[nodiscard]] std::weak_ptr<void> watch() { return lifetime_.watch(); }

    [[nodiscard]] const std::shared_ptr<Context>& shared_context() const {
        if (!context_) throw InvalidArgument{"Reducer", "the reducer was moved from"};
        return context_;
    }

private:
    AnyReducer(std::shared_ptr<Context> context, ReducerOptions options)
        : context_{std::move(context)}, options_{std::move(options)} {}

    Exchange::Owner exchange_;  // null on one rank
    std::shared_ptr<Context> context_;
    ReducerOptions options_;
    std::shared_ptr<AnyReducer> local_;
    Lifetime lifetime_;
};

}  // namespace reducers

using reducers::AnyReducer;

template <Backend B>
using ContextOf = std::conditional_t<std::same_as<B, Cuda>, CudaContext, CpuContext>;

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
class Reducer : public detail::AnyReducer {
public:
    /// Throws `CudaError` if `B` is `Cuda` and there is no GPU. If it fails on one rank, it throws on all.
    explicit Reducer(B backend = {}, ReducerOptions options = {})
        : AnyReducer{backend, std::move(options), make_local} {}

    [[nodiscard]] B backend() const { return context().backend(); }

    /// This reducer with no communicator: its calls share the stream, and stay on this rank.
    [[nodiscard]] Reducer& local() { return static_cast<Reducer&>(any_local()); }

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
    template <Operation Op, class Start, bool AlsoToHost>
    detail::FutureIf<AlsoToHost, ResultOf<Op>> launch(const Op& op, OneReduction shape, const Start& start,
                                                      Into<ResultOf<Op>, AlsoToHost> into) {
        return detail::FutureIf<AlsoToHost, ResultOf<Op>>{
            launch_kernel(op, {shape.blocks, 1, shape.shared_limit}, start, detail::view_of(into))};
    }

    template <Operation Op, class Start, bool AlsoToHost, class Shape = ManyReductions>
    detail::FutureIf<AlsoToHost, std::vector<ResultOf<Op>>> launch(const Op& op, Shape shape, const Start& start,
                                                                   Into<ResultOf<Op>, AlsoToHost> into) {
        return detail::FutureIf<AlsoToHost, std::vector<ResultOf<Op>>>{
            launch_kernel(op, shape, start, detail::view_of(into))};
    }

    /// Only to say what `op` lacks.
    template <class Op, class... Rest>
        requires(!Operation<Op>)
    Future<int> launch(const Op& /*op*/, const detail::AnyShape& /*shape*/, const Rest&... /*rest*/) {
        detail::refuse_operation<Op>();
        return {};
    }

    /// This is for Sumac's own calls.
    [[nodiscard]] detail::ContextOf<B>& context() const {
        return static_cast<detail::ContextOf<B>&>(*shared_context());
    }

private:
    explicit Reducer(AnyReducer&& local) : AnyReducer{std::move(local)} {}

    static std::shared_ptr<AnyReducer> make_local(AnyReducer&& local) {
        return std::shared_ptr<Reducer>{new Reducer{std::move(local)}};
    }

    template <class Op, class Start>
    detail::FutureHandle launch_kernel(const Op& op, ManyReductions shape, const Start& start,
                                       std::optional<detail::Destination> into) {
        static_assert(std::same_as<B, Cuda>, "sumac: launch needs a Reducer<Cuda>; on the CPU, use reduce");
        constexpr const char* name = "launch";
        const auto here = [&](const detail::Delivery& delivery) {
            detail::require_named_accuracy<Op>(name, options().accuracy);
            // NOLINTNEXTLINE(misc-const-correctness): `shared_bytes()` marks it.
            detail::SharedReservation reservation{name, detail::Split<Op>::sums, shape.shared_limit};
            auto request = detail::scalar_request<Op>(name, shape.blocks.value, shape.count.value, delivery,
                                                      reservation.columns());
            request.shared_behind = reservation.behind();
            request.fences = true;
            return context().queue().launch(request, [&](const detail::LaunchParamsOf<Op>& params) {
                // NOLINTNEXTLINE(misc-const-correctness): `stream()` marks it.
                detail::LaunchCheck launched{name, backend().stream};
                start(ReduceArg<Op>{op, params, backend().stream});
                launched.check();
                reservation.require_asked(name);
            });
        };
        return detail::run_reduction_on(context(), call(name, into), op, here, detail::InOrder{shape.count.value});
    }
};

}  // namespace sumac
