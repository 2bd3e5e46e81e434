// The kernels of the classic schemes.
#include "benchmarks/classic_sweeps.hpp"

#include <cstdint>
#include <stdexcept>

namespace {

constexpr int threads = 256;
constexpr int strip_rows = 32;  // that a block of `shared_rows` walks down
constexpr int points = 8;       // down a column, for a thread of `points_per_thread`

/// The middle of three neighbours in a row, and the sum of the other two.
template <class T>
struct Triple {
    T middle;
    T sides;

    __device__ static Triple at(const T* middle) { return {middle[0], middle[-1] + middle[1]}; }
};

template <class T>
__device__ T weigh(const sumac::NinePoint<T>& weights, Triple<T> above, Triple<T> level, Triple<T> below) {
    const T edges = level.sides + (above.middle + below.middle);
    return fma(weights.corner, above.sides + below.sides, fma(weights.edge, edges, weights.centre * level.middle));
}

template <class T>
__device__ void sweep_point(const ClassicSweep<T>& sweep, int row, int column) {
    if (row < 1 || row >= sweep.height - 1 || column < 1 || column >= sweep.width - 1) return;
    const std::int64_t place = (std::int64_t{row} * sweep.pitch) + column;
    const T* const in = sweep.in + place;
    sweep.out[place] =
        weigh(sweep.weights, Triple<T>::at(in - sweep.pitch), Triple<T>::at(in), Triple<T>::at(in + sweep.pitch));
}

__device__ int my_column() {
    return static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);
}

template <class T>
__global__ void thread_per_point(const ClassicSweep<T> sweep) {
    sweep_point(sweep, static_cast<int>((blockIdx.y * blockDim.y) + threadIdx.y), my_column());
}

template <class T>
__global__ void grid_stride(const ClassicSweep<T> sweep) {
    for (auto row = static_cast<int>(blockIdx.y); row < sweep.height; row += static_cast<int>(gridDim.y)) {
        sweep_point(sweep, row, my_column());
    }
}

/// Three rows roll through shared memory, so that each value is loaded once for a strip.
template <class T>
__global__ void shared_rows(const ClassicSweep<T> sweep) {
    __shared__ T rows[3][threads + 2];
    const int column = my_column();
    const auto place = static_cast<int>(threadIdx.x) + 1;
    const int top = static_cast<int>(blockIdx.y) * strip_rows;
    for (int row = top; row < min(top + strip_rows + 2, sweep.height); ++row) {
        const T* const in = sweep.in + (std::int64_t{row} * sweep.pitch);
        T* const newest = rows[row % 3];
        if (column < sweep.width) newest[place] = in[column];
        if (place == 1 && column > 0) newest[0] = in[column - 1];
        if (place == threads && column + 1 < sweep.width) newest[threads + 1] = in[column + 1];
        __syncthreads();
        if (row >= top + 2 && column >= 1 && column < sweep.width - 1) {
            const auto triple = [&](int back) { return Triple<T>::at(&rows[(row - back) % 3][place]); };
            sweep.out[(std::int64_t{row - 1} * sweep.pitch) + column] =
                weigh(sweep.weights, triple(2), triple(1), triple(0));
        }
        __syncthreads();
    }
}

template <class T>
__global__ void points_per_thread(const ClassicSweep<T> sweep) {
    const int column = my_column();
    if (column < 1 || column >= sweep.width - 1) return;
    const int top = static_cast<int>(blockIdx.y) * points;
    const auto place = [&](int k) { return (std::int64_t{min(top + k, sweep.height - 1)} * sweep.pitch) + column; };
    Triple<T> triples[points + 2];
#pragma unroll
    for (int k = 0; k < points + 2; ++k) triples[k] = Triple<T>::at(sweep.in + place(k));
#pragma unroll
    for (int k = 1; k <= points; ++k) {
        const T value = weigh(sweep.weights, triples[k - 1], triples[k], triples[k + 1]);
        if (top + k < sweep.height - 1) sweep.out[place(k)] = value;
    }
}

}  // namespace

template <class T>
void ClassicSweep<T>::queue(sumac::Cuda backend, Scheme scheme) const {
    const auto grid = [&](int columns, int rows) {
        return dim3(((width - 1) / columns) + 1, ((height - 1) / rows) + 1);
    };
    const dim3 across = grid(threads, height);
    switch (scheme) {
        case Scheme::thread_per_point: thread_per_point<<<grid(64, 4), dim3(64, 4), 0, backend.stream>>>(*this); break;
        case Scheme::grid_stride:
            grid_stride<<<dim3(across.x, (2047 / across.x) + 1), threads, 0, backend.stream>>>(*this);
            break;
        case Scheme::shared_rows: shared_rows<<<grid(threads, strip_rows), threads, 0, backend.stream>>>(*this); break;
        case Scheme::points_per_thread:
            points_per_thread<<<grid(threads, points), threads, 0, backend.stream>>>(*this);
            break;
    }
    if (cudaGetLastError() != cudaSuccess) throw std::runtime_error{"a classic sweep could not be launched"};
}

template struct ClassicSweep<float>;
template struct ClassicSweep<double>;
