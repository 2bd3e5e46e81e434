// Block dots and Gram matrices, as a table of sums, or on the GPU in `double_precision` by a faster kernel.
#include "algorithms/block/dot.hpp"
#include "algorithms/vectors.hpp"

namespace sumac::detail {

template <Accuracy A, class Context, class T>
FutureHandle start_dots(Context& context, const char* call, const DotTable<T>& table, const Delivery& delivery) {
    if constexpr (std::same_as<Context, CudaContext> && A == Accuracy::double_precision) {
        return multiply_tiles(context, call, type_of<T>(), table.problem, delivery);
    } else {
        return reduce_table(context, call, table.shape(), Sum<double, A>{}, table, delivery);
    }
}

FutureHandle entry::block_dot(const Call& call, const ListView& xs, const ListView* ys) {
    const ListView& right = ys != nullptr ? *ys : xs;
    const ListView none{"", xs.type};
    const ListView& others = ys != nullptr ? *ys : none;
    require_pairs(call.name, xs, right);
    const DotPairs pairs{static_cast<int>(xs.count()), static_cast<int>(right.count()), ys == nullptr};
    const int parts = require_type(call.name, xs.name, xs.type, scalar_types).parts;

    return with_accuracy(call.accuracy, [&](auto accuracy) {
        constexpr Accuracy chosen = decltype(accuracy)::value;
        const auto start = [&](const Delivery& delivery) {
            const std::int64_t n = require_alike(call.name, xs, right);
            require_lists(call, xs, others, delivery);
            if (pairs.all() == 0) return call.context.queue().nothing(call.name);
            const DotProblem problem{pairs, n, pass_addresses(call, xs, others)};
            return with_scalar(call, xs.vectors[0], [&]<class T>(Tag<T>) {
                return with_backend(call, [&](auto& context) {
                    return start_dots<chosen>(context, call.name, DotTable<T>{problem}, delivery);
                });
            });
        };
        return run_reduction(call, Sum<double, chosen>{}, start, DotLayout{pairs, parts});
    });
}

}  // namespace sumac::detail
