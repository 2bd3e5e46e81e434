// The C call that makes any fusion.
#include <sumac/c/fuse.h>

#include <array>
#include <span>

#include <sumac/fuse.hpp>

#include "bindings/c/arguments.hpp"

using namespace sumac;
using namespace sumac::c;
using namespace sumac::detail;

static_assert(static_cast<sumac_sum_kind>(SumKind::real_dot) == SUMAC_REAL_DOT_OF);

namespace {

/// What `sumac_batch_of` and `sumac_interleaved` give as `members` when they cannot make a batch.
constexpr std::int64_t no_members = -1;

template <class T>
std::span<const T> host_array(const char* name, const char* count_name, const T* items, std::int64_t count,
                              std::int64_t most) {
    require_within("", count_name, count, 0, most);
    require_on_host("", view_of(name, items, count));
    return {items, items + count};
}

/// A fusion in the form that the entries take.
class Converted {
public:
    explicit Converted(const sumac_fusion& given)
        : symbols_{host_array("symbols", "symbol_count", given.symbols, given.symbol_count, INT32_MAX)} {
        for (const sumac_assignment& each :
             host_array("updates", "update_count", given.updates, given.update_count, most_updates)) {
            FusedUpdate& update = updates_[updates.count];
            update.target = symbol(each.target);
            require_within("", "term_count", each.term_count, 0, most_terms);
            if (each.term_count == 0) update.constant = FactorArgument{"a coefficient", each.terms[0].coefficient};
            for (const sumac_term& term : std::span{each.terms}.first(each.term_count))
                update.terms.push_back({FactorArgument{"a coefficient", term.coefficient}, symbol(term.symbol)});
            updates.push_back(&update);
        }
        for (const sumac_summation& each : host_array("sums", "sum_count", given.sums, given.sum_count, most_sums)) {
            require_within("", "the kind of a sum", each.kind, SUMAC_SUM_OF, SUMAC_REAL_DOT_OF);
            const Operand x = symbol(each.x);
            sums_[sums.count] = {static_cast<SumKind>(each.kind), x, each.kind >= SUMAC_DOT_OF ? symbol(each.y) : x};
            sums.push_back(&sums_[sums.count]);
        }
    }

    FusedUpdates updates{};
    FusedSums sums{};

private:
    [[nodiscard]] Operand symbol(std::int32_t index) const {
        if (index < 0 || index >= std::ssize(symbols_))
            refuse("there is no symbol ", index, " among the ", symbols_.size());
        return SymbolArgument{"a symbol", symbols_[index]};
    }

    std::span<const sumac_symbol> symbols_;
    std::array<FusedUpdate, most_updates> updates_;
    std::array<FusedSum, most_sums> sums_{};
};

}  // namespace

SymbolArgument::operator Operand() const {
    if (given.members == no_members)
        refuse("a batch needs a list of members, or a number of interleaved ones that divides its size");
    require_within("", "the number of members", given.members, given.list != nullptr ? 1 : 0, longest_list);
    if (given.list != nullptr) {
        ListView list{"members", Type::other};
        for (const sumac_vector& member :
             host_array("the list of members", "members", given.list, given.members, longest_list))
            list.vectors.push_back(VectorArgument{list.name, member});
        list.type = list.vectors[0].type;
        Operand batch = batch_from(list, {});
        batch.name = name;
        return batch;
    }
    Operand operand = VectorArgument{name, given.vector};
    if (given.stride != 0) operand.stride = given.stride;
    if (given.members == 0) return operand;
    operand.members = given.members;
    operand.member_stride = given.member_stride;
    if (given.member_stride == 0 && __builtin_mul_overflow(operand.size, operand.stride, &operand.member_stride))
        refuse("a batch spans more than any memory holds");
    return operand;
}

sumac_symbol sumac_symbol_of(sumac_vector vector) {
    return {vector, 0, 0, 0, nullptr};
}

sumac_symbol sumac_batch_of(const sumac_vector* vectors, int64_t members) {
    return {{}, vectors == nullptr ? no_members : members, 0, 0, vectors};
}

sumac_symbol sumac_interleaved(sumac_vector all, int64_t members) {
    if (members < 1 || all.size % members != 0) return {all, no_members, 0, 0, nullptr};
    return {{all.data, all.size / members, all.type}, members, members, 1, nullptr};
}

sumac_status sumac_fuse(sumac_reducer* reducer, const sumac_fusion* fusion, const sumac_call_options* options,
                        sumac_future** future) {
    if (fusion != nullptr && fusion->sum_count == 0 && future == nullptr) {
        return update(__func__, reducer,
                      [&](const Call& call) { entry::fuse_updates(call, Converted{*fusion}.updates); });
    }
    return SUMAC_REDUCTION([&](const Call& call) {
        const Converted converted{required("fusion", fusion)};
        return entry::fuse(call, converted.updates, converted.sums, false);
    });
}
