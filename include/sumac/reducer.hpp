// The owner of everything that reductions on one back end and stream need.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include <sumac/accumulate/operation.hpp>
#include <sumac/accuracy.hpp>
#include <sumac/backend.hpp>
#include <sumac/completion.hpp>
#include <sumac/cpu/context.hpp>
#include <sumac/cuda/context.hpp>
#include <sumac/cuda/shared_claim.hpp>
#include <sumac/error.hpp>
#include <sumac/future.hpp>
#include <sumac/range.hpp>

namespace sumac {

template <Operation Op>
class ReduceArg;

struct ReducerOptions {
    Accuracy accuracy = Accuracy::double_precision;  ///< For compiled calls that name none.
    Completion completion = Completion::atomic;
};

namespace detail {

/// A number of any integer type. It has no default, so a designated initialiser cannot leave it out.
struct Given {
    std::int64_t value;

    template <std::integral T>
    Given(T number) : value{static_cast<std::int64_t>(number)} {}  // NOLINT(google-explicit-constructor)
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
/// time; separate reducers are independent. The destructor waits for the calls in flight.
template <Backend B>
class Reducer {
public:
    using Context = std::conditional_t<std::same_as<B, Cuda>, detail::CudaContext, detail::CpuContext>;

    /// Throws `CudaError` if `B` is `Cuda` and there is no GPU.
    explicit Reducer(B backend = {}, ReducerOptions options = {})
        : context_{std::make_unique<Context>(backend, options.completion)}, options_{options} {}

    [[nodiscard]] B backend() const { return context().backend(); }
    [[nodiscard]] ReducerOptions options() const { return options_; }

    /// Waits until all work on the back end's stream has ended.
    void synchronize() { context().synchronize(); }

    /// Calls `start(arg)` with a `ReduceArg<Op>`; `start` launches a kernel that takes it, on `arg.stream()`.
    /// For several args in one kernel, call `launch` again inside `start`. Throws `CudaError` if the launch fails.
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

    /// For Sumac's own calls.
    [[nodiscard]] Context& context() const {
        if (!context_) throw InvalidArgument{"Reducer", "the reducer was moved from"};
        return *context_;
    }

private:
    template <class Op, class Start>
    detail::Ticket launch_kernel(const Op& op, ManyReductions shape, const Start& start,
                                 const detail::Destination& destination) {
        static_assert(std::same_as<B, Cuda>, "sumac: launch needs a Reducer<Cuda>; on the CPU, use reduce");
        detail::Demand demand = detail::demand<Op>("launch", shape.blocks.value, shape.count.value,
                                                   destination.address(context(), "launch", shape.count.value));
        // NOLINTNEXTLINE(misc-const-correctness): `shared_bytes()` marks it.
        detail::SharedClaim claim{demand.call, demand.exact_sums, shape.shared_limit};
        demand.columns = claim.columns();
        demand.shared_behind = claim.behind();
        return context().launch(demand, [&](const detail::RouteOf<Op>& route) {
            const detail::LaunchWatch watch;
            start(ReduceArg<Op>{op, route, backend().stream});
            watch.check(demand.call);
            claim.require_asked(demand.call);
        });
    }

    std::unique_ptr<Context> context_;
    ReducerOptions options_;
};

}  // namespace sumac
