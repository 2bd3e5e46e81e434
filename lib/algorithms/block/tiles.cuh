// The two ways in which a warp multiplies a few vectors by a few others, in double.
//
// A tile is `rows` vectors by `columns`. At each step a lane holds 16 bytes from each of `row_loads` and `column_loads`
// of them, and `lanes_along` lanes hold consecutive bytes of the same one. A batch of `depth` steps is loaded in
// `stages` parts, each as soon as its registers are free. `resident` blocks fit a multiprocessor.
#pragma once

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/scalar.hpp>

namespace sumac::detail {

/// Two consecutive reals of a vector, which are the parts of an element if that is complex.
using Pair = Parts<double>;

/// With y, it gives the imaginary part of conj(x) y in the way that y itself gives the real part.
__device__ inline Pair turned(Pair y, int part) {
    return part == 0 ? y : Pair{y.imag, -y.real};
}

/// Each lane has its own sums of every pair of vectors.
template <int PartsInEach, int Rows, int Columns>
struct RegisterTile {
    static constexpr int rows = Rows;
    static constexpr int columns = Columns;
    static constexpr int row_loads = Rows;
    static constexpr int column_loads = Columns;
    static constexpr int lanes_along = 32;
    static constexpr int depth = 1;
    static constexpr int resident = 2;
    static constexpr int stages = 1;

    static constexpr int count = Rows * Columns * PartsInEach;
    static_assert(32 % count == 0);

    double sums[count] = {};

    __device__ static int vector_of(int load, int /*lane*/) { return load; }

    __device__ void add(const Pair (&a)[row_loads], const Pair (&b)[column_loads]) {
#pragma unroll
        for (int k = 0; k < count; ++k) {
            const Pair x = a[k / PartsInEach / Columns];
            const Pair y = turned(b[k / PartsInEach % Columns], k % PartsInEach);
            sums[k] = fused(x.imag, y.imag, fused(x.real, y.real, sums[k]));
        }
    }

    /// The whole warp calls it once, before `each`. At each step a lane gives half its sums away, so that one is left.
    template <int Distance = 16>
    __device__ void join_lanes() {
        constexpr int half = count * Distance / 32;
        const bool upper = (threadIdx.x & Distance) != 0;
        if constexpr (half == 0) {
            sums[0] += __shfl_xor_sync(~0U, sums[0], Distance);
        } else {
#pragma unroll
            for (int k = 0; k < half; ++k) {
                const double low = sums[k];
                const double high = sums[k + half];
                sums[k] = (upper ? high : low) + __shfl_xor_sync(~0U, upper ? low : high, Distance);
            }
        }
        if constexpr (Distance > 1) join_lanes<Distance / 2>();
    }

    /// Calls `visit(row, column, part, sum)` in one lane for each sum.
    template <class Visit>
    __device__ void each(int lane, const Visit& visit) const {
        const int k = lane / (32 / count);
        if (lane % (32 / count) == 0)
            visit(k / PartsInEach / Columns, k / PartsInEach % Columns, k % PartsInEach, sums[0]);
    }
};

/// The tensor cores have the sums, in fragments of 16 by 8. A dot takes its terms in any order, so each lane's own
/// two reals serve as its share of a fragment, straight from memory.
template <int PartsInEach, int Rows, int Columns>
struct TensorTile {
    static constexpr int rows = Rows;
    static constexpr int columns = Columns;
    static constexpr int row_loads = Rows / 8;
    static constexpr int column_loads = Columns / 8;
    static constexpr int lanes_along = 4;
    static constexpr int depth = 4;
    static constexpr int resident = Rows * Columns > 256 ? 1 : 2;
    static constexpr int stages = Rows * Columns > 512 ? 2 : 1;

    double sums[row_loads][column_loads][PartsInEach][2] = {};

    __device__ static int vector_of(int load, int lane) { return (load * 8) + (lane / lanes_along); }

    __device__ void add(const Pair (&a)[row_loads], const Pair (&b)[column_loads]) {
        for (int i = 0; i < row_loads; i += 2) {
            for (int j = 0; j < column_loads; ++j) {
                for (int part = 0; part < PartsInEach; ++part) {
                    multiply(sums[i][j][part], sums[i + 1][j][part], a[i], a[i + 1], turned(b[j], part));
                }
            }
        }
    }

    __device__ static void join_lanes() {}

    template <class Visit>
    __device__ void each(int lane, const Visit& visit) const {
#pragma unroll
        for (int k = 0; k < row_loads * column_loads * PartsInEach * 2; ++k) {
            const int part = k / 2 % PartsInEach;
            const int j = k / 2 / PartsInEach % column_loads;
            const int i = k / 2 / PartsInEach / column_loads;
            const int column = (j * 8) + (lane % lanes_along * 2) + (k % 2);
            visit(vector_of(i, lane), column, part, sums[i][j][part][k % 2]);
        }
    }

private:
    // NOLINTNEXTLINE(readability-non-const-parameter)
    __device__ static void multiply([[maybe_unused]] double (&top)[2], [[maybe_unused]] double (&bottom)[2],
                                    [[maybe_unused]] Pair upper, [[maybe_unused]] Pair lower, [[maybe_unused]] Pair b) {
#if __CUDA_ARCH__ >= 900
        asm volatile(
            "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, "
            "%2, %3};"
            : "+d"(top[0]), "+d"(top[1]), "+d"(bottom[0]), "+d"(bottom[1])
            : "d"(upper.real), "d"(lower.real), "d"(upper.imag), "d"(lower.imag), "d"(b.real), "d"(b.imag));
#elif __CUDA_ARCH__ >= 800
        const auto quarter = [](double (&sum)[2], double left, double right) {
            asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                         : "+d"(sum[0]), "+d"(sum[1])
                         : "d"(left), "d"(right));
        };
        quarter(top, upper.real, b.real);
        quarter(bottom, lower.real, b.real);
        quarter(top, upper.imag, b.imag);
        quarter(bottom, lower.imag, b.imag);
#else
        __trap();  // the host gives such code no tensor tile
#endif
    }
};

}  // namespace sumac::detail
