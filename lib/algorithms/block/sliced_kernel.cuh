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
        __builtin_assume(__isGlobal(limbs) != 0);
        return GridSuperaccumulator{limbs};
    }

    /// It is rare, and out of line it takes no registers from the loop.
    __device__ __noinline__ static void add_product(PanelDot dot, double x, double y) {
        keep_together([&] { dot.sum().add_product(dot.negative ? -x : x, y); });
    }
};

/// A warp's work as one of those that load and slice the runs of each stage. It has few branches, so that the
/// instructions of its runs overlap.
template <Real T>
class RunSlicer {
    static constexpr int each = PanelLayout::most_runs / PanelLayout::warps;

public:
    /// The runs lie depth by depth, the rows before the columns. Any spare ones repeat the last. It is a barrier.
    __device__ RunSlicer(const SlicedArguments& call, const PanelLayout& panel, SlicedRun<T>* runs, std::int64_t first)
        : runs_{runs + own_warp()},
          stride_{call.plan.parts},
          takes_last_two_{panel.depth * panel.vectors() > (each - 2) * PanelLayout::warps} {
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
            if (k == each - 2 && !takes_last_two_) break;
            load<Whole>(run(k), done, left, terms_[k]);
        }
    }

    /// Slices the stage that has been loaded.
    __device__ void slice(std::int64_t done, int left, bool wants_shallow) const {
        unsigned unfit = 0;
#pragma unroll
        for (int k = 0; k < each; ++k) {
            if (k == each - 2 && !takes_last_two_) break;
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
    [[nodiscard]] __device__ SlicedRun<T>& run(int k) const { return runs_[std::ptrdiff_t{k} * PanelLayout::warps]; }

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
    bool takes_last_two_;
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

    /// Adds stage number `stage` of the block's `stages`, or only flushes if there is none. Returns false if the data
    /// suit the tensor cores so badly that the fallback would be faster.
    __device__ bool add_stage(int stage, int stages) {
        if (left_ >= panel_.columns) return true;
        const unsigned own_lanes = ~0U >> (32 - (8 * steps())) << (8 * first_step_);
        const SlicedRun<T>& followed = lane() < Tile::rows ? row(lane()) : column(lane() % Tile::columns);
        const int window = followed.top;
        const bool moves = window != window_ || stage == stages || unflushed_ == Tile::steps_to_flush;
        const bool has_misfits = (followed.misfit_lanes & own_lanes) != 0;
        const unsigned deep_lanes = __reduce_or_sync(~0U, followed.deep_lanes);
        int misfits = 0;
        if (__any_sync(~0U, int{moves || has_misfits}) != 0) [[unlikely]] {
            if (const unsigned moved = __ballot_sync(~0U, int{moves}); moved != 0 && unflushed_ != 0) flush(moved);
            window_ = window;
            if (stage == stages) return true;
            for (int e = 0; e < 4; ++e) misfits += __popc(followed.marks(e) & own_lanes);
            misfits = __reduce_add_sync(~0U, lane() < Tile::rows + Tile::columns ? misfits : 0);
            rounds_ += ::min(2 * misfits, 4 * 32 * steps());
            if (is_too_slow(stage + 1, stages)) return false;
        }

#pragma unroll 1
        for (int step = first_step_; step < first_step_ + steps(); ++step) {
            tile_.add_step(row(lane() % Tile::rows), column(lane() % Tile::columns), step,
                           (deep_lanes >> (8 * step) & 0xffU) != 0, lane());
        }
        unflushed_ += steps();
        if (unflushed_ % Tile::steps_to_carry == 0) [[unlikely]]
            tile_.carry();
        if (misfits != 0) [[unlikely]]
            add_misfits(std::int64_t{stage} * panel_.depth * run_terms, own_lanes);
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
    [[nodiscard]] __device__ bool is_too_slow(int done, int stages) const {
        constexpr int free_rounds = 8;
        const auto spent = static_cast<float>(rounds_ - free_rounds);
        const float budget = call_.plan.budget;
        return spent > 2 * budget ||
               (spent > budget / 16 && spent * static_cast<float>(stages - done) > budget * static_cast<float>(done));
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
            const SlicedRun<T>& x = row(down);
            const SlicedRun<T>& y = column(across);
            for (unsigned lanes = dot.exists ? (x.misfit_lanes | y.misfit_lanes) & own_lanes : 0; lanes != 0;
                 lanes &= lanes - 1) {
                const int owner = __ffs(static_cast<int>(lanes)) - 1;
                unsigned terms = 0;
                for (int e = 0; e < 4; ++e) terms |= ((x.marks(e) | y.marks(e)) >> owner & 1U) << e;
                for (; terms != 0; terms &= terms - 1) {
                    const std::int64_t at =
                        (done + owner + (std::int64_t{32} * (__ffs(static_cast<int>(terms)) - 1))) * call_.plan.parts;
                    PanelDot::add_product(dot, widen(x.source[at]), widen(y.source[at]));
                }
            }
            __syncwarp();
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
__global__ void __launch_bounds__(PanelLayout::threads, 1)
    sliced_kernel([[maybe_unused]] const __grid_constant__ SlicedArguments call) {
#if __CUDA_ARCH__ >= 800
    wait_for_dependencies();
    const int top = static_cast<int>(blockIdx.y) * PanelLayout::side;
    const int left = static_cast<int>(blockIdx.x) * PanelLayout::side;
    const auto is_given_up = [&] { return threadIdx.x == 0 && call.fallback.exist(call.tag); };
    if (call.plan.is_mirrored(call.problem, top, left) || __syncthreads_or(is_given_up()) != 0) return;
    const PanelLayout panel = call.plan.panel(top, left);
    const std::int64_t first = blockIdx.z * call.plan.range;
    const std::int64_t all = ::min(call.plan.range, call.problem.n - first);
    const int length = panel.depth * run_terms;  // of a stage
    const auto whole_stages = static_cast<int>(all / length);
    const auto rest = static_cast<int>(all % length);
    const int stages = whole_stages + int{rest != 0};

    auto* const runs = reinterpret_cast<SlicedRun<T>*>(dynamic_shared_memory());
    RunSlicer<T> slicer{call, panel, runs, first};
    TileMultiplier<T> multiplier{call, panel, runs};
    bool stops = false;
    // The first turn only loads, and the last only flushes.
#pragma unroll 1
    for (int stage = -1; !stops; ++stage) {
        const std::int64_t done = std::int64_t{stage} * length;
        const bool looks_around = stage % 16 == 8;
        // The answer would wait behind the loads of the next stage, so it comes before them.
        if (looks_around) [[unlikely]]
            stops = is_given_up();
        __syncwarp();
        if (stage >= 0 && stage < stages) [[likely]]
            slicer.slice(done, stage < whole_stages ? length : rest, looks_around);
        if (stage + 1 < whole_stages) [[likely]] {
            slicer.template load<true>(done + length, length);
        } else if (stage + 1 < stages) {
            slicer.template load<false>(done + length, rest);
        }
        if (stage < 0) continue;
        __syncthreads();
        if (!multiplier.add_stage(stage, stages)) [[unlikely]] {
            if (threadIdx.x % 32 == 0) call.fallback.raise(call.tag);
            stops = true;
        }
        stops = __syncthreads_or(stops || stage == stages) != 0;
    }
#endif
}

}  // namespace sumac::detail
