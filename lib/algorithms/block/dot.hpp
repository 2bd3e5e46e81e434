// The dots of a call to `block_dot` or `gram`, as a table of sums.
#pragma once

#include <cmath>
#include <cstdint>

#include <sumac/block_dot.hpp>
#include <sumac/detail/cpu/context.hpp>
#include <sumac/detail/ops/table.hpp>

#include "algorithms/block/lists.hpp"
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

    [[nodiscard]] SUMAC_HOST_DEVICE int number_of(int i, int j) const {
        return hermitian ? before_column(j) + i : (i * ys) + j;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Pair pair(int number) const {
        const int j = hermitian ? static_cast<int>((::sqrt((8.0 * number) + 1) - 1) / 2) : number % ys;
        return {hermitian ? number - before_column(j) : number / ys, j};
    }

    /// Delivers the real or imaginary part of dot (i, j), and of its mirror image if it has one.
    template <int PartsInEach, class Writer>
    SUMAC_HOST_DEVICE void deliver(const Writer& writer, int i, int j, int part, double sum) const {
        if (hermitian && i == j && part == 1) sum = 0;
        SUMAC_ROLLED
        for (int place = (i * ys) + j;; sum = part == 1 ? -sum : sum) {
            writer.write((place * PartsInEach) + part, canonical(sum));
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
    std::int64_t row = pairs.ys;

    [[nodiscard]] std::int64_t results() const { return pairs.all() * parts; }

    template <class Writer>
    SUMAC_HOST_DEVICE void deliver(const Writer& writer, std::int64_t record, double sum) const {
        const auto [i, j] = pairs.pair(static_cast<int>(record / parts));
        parts == 1 ? pairs.deliver<1>(writer, i, j, 0, sum)
                   : pairs.deliver<2>(writer, i, j, static_cast<int>(record % 2), sum);
    }
};

/// The layout of one part of dot (i, j).
template <int PartsInEach>
struct DotPlace {
    const DotPairs& pairs;
    int i;
    int j;
    int part;

    template <class Writer>
    SUMAC_HOST_DEVICE void deliver(const Writer& writer, std::int64_t /*index*/, double sum) const {
        pairs.deliver<PartsInEach>(writer, i, j, part, sum);
    }
};

/// Each part of each dot is a column, of real terms.
template <class T>
struct DotTable {
    DotProblem problem;

    struct Column : DotPlace<parts_in<T>> {
        std::int64_t n;
        const Element<T>* x;
        const Element<T>* y;

        SUMAC_HOST_DEVICE auto operator()(std::int64_t index) const {
            if constexpr (Complex<T>) {
                const Element<T> z = y[index];
                return RealProduct<RealOf<T>>{x[index],
                                              {this->part == 0 ? z.real : z.imag, this->part == 0 ? z.imag : -z.real}};
            } else {
                return Product{x[index], y[index]};
            }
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
        return {{problem, i, j, k % parts_in<T>}, problem.n, vector(i), vector(problem.first_y() + j)};
    }
};

/// The call in `double_precision` on the GPU, for vectors of `type`.
FutureHandle multiply_tiles(CudaContext& context, const char* call, Type type, const DotProblem& problem,
                            const Delivery& delivery);

/// The same on the CPU. `instructions` change no bit.
template <class T>
void multiply_tiles(CpuContext& context, const DotProblem& problem, const HostWriter& writer,
                    Instructions instructions);

/// The call in a higher accuracy on the GPU, for vectors like `first`.
FutureHandle multiply_accurately(const Call& call, const VectorView& first, const DotProblem& problem,
                                 const Delivery& delivery);

}  // namespace sumac::detail
