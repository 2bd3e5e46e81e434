// The GPU's block update: its kernel, and the rule that shapes its tiles.
#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <cuda/cmath>

#include <sumac/detail/cuda/module.cuh>
#include <sumac/detail/cuda/pack.cuh>

#include "algorithms/block/lists.hpp"
#include "algorithms/block/update.hpp"
#include "algorithms/elements.hpp"
#include "cuda/runtime.hpp"

namespace sumac::detail {
namespace {

constexpr int warps = 8;
constexpr int threads = 32 * warps;
constexpr int run_bytes = 1024;  // a warp takes this much of each vector
constexpr int most_columns = 8;  // and this many ys
constexpr int most_staged = 64;  // a block holds this many runs of xs at a time

/// The blocks that a multiprocessor has registers for.
constexpr int resident_blocks(int columns) {
    return columns == most_columns ? 2 : 3;
}

/// A block's tile is `1 << run_shift` runs of a panel of ys, which `1 << column_shift` warps divide among them.
struct TileShape {
    int columns;  // in a warp
    int column_shift;
    int run_shift;
    int depth;  // the xs that are staged together

    [[nodiscard]] __host__ __device__ int panel() const { return columns << column_shift; }
};

struct UpdateParams {
    using Vectors = InlineArray<const void*, 128>;

    TileShape tile;
    int xs;
    int ys;
    std::int64_t begin;  // the launch takes the reals from here up to `end`
    std::int64_t end;
    void* held;           // null, or where the new ys wait until every panel has read the xs
    CoefficientMatrix a;  // null if it is in `few`
    Vectors vectors;
    double few[256];

    /// It takes the same indices as the y itself.
    template <class T>
    [[nodiscard]] __device__ T* held_y(int j) const {
        return static_cast<T*>(held) + ((j * (end - begin)) - begin);
    }
};

/// `vector + at`, hidden from the compiler, which would otherwise work out the address of each later element anew.
template <class T>
__device__ T* element_at(T* vector, std::int64_t at) {
    vector += at;
    asm("" : "+l"(vector));
    __builtin_assume(__isGlobal(vector));
    return vector;
}

/// Starts a copy to shared memory, which takes no register while it is in flight.
template <class T>
__device__ void stage(unsigned to, const T* from) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(sizeof(T)) : "memory");
#else
    *static_cast<T*>(__cvta_shared_to_generic(to)) = *from;
#endif
}

__device__ void await_staged() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

/// A lane's sums: every 32nd real of one run, in `Columns` ys. So any alignment gives coalesced accesses.
template <class U, int Columns>
struct LaneTile {
    using T = RealOf<U>;
    static constexpr int parts = parts_in<U>;
    static constexpr int run = run_bytes / sizeof(T);
    static constexpr int rows = run / 32;

    struct alignas(Columns * sizeof(U) < 16 ? Columns * sizeof(U) : 16) Factors {
        T of[Columns][parts];
    };

    T sums[Columns][rows];

    /// Calls `visit(row, offset)` for those of the lane's reals whose offsets from its first are below `length`.
    template <class Visit>
    __device__ static void each_row(int length, const Visit& visit) {
#pragma unroll
        for (int row = 0; row < rows; ++row) {
            if (row * 32 < length) visit(row, row * 32);
        }
    }

    /// Adds the terms of one staged run.
    __device__ void add(const T* x, const Factors a) {
        const int lane = static_cast<int>(threadIdx.x % 32);
        if constexpr (Complex<U>) {
            T turned[rows];
#pragma unroll
            for (int row = 0; row < rows; ++row) turned[row] = x[(lane ^ 1) + (row * 32)] * T(lane % 2 == 0 ? -1 : 1);
#pragma unroll
            for (int j = 0; j < Columns; ++j) {
                if (a.of[j][1] == 0) continue;
#pragma unroll
                for (int row = 0; row < rows; ++row) sums[j][row] = times_plus(a.of[j][1], turned[row], sums[j][row]);
            }
        }
#pragma unroll
        for (int row = 0; row < rows; ++row) {
            const T own = x[lane + (row * 32)];
#pragma unroll
            for (int j = 0; j < Columns; ++j) sums[j][row] = times_plus(a.of[j][0], own, sums[j][row]);
        }
    }
};

/// One block's work on one panel of ys. Its shared memory has `depth` rows of coefficients, and then their xs.
template <class U, int Columns>
struct PanelUpdate {
    using Tile = LaneTile<U, Columns>;
    using T = RealOf<U>;

    const UpdateParams& params;
    const T** xs;
    T** ys;
    T* factors;
    const TileShape& shape = params.tile;
    int width = shape.panel() * Tile::parts;
    T* staged = factors + (shape.depth * width);
    int warp = static_cast<int>(threadIdx.x / 32);
    int lane = static_cast<int>(threadIdx.x % 32);
    int left = static_cast<int>(blockIdx.y) * shape.panel();

    /// The reals from `at` to the end of the launch, or a run's if there are more.
    [[nodiscard]] __device__ int length_at(std::int64_t at) const {
        return params.end - at < Tile::run ? static_cast<int>(params.end - at) : Tile::run;
    }

    template <class Pointer>
    __device__ void load_addresses(Pointer* to, int first, int count) const {
        if (static_cast<int>(threadIdx.x) < count)
            to[threadIdx.x] = static_cast<Pointer>(const_cast<void*>(params.vectors.data()[first + threadIdx.x]));
    }

    __device__ void load_factors(int top, int count) const {
        CoefficientMatrix a = params.a;
        if (a.first == nullptr) a.first = params.few;
        const int place = static_cast<int>(threadIdx.x) & (width - 1);
        const int j = min(left + (place / Tile::parts), params.ys - 1);
        const int shift = __ffs(width) - 1;
#pragma unroll 4
        for (int i = static_cast<int>(threadIdx.x) >> shift; i < count; i += threads >> shift) {
            factors[(i * width) + place] = a.part<T>(((top + i) * params.ys) + j, place % Tile::parts);
        }
    }

    __device__ void stage_xs(std::int64_t begin, int count) const {
        const std::int64_t at = begin + ((warp & ((1 << shape.run_shift) - 1)) * Tile::run) + lane;
        const int length = length_at(at);
        auto to = static_cast<unsigned>(__cvta_generic_to_shared(staged + (warp * Tile::run) + lane));
#pragma unroll 2
        for (int k = warp; k < count << shape.run_shift; k += warps, to += warps * run_bytes) {
            const T* const from = element_at(xs[k >> shape.run_shift], at);
            Tile::each_row(length, [&](int /*row*/, int e) { stage(to + (e * sizeof(T)), from + e); });
        }
    }

    __device__ void update_tile(std::int64_t begin, bool is_first) const {
        const int run = warp >> shape.column_shift;
        const int column = (warp & ((1 << shape.column_shift) - 1)) * Columns;
        const int columns = run >> shape.run_shift == 0 ? params.ys - left - column : 0;
        const std::int64_t at = begin + (run * Tile::run) + lane;
        const int length = length_at(at);
        const bool reloads = is_first || params.xs > shape.depth;
        Tile tile{};
        for (int top = 0; top < params.xs; top += shape.depth) {
            const int count = min(shape.depth, params.xs - top);
            if (reloads) load_addresses(xs, top, count);
            __syncthreads();
            stage_xs(begin, count);
#pragma unroll
            for (int j = 0; j < Columns; ++j) {
                if (top != 0 || j >= columns) break;
                const T* const y = element_at(ys[column + j], at);
                Tile::each_row(length, [&](int row, int e) { tile.sums[j][row] = y[e]; });
            }
            if (reloads) load_factors(top, count);
            await_staged();
            if (columns <= 0) continue;
            const T* x = staged + (run * Tile::run);
            const T* a = factors + (column * Tile::parts);
#pragma unroll 4 / Tile::parts
            for (int i = 0; i < count; ++i, x += Tile::run << shape.run_shift, a += width) {
                tile.add(x, *reinterpret_cast<const typename Tile::Factors*>(a));
            }
        }
#pragma unroll
        for (int j = 0; j < Columns; ++j) {
            if (j >= columns) break;
            T* const y = element_at(params.held != nullptr ? params.held_y<T>(left + column + j) : ys[column + j], at);
            Tile::each_row(length, [&](int row, int e) { y[e] = tile.sums[j][row]; });
        }
    }
};

template <class U, int Columns, int Resident = resident_blocks(Columns)>
__global__ void __launch_bounds__(threads, Resident) update_kernel(const __grid_constant__ UpdateParams params) {
    using T = RealOf<U>;
    extern __shared__ uint4 tile_memory[];
    __shared__ const T* xs[most_staged];
    __shared__ T* ys[warps * Columns];
    const PanelUpdate<U, Columns> panel{params, xs, ys, reinterpret_cast<T*>(tile_memory)};
    wait_for_dependencies();
    panel.load_addresses(ys, params.xs + panel.left, min(params.tile.panel(), params.ys - panel.left));
    const std::int64_t length = LaneTile<U, Columns>::run << params.tile.run_shift;
    const std::int64_t first = params.begin + (blockIdx.x * length);
    for (std::int64_t begin = first; begin < params.end; begin += gridDim.x * length) {
        panel.update_tile(begin, begin == first);
    }
}

/// Copies the held ys to their places. Each row of the grid takes one.
template <class T>
__global__ void release_kernel(const __grid_constant__ UpdateParams params) {
    const std::int64_t e = params.begin + (std::int64_t{blockIdx.x} * threads) + threadIdx.x;
    T* const y = static_cast<T*>(const_cast<void*>(params.vectors.data()[params.xs + blockIdx.y]));
    if (e < params.end) y[e] = params.held_y<T>(blockIdx.y)[e];
}

int ceil_log2(int count) {
    return std::bit_width(static_cast<unsigned>(count - 1));
}

/// Takes as many runs as there is room to stage, while every multiprocessor gets work, and spreads the ys over the
/// warps that are left. Vectors too short for that get narrow panels instead, which repeat the reading of the xs.
TileShape choose_tile(int xs, int ys, std::int64_t runs, int multiprocessors, bool in_place) {
    const int most_column_shift = ceil_log2(warps);
    const int y_shift = ceil_log2(ys);
    int run_shift = 0;
    for (int more = 2; more <= warps; more *= 2) {
        if (xs * more <= most_staged && ys * more <= warps * most_columns &&
            runs >= std::int64_t{more} * multiprocessors)
            ++run_shift;
    }
    const int column_shift = std::min(y_shift, most_column_shift - run_shift);
    TileShape tile{std::min(1 << (y_shift - column_shift), most_columns), column_shift, run_shift, 0};
    while (!in_place && tile.columns > 1 && runs * cuda::ceil_div(ys, tile.panel()) * 2 < multiprocessors)
        tile.columns /= 2;
    return tile;
}

/// Gives `params` the addresses, the coefficients of `parts` parts and `held_bytes` of memory. A call with few vectors
/// needs no workspace, and so no copy.
void pass_operands(CudaContext& context, const BlockUpdate& update, int parts, std::size_t held_bytes,
                   UpdateParams& params) {
    const int reals = params.xs * params.ys * parts;
    const std::vector<const void*> addresses = addresses_of(update.xs, update.ys);
    const std::size_t address_bytes = UpdateParams::Vectors::fits(addresses) ? 0 : addresses.size() * sizeof(void*);
    const bool uploads = !update.resident && reals > std::ssize(params.few);
    const bool copies = update.resident && update.a_overlaps_ys();
    const std::size_t a_bytes = uploads || copies ? reals * sizeof(double) : 0;

    std::vector<std::byte> contents(address_bytes + (uploads ? a_bytes : 0));
    std::ranges::copy(std::as_bytes(std::span{addresses}).first(address_bytes), contents.begin());
    params.a = update.a;
    if (!update.resident) {
        double* const packed = uploads ? reinterpret_cast<double*>(contents.data() + address_bytes) : params.few;
        for (int k = 0; k < reals; ++k) packed[k] = update.a.first[parts == 2 ? k : 2 * k];
        params.a = {nullptr, parts, false};
    }
    const std::size_t bytes = address_bytes + a_bytes + held_bytes;
    std::byte* const memory = bytes != 0 ? context.workspace(update.call, contents, bytes - contents.size()) : nullptr;
    params.vectors.take(addresses, memory);
    if (copies) {
        check(update.call, "copying the coefficients",
              cudaMemcpyAsync(memory + address_bytes, update.a.first, a_bytes, cudaMemcpyDefault,
                              context.backend().stream));
    }
    if (a_bytes != 0) params.a.first = reinterpret_cast<const double*>(memory + address_bytes);
    if (held_bytes != 0) params.held = memory + address_bytes + a_bytes;
}

}  // namespace

template <class U>
void update_block(CudaContext& context, const BlockUpdate& update) {
    using T = RealOf<U>;
    constexpr std::int64_t run = run_bytes / sizeof(T);
    constexpr std::int64_t most_held_bytes = std::int64_t{1} << 25;
    constexpr std::array kernels{&update_kernel<U, 1>, &update_kernel<U, 2>, &update_kernel<U, 4>,
                                 &update_kernel<U, 8>};

    UpdateParams params{};
    params.xs = static_cast<int>(update.xs.count());
    params.ys = static_cast<int>(update.ys.count());
    TileShape& tile = params.tile;
    tile = choose_tile(params.xs, params.ys, cuda::ceil_div(update.reals, run), context.multiprocessors(),
                       update.in_place);
    const auto kernel = kernels[ceil_log2(tile.columns)];

    // One block computes while another loads, so two must fit. Each also has its addresses, and the driver's 1 KiB.
    constexpr int overhead = 2048;
    const int room = context.allow_most_shared(update.call, reinterpret_cast<const void*>(kernel)) + overhead;
    const int bytes_each = (run_bytes << tile.run_shift) + (tile.panel() * static_cast<int>(sizeof(U)));
    const int deepest = std::min(most_staged, ((room / 2) - overhead) / bytes_each);
    tile.depth = cuda::ceil_div(params.xs, cuda::ceil_div(params.xs, deepest));
    const int shared_bytes = tile.depth * bytes_each;
    const int resident = std::min(resident_blocks(tile.columns), room / (shared_bytes + overhead));

    const unsigned panels = cuda::ceil_div(params.ys, tile.panel());
    const bool holds = update.in_place && panels > 1;
    const std::int64_t strip =
        holds ? std::min(update.reals, most_held_bytes / run_bytes / params.ys * run) : update.reals;
    pass_operands(context, update, parts_in<U>, holds ? strip * params.ys * sizeof(T) : 0, params);

    for (; params.begin < update.reals; params.begin = params.end) {
        params.end = std::min(params.begin + strip, update.reals);
        const std::int64_t reals = params.end - params.begin;
        const std::int64_t tiles = cuda::ceil_div(reals, run << tile.run_shift);
        const std::int64_t blocks = std::clamp<std::int64_t>(resident * context.multiprocessors() / panels, 1, tiles);
        context.start(update.call, kernel,
                      {.blocks = blocks,
                       .threads = threads,
                       .shared_bytes = static_cast<std::size_t>(shared_bytes),
                       .dependent_launch = true,
                       .rows = panels},
                      params);
        if (!holds) continue;
        context.start(update.call, &release_kernel<T>,
                      {.blocks = cuda::ceil_div(reals, std::int64_t{threads}),
                       .threads = threads,
                       .rows = static_cast<unsigned>(params.ys)},
                      params);
    }
}

template void update_block<float>(CudaContext&, const BlockUpdate&);
template void update_block<double>(CudaContext&, const BlockUpdate&);
template void update_block<std::complex<float>>(CudaContext&, const BlockUpdate&);
template void update_block<std::complex<double>>(CudaContext&, const BlockUpdate&);

}  // namespace sumac::detail
