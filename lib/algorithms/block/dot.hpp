// Block dots as a table of sums, written once for both back ends. Plain ones on the GPU have a faster kernel.
#pragma once

#include <cmath>
#include <cstdint>

#include <sumac/block_dot.hpp>
#include <sumac/detail/ops/table.hpp>

#include "algorithms/block/lists.hpp"
#include "algorithms/dispatch.hpp"
#include "algorithms/elements.hpp"

namespace sumac::detail {

/// The dots of a call, and their order as columns: row after row, or the upper triangle column after column.
struct DotPairs {
    int xs;
    int ys;
    bool hermitian;

    struct Pair {
        int i;
        int j;
    };

    [[nodiscard]] std::int64_t all() const { return std::int64_t{xs} * ys; }
    [[nodiscard]] std::int64_t count() const { return hermitian ? (all() + xs) / 2 : all(); }
    SUMAC_HOST_DEVICE static int before_column(int j) { return j * (j + 1) / 2; }

    [[nodiscard]] SUMAC_HOST_DEVICE Pair pair(int number) const {
        const int j = hermitian ? static_cast<int>((::sqrt((8.0 * number) + 1) - 1) / 2) : number % ys;
        return {hermitian ? number - before_column(j) : number / ys, j};
    }

    /// Delivers the real or imaginary part of dot (i, j), and of its mirror image if it has one.
    template <int PartsInEach, class ResultWriter>
    SUMAC_HOST_DEVICE void deliver(const ResultWriter& writer, int i, int j, int part, double sum) const {
        if (hermitian && i > j) return;
        if (hermitian && i == j && part == 1) sum = 0;
        SUMAC_ROLLED
        for (int place = (i * ys) + j;; sum = part == 1 ? -sum : sum) {
            writer((place * PartsInEach) + part, canonical(sum));
            if (!hermitian || place == (j * ys) + i) return;
            place = (j * ys) + i;
        }
    }
};

/// A checked call. A Gram matrix has only the addresses of the xs.
struct DotProblem : DotPairs {
    std::int64_t n;
    Addresses vectors;

    [[nodiscard]] SUMAC_HOST_DEVICE int first_y() const { return hermitian ? 0 : xs; }
};

/// Where the results of the records go, once the ranks have merged them.
struct DotLayout {
    DotPairs pairs;
    int parts;
    std::int64_t records = pairs.count() * parts;
    std::int64_t first = 0;

    [[nodiscard]] std::int64_t results() const { return pairs.all() * parts; }

    void deliver(const HostWriter<double>& writer, std::int64_t record, double sum) const {
        const auto [i, j] = pairs.pair(static_cast<int>(record / parts));
        parts == 1 ? pairs.deliver<1>(writer, i, j, 0, sum)
                   : pairs.deliver<2>(writer, i, j, static_cast<int>(record % 2), sum);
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

        template <class ResultWriter>
        SUMAC_HOST_DEVICE void deliver(const ResultWriter& writer, std::int64_t /*index*/, double sum) const {
            problem.deliver<parts_in<T>>(writer, i, j, part, sum);
        }
    };

    [[nodiscard]] TableShape shape() const {
        return {.width = problem.count() * parts_in<T>,
                .n = problem.n,
                .side_by_side = 4,
                .results = problem.all() * parts_in<T>};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Column column(std::int64_t /*group*/, int k) const {
        const auto vector = [&](int index) { return static_cast<const Element<T>*>(problem.vectors.data()[index]); };
        const auto [i, j] = problem.pair(k / parts_in<T>);
        return {{problem.n}, problem, vector(i), vector(problem.first_y() + j), i, j, k % parts_in<T>};
    }
};

/// The call in `double_precision`, on the GPU. Its results are doubles.
template <class T>
FutureHandle multiply_tiles(CudaContext& context, const char* call, const DotProblem& problem,
                            const Destination& parts);

template <Accuracy A, class Context, class T>
FutureHandle run_dots(Context& context, const char* call, const DotTable<T>& table, const Destination& parts) {
    if constexpr (std::same_as<Context, CudaContext> && A == Accuracy::double_precision) {
        return multiply_tiles<T>(context, call, table.problem, parts);
    } else {
        return reduce_table(context, call, table.shape(), Sum<double, A>{}, table, parts);
    }
}

template <Backend B, class T>
FutureHandle CompiledBlockDot<B, T>::run(Reducer<B>& reducer, const char* call, const List& xs, const List* ys,
                                         const Request& request) {
    auto& context = reducer.context();
    const List& right = ys != nullptr ? *ys : xs;
    require_pairs(call, xs, right);
    const DotPairs pairs{static_cast<int>(xs.count()), static_cast<int>(right.count()), ys == nullptr};
    const List none{""};
    const List& others = ys != nullptr ? *ys : none;
    return with_accuracy(request.accuracy, [&](auto accuracy) {
        constexpr Accuracy chosen = decltype(accuracy)::value;
        const auto here = [&](const Destination& to) {
            const std::int64_t n = require_one_size(call, xs, right);
            const Destination parts = to.in_parts<T>(context, call, pairs.all());
            require_lists(context, call, xs, others, parts);
            const DotTable<T> table{{pairs, n, pass_addresses(context, call, xs, others)}};
            return pairs.all() == 0 ? context.queue().nothing(call) : run_dots<chosen>(context, call, table, parts);
        };
        return over_ranks(reducer, call, Sum<double, chosen>{}, request.destination, here,
                          DotLayout{pairs, parts_in<T>});
    });
}

}  // namespace sumac::detail
