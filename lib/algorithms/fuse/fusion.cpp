// Takes a fusion from its description to an engine.
#include "algorithms/fuse/fusion.hpp"

#include <algorithm>
#include <utility>

#include "algorithms/dispatch.hpp"
#include "algorithms/fuse/engines.hpp"
#include "algorithms/fuse/planner.hpp"

namespace sumac::detail {

constinit const Formula Fusion::one{};

std::uint8_t Fusion::number_of(const Operand& vector) {
    const auto known = vectors();
    const auto found = std::ranges::find(known, &vector);
    return found == known.end() ? add(vector) : static_cast<std::uint8_t>(found - known.begin());
}

Fusion& Fusion::fill(const Operand& target, const Formula& value) {
    add(Update{number_of(target), 0, {}, {&value}});
    return *this;
}

Fusion& Fusion::assign(const Operand& target, std::initializer_list<Term> terms) {
    Update update{number_of(target), 0, {}, {}};
    for (const Term& term : terms) {
        update.vectors[update.count] = number_of(term.vector);
        update.coefficients[update.count++] = &term.coefficient;
    }
    add(update);
    return *this;
}

Fusion& Fusion::sum(SumKind kind, const Operand& a, const Operand& b) {
    add(Sum{kind, number_of(a), number_of(b)});
    return *this;
}

Fusion& Fusion::with_real_coefficients() {
    has_real_coefficients_ = true;
    return *this;
}

void Fusion::update() const {
    run_call(call_.context, call_.name, [&] {
        Plan plan{};
        plan_work(*this, Results::by_sum, plan);
        plan_memory(*this, plan);
        if (plan.n != 0) with_backend(call_, [&](auto& context) { run_plan(context, call_.name, plan, {}); });
    });
}

FutureHandle Fusion::reduce(Results results, bool may_be_unrounded) const {
    const GlobalScope scope{call_};
    Call call = call_;
    Summing summing{call.accuracy, may_be_unrounded && std::exchange(call.unrounded, false)};
    if (summing.unrounded && call.accuracy == Accuracy::double_precision)
        throw InvalidArgument{call.name, "a sum in double precision keeps no unrounded value"};
    Plan plan{};
    summing.layout = plan_work(*this, results, plan);
    const auto start = [&](const Delivery& delivery) {
        plan_memory(*this, plan);
        summing.delivery = delivery;
        if (plan.members == 0 || plan.sum_count == 0) return call.context.queue().nothing(call.name);
        return with_backend(call, [&](auto& context) { return run_plan(context, call.name, plan, summing); });
    };
    return with_accuracy(call.accuracy, [&](auto accuracy) {
        return with_rounding<decltype(accuracy)::value>(
            summing.unrounded, [&](auto op) { return run_reduction(call, op, start, summing.layout); });
    });
}

}  // namespace sumac::detail
