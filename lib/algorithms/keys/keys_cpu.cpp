// Sums by key on the CPU, with separate totals for each run of the values.
#include <algorithm>
#include <cstring>
#include <mutex>
#include <numeric>
#include <vector>

#include "algorithms/keys/keys.hpp"

namespace sumac::detail {
namespace {

struct Cells {
    double head = 0;
    double tail = 0;
    double radius = 0;

    void add(double x) {
        add_to_tail(loss_of(head, x));
        head += x;
    }

    void merge(const Cells& other) {
        add(other.head);
        add_to_tail(other.tail);
        radius += other.radius;
    }

private:
    void add_to_tail(double x) {
        const double loss = loss_of(tail, x);
        tail += x;
        if (loss != 0) [[unlikely]]
            radius += std::abs(loss);
    }
};

/// Calls `visit(first, count, keys, value)` for blocks that make up the values from `begin` up to `end`. `keys[i]` and
/// `value(i, part, parts)` belong to number `first + i`.
template <Real T, class Visit>
void for_each_block(const Keyed<KeyedVectors<T>>& keyed, std::int64_t begin, std::int64_t end, const Visit& visit) {
    const T* const values = keyed.values + (begin * keyed.parts);
    keyed.keys.visit([&](const auto* keys) {
        visit(begin, end - begin, keys + begin,
              [values](std::int64_t i, int part, int parts) { return values[(i * parts) + part]; });
    });
}

template <class Visit>
void for_each_block(const Keyed<KeyedSections>& keyed, std::int64_t begin, std::int64_t end, const Visit& visit) {
    const Sections& sections = keyed.sections;
    alignas(64) std::uint64_t mask_row[IndexBlock::most];
    alignas(64) std::uint64_t keys[IndexBlock::most];
    alignas(64) double rows[2][IndexBlock::most];
    for (std::int64_t first = begin; first < end; first += IndexBlock::most) {
        const auto size = static_cast<int>(std::min<std::int64_t>(end - first, IndexBlock::most));
        const IndexBlock block{sections.index, sections.digits, {}, first, size};
        const std::uint64_t* const mask = block.stage_mask(sections.mask, mask_row);
        const std::uint64_t* const from_1 = block.stage(sections.y, &Offsets::y, keys);
        run_with(widest_instructions(), [&] {
            for (int i = 0; i < size; ++i)
                keys[i] = (from_1[i] - 1) & (mask == nullptr || mask[i] != 0 ? UINT64_MAX : 0);
        });
        std::array<const double*, 2> values{};
        for (int part = 0; part < keyed.parts; ++part)
            values[part] =
                block.stage_where(mask, sections.x, &Offsets::x, rows[part], part == 0 ? 0 : sections.x.bytes);
        visit(first, size, keys, [values](std::int64_t i, int part, int /*parts*/) { return values[part][i]; });
    }
}

/// Calls `take(sum, x)` for each real of the values from `begin` up to `end`, and any `foresee(sum)` well before.
template <class Terms, class Take, class... Foresee>
void for_each_term(const char* call, const Keyed<Terms> keyed, std::int64_t begin, std::int64_t end, const Take& take,
                   const Foresee&... foresee) {
    if (begin >= end) return;
    for_each_block(keyed, begin, end, [&](std::int64_t first, std::int64_t count, const auto* keys, const auto value) {
        const auto walk = [&](auto parts) {
            for (std::int64_t i = 0; i < count; ++i) {
                if constexpr (sizeof...(foresee) != 0) {
                    const std::uint64_t later = keyed.sum_of(keys[std::min(i + 32, count - 1)], 0);
                    if (later < static_cast<std::uint64_t>(keyed.sums)) (foresee(later), ...);
                }
                const auto key = static_cast<std::int64_t>(keys[i]);
                if (!keyed.is_valid(key))
                    throw InvalidArgument{call, Terms::describe(reported_place(first + i), keyed.count)};
                const std::uint64_t sum = (key * parts) - keyed.first;
                for (int part = 0; part < parts && sum < static_cast<std::uint64_t>(keyed.sums); ++part)
                    take(sum + part, value(i, part, parts));
            }
        };
        keyed.parts == 1 ? walk(std::integral_constant<int, 1>{}) : walk(std::integral_constant<int, 2>{});
    });
}

/// Adds the terms to a `Total` for each sum, and then calls `finish(sum, total)` for each, on any thread.
template <class Total, class Terms, class Finish>
void add_in_runs(CpuContext& context, const char* call, const Keyed<Terms>& keyed, const Finish& finish) {
    // Past the first, the runs' totals take no more memory than the values do. Each has cache lines of its own.
    const std::int64_t pitch = keyed.sums + 4;
    const auto affordable =
        static_cast<std::int64_t>(keyed.n * keyed.parts * sizeof(typename Terms::Value) / (pitch * sizeof(Total)));
    const std::int64_t runs = context.threads_for(std::min(affordable, keyed.n / 4096));
    const std::int64_t length = (keyed.n / runs) + 1;
    auto* const totals = reinterpret_cast<Total*>(context.partials(runs * pitch * sizeof(Total)));
    context.run(runs, [&](CpuContext::Share share) {
        std::uninitialized_fill(totals + (share.begin * pitch), totals + (share.end * pitch), Total{});
        Total* const own = totals + (share.begin * pitch);
        const auto add = [own](std::uint64_t sum, double x) { own[sum].add(x); };
        const std::int64_t end = std::min(share.end * length, keyed.n);
        if (keyed.sums * sizeof(Total) <= 1U << 20U) return for_each_term(call, keyed, share.begin * length, end, add);
        // These totals miss the cache. An addition is too long for the processor to look far enough ahead by itself.
        for_each_term(call, keyed, share.begin * length, end, add,
                      [own](std::uint64_t sum) { __builtin_prefetch(own + sum, 1); });
    });
    const std::int64_t together = pieces_of(32768, runs * sizeof(Total));
    context.run(pieces_of(keyed.sums, together), [&](CpuContext::Share share) {
        for (std::int64_t sum = share.begin * together; sum < std::min(share.end * together, keyed.sums); ++sum) {
            for (std::int64_t run = 1; run < runs; ++run) totals[sum].merge(totals[(run * pitch) + sum]);
            finish(sum, totals[sum]);
        }
    });
}

/// Sums those that are marked again, in superaccumulators. Their terms are first sorted, so that one at a time will do.
template <class Terms>
void sum_marked(CpuContext& context, const char* call, const Keyed<Terms>& keyed, const std::vector<bool>& marks,
                const HostWriter& writer) {
    using T = typename Terms::Value;
    std::vector<std::int64_t> ends(keyed.sums);
    for_each_term(call, keyed, 0, keyed.n, [&](std::uint64_t sum, T /*x*/) { ends[sum] += marks[sum] ? 1 : 0; });
    std::vector<T> terms(std::reduce(ends.begin(), ends.end()));
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::int64_t{0});
    for_each_term(call, keyed, 0, keyed.n, [&](std::uint64_t sum, T x) {
        if (marks[sum]) terms[ends[sum]++] = x;
    });
    context.run(keyed.sums, [&](CpuContext::Share share) {
        for (std::int64_t sum = share.begin; sum < share.end; ++sum) {
            if (!marks[sum]) continue;
            ExactSum total;
            for (std::int64_t i = sum == 0 ? 0 : ends[sum - 1]; i < ends[sum]; ++i) total.add(terms[i]);
            writer.write(sum, total.rounded());
        }
    });
}

}  // namespace

template <class Terms>
FutureHandle sum_by_key(CpuContext& context, const char* call, const Keyed<Terms>& keyed, const Delivery& delivery) {
    return context.deliver(call, delivery, keyed.sums * delivery.bytes_each<KeyedSum>(), [&](const HostWriter& writer) {
        if (writer.takes_records()) {
            add_in_runs<ExactSum>(context, call, keyed,
                                  [&](std::int64_t sum, const ExactSum& total) { writer.write_record(sum, total); });
            return;
        }
        std::vector<bool> marks;
        std::mutex mutex;
        add_in_runs<Cells>(context, call, keyed, [&](std::int64_t sum, const Cells& cells) {
            const Outcome outcome = round_cells(cells.head, cells.tail, cells.radius);
            writer.write(sum, outcome.bits);
            if (outcome.state == Outcome::decided) return;
            const std::scoped_lock lock{mutex};
            marks.resize(keyed.sums);
            marks[sum] = true;
        });
        if (!marks.empty()) sum_marked(context, call, keyed, marks, writer);
    });
}

template FutureHandle sum_by_key(CpuContext&, const char*, const Keyed<KeyedVectors<float>>&, const Delivery&);
template FutureHandle sum_by_key(CpuContext&, const char*, const Keyed<KeyedVectors<double>>&, const Delivery&);
template FutureHandle sum_by_key(CpuContext&, const char*, const Keyed<KeyedSections>&, const Delivery&);

}  // namespace sumac::detail
