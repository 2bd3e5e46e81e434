// Runs a fusion on the CPU, in pieces that do not depend on the thread count.
#include <algorithm>
#include <memory>
#include <mutex>
#include <new>
#include <span>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/cpu/instructions.hpp>
#include <sumac/detail/cpu/lanes.hpp>
#include <sumac/detail/runtime/finisher.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/fuse/coefficients.hpp"
#include "algorithms/fuse/engines.hpp"
#include "algorithms/fuse/strip.hpp"

namespace sumac::detail {
namespace {

/// A piece is one chunk of each member of a group. Changing these constants changes the bits of inexact sums.
struct Pieces {
    static constexpr std::int64_t enough = 256;
    static constexpr std::int64_t least_reals = 8192;
    static constexpr unsigned most_group = 16;

    explicit Pieces(const Plan& plan)
        // Interleaved members share their cache lines.
        : group{plan.is_interleaved
                    ? std::min({plan.members, most_group, Plan::most_width / std::max<unsigned>(plan.sum_count, 1)})
                    : 1},
          groups{pieces_of(plan.members, group)},
          strip{strip_reals / plan.parts},
          length{strip * pieces_of(pieces_of(plan.n, strip),
                                   std::clamp<std::int64_t>(plan.n / (least_reals / plan.parts / group), 1,
                                                            pieces_of(enough, groups)))},
          chunks{pieces_of(plan.n, length)} {}

    std::uint32_t group;
    std::int64_t groups;
    int strip;  // these two count elements
    std::int64_t length;
    std::int64_t chunks;
};

/// The memory of one thread. It is too large for the stack of a caller's own thread.
template <Real T>
struct Worker {
    explicit Worker(const Plan& plan) : strip{plan} {}

    Strip<T> strip;
    Parts<T> coefficients[Pieces::most_group][most_updates * most_terms];
};

// These three are compiled once for each instruction set, and not again for each accuracy or type.
template <Real T>
[[gnu::noinline]] void update_strip(Worker<T>& worker, std::uint32_t first_member, std::uint32_t m, std::int64_t first,
                                    int count) {
    run_with(widest_instructions(),
             [&] { worker.strip.update(first_member + m, first, count, worker.coefficients[m]); });
}

template <Real T>
[[gnu::noinline]] FactorArrays factors_of(Worker<T>& worker, const PlannedSum& sum) {
    FactorArrays arrays{};
    run_with(widest_instructions(), [&] { arrays = worker.strip.factors(sum); });
    return arrays;
}

template <class Op>
[[gnu::noinline]] void add_products(FactorArrays arrays, int count, RestValue<Op>& total, ExactLanes* exact) {
    run_with(widest_instructions(), [&] {
        total =
            RestOf<Op>::join(total, reduce_chunk(Op{}, elementwise(Multiplied{}, arrays.a, arrays.b), 0, count, exact));
    });
}

template <Real T, Accuracy A>
class FusionWork {
    using Op = Sum<double, A>;
    using Value = RestValue<Op>;
    static constexpr bool exact = A == Accuracy::exact;

public:
    FusionWork(CpuContext& context, const Plan& plan) : context_{context}, plan_{plan} {}

    void run() {
        const std::int64_t count = pieces_.groups * pieces_.chunks;
        const std::size_t threads = context_.threads_for(count);
        const std::size_t totals = exact ? records_ : 0;
        const std::size_t partials = exact ? 0 : records_ * pieces_.chunks;
        const std::size_t used =
            (threads * sizeof(Worker<T>)) + (totals * sizeof(ExactSum)) + (partials * sizeof(Value));
        std::size_t room = used + alignof(Worker<T>);
        void* memory = context_.partials(room);
        auto* const workers = static_cast<Worker<T>*>(std::align(alignof(Worker<T>), used, memory, room));
        totals_ = reinterpret_cast<ExactSum*>(workers + threads);
        partials_ = reinterpret_cast<Value*>(totals_ + totals);
        std::uninitialized_value_construct_n(totals_, totals);
        std::uninitialized_value_construct_n(partials_, partials);

        const std::size_t width = exact ? std::size_t{pieces_.group} * plan_.sum_count : 0;
        ExactLanes* const lanes = context_.exact_sums(threads * width);
        context_.run(count, [&](CpuContext::Share share) {
            Worker<T>& worker = *new (workers + share.thread) Worker<T>{plan_};
            for (std::int64_t piece = share.begin; piece < share.end;) {
                const std::int64_t group = piece / pieces_.chunks;
                const std::int64_t end = std::min(share.end, (group + 1) * pieces_.chunks);
                run_group(worker, group, piece % pieces_.chunks, end - piece, {lanes + (share.thread * width), width});
                piece = end;
            }
        });
    }

    FutureHandle deliver(const char* call, const Summing& summing) const {
        return with_rounding<A>(summing.unrounded, [&]<class Final>(Final op) {
            const Delivery& delivery = summing.delivery;
            const std::size_t bytes = delivery.count(records_, summing.layout.results()) * delivery.bytes_each<Final>();
            return context_.deliver(call, delivery, bytes, [&](const HostWriter& writer) {
                context_.run(pieces_of(records_, 256), [&](CpuContext::Share share) {
                    for (std::int64_t r = share.begin * 256; r < std::min(share.end * 256, records_); ++r) {
                        Value total{};
                        for (std::int64_t chunk = 0; chunk < pieces_.chunks && !exact; ++chunk)
                            total = RestOf<Op>::join(total, partials_[(chunk * records_) + r]);
                        finish_on_host(op, writer, r, total, totals_ + (exact ? r : 0), summing.layout);
                    }
                });
            });
        });
    }

private:
    void read_coefficients(std::uint32_t member, Parts<T>* values) const {
        for (unsigned k = 0; k < plan_.coefficient_count; ++k) {
            const PlannedCoefficient each{plan_, k};
            values[k] = each.is_formula() ? each.of<T, true>(member) : each.of<T, false>(member);
        }
    }

    void run_group(Worker<T>& worker, std::int64_t group, std::int64_t first_chunk, std::int64_t chunks,
                   std::span<ExactLanes> lanes) {
        const auto first_member = static_cast<std::uint32_t>(group * pieces_.group);
        const std::uint32_t members = std::min(pieces_.group, plan_.members - first_member);
        const std::size_t sums = plan_.sum_count;
        for (std::uint32_t m = 0; m < members; ++m) read_coefficients(first_member + m, worker.coefficients[m]);
        for (ExactLanes& sum : lanes) sum.reset(widest_instructions());
        for (std::int64_t chunk = first_chunk; chunk < first_chunk + chunks; ++chunk) {
            Value values[Plan::most_width] = {};
            const std::int64_t end = std::min(plan_.n, (chunk + 1) * pieces_.length);
            for (std::int64_t first = chunk * pieces_.length; first < end; first += pieces_.strip) {
                const auto count = static_cast<int>(std::min<std::int64_t>(pieces_.strip, end - first));
                for (std::uint32_t m = 0; m < members; ++m) {
                    update_strip(worker, first_member, m, first, count);
                    for (std::size_t s = 0; s < sums; ++s) {
                        add_products<Op>(factors_of(worker, plan_.sums[s]), count * plan_.parts, values[(m * sums) + s],
                                         exact ? &lanes[(m * sums) + s] : nullptr);
                    }
                }
            }
            if constexpr (!exact)
                std::copy_n(values, members * sums, partials_ + (chunk * records_) + (first_member * sums));
        }
        if constexpr (exact) {
            for (ExactLanes& sum : lanes) sum.fold();
            const std::scoped_lock lock{mutex_};
            for (std::size_t e = 0; e < members * sums; ++e) totals_[(first_member * sums) + e].merge(lanes[e]);
        }
    }

    CpuContext& context_;
    const Plan& plan_;
    Pieces pieces_{plan_};
    std::int64_t records_ = std::int64_t{plan_.members} * plan_.sum_count;
    ExactSum* totals_ = nullptr;
    Value* partials_ = nullptr;
    std::mutex mutex_;
};

template <Real T>
FutureHandle run_in(CpuContext& context, const char* call, const Plan& plan, const Summing& summing) {
    return with_accuracy(summing.accuracy, [&](auto accuracy) {
        FusionWork<T, decltype(accuracy)::value> work{context, plan};
        work.run();
        return plan.sum_count == 0 ? FutureHandle{} : work.deliver(call, summing);
    });
}

}  // namespace

FutureHandle run_plan(CpuContext& context, const char* call, const Plan& plan, const Summing& summing) {
    return (plan.in_double ? run_in<double> : run_in<float>)(context, call, plan, summing);
}

}  // namespace sumac::detail
