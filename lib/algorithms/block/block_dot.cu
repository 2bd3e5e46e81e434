// Checks a block dot or a Gram matrix, and passes it to the code for its back end and accuracy.
#include "algorithms/block/dot.hpp"
#include "algorithms/vectors.hpp"

namespace sumac::detail {

template <Accuracy A>
FutureHandle start_dots(const Call& call, const VectorView& first, const DotProblem& problem,
                        const Delivery& delivery) {
#ifdef SUMAC_WITH_CUDA
    if (call.context.is_gpu()) {
        if (A != Accuracy::double_precision) return multiply_accurately(call, first, problem, delivery);
        return multiply_tiles(static_cast<CudaContext&>(call.context), call.name, first.type, problem, delivery);
    }
#endif
    auto& context = static_cast<CpuContext&>(call.context);
    return with_scalar(call, first, [&]<class T>(Tag<T>) {
        const DotTable<T> table{problem};
        const TableShape shape = table.shape();
        if constexpr (A == Accuracy::double_precision) {
            return context.deliver(
                call.name, delivery, delivery.count(shape.width, shape.results) * sizeof(double),
                [&](const HostWriter& writer) { multiply_tiles<T>(context, problem, writer, widest_instructions()); });
        } else {
            return reduce_table(context, call.name, shape, Sum<double, A>{}, table, delivery);
        }
    });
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
            return start_dots<chosen>(call, xs.vectors[0], {pairs, n, pass_addresses(call, xs, others)}, delivery);
        };
        return run_reduction(call, Sum<double, chosen>{}, start, DotLayout{pairs, parts});
    });
}

}  // namespace sumac::detail
