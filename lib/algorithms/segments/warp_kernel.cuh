// The kernel that sums segments in plain doubles or brackets. Each warp takes one piece of the line.
//
// A warp reads the offsets of up to 32 sums, one for each lane. A lane adds a short sum alone, and longer ones are
// added by eight lanes or by all. A piece's first and last segments may be shared with other warps, so they are joined
// at the end: within the block, and then by the last block.
#pragma once

#include <cstdint>

#include <cub/block/block_scan.cuh>

#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/cuda/sweep.cuh>
#include <sumac/detail/runtime/counter.hpp>

#include "algorithms/many/load_if.cuh"
#include "algorithms/many/shuffle.cuh"
#include "algorithms/many/undecided.cuh"
#include "algorithms/segments/segments.hpp"

namespace sumac::detail {

struct WarpPieces {
    static constexpr unsigned threads = 512;
    static constexpr unsigned warps = threads / 32;
    static constexpr int resident = 2;
    static constexpr std::int64_t overhead = 4;
    static constexpr std::int64_t least_piece = 256;
};

/// Some of the terms of result `index`. That is -1 if bad offsets have left no such part.
template <class Total>
struct OpenSum {
    std::int64_t index = -1;
    Total total{};
};

template <class Total, Real T>
class WarpSums : WarpPieces {
    using Block = CudaBlock<threads>;

    static constexpr int steps = 64 / sizeof(T);  // the loads that a lane has in flight

    using Open = OpenSum<Total>;

public:
    /// For each part, each warp's first and last sums.
    using Ends = Open[2][2 * warps];

    __device__ WarpSums(const WideWriter& writer, const Undecided& undecided, const Segments<T>& segments, Ends& ends)
        : writer_{writer}, undecided_{undecided}, segments_{segments}, ends_{ends} {}

    template <unsigned Parts>
    __device__ void sum_piece() const {
        const unsigned warp = threadIdx.x / 32;
        const Piece piece = find_piece((std::int64_t{blockIdx.x} * warps) + warp);
        Open* const ends = &ends_[part()][2 * warp];
        if (lane() < 2 * Parts) ends[lane() / Parts] = {};
        __syncwarp();

        // From here on, values count from the piece's first.
        const auto offset = [&](std::int64_t place) {
            return static_cast<std::int64_t>(segments_.offsets.bits(segments_.first + ::min(place, piece.last + 1)));
        };
        const auto within = [&](std::int64_t value) {
            return static_cast<int>(::min(::max(value, piece.begin), piece.end) - piece.begin) * int{Parts};
        };
        const T* const values = segments_.values + (piece.begin * Parts);
        std::int64_t segment = piece.first + (lane() / Parts);
        std::int64_t begin = offset(segment);
        std::int64_t end = offset(segment + 1);
#pragma unroll 1
        for (; segment - (lane() / Parts) <= piece.last; segment += 32 / Parts) {
            if (!are_valid(segment, begin, end)) return;
            const int from = within(begin);
            const int count = within(end) - from;
            begin = offset(segment + (32 / Parts));
            end = offset(segment + (32 / Parts) + 1);
            const Open sum{(segment * Parts) + (lane() % Parts), sum_runs<Parts>(values, from, count)};
            if (segment > piece.first && segment < piece.last) {
                deliver(sum);
            } else if (segment <= piece.last) {
                ends[segment == piece.first ? 0 : 1] = sum;
                if (piece.first == piece.last) ends[1].index = sum.index;
            }
        }
    }

    /// Leaves the block's own first and last sums in device memory. All threads call it, after a barrier.
    __device__ void join_warps() const {
        const unsigned entry = threadIdx.x >> shift();
        if (entry >= 2 * warps) return;
        const Open* const ends = ends_[part()];
        // Each sum's first entry joins it.
        Open sum = ends[entry];
        const bool leads = entry == 0 || ends[entry - 1].index != sum.index;
        unsigned next = entry + 1;
        for (; leads && next < 2 * warps && ends[next].index == sum.index; ++next) sum.total.merge(ends[next].total);
        Open* const shared = partials() + (2 * ((part() * gridDim.x) + blockIdx.x));
        if (entry == 0) shared[0] = sum;
        if (leads && next == 2 * warps) shared[1] = entry == 0 ? Open{sum.index} : sum;
        if (leads && entry != 0 && next != 2 * warps) deliver(sum);
    }

    /// All threads of the last block call it. Each takes a run of the partials, and a scan brings it the sum so far.
    __device__ void join_blocks() const {
        using Scan = cub::BlockScan<Open, threads, cub::BLOCK_SCAN_WARP_SCANS>;
        const auto follow = [](Open sum, const Open& next) {
            if (sum.index != next.index) return next;
            sum.total.merge(next.total);
            return sum;
        };
        const unsigned count = (2 * gridDim.x) << shift();
        const unsigned each = (count + threads - 1) / threads;
        const unsigned begin = ::min(threadIdx.x * each, count);
        const unsigned end = ::min(begin + each, count);
        Open sum;
#pragma unroll 4
        for (unsigned i = begin; i < end; ++i) sum = follow(sum, partials()[i]);
        Scan{Block::stage<typename Scan::TempStorage>()}.ExclusiveScan(sum, sum, Open{}, follow);
#pragma unroll 1
        for (unsigned i = begin; i < end; ++i) {
            sum = follow(sum, partials()[i]);
            if (i + 1 == count || partials()[i + 1].index != sum.index) deliver(sum);
        }
    }

private:
    /// The segments and the values that a warp takes.
    struct Piece {
        std::int64_t first;
        std::int64_t last;
        std::int64_t begin;
        std::int64_t end;
    };

    [[nodiscard]] __device__ Open* partials() const { return static_cast<Open*>(writer_.params.partials); }

    __device__ static unsigned lane() { return threadIdx.x % 32; }
    [[nodiscard]] __device__ unsigned shift() const { return segments_.parts - 1; }
    [[nodiscard]] __device__ unsigned part() const { return threadIdx.x & shift(); }

    /// The last segment that starts at `point` or before, for each half of the warp.
    [[nodiscard]] __device__ std::int64_t segment_at(const Line& line, std::int64_t point) const {
        std::int64_t found = 0;
#pragma unroll 1
        for (std::int64_t left = segments_.count; left > 1;) {
            const std::int64_t step = (left + 15) / 16;
            const std::int64_t mine = found + ((lane() % 16) * step);
            const bool has_begun = lane() % 16 != 0 && mine < segments_.count &&
                                   line.point_of(mine, segments_.clamped(segments_.offset(mine))) <= point;
            found += step * __popc(__ballot_sync(~0U, int{has_begun}) & (0xffffU << (lane() & 16U)));
            left = step;
        }
        return found;
    }

    /// Half the warp looks for each end. The next piece starts where this one ends, so every offset is checked.
    [[nodiscard]] __device__ Piece find_piece(std::int64_t number) const {
        const std::int64_t pieces = std::int64_t{gridDim.x} * warps;
        const Line line{segments_, overhead, pieces};
        const std::int64_t boundary = number + (lane() / 16);
        std::int64_t segment = segment_at(line, boundary * line.piece);
        if (boundary == 0 || boundary == pieces) segment = boundary == 0 ? 0 : segments_.count - 1;
        const std::int64_t value =
            segments_.clamped(::min(line.value_at(segment, boundary * line.piece), segments_.offset(segment + 1)));
        const std::int64_t begin = shuffled(value, 0);
        // Only bad offsets could make it longer.
        const std::int64_t end = ::min(::max(shuffled(value, 16), begin), begin + line.piece + overhead);
        return {shuffled(segment, 0), shuffled(segment, 16), begin, end};
    }

    [[nodiscard]] __device__ bool are_valid(std::int64_t segment, std::int64_t begin, std::int64_t end) const {
        const auto beyond = [](std::int64_t a, std::int64_t b) {
            return static_cast<std::uint64_t>(a) > static_cast<std::uint64_t>(b);
        };
        const std::int64_t most = ::min(segments_.n, segments_.offsets.largest());
        const unsigned bad = __ballot_sync(~0U, beyond(begin, end) || beyond(end, most));
        if (bad != 0 && static_cast<int>(lane()) == __ffs(static_cast<int>(bad)) - 1) [[unlikely]]
            report(writer_.params, Fault::bad_input,
                   reported_place(segments_.first + segment + (beyond(begin, most) ? 0 : 1)));
        return bad == 0;
    }

    /// Adds this lane's share of `count` reals, which `Lanes` take in turn, each with `Steps` loads in flight.
    template <int Lanes, int Steps>
    __device__ static void add_run(Total& total, const T* first, int count) {
        const auto own = static_cast<int>(lane() % Lanes);
        const T* place = first + own;
#pragma unroll 1
        for (count -= own; count > 0; count -= Steps * Lanes, place += Steps * Lanes) {
            T numbers[Steps];
#pragma unroll
            for (int step = 0; step < Steps; ++step)
                numbers[step] = load_if<T>(step * Lanes < count, place + (step * Lanes));
#pragma unroll
            for (int step = 0; step < Steps; ++step) {
                if (step != 0 && (step % 4 == 0 || Steps == 4) && step * Lanes >= count) break;
                total.add(widen(numbers[step]));
            }
        }
    }

    /// The sums of the lanes in `waiting`, each by a team of `Lanes` lanes.
    template <int Lanes, unsigned Parts>
    __device__ static void share_runs(unsigned waiting, const T* values, int from, int count, Total& own) {
#pragma unroll 1
        while (waiting != 0) {
            unsigned owner = 32;
            unsigned helper = 32;
#pragma unroll
            for (unsigned team = 0; team < 32 / Lanes; ++team, waiting &= waiting - 1) {
                const unsigned next = __ffs(static_cast<int>(waiting)) - 1;
                if (team == lane() / Lanes) owner = next;
                if (next == lane() / Parts * Parts) helper = (team * Lanes) + (lane() % Parts);
            }
            Total total;
            const int theirs = shuffled(count, owner);
            add_run<Lanes, steps>(total, values + shuffled(from, owner), owner < 32 ? theirs : 0);
#pragma unroll 1
            for (unsigned distance = Lanes / 2; distance >= Parts; distance /= 2)
                total.merge(shuffled(total, lane() ^ distance));
            total = shuffled(total, helper);
            if (helper < 32) own = total;
        }
    }

    /// This lane's part of the sum of `count` reals from number `from` on.
    template <unsigned Parts>
    __device__ static Total sum_runs(const T* values, int from, int count) {
        Total total;
        if (__all_sync(~0U, count <= 8 * int{Parts}) != 0) {
            add_run<Parts, 4>(total, values + from, count);
            return total;
        }
        const bool is_short = count <= 32 * int{Parts};
        const bool is_long = count > 8 * 4 * steps;
        add_run<Parts, 8>(total, values + from, is_short ? count : 0);
        share_runs<8, Parts>(__ballot_sync(~0U, lane() % Parts == 0 && !is_short && !is_long), values, from, count,
                             total);
        share_runs<32, Parts>(__ballot_sync(~0U, lane() % Parts == 0 && is_long), values, from, count, total);
        return total;
    }

    __device__ void deliver(const Open& sum) const {
        if (sum.index < 0) return;
        bool is_decided = true;
        if (!writer_.to_host() && !writer_.takes_records()) {
            // The shortest sums would spend much of their time on the general way.
            const Outcome outcome = ResultFormat{}.finish(sum.total, 0);
            static_cast<std::uint64_t*>(writer_.params.destination)[sum.index] = outcome.bits;
            is_decided = outcome.state == Outcome::decided;
        } else {
            is_decided = deliver_double(writer_, sum.index, sum.total);
        }
        if (!is_decided) undecided_.raise(writer_.params.tag);
    }

    const WideWriter& writer_;
    const Undecided& undecided_;
    const Segments<T>& segments_;
    Ends& ends_;
};

template <class Total, Real T>
__global__ void __launch_bounds__(WarpPieces::threads, resident_blocks(WarpPieces::resident, WarpPieces::threads))
    warp_kernel(const __grid_constant__ WideWriter writer, const __grid_constant__ Undecided undecided,
                const __grid_constant__ Segments<T> segments) {
    using Sums = WarpSums<Total, T>;
    using Block = CudaBlock<WarpPieces::threads>;
    wait_for_dependencies();
    const Sums sums{writer, undecided, segments, Block::stage<typename Sums::Ends>()};
    segments.parts == 1 ? sums.template sum_piece<1>() : sums.template sum_piece<2>();
    Block::wait();
    sums.join_warps();
    if (!is_last_block(Block{}, writer.params.counters[writer_counters], writer.params.tag, gridDim.x)) return;
    sums.join_blocks();
    undecided.close_unless_any(Block{}, writer);
}

}  // namespace sumac::detail
