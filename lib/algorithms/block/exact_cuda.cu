// Queues an exact block dot on the integer tensor cores: two kernels for each piece, and then the fallback.
#include <algorithm>
#include <complex>
#include <cstdint>

#include <sumac/detail/cuda/table_engine.cuh>

#include "algorithms/block/sliced_kernel.cuh"
#include "algorithms/dispatch.hpp"

namespace sumac::detail {
namespace {

using Exact = Sum<double, Accuracy::exact>;
using Pairs = Sum<double, Accuracy::double_double>;

struct RoundArguments {
    static constexpr int sums = 8;  // of a block, one for each warp
    static constexpr int threads = 32 * sums;

    DotLayout layout;
    DotPiece piece;
    Undecided fallback;
    bool gives_pairs;  // the records are those of `double_double`
    bool closes;
};

/// The records of `double_double`: the nearest double to each sum, and the nearest to what that leaves.
__device__ void deliver_pairs(const WideWriter& writer, GridSuperaccumulator sums, std::int64_t first, unsigned count) {
    __shared__ double highs[RoundArguments::sums];
    __shared__ double lows[RoundArguments::sums];
    const unsigned warp = threadIdx.x / 32;
    if (warp >= count) return;
    using Block = CudaBlock<RoundArguments::threads>;
    const GridSuperaccumulator sum = sums.skip(warp);
    Block::round([&](int k) { return sum.peek(k); }, highs[warp]);
    __syncwarp();
    const double high = highs[warp];
    const auto rest = [&](int k) {
        Limb limb = sum.take(k);
        LimbSplitter{[&](int at, Limb amount) { limb += at == k ? amount : 0; }}.add(-high);
        return limb;
    };
    Block::round(rest, lows[warp]);
    __syncwarp();
    if (threadIdx.x % 32 == 0) finish_value(Pairs{}, writer, first + warp, {high, is_finite(high) ? lows[warp] : 0});
}

/// A block takes consecutive records, in row `blockIdx.y` of the piece, or in that column of a Gram matrix.
__global__ void __launch_bounds__(RoundArguments::threads)
    round_kernel(const __grid_constant__ WideWriter writer, const __grid_constant__ RoundArguments call) {
    wait_for_dependencies();
    const DotPairs& pairs = call.layout.pairs;
    const DotPiece& piece = call.piece;
    const int parts = call.layout.parts;
    const auto line = static_cast<int>(blockIdx.y);
    const int skipped = static_cast<int>(blockIdx.x) * RoundArguments::sums;
    const int i = pairs.hermitian ? 0 : line;
    const int j = pairs.hermitian ? line : 0;
    const int length = pairs.hermitian ? ::min(piece.xs, piece.first_y + j + 1 - piece.first_x) : piece.ys;
    const auto count = static_cast<unsigned>(::max(::min((length * parts) - skipped, RoundArguments::sums), 0));
    const int place = (piece.place(pairs, i, j) * parts) + skipped;
    const int first = (pairs.number_of(piece.first_x + i, piece.first_y + j) * parts) + skipped;

    const CudaBlock<RoundArguments::threads> block;
    const GridSuperaccumulator sums = GridSuperaccumulator{writer.params.sums}.skip(place);
    if (call.fallback.exist(writer.params.tag)) {
        sums.discard(block, count);
        return;
    }
    if (call.gives_pairs) {
        deliver_pairs(writer, sums, first, count);
    } else {
        const Exact op;
        Nothing rest;
        // Given `device_finisher` here, nvcc 13.0 takes the superaccumulators for local memory.
        const Finisher<Exact, CudaBlock<RoundArguments::threads>, GridSuperaccumulator, WideWriter> finisher{
            block, op, writer, sums, stages_of<Exact, RoundArguments::sums>(block, writer.params, place), first, count};
        finisher.round_sums();
        __syncthreads();
        finisher.deliver(rest, call.layout);
    }
    if (call.closes) writer.close(block);
}

/// The call as a table of sums. With a `fallback` counter, it runs only if that has been raised.
template <class Op, class T>
__global__ void __launch_bounds__(WideTile::threads, WideTile::resident)
    dot_table_kernel(const __grid_constant__ WideWriter writer, const TablePlan plan, const Undecided fallback,
                     const __grid_constant__ DotTable<T> table) {
    wait_for_dependencies();
    if (fallback.any == nullptr || fallback.exist(writer.params.tag)) reduce_tiles(writer, plan, Op{}, table);
}

struct SlicedCall {
    CudaContext& context;
    const char* call;
    const DotProblem& problem;
    Type type;
    Accuracy accuracy;
    int parts = part_type(type) == type ? 1 : 2;
    bool is_double = double_types.contains(type);
    void (*kernel)(SlicedArguments) = is_double ? &sliced_kernel<double> : &sliced_kernel<float>;
    std::size_t shared_bytes =
        PanelLayout::most_runs * (is_double ? sizeof(SlicedRun<double>) : sizeof(SlicedRun<float>));
    DotPiece largest = first_piece(problem, parts);

    [[nodiscard]] bool is_chosen() const {
        const auto* const function = reinterpret_cast<const void*>(kernel);
        return is_worth_slicing(problem, type, accuracy, context.multiprocessors()) &&
               context.architecture_of(call, function) >= 80 &&
               context.allow_most_shared(call, function) >= static_cast<int>(shared_bytes);
    }

    /// The last piece closes the writer, unless it leaves all the results to the fallback.
    void start_pieces(const WideWriter& writer, const Undecided& fallback) const {
        for (int y = 0; y < problem.ys; y += largest.ys) {
            const int ys = std::min(largest.ys, problem.ys - y);
            const int end = problem.hermitian ? y + ys : problem.xs;
            for (int x = 0; x < end; x += largest.xs) {
                const DotPiece piece{x, std::min(largest.xs, end - x), y, ys};
                start_piece(writer, fallback, piece, x + piece.xs == problem.xs && y + ys == problem.ys);
            }
        }
    }

    void start_piece(WideWriter writer, const Undecided& fallback, const DotPiece& piece, bool is_last) const {
        const SlicedPlan plan = plan_piece(problem, piece, type, accuracy, context.multiprocessors());
        context.start(call, kernel,
                      {.blocks = cuda::ceil_div(plan.columns, PanelLayout::side),
                       .threads = PanelLayout::threads,
                       .shared_bytes = shared_bytes,
                       .dependent_launch = true,
                       .rows = static_cast<unsigned>(cuda::ceil_div(plan.rows, PanelLayout::side)),
                       .layers = static_cast<unsigned>(cuda::ceil_div(problem.n, plan.range))},
                      {plan, problem, writer.params.sums, fallback, writer.params.tag});

        const int blocks = cuda::ceil_div((problem.hermitian ? piece.xs : piece.ys) * parts, RoundArguments::sums);
        const unsigned lines = problem.hermitian ? piece.ys : piece.xs;
        if (writer.shares_entry()) writer.sharing_blocks = blocks * lines;
        const bool gives_pairs = writer.takes_records() && accuracy == Accuracy::double_double;
        context.start(call, &round_kernel,
                      {.blocks = blocks, .threads = RoundArguments::threads, .dependent_launch = true, .rows = lines},
                      writer, {{problem, parts}, piece, fallback, gives_pairs, is_last});
    }
};

template <class Op, class T>
FutureHandle launch_dots(const SlicedCall& sliced, const Delivery& delivery) {
    const DotTable<T> table{sliced.problem};
    TableLaunch launch = plan_table<Op>(sliced.context, sliced.call, table.shape(), delivery);
    launch.shape.dependent_launch = true;
    ScratchSizes& scratch = launch.request.scratch;
    const std::size_t counter = scratch.counters;
    const bool slices = sliced.is_chosen();
    if (slices) {
        ++scratch.counters;
        scratch.exact_sums =
            std::max(scratch.exact_sums, std::size_t{1} * sliced.largest.xs * sliced.largest.ys * sliced.parts);
    }
    return sliced.context.queue().launch_wide(launch.request, launch.writers, [&](const WideWriter& writer) {
        const Undecided fallback{.any = slices ? writer.params.counters + counter : nullptr};
        if (slices) sliced.start_pieces(writer, fallback);
        sliced.context.start(sliced.call, &dot_table_kernel<Op, T>, launch.shape, writer, launch.plan, fallback, table);
    });
}

}  // namespace

FutureHandle multiply_accurately(const Call& call, const VectorView& first, const DotProblem& problem,
                                 const Delivery& delivery) {
    const SlicedCall sliced{static_cast<CudaContext&>(call.context), call.name, problem, first.type, call.accuracy};
    return with_scalar(call, first, [&]<class T>(Tag<T>) {
        return (call.accuracy == Accuracy::exact ? launch_dots<Exact, T> : launch_dots<Pairs, T>)(sliced, delivery);
    });
}

}  // namespace sumac::detail
