// The kernel that adds a piece of a block dot to superaccumulators, through the integer tensor cores.
#pragma once

#include <cstdint>

#include <sumac/detail/cuda/accumulator.cuh>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/runtime/grid_superaccumulator.hpp>

#include "algorithms/block/sliced_plan.hpp"
#include "algorithms/block/sliced_tile.cuh"
#include "algorithms/many/load_if.cuh"
#include "algorithms/many/undecided.cuh"

namespace sumac::detail {

struct SlicedArguments {
    SlicedPlan plan;
    DotProblem problem;
    Limb* sums;
    Undecided fallback;  // raised by a block that gives up
    std::uint32_t tag;
};

/// The shuffle tells the compiler that all lanes agree, which spares each vote a test for divergence.
__device__ inline int own_warp() {
    return __shfl_sync(~0U, static_cast<int>(threadIdx.x / 32), 0);
}

/// The superaccumulator of one real dot of a panel, if it has one.
struct PanelDot {
    Limb* limbs;
    bool exists;
    bool negative;

    __device__ PanelDot(const SlicedArguments& call, const PanelLayout& panel, int row, int column) {
        const SlicedPlan& plan = call.plan;
        const int down = (static_cast<int>(blockIdx.y) * PanelLayout::side) + row;
        const int across = (static_cast<int>(blockIdx.x) * PanelLayout::side) + column;
        const int x = plan.rows_are_ys ? across : down;
        const int y = plan.rows_are_ys ? down : across;
        const int shift = plan.parts - 1;
        const bool is_mirrored =
            call.problem.hermitian && plan.piece.first_x + (x >> shift) > plan.piece.first_y + (y >> shift);
        exists = row < panel.rows && column < panel.columns && !is_mirrored;
        const int place = exists ? plan.piece.place(call.problem, x >> shift, y >> shift) : 0;
        limbs = call.sums + (std::ptrdiff_t{(place << shift) + ((x ^ y) & shift)} * limb_count);
        negative = (x & ~y & shift) != 0;  // the imaginary part of conj(x) times the real part of y
    }

    /// An atomic through an address of unknown kind is many times slower.
    [[nodiscard]] __device__ GridSuperaccumulator sum() const {
        __builtin_assume(__isGlobal(limbs));
        return GridSuperaccumulator{limbs};
    }

    /// It is rare, and out of line it takes no registers from the loop.
    __device__ __noinline__ static void add_product(PanelDot dot, double x, double y) {
        keep_together([&] { dot.sum().add_product(dot.negative ? -x : x, y); });
    }
};

/// A warp's work as one of those that load and slice the runs of each stage. It takes them two at a time, so that their
/// instructions overlap.
template <Real T>
class RunSlicer {
    static constexpr int each = PanelLayout::most_runs / PanelLayout::warps;

public:
    /// The runs lie depth by depth, the rows before the columns. Any spare ones repeat the last. It is a barrier.
    __device__ RunSlicer(const SlicedArguments& call, const PanelLayout& panel, SlicedRun<T>* runs, std::int64_t first)
        : runs_{runs + own_warp()},
          stride_{call.plan.parts},
          count_{cuda::ceil_div(panel.depth * panel.vectors(), int{PanelLayout::warps})} {
        if (threadIdx.x < PanelLayout::most_runs) {
            const SlicedPlan& plan = call.plan;
            const int number = ::min(static_cast<int>(threadIdx.x), (panel.depth * panel.vectors()) - 1);
            const int v = number % panel.vectors();
            const bool is_row = v < panel.rows;
            const int real = (static_cast<int>(is_row ? blockIdx.y : blockIdx.x) * PanelLayout::side) +
                             (is_row ? v : v - panel.rows);
            const int list =
                is_row == plan.rows_are_ys ? call.problem.first_y() + plan.piece.first_y : plan.piece.first_x;
            const T* const vector = static_cast<const T*>(call.problem.vectors.data()[list + (real / plan.parts)]);
            SlicedRun<T>& run = runs[threadIdx.x];
            run.offset = number / panel.vectors() * run_terms;
            run.source = vector + ((first + run.offset) * plan.parts) + (real % plan.parts);
            run.top = FixedWindow::lowest_top;
        }
        __syncthreads();
    }

    /// Starts the loads of the stage that follows `done` indices, if `Whole`, or else of the `left` that it has.
    template <bool Whole>
    __device__ void load(std::int64_t done, int left) {
#pragma unroll
        for (int k = 0; k < each; ++k) {
            if (k % 2 == 0 && k >= count_) break;
            load<Whole>(run(k), done, left, terms_[k]);
        }
    }

    /// Slices the stage that has been loaded.
    __device__ void slice(std::int64_t done, int left, bool wants_shallow) const {
        unsigned unfit = 0;
#pragma unroll
        for (int k = 0; k < each; ++k) {
            if (k % 2 == 0 && k >= count_) break;
            unfit |= run(k).slice(terms_[k], threadIdx.x % 32, wants_shallow) ? 1U << k : 0;
        }
        // The terms come again from the cache, since a loop cannot choose among registers.
#pragma unroll 1
        for (unfit = __reduce_or_sync(~0U, unfit); unfit != 0; unfit &= unfit - 1) {
            SlicedRun<T>& chosen = run(__ffs(static_cast<int>(unfit)) - 1);
            T terms[4];
            load<false>(chosen, done, left, terms);
            chosen.refit(terms, threadIdx.x % 32);
        }
    }

private:
    [[nodiscard]] __device__ SlicedRun<T>& run(int k) const { return runs_[k * PanelLayout::warps]; }

    template <bool Whole>
    __device__ void load(const SlicedRun<T>& from, std::int64_t done, int left, T (&terms)[4]) const {
        const auto lane = static_cast<int>(threadIdx.x % 32);
        const T* const source = from.source + ((done + lane) * stride_);
        __builtin_assume(__isGlobal(source));
        for (int e = 0; e < 4; ++e) {
            const T* const term = source + (32 * e * stride_);
            terms[e] = Whole ? __ldg(term) : load_if<T>(from.offset + lane + (32 * e) < left, term);
        }
    }

    SlicedRun<T>* runs_;
    int stride_;
    int count_;
    T terms_[each][4] = {};
};

/// A warp's work on its tile. Lanes 0 to 15 follow the windows of the rows, and lanes 16 to 23 those of the columns.
template <Real T>
class TileMultiplier {
    using Tile = SlicedTile<T>;

public:
    __device__ TileMultiplier(const SlicedArguments& call, const PanelLayout& panel, const SlicedRun<T>* runs)
        : call_{call}, panel_{panel} {
        const int warp = own_warp();
        const int tile = warp % panel.tiles;
        const int first_step = warp / panel.tiles * steps();
        top_ = tile / panel.across * Tile::rows;
        left_ = tile % panel.across * Tile::columns;
        runs_ = runs + (first_step / 4 * panel.vectors());
        first_step_ = first_step % 4;
    }

    /// Adds the stage that follows `done` of the block's `all` indices, or only flushes if there is none. Returns false
    /// if the data suit the tensor cores so badly that the fallback would be faster.
    __device__ bool add_stage(std::int64_t done, std::int64_t all) {
        if (left_ >= panel_.columns) return true;
        const SlicedRun<T>& followed = lane() < Tile::rows ? row(lane()) : column(lane() % Tile::columns);
        const bool ends = done >= all;
        const unsigned moved =
            __ballot_sync(~0U, followed.top != window_ || ends || unflushed_ == Tile::steps_to_flush);
        if (moved != 0 && unflushed_ != 0) [[unlikely]]
            flush(moved);
        if (ends) return true;
        window_ = followed.top;

        const unsigned own_lanes = ~0U >> (32 - (8 * steps())) << (8 * first_step_);
        int misfits = 0;
        for (const std::uint32_t marks : followed.misfits) misfits += __popc(marks & own_lanes);
        misfits = __reduce_add_sync(~0U, lane() < Tile::rows + Tile::columns ? misfits : 0);
        if ((static_cast<unsigned>(misfits) | moved) != 0) [[unlikely]] {
            rounds_ += ::min(2 * misfits, 4 * 32 * steps());
            if (is_too_slow(static_cast<float>(done + (panel_.depth * run_terms)) / static_cast<float>(all)))
                return false;
        }

        const unsigned deep_lanes = __reduce_or_sync(~0U, followed.deep_lanes);
#pragma unroll 1
        for (int step = first_step_; step < first_step_ + steps(); ++step) {
            tile_.add_step(row(lane() % Tile::rows), column(lane() % Tile::columns), step,
                           (deep_lanes >> (8 * step) & 0xffU) != 0, lane());
        }
        unflushed_ += steps();
        if (unflushed_ % Tile::steps_to_carry == 0) tile_.carry();
        if (misfits != 0) [[unlikely]] add_misfits(done, own_lanes);
        return true;
    }

private:
    __device__ static int lane() { return static_cast<int>(threadIdx.x % 32); }
    [[nodiscard]] __device__ int steps() const { return 4 * panel_.depth / panel_.ways; }

    /// Past the panel's edge they give its last vector again, for dots that nobody takes.
    [[nodiscard]] __device__ const SlicedRun<T>& row(int k) const { return runs_[::min(top_ + k, panel_.rows - 1)]; }
    [[nodiscard]] __device__ const SlicedRun<T>& column(int k) const {
        return runs_[panel_.rows + ::min(left_ + k, panel_.columns - 1)];
    }

    /// Whether the rest would pass the budget at the rate so far, once that rate rests on enough rounds.
    [[nodiscard]] __device__ bool is_too_slow(float fraction_done) const {
        constexpr int free_rounds = 24;
        const auto spent = static_cast<float>(rounds_ - free_rounds);
        const float budget = call_.plan.budget;
        return spent > budget || (spent > budget / 16 && spent * (1 - fraction_done) > budget * fraction_done);
    }

    /// Empties the dots of the vectors whose lanes are in `moved`.
    __device__ void flush(unsigned moved) {
#pragma unroll
        for (int k = 0; k < 4; ++k) {
            const int down = Tile::row_of(k, lane());
            const int across = Tile::column_of(k, lane());
            const int tops = __shfl_sync(~0U, window_, down) + __shfl_sync(~0U, window_, Tile::rows + across);
            const PanelDot dot{call_, panel_, top_ + down, left_ + across};
            if (((moved >> down | moved >> (Tile::rows + across)) & 1U) == 0) continue;
            tile_.flush(k, tops, [&](int limb, Limb amount) {
                if (dot.exists) dot.sum()(limb, dot.negative ? -amount : amount);
            });
        }
        rounds_ += 2;
        if (moved == ~0U) unflushed_ = 0;
    }

    /// Each lane adds the products of its own dots that have a misfit as either factor.
    __device__ void add_misfits(std::int64_t done, unsigned own_lanes) const {
#pragma unroll 1
        for (int k = 0; k < 4; ++k) {
            const int down = Tile::row_of(k, lane());
            const int across = Tile::column_of(k, lane());
            const PanelDot dot{call_, panel_, top_ + down, left_ + across};
#pragma unroll 1
            for (int e = 0; e < 4; ++e) {
                unsigned marks = !dot.exists ? 0 : (row(down).misfits[e] | column(across).misfits[e]) & own_lanes;
                for (; marks != 0; marks &= marks - 1) {
                    const std::int64_t at = (done + (32 * e) + __ffs(static_cast<int>(marks)) - 1) * call_.plan.parts;
                    PanelDot::add_product(dot, widen(row(down).source[at]), widen(column(across).source[at]));
                }
                __syncwarp();
            }
        }
    }

    const SlicedArguments& call_;
    const PanelLayout& panel_;
    const SlicedRun<T>* runs_;
    int top_;
    int left_;
    int first_step_;
    int window_ = 0;
    int unflushed_ = 0;  // steps
    int rounds_ = 0;
    Tile tile_;
};

template <Real T>
__global__ void __launch_bounds__(PanelLayout::threads, 1) sliced_kernel(const __grid_constant__ SlicedArguments call) {
#if __CUDA_ARCH__ >= 800
    wait_for_dependencies();
    const int top = static_cast<int>(blockIdx.y) * PanelLayout::side;
    const int left = static_cast<int>(blockIdx.x) * PanelLayout::side;
    const auto is_given_up = [&] { return threadIdx.x == 0 && call.fallback.exist(call.tag); };
    if (call.plan.is_mirrored(call.problem, top, left) || __syncthreads_or(is_given_up()) != 0) return;
    const PanelLayout panel = call.plan.panel(top, left);
    const std::int64_t first = blockIdx.z * call.plan.range;
    const std::int64_t all = ::min(call.plan.range, call.problem.n - first);
    const std::int64_t stage = std::int64_t{panel.depth} * run_terms;

    auto* const runs = reinterpret_cast<SlicedRun<T>*>(dynamic_shared_memory());
    RunSlicer<T> slicer{call, panel, runs, first};
    TileMultiplier<T> multiplier{call, panel, runs};
    const auto left_after = [&](std::int64_t done) { return static_cast<int>(::min(all - done, stage)); };
    const auto load = [&](std::int64_t done) {
        if (done + stage <= all) return slicer.template load<true>(done, 0);
        if (done < all) slicer.template load<false>(done, left_after(done));
    };
    load(0);
    bool stops = false;
#pragma unroll 1
    for (std::int64_t done = 0; !stops; done += stage) {
        const bool looks_around = done % (32 * run_terms) == 16 * run_terms;
        // The answer would wait behind the loads of the next stage, so it comes before them.
        const bool others_gave_up = looks_around && is_given_up();
        if (done < all) slicer.slice(done, left_after(done), looks_around);
        load(done + stage);
        __syncthreads();
        const bool gives_up = !multiplier.add_stage(done, all);
        if (gives_up && threadIdx.x % 32 == 0) call.fallback.raise(call.tag);
        stops = __syncthreads_or(gives_up || others_gave_up || done >= all) != 0;
    }
#endif
}

}  // namespace sumac::detail
