// Sums by segment on the CPU, in pieces of the line that do not depend on the thread count.
#include <algorithm>
#include <ranges>
#include <span>
#include <vector>

#include <sumac/detail/cpu/table_engine.hpp>

#include "algorithms/segments/segments.hpp"

namespace sumac::detail {
namespace {

constexpr std::int64_t segment_overhead = 8;
constexpr std::int64_t least_piece = 8192;
constexpr std::int64_t most_pieces = 256;

template <class Total, Real T>
class PieceSums {
public:
    PieceSums(const Segments<T>& segments, const HostWriter& writer) : segments_{segments}, writer_{writer} {}

    /// Returns the results that are undecided.
    std::vector<std::int64_t> run(CpuContext& context) {
        context.run(std::ssize(pieces_), [&](CpuContext::Share share) {
            for (std::int64_t piece = share.begin; piece < share.end; ++piece)
                run_with(instructions_, [&] { sum_piece(piece); });
        });
        std::vector<std::int64_t> undecided;
        context.run(1, [&](CpuContext::Share /*share*/) {
            Open open;
            for (const PieceState& piece : pieces_) {
                undecided.insert(undecided.end(), piece.undecided.begin(), piece.undecided.end());
                for (const Open& next : piece.open) carry_on(open, next, undecided);
            }
            deliver(open, undecided);
        });
        return undecided;
    }

private:
    /// One piece's part of a segment.
    struct Open {
        std::int64_t segment = -1;
        Total totals[2] = {};
    };

    struct PieceState {
        Open open[2];  // its first and last segments, which others may share
        std::vector<std::int64_t> undecided;
    };

    /// The segment that lies at `point`.
    [[nodiscard]] std::int64_t segment_at(std::int64_t point) const {
        const auto has_begun = [&](std::int64_t segment) {
            return line_.point_of(segment, segments_.offset(segment)) <= point;
        };
        return *std::ranges::partition_point(std::views::iota(std::int64_t{1}, segments_.count), has_begun) - 1;
    }

    [[nodiscard]] Open sum_of(std::int64_t segment, std::int64_t begin, std::int64_t end) const {
        // Both parts of a complex pass find their values cached.
        constexpr std::int64_t pass = 4096;
        constexpr std::int64_t least_for_lanes = std::int64_t{2} * lane_count;
        Open sum{segment};
        for (; begin < end; begin += pass) {
            for (int part = 0; part < segments_.parts; ++part) {
                const auto terms = segments_.between(begin, std::min(begin + pass, end), part);
                Total total = sum.totals[part];
                if (terms.n < least_for_lanes) {
                    for (std::int64_t i = 0; i < terms.n; ++i) total.add(terms(i));
                } else if (segments_.parts == 1) {
                    total.merge(reduce_chunk(
                        TotalOf<Total>{}, [first = terms.first](std::int64_t i) { return double{first[i]}; }, 0,
                        terms.n, nullptr));
                } else {
                    total.merge(reduce_chunk(
                        TotalOf<Total>{}, [first = terms.first](std::int64_t i) { return double{first[2 * i]}; }, 0,
                        terms.n, nullptr));
                }
                sum.totals[part] = total;
            }
        }
        return sum;
    }

    void sum_piece(std::int64_t piece) {
        PieceState& state = pieces_[piece];
        const std::int64_t low = piece * line_.piece;
        const std::int64_t high = low + line_.piece;
        const std::int64_t first = segment_at(low);
        const std::int64_t last = segment_at(high - 1);
        for (std::int64_t segment = first; segment <= last; ++segment) {
            const Open sum = sum_of(segment, std::max(segments_.offset(segment), line_.value_at(segment, low)),
                                    std::min(segments_.offset(segment + 1), line_.value_at(segment, high)));
            if (segment == first || segment == last) {
                state.open[segment == first ? 0 : 1] = sum;
            } else {
                deliver(sum, state.undecided);
            }
        }
    }

    void deliver(const Open& sum, std::vector<std::int64_t>& undecided) const {
        for (int part = 0; part < segments_.parts; ++part) {
            const std::int64_t index = (sum.segment * segments_.parts) + part;
            if (!deliver_double(writer_, index, sum.totals[part])) undecided.push_back(index);
        }
    }

    void carry_on(Open& open, const Open& next, std::vector<std::int64_t>& undecided) const {
        if (next.segment < 0) return;
        if (next.segment == open.segment) {
            for (int part = 0; part < 2; ++part) open.totals[part].merge(next.totals[part]);
            return;
        }
        if (open.segment >= 0) deliver(open, undecided);
        open = next;
    }

    [[nodiscard]] std::int64_t count_pieces() const {
        return std::min(pieces_of(Line{segments_, segment_overhead, 1}.piece, least_piece), most_pieces);
    }

    const Segments<T>& segments_;
    const HostWriter& writer_;
    Instructions instructions_ = widest_instructions();
    std::vector<PieceState> pieces_ = std::vector<PieceState>(count_pieces());
    Line line_{segments_, segment_overhead, std::ssize(pieces_)};
};

/// The results in `listed`, or all of them if it is null, each as a group of a table.
template <Real T>
struct ListedSegments {
    const Segments<T>& segments;
    const std::int64_t* listed;

    struct Column : Segments<T>::Column {
        std::int64_t index;

        void deliver(const HostWriter& writer, std::int64_t /*place*/, double sum) const { writer.write(index, sum); }
    };

    [[nodiscard]] Column column(std::int64_t group, int /*k*/) const {
        const std::int64_t index = listed != nullptr ? listed[group] : group;
        const std::int64_t segment = index / segments.parts;
        return {segments.between(segments.offset(segment), segments.offset(segment + 1),
                                 static_cast<int>(index % segments.parts)),
                index};
    }

    void sum_exactly(CpuContext& context, std::int64_t count, const HostWriter& writer) const {
        if (count == 0) return;
        std::int64_t terms = 0;
        for (std::int64_t group = 0; group < count; ++group) terms += column(group, 0).n;
        const TableShape shape{.groups = count, .width = 1, .n = terms / count, .side_by_side = 1};
        const ExactSegmentSum op;
        TableWork{context, shape, op, *this, writer}.run();
    }
};

}  // namespace

template <Real T>
FutureHandle sum_segments(CpuContext& context, const Call& call, const ManySums& many, const Segments<T>& segments,
                          const Delivery& delivery) {
    const std::int64_t runs = pieces_of(segments.count + 1, 4 * least_piece);
    context.run(runs, [&](CpuContext::Share share) {
        for (std::int64_t place = share.begin * 4 * least_piece;
             place < std::min(share.end * 4 * least_piece, segments.count + 1); ++place) {
            if (!segments.is_valid_offset(place))
                throw InvalidArgument{call.name, bad_offset(reported_place(segments.first + place), segments.n)};
        }
    });
    const Totals totals = many.totals(call.accuracy, delivery);
    const std::int64_t sums = segments.count * segments.parts;
    return context.deliver(
        call.name, delivery, sums * many.bytes_each(call.accuracy, delivery), [&](const HostWriter& writer) {
            if (totals == Totals::superaccumulators)
                return ListedSegments<T>{segments, nullptr}.sum_exactly(context, sums, writer);
            const std::vector<std::int64_t> undecided = totals == Totals::plain
                                                            ? PieceSums<PlainSum, T>{segments, writer}.run(context)
                                                            : PieceSums<Bracket, T>{segments, writer}.run(context);
            ListedSegments<T>{segments, undecided.data()}.sum_exactly(context, std::ssize(undecided), writer);
        });
}

template FutureHandle sum_segments(CpuContext&, const Call&, const ManySums&, const Segments<float>&, const Delivery&);
template FutureHandle sum_segments(CpuContext&, const Call&, const ManySums&, const Segments<double>&, const Delivery&);

}  // namespace sumac::detail
