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

/// Calls `take(sum, x)` for each real of the values from `begin` up to `end`, and any `foresee(sum)` well before.
template <Real T, class Take, class... Foresee>
void for_each_term(const char* call, const Keyed<T> keyed, std::int64_t begin, std::int64_t end, const Take& take,
                   const Foresee&... foresee) {
    keyed.keys.visit([&](const auto* keys) {
        const auto walk = [&](auto parts) {
            for (std::int64_t i = begin; i < end; ++i) {
                if constexpr (sizeof...(foresee) != 0) {
                    const std::uint64_t later = keyed.sum_of(keys[std::min(i + 32, end - 1)], 0);
                    if (later < static_cast<std::uint64_t>(keyed.sums)) (foresee(later), ...);
                }
                const auto key = static_cast<std::int64_t>(keys[i]);
                if (!keyed.is_valid(key)) throw InvalidArgument{call, bad_key(reported_place(i), keyed.count)};
                const std::uint64_t sum = (key * parts) - keyed.first;
                for (int part = 0; part < parts && sum < static_cast<std::uint64_t>(keyed.sums); ++part)
                    take(sum + part, keyed.values[(i * parts) + part]);
            }
        };
        keyed.parts == 1 ? walk(std::integral_constant<int, 1>{}) : walk(std::integral_constant<int, 2>{});
    });
}

/// Adds the terms to a `Total` for each sum, and then calls `finish(sum, total)` for each, on any thread.
template <class Total, Real T, class Finish>
void add_in_runs(CpuContext& context, const char* call, const Keyed<T>& keyed, const Finish& finish) {
    // Past the first, the runs' totals take no more memory than the values do. Each has cache lines of its own.
    const std::int64_t pitch = keyed.sums + 4;
    const auto affordable = static_cast<std::int64_t>(keyed.n * keyed.parts * sizeof(T) / (pitch * sizeof(Total)));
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
template <Real T>
void sum_marked(CpuContext& context, const char* call, const Keyed<T>& keyed, const std::vector<bool>& marks,
                const HostWriter& writer) {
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

template <Real T>
FutureHandle sum_by_key(CpuContext& context, const char* call, const Keyed<T>& keyed, const Delivery& delivery) {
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

template FutureHandle sum_by_key(CpuContext&, const char*, const Keyed<float>&, const Delivery&);
template FutureHandle sum_by_key(CpuContext&, const char*, const Keyed<double>&, const Delivery&);

}  // namespace sumac::detail
