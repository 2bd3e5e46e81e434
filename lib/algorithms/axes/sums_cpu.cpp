// Sums a nest of loops on the CPU, a strip at a time.
#include <algorithm>
#include <cstring>
#include <mutex>
#include <span>
#include <vector>

#include <sumac/detail/cpu/context.hpp>
#include <sumac/detail/cpu/lanes.hpp>
#include <sumac/detail/ops/table.hpp>

#include "algorithms/axes/exact_cpu.hpp"
#include "algorithms/axes/row.hpp"
#include "algorithms/axes/strip.hpp"
#include "algorithms/axes/terms.hpp"

// Tells the compiler that no turn of the next loop reads what another writes.
#ifdef __clang__
#define SUMAC_INDEPENDENT _Pragma("clang loop interleave_count(1)")
#else
#define SUMAC_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace sumac::detail {
namespace {

/// The steps that are added at one visit to a lane.
constexpr int together = 4;

/// One thread's totals for a tile, and its rows of staged numbers.
template <class Total, Terms Kind>
class TileSums {
    using Value = ValueFor<Total>;
    using Rows = std::array<const Value*, together>;

public:
    TileSums(const LoopNest& nest, const StripPlan& plan) : nest_{nest}, plan_{plan} {}

    /// Leaves the totals of some steps in the first lanes, one for each result.
    void add_steps(std::int64_t tile, std::int64_t first, std::int64_t end) {
        const Offsets start = plan_.tile_start(tile);
        const int width = plan_.width_of(tile);
        const int row = plan_.row / plan_.width * width;
        const int lanes = row * plan_.rows;
        clear(lanes);
        if constexpr (std::is_same_v<Total, PlainSum>) {
            if (plan_.short_row.extent != 0)
                return of().x.type == Type::float32 ? add_short_rows<float>(start, width, first, end)
                                                    : add_short_rows<double>(start, width, first, end);
        }
        for (std::int64_t step = first; step < end; step += together) {
            const auto count = static_cast<int>(std::min<std::int64_t>(together, end - step));
            Rows x{};
            Rows y{};
            for (int k = 0; k < count; ++k)
                stage(start + plan_.step_start(step + k), plan_.lanes_of(tile, step + k), lanes, k, x[k], y[k]);
            if (count == together) {
                add_rows<together>(x.data(), y.data(), lanes);
            } else {
                for (int k = 0; k < count; ++k) add_rows<1>(&x[k], &y[k], lanes);
            }
        }
        join_lanes(width, row);
    }

    /// Joins the runs of `row` lanes, and then the lanes of that run which share one of its `width` results.
    void join_lanes(int width, int row) {
        for (int rows = plan_.rows; rows > 1; rows -= rows / 2) {
            const int from = (rows - (rows / 2)) * row;
            merge([this, from](int lane) { return totals_.get(from + lane); }, counts_ + from, rows / 2 * row);
        }
        // No result's first lane lies before its own place, nor before that of an earlier result.
        for (int lane = 0, begun = 0; row != width && lane < row; ++lane) {
            const int owner = plan_.owners[lane];
            const bool is_first = owner == begun;
            Total total = totals_.get(lane);
            if (!is_first) total.merge(totals_.get(owner));
            totals_.set(owner, total);
            if (counts()) counts_[owner] = counts_[lane] + (is_first ? 0 : counts_[owner]);
            begun += is_first ? 1 : 0;
        }
    }

    void clear(int lanes) {
        run_with(instructions_, [=, this] {
            for (int lane = 0; lane < lanes; ++lane) totals_.set(lane, {});
        });
        if (counts()) std::fill_n(counts_, lanes, 0);
    }

    /// Adds `other(lane)` and its count to each of the first `lanes`, none of which it reads.
    template <class Other>
    void merge(const Other& other, const std::int64_t* other_counts, int lanes) {
        run_with(instructions_, [=, this] {
            SUMAC_INDEPENDENT
            for (int lane = 0; lane < lanes; ++lane) {
                Total total = totals_.get(lane);
                total.merge(other(lane));
                totals_.set(lane, total);
            }
        });
        for (int lane = 0; counts() && lane < lanes; ++lane) counts_[lane] += other_counts[lane];
    }

    void copy_to(Total* totals, std::int64_t* counts_of_terms, int lanes) const {
        for (int lane = 0; lane < lanes; ++lane) totals[lane] = totals_.get(lane);
        if (counts()) std::copy_n(counts_, lanes, counts_of_terms);
    }

    /// Gives `writer` the tile's results, but for those that it adds to `undecided`.
    void deliver(std::int64_t tile, const HostWriter& writer, std::vector<std::int64_t>& undecided) {
        const std::uint64_t first = plan_.tile_start(tile).result;
        const int width = plan_.width_of(tile);
        if (!writer.takes_records() && deliver_together(first, width, writer)) return;
        each_result(first, width, [&](int lane, std::int64_t index) {
            const auto count = counts() ? counts_[lane] : nest_.terms;
            if (!deliver_sum(writer, of().format, index, Counted<Total>{totals_.get(lane), count}))
                undecided.push_back(index);
        });
    }

private:
    /// The spare cache line keeps the runs from sharing the sets of the L1 cache.
    static constexpr int pitch = most_lanes + 8;

    [[nodiscard]] const Summands& of() const { return nest_.summands; }
    [[nodiscard]] bool counts() const { return of().format.is_mean && of().mask.data != nullptr; }

    /// A plain sum costs less than the gathering of its terms would, so short rows are added where they lie.
    template <Real T>
    void add_short_rows(const Offsets& start, int width, std::int64_t first, std::int64_t end) {
        run_with(instructions_, [=, this] {
            const Loop& loop = plan_.short_row;
            const auto in_elements = [](std::uint64_t bytes) {
                return static_cast<std::int64_t>(bytes) / std::int64_t{sizeof(T)};
            };
            const Row<T> row{nullptr, nullptr, in_elements(loop.stride.x), in_elements(loop.stride.y), loop.extent};
            const int parts = Kind == Terms::complex_products || plan_.dense_parts == 2 ? 2 : 1;
            Offsets places[most_rows_together];
            for (std::int64_t step = first; step < end; step += plan_.rows_together) {
                const auto count = static_cast<int>(std::min<std::int64_t>(plan_.rows_together, end - step));
                for (int k = 0; k < count; ++k) places[k] = start + plan_.step_start(step + k);
                for (int lane = 0; lane < width; lane += parts) {
                    const Parts<double> sum = sum_rows(row, lane, std::span{places}.first(count));
                    totals_.set(lane, {totals_.get(lane).total + sum.real});
                    if (parts == 2) totals_.set(lane + 1, {totals_.get(lane + 1).total + sum.imag});
                }
            }
        });
    }

    template <Real T>
    [[nodiscard]] Parts<double> sum_rows(Row<T> row, int lane, std::span<const Offsets> places) const {
        const std::uint64_t x = plan_.x.offset_of(lane, sizeof(T));
        const std::uint64_t y = Kind == Terms::values ? 0 : plan_.y.offset_of(lane, sizeof(T));
        Parts<double> total{0, 0};
        for (const Offsets& at : places) {
            row.x = of().x.template at<T>(at.x + x);
            if constexpr (Kind != Terms::values) row.y = of().y.template at<T>(at.y + y);
            const Parts<double> sum =
                plan_.dense_parts != 0 ? row.template dense_sum<Kind>() : row.template strided_sum<Kind>();
            total = {total.real + sum.real, total.imag + sum.imag};
        }
        return total;
    }

    void apply_mask(Value* row, int lanes) const {
        run_with(instructions_, [=, this] {
            for (int lane = 0; lane < lanes; ++lane) row[lane] = mask_[lane] != 0 ? row[lane] : 0;
        });
    }

    /// Sets `x` and `y` to rows of `lanes`, of which those from `filled` on are 0. Doubles may be read where they lie.
    void stage(const Offsets& at, int filled, int lanes, int k, const Value*& x, const Value*& y) {
        const bool is_masked = of().mask.data != nullptr;
        const bool negates = Kind == Terms::products ? of().conjugates_x : of().negates_x_imag;
        if (is_masked) {
            stage_strip(instructions_, of().mask, plan_.mask, at.mask, filled, mask_);
            for (int lane = 0; counts() && lane < filled; ++lane) counts_[lane] += mask_[lane] != 0 ? 1 : 0;
        }
        const auto row_of = [&](const Source& source, const LaneMap& map, std::uint64_t offset, Value* row) {
            const bool holds_values = source.type == Type::float64 && source.is_plain();
            if (holds_values && map.is_contiguous && filled == lanes && !is_masked && !negates)
                return source.at<Value>(offset);
            stage_strip(instructions_, source, map, offset, filled, row);
            if (filled != lanes) std::fill(row + filled, row + lanes, 0);
            if (is_masked) apply_mask(row, filled);
            return static_cast<const Value*>(row);
        };
        x = row_of(of().x, plan_.x, at.x, x_rows_[k]);
        if constexpr (Kind != Terms::values) y = row_of(of().y, plan_.y, at.y, y_rows_[k]);
        for (int lane = 1; negates && lane < filled; lane += 2) x_rows_[k][lane] = -x_rows_[k][lane];
    }

    template <int Count>
    void add_rows(const Value* const* x, const Value* const* y, int lanes) {
        if constexpr (std::is_same_v<Total, Bracket> && Kind != Terms::values) {
            if (of().has_short_factors)
                return add_rows<Count>(x, y, lanes, [](Bracket& sum, double a, double b) { sum.add(a * b); });
            add_rows<Count>(x, y, lanes, [](Bracket& sum, double a, double b) { sum.add_product(a, b); });
        } else {
            add_rows<Count>(x, y, lanes, [this](Total& sum, Value a, Value b) { add_product(sum, a, b, of()); });
        }
    }

    template <int Count, class AddProduct>
    void add_rows(const Value* const* x_rows, const Value* const* y_rows, int lanes, const AddProduct& add) {
        run_with(instructions_, [=, this] {
            const Value* x[Count];
            const Value* y[Count];
            std::copy_n(x_rows, Count, x);
            std::copy_n(y_rows, Count, y);
            constexpr int span = Kind == Terms::complex_products ? 2 : 1;
            SUMAC_INDEPENDENT
            for (int lane = 0; lane < lanes; lane += span) {
                Total total = totals_.get(lane);
                [[maybe_unused]] Total imag = totals_.get(lane + span - 1);
#pragma GCC unroll 4
                for (int k = 0; k < Count; ++k) {
                    if constexpr (Kind == Terms::values) add_value(total, x[k][lane], of());
                    if constexpr (Kind == Terms::products) add(total, x[k][lane], y[k][lane]);
                    if constexpr (span == 2)
                        add_complex_product(total, imag, {x[k][lane], x[k][lane + 1]}, {y[k][lane], y[k][lane + 1]},
                                            add);
                }
                totals_.set(lane, total);
                if constexpr (span == 2) totals_.set(lane + 1, imag);
            }
        });
    }

    template <class Visit>
    void each_result(std::uint64_t first, int width, const Visit& visit) const {
        const LaneMap& map = plan_.results;
        if (map.run == 1) {
            for (int lane = 0; lane < width; ++lane) visit(lane, static_cast<std::int64_t>(first + map.starts[lane]));
            return;
        }
        for (int lane = 0, k = 0; lane < width; lane += map.run, ++k) {
            const auto start = static_cast<std::int64_t>(first + map.starts[k]);
            const int count = std::min(map.run, width - lane);
            for (int i = 0; i < count; ++i) visit(lane + i, start + i);
        }
    }

    /// Delivers doubles or floats in vector lanes. Returns whether they are such, and all are decided.
    bool deliver_together(std::uint64_t first, int width, const HostWriter& writer) {
        if constexpr (!std::is_same_v<Total, SignedTotal>) {
            if (of().format.type == Type::float64) return deliver_as<double>(first, width, writer);
            if (of().format.type == Type::float32) return deliver_as<float>(first, width, writer);
        }
        return false;
    }

    template <Real T>
    bool deliver_as(std::uint64_t first, int width, const HostWriter& writer) {
        const bool is_direct = plan_.results.is_contiguous && (writer.destination == nullptr || writer.host == nullptr);
        void* const only = writer.destination != nullptr ? writer.destination : writer.host;
        T staged[most_lanes];
        T* const results = is_direct ? static_cast<T*>(only) + first : staged;
        // AVX2 cannot convert a vector of counts, so a count that all share is kept apart.
        const auto shared_count = [terms = nest_.terms](int /*lane*/) { return terms; };
        const auto own_count = [this](int lane) { return counts_[lane]; };
        const auto finish_all = [&] {
            if (!of().format.is_mean) return finish<false>(width, results, shared_count);
            return counts() ? finish<true>(width, results, own_count) : finish<true>(width, results, shared_count);
        };
        const bool are_decided = finish_all();
        for (void* const array : {writer.destination, static_cast<void*>(writer.host)}) {
            if (array == nullptr || is_direct) continue;
            each_result(first, width,
                        [=](int lane, std::int64_t index) { static_cast<T*>(array)[index] = results[lane]; });
        }
        return are_decided;
    }

    template <bool IsMean, Real T, class Count>
    bool finish(int width, T* results, Count count) const {
        std::uint64_t open = 0;
        run_with(instructions_, [&, width, results, count] {
            std::uint64_t any = 0;
            SUMAC_INDEPENDENT
            for (int lane = 0; lane < width; ++lane) {
                const Outcome outcome =
                    ResultFormat{type_of<T>(), sizeof(T), IsMean}.finish(totals_.get(lane), count(lane));
                results[lane] = from_low_bits<T>(outcome.bits);
                any |= outcome.state;
            }
            open = any;
        });
        return open == 0;
    }

    const LoopNest& nest_;
    const StripPlan& plan_;
    Instructions instructions_ = widest_instructions();
    Lanes<Total, pitch> totals_;
    std::int64_t counts_[most_lanes];
    alignas(64) Value x_rows_[together][pitch];
    alignas(64) Value y_rows_[Kind == Terms::values ? 1 : together][pitch];
    alignas(64) std::uint64_t mask_[most_lanes];
};

/// Returns the results that are undecided.
template <class Total, Terms Kind>
std::vector<std::int64_t> sum_strips(CpuContext& context, const LoopNest& nest, const HostWriter& writer) {
    const StripPlan plan{nest, std::is_same_v<Total, PlainSum>};
    const std::int64_t chunks = plan.chunks;
    // A partial has the totals of a piece and then their counts, in cache lines of its own.
    const std::size_t partial_bytes = (pieces_of(plan.width * sizeof(Counted<Total>), 64) + 1) * 64;
    std::byte* const partials = context.partials(chunks == 1 ? 0 : plan.tiles() * chunks * partial_bytes);
    const auto partial = [&](std::int64_t tile, std::int64_t chunk) {
        auto* const totals = reinterpret_cast<Total*>(partials + (((tile * chunks) + chunk) * partial_bytes));
        return std::pair{totals, reinterpret_cast<std::int64_t*>(totals + plan.width)};
    };
    std::vector<std::int64_t> undecided;
    std::mutex mutex;
    // A thread takes enough elements to pay for its start.
    const auto share_out = [&](std::int64_t count, std::int64_t elements, const auto& work) {
        const std::int64_t shares = std::clamp<std::int64_t>(elements / 2048, 1, count);
        context.run(shares, [&](CpuContext::Share share) {
            TileSums<Total, Kind> sums{nest, plan};
            std::vector<std::int64_t> own;
            const auto bound = [&](std::int64_t k) { return static_cast<std::int64_t>(Int128{count} * k / shares); };
            for (std::int64_t i = bound(share.begin), end = bound(share.end); i < end; ++i) work(sums, i, own);
            if (own.empty()) return;
            const std::scoped_lock lock{mutex};
            undecided.insert(undecided.end(), own.begin(), own.end());
        });
    };
    share_out(plan.tiles() * chunks, nest.results * (nest.terms + 1), [&](auto& sums, std::int64_t piece, auto& own) {
        if (chunks == 1) {
            sums.add_steps(piece, 0, plan.steps());
            sums.deliver(piece, writer, own);
            return;
        }
        // Pieces that follow each other lie side by side in memory, if the tiles do.
        const bool tiles_first = plan.rows == 1;
        const std::int64_t tile = tiles_first ? piece % plan.tiles() : piece / chunks;
        const std::int64_t chunk = tiles_first ? piece / plan.tiles() : piece % chunks;
        sums.add_steps(tile, plan.steps() * chunk / chunks, plan.steps() * (chunk + 1) / chunks);
        const auto [totals, counts] = partial(tile, chunk);
        sums.copy_to(totals, counts, plan.width_of(tile));
    });
    if (chunks == 1) return undecided;
    share_out(plan.tiles(), nest.results * chunks / 2, [&](auto& sums, std::int64_t tile, auto& own) {
        sums.clear(plan.width_of(tile));
        for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
            const auto stored = partial(tile, chunk);
            sums.merge([totals = stored.first](int lane) { return totals[lane]; }, stored.second, plan.width_of(tile));
        }
        sums.deliver(tile, writer, own);
    });
    return undecided;
}

}  // namespace

FutureHandle sum_loops(CpuContext& context, const Call& call, const ManySums& many, const LoopNest& nest,
                       const Delivery& delivery) {
    const Totals totals = many.totals(call.accuracy, delivery);
    const std::size_t bytes = nest.results * many.bytes_each(call.accuracy, delivery);
    return context.deliver(call.name, delivery, bytes, [&](const HostWriter& writer) {
        if (totals == Totals::superaccumulators ||
            (totals == Totals::brackets && !delivery.records && has_long_rows(nest))) {
            sum_exactly(context, nest, nullptr, nest.results, writer);
            return;
        }
        std::vector<std::int64_t> undecided =
            with_total_and_terms(totals, nest.summands.terms, [&]<class Total>(Total, auto kind) {
                return sum_strips<Total, decltype(kind)::value>(context, nest, writer);
            });
        std::ranges::sort(undecided);
        for (std::int64_t done = 0; done < std::ssize(undecided); done += most_results)
            sum_exactly(context, nest, undecided.data() + done, std::min(std::ssize(undecided) - done, most_results),
                        writer);
    });
}

}  // namespace sumac::detail
