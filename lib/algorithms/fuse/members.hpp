// Reduces each member of a batch, in any storage, with terms that a fusion cannot make.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include <sumac/detail/ops/table.hpp>

#include "algorithms/fuse/planner.hpp"
#include "algorithms/stored_reals.hpp"
#include "algorithms/vectors.hpp"
#include "base/types.hpp"

namespace sumac::detail {

/// The reals of a vector that is no section, each widened to double.
struct StoredReals {
    const std::byte* data;
    std::int64_t element_step;
    Format format;
    unsigned shift;  // 1 for a complex vector

    SUMAC_HOST_DEVICE double operator[](std::int64_t i) const {
        const Type narrow = format == Format::half ? Type::half : Type::bfloat16;
        const Type wide = format == Format::float32 ? Type::float32 : Type::float64;
        return load_real(data + ((i >> shift) * element_step) + ((i & shift) << size_bits(format)),
                         format < Format::float32 ? narrow : wide);
    }
};

/// The same as complex numbers.
struct StoredElements {
    StoredReals reals;

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_real() const { return reals.shift == 0; }

    SUMAC_HOST_DEVICE Parts<double> operator[](std::int64_t i) const {
        return {reals[i << reals.shift], is_real() ? 0 : reals[(2 * i) + 1]};
    }
};

/// One member of each of a call's operands, by the operand's number.
struct Member {
    const Plan& plan;
    std::uint32_t number;

    SUMAC_HOST_DEVICE StoredReals operator[](int operand) const {
        const PlannedVector& vector = plan.vectors[operand];
        return {plan.address(vector, number), vector.element_step, vector.use.format(), vector.parts - 1U};
    }
};

/// A `TermsOf` for terms that need nothing but the member.
template <class Terms>
struct Make {
    SUMAC_HOST_DEVICE Terms operator()(const Member& member) const { return Terms{member}; }
};

/// A column for each member, whose functor is `terms_of(member)`.
template <class TermsOf>
struct MemberTable {
    Plan plan;
    TermsOf terms_of;
    std::int64_t n;

    struct Column : TableColumn {
        std::invoke_result_t<TermsOf, Member> terms;

        SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const { return terms(i); }
    };

    [[nodiscard]] SUMAC_HOST_DEVICE Column column(std::int64_t /*group*/, int k) const {
        return {{n}, terms_of(Member{plan, static_cast<std::uint32_t>(k)})};
    }
};

/// The operands of a call, which have the checks and the addresses of a fusion that only reads them.
class Members {
public:
    Members(const Call& call, std::initializer_list<const Operand*> operands) : fusion_{call} {
        for (const Operand* operand : operands) fusion_.add(*operand);
    }

    /// In a member of the first operand.
    [[nodiscard]] std::int64_t reals() const {
        const Operand& first = *fusion_.vectors()[0];
        return first.size * require_type(fusion_.call().name, first, storable_types).parts;
    }

    /// Reduces `n` terms for each member over all ranks, once `check()` has passed on this one.
    template <class Op, class TermsOf>
    [[nodiscard]] FutureHandle reduce(
        std::int64_t n, const Op& op, const TermsOf& terms_of, Check check = [] {}) const {
        const Call& call = fusion_.call();
        const GlobalScope scope{call};
        MemberTable<TermsOf> table{{}, terms_of, n};
        plan_work(fusion_, Fusion::Results::by_member, table.plan);
        const auto start = [&](const Delivery& delivery) {
            check();
            plan_memory(fusion_, table.plan);
            const TableShape shape{
                .width = table.plan.members, .n = n, .side_by_side = table.plan.is_interleaved ? 32 : 1};
            if (shape.width == 0) return call.context.queue().nothing(call.name);
            return with_backend(
                call, [&](auto& context) { return reduce_table(context, call.name, shape, op, table, delivery); });
        };
        return run_reduction(call, op, start, InOrder{table.plan.members});
    }

    /// The same with `op_from(sum)`, where `sum` is in the call's accuracy.
    template <class OpFrom, class TermsOf>
    [[nodiscard]] FutureHandle reduce_sums(
        std::int64_t n, const OpFrom& op_from, const TermsOf& terms_of, Check check = [] {}) const {
        return with_accuracy(fusion_.call().accuracy, [&](auto accuracy) {
            return reduce(n, op_from(Sum<double, decltype(accuracy)::value>{}), terms_of, check);
        });
    }

private:
    Fusion fusion_;
};

}  // namespace sumac::detail
