// Block dots as a table of sums, written once for both back ends. Plain ones on the GPU have a faster kernel.
#pragma once

#include <cmath>
#include <cstdint>

#include <sumac/accumulate/table.hpp>
#include <sumac/block_dot.hpp>

#include "blas/calls.hpp"
#include "blas/elements.hpp"
#include "block/lists.hpp"

namespace sumac::detail {

/// A checked call. A Gram matrix has only the addresses of the xs.
struct DotProblem {
    Addresses vectors;
    std::int64_t n;
    int xs;
    int ys;
    bool hermitian;

    [[nodiscard]] SUMAC_HOST_DEVICE int first_y() const { return hermitian ? 0 : xs; }

    /// Delivers the real or imaginary part of dot (i, j), and of its mirror image if it has one.
    template <int PartsInEach, class Outlet>
    SUMAC_HOST_DEVICE void deliver(const Outlet& outlet, int i, int j, int part, double sum) const {
        if (hermitian && i > j) return;
        if (hermitian && i == j && part == 1) sum = 0;
        SUMAC_ROLLED
        for (int place = (i * ys) + j;; sum = part == 1 ? -sum : sum) {
            outlet((place * PartsInEach) + part, canonical(sum));
            if (!hermitian || place == (j * ys) + i) return;
            place = (j * ys) + i;
        }
    }
};

/// Each part of each dot is a column, of real terms.
template <class T>
struct DotTable {
    DotProblem problem;

    struct Column : TableColumn {
        const DotProblem& problem;
        const Element<T>* x;
        const Element<T>* y;
        int i;
        int j;
        int part;

        SUMAC_HOST_DEVICE auto operator()(std::int64_t index) const {
            if constexpr (Complex<T>) {
                const Element<T> z = y[index];
                return RealProduct<RealOf<T>>{x[index], {part == 0 ? z.real : z.imag, part == 0 ? z.imag : -z.real}};
            } else {
                return Product{x[index], y[index]};
            }
        }

        template <class Outlet>
        SUMAC_HOST_DEVICE void deliver(const Outlet& outlet, std::int64_t /*index*/, double sum) const {
            problem.deliver<parts_in<T>>(outlet, i, j, part, sum);
        }
    };

    [[nodiscard]] TableShape shape() const {
        const std::int64_t all = std::int64_t{problem.xs} * problem.ys;
        const std::int64_t pairs = problem.hermitian ? (all + problem.xs) / 2 : all;
        return {.width = pairs * parts_in<T>, .n = problem.n, .side_by_side = 4, .results = all * parts_in<T>};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Column column(std::int64_t /*group*/, int k) const {
        const auto vector = [&](int index) { return static_cast<const Element<T>*>(problem.vectors.data()[index]); };
        const int pair = k / parts_in<T>;
        // The triangle goes column by column.
        const int j = problem.hermitian ? static_cast<int>((::sqrt((8.0 * pair) + 1) - 1) / 2) : pair % problem.ys;
        const int i = problem.hermitian ? pair - (j * (j + 1) / 2) : pair / problem.ys;
        return {{problem.n}, problem, vector(i), vector(problem.first_y() + j), i, j, k % parts_in<T>};
    }
};

/// The call in `double_precision`, on the GPU. Its results are doubles, and go to `address` unless that is null.
template <class T>
Ticket multiply_tiles(CudaContext& context, const char* call, const DotProblem& problem, void* address);

template <Accuracy A, class Context, class T>
Ticket run_dots(Context& context, const char* call, const DotTable<T>& table, const Destination& parts) {
    const TableShape shape = table.shape();
    if constexpr (std::same_as<Context, CudaContext> && A == Accuracy::double_precision) {
        return multiply_tiles<T>(context, call, table.problem, parts.address(context, call, shape.results));
    } else {
        return reduce_table(context, call, shape, Sum<double, A>{}, table, parts);
    }
}

template <Backend B, class T>
Ticket CompiledBlockDot<B, T>::run(Reducer<B>& reducer, const char* call, const List& xs, const List* ys,
                                   const Request& request) {
    auto& context = reducer.context();
    const List& right = ys != nullptr ? *ys : xs;
    const std::int64_t n = require_one_size(call, xs, right);
    const Destination parts = request.destination.in_parts<T>(context, call, xs.count() * right.count());
    const List none{""};
    const List& others = ys != nullptr ? *ys : none;
    require_lists(context, call, xs, others, parts);
    const DotTable<T> table{{pass_addresses(context, call, xs, others), n, static_cast<int>(xs.count()),
                             static_cast<int>(right.count()), ys == nullptr}};
    if (table.shape().results == 0) return context.ledger().nothing(call);
    return with_accuracy(request.accuracy, [&](auto accuracy) {
        return run_dots<decltype(accuracy)::value>(context, call, table, parts);
    });
}

}  // namespace sumac::detail
