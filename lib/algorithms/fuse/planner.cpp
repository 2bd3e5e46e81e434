// Numbers the vectors and coefficients of a fusion, and cuts its sums into real ones.
#include "algorithms/fuse/planner.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory_resource>
#include <span>
#include <tuple>
#include <vector>

#include "algorithms/fuse/checks.hpp"
#include "algorithms/fuse/coefficients.hpp"
#include "base/types.hpp"

namespace sumac::detail {
namespace {

Format format_for(Type type) {
    if (type == Type::float64 || type == Type::complex128) return Format::float64;
    if (type == Type::float32 || type == Type::complex64) return Format::float32;
    return type == Type::half || type == Type::complex_half ? Format::half : Format::bfloat16;
}

/// The real sums of a sum: one, or two if it is complex.
/// `a` is the real one if only one is, so that its missing imaginary part multiplies no infinity.
std::span<const Factors> real_sums_of(SumKind kind, int a_parts, int b_parts, bool is_exchanged) {
    using enum Factors;
    static constexpr std::array<std::array<Factors, 3>, 6> table{{{change},
                                                                  {ones, real_parts, imag_parts},
                                                                  {square},
                                                                  {as_given, as_given, turned},
                                                                  {as_given, conjugated, swapped},
                                                                  {as_given}}};
    static constexpr std::array<std::array<Factors, 2>, 2> mixed{{{by_real, by_imag}, {by_real, by_minus_imag}}};
    const bool has_two = kind == SumKind::sum || kind == SumKind::dot || kind == SumKind::unconjugated_dot;
    if (a_parts < b_parts && kind != SumKind::change)
        return std::span{mixed[is_exchanged && kind == SumKind::dot ? 1 : 0]}.first(has_two ? 2 : 1);
    const std::span<const Factors> row = table[static_cast<int>(kind)];
    return b_parts == 2 && has_two ? row.last(2) : row.first(1);
}

bool is_same_number(const Step& a, const Step& b) {
    const auto bits = [](const Step& step) { return std::bit_cast<Parts<Word>>(step.factor.value); };
    const auto rest = [](const Step& step) {
        return std::tie(step.factor.numerator, step.factor.denominator, step.factor.numerator_parts,
                        step.factor.denominator_parts, step.operation, step.on_host, step.numerators,
                        step.denominators);
    };
    return bits(a) == bits(b) && rest(a) == rest(b);
}

bool is_same_formula(const Formula& a, const Formula& b) {
    if (a.size() != b.size()) return false;
    for (std::size_t k = 0; k < a.size() && &a != &b; ++k) {
        if (!is_same_number(a[k], b[k])) return false;
    }
    return true;
}

/// The words that a plan points to.
class Pool {
public:
    Pool() { words_.reserve(room_.size() / sizeof(Word) / 2); }

    /// The number of a coefficient, which is worked out once however many terms have it.
    std::uint8_t number_of(const Formula& formula) {
        const Word key = std::bit_cast<Word>(formula.factor().value.real) ^
                         reinterpret_cast<std::uintptr_t>(formula.factor().numerator);
        std::size_t k = 0;
        while (k < formulas_.count && (keys_[k] != key || !is_same_formula(*formulas_.items[k], formula))) ++k;
        if (k == formulas_.count) {
            keys_[k] = key;
            formulas_.push_back(&formula);
        }
        return static_cast<std::uint8_t>(k);
    }

    /// Returns how many there are.
    std::uint8_t pack_coefficients(std::uint32_t members) {
        grow(formulas_.count * number_words);
        for (std::size_t k = 0; k < formulas_.count; ++k) store(k * number_words, pack(*formulas_.items[k], members));
        return static_cast<std::uint8_t>(formulas_.count);
    }

    [[nodiscard]] bool has_formulas() const {
        return std::ranges::any_of(formulas_.kept(), [](const Formula* each) { return each->size() > 1; });
    }

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(words_.size()); }

    void add(const std::vector<const void*>& addresses) {
        for (const void* address : addresses) words_.push_back(reinterpret_cast<std::uintptr_t>(address));
    }

    /// Gives `vector` the strides of a section with elements. Each outer axis is three words: the extent of the axis
    /// within it, the `Divisor` of that, and its stride less what that axis has added.
    void add_axes(const ArrayView& section, PlannedVector& vector) {
        const ArrayView merged = merge_axes(section);
        if (merged.rank == 0) return;
        vector.element_step = merged.byte_axes[merged.rank - 1].stride;
        vector.outer_axes = merged.rank - 1;
        vector.entry = static_cast<std::uint16_t>(size());
        for (std::size_t k = merged.rank - 1; k > 0; --k) {
            const auto [extent, stride] = merged.byte_axes[k];
            words_.insert(words_.end(), {static_cast<Word>(extent), std::bit_cast<Word>(Divisor{extent}),
                                         static_cast<Word>(merged.byte_axes[k - 1].stride - (extent * stride))});
        }
    }

    void give(const Call& call, Plan& plan) const {
        std::copy_n(words_.begin(), std::min(words_.size(), std::size(plan.pool)), plan.pool);
        if (words_.size() <= std::size(plan.pool)) return;
        plan.whole_pool =
            reinterpret_cast<const Word*>(call.context.workspace(call.name, std::as_bytes(std::span{words_}), 0));
    }

private:
    std::uint32_t grow(std::size_t words) {
        words_.resize(words_.size() + words);
        return static_cast<std::uint32_t>(words_.size() - words);
    }

    void store(std::size_t place, const PackedNumber& number) { std::memcpy(&words_[place], &number, sizeof(number)); }

    PackedNumber pack(const Formula& formula, std::uint32_t members) {
        if (formula.size() == 1) return pack(formula[0], members);
        const std::uint32_t first = grow(formula.size());
        for (std::size_t k = 0; k < formula.size(); ++k) {
            Word place = 0;
            if (formula[k].operation == Operator::number) {
                place = grow(number_words);
                store(place, pack(formula[k], members));
            }
            words_[first + k] = place << PackedNumber::operator_bits | static_cast<Word>(formula[k].operation);
        }
        return {PackedNumber::Kind::formula, false, {}, first, {}, {formula.size(), 0}};
    }

    PackedNumber pack(const Step& step, std::uint32_t members) {
        const Factor& factor = step.factor;
        const auto word = [](auto value) { return std::bit_cast<Word>(value); };
        const auto stride = [](Numbers numbers, int parts) {
            return numbers.size > 1 ? static_cast<std::uint32_t>(numbers.stride * parts) : 0;
        };
        const std::uint32_t over = stride(step.numerators, factor.numerator_parts);
        if (factor.numerator_parts == 0)
            return {PackedNumber::Kind::value, false, {}, 0, {}, {word(factor.value.real), word(factor.value.imag)}};
        if (step.on_host) {
            const std::uint32_t first = grow(std::size_t{2} * members);
            for (std::size_t m = 0; m < members; ++m)
                std::memcpy(&words_[first + (2 * m)], factor.numerator + (m * over),
                            factor.numerator_parts * sizeof(double));
            return {PackedNumber::Kind::listed, false, {}, first, {}, {}};
        }
        return {
            PackedNumber::Kind::resident,
            factor.value.real < 0,
            {static_cast<std::uint8_t>(factor.numerator_parts), static_cast<std::uint8_t>(factor.denominator_parts)},
            0,
            {over, stride(step.denominators, factor.denominator_parts)},
            {word(factor.numerator), word(factor.denominator)}};
    }

    Counted<const Formula*, most_updates * most_terms> formulas_;
    std::array<Word, most_updates * most_terms> keys_;  // which tell most of them apart
    std::array<std::byte, 4096> room_;
    std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
    std::pmr::vector<Word> words_{&memory_};
};

Use read(Plan& plan, std::uint8_t vector) {
    plan.loads |= (1U << vector) & ~unsigned{plan.stores};
    return plan.vectors[vector].use;
}

void plan_updates(const Fusion& fusion, Plan& plan) {
    for (const Fusion::Update& given : fusion.updates()) {
        PlannedUpdate& update = plan.updates[plan.update_count++];
        const PlannedVector& target = plan.vectors[given.target];
        update = {target.use, given.count, target.parts != plan.parts ? 1U : 0U, 0, 1, {}};
        for (PlannedUpdate* earlier = plan.updates; earlier != &update; ++earlier)
            if (earlier->target.vector() == given.target) earlier->is_final = 0;
        std::transform(given.vectors.begin(), given.vectors.begin() + given.count, update.terms,
                       [&](std::uint8_t k) { return read(plan, k); });
        const Format own = plan.in_double ? Format::float64 : Format::float32;
        if (update.count == 2 && update.clears_imag == 0 &&
            std::min({target.use.format(), update.terms[0].format(), update.terms[1].format()}) == own)
            update.is_usual = 1;
        plan.stores |= 1U << given.target;
    }
}

FusionLayout plan_sums(const Fusion& fusion, Fusion::Results results, Plan& plan) {
    FusionLayout layout;
    const std::size_t result_parts = results == Fusion::Results::by_complex_sum ? 2 : plan.parts;
    for (const Fusion::Sum& sum : fusion.sums()) {
        const int a_parts = plan.vectors[sum.a].parts;
        const int b_parts = plan.vectors[sum.b].parts;
        const bool is_exchanged = a_parts > b_parts && sum.kind != SumKind::change;
        const Use a = read(plan, is_exchanged ? sum.b : sum.a);
        const Use b = read(plan, is_exchanged ? sum.a : sum.b);
        const auto parts = real_sums_of(sum.kind, std::min(a_parts, b_parts), std::max(a_parts, b_parts), is_exchanged);
        const bool is_narrow = std::max(a.format(), b.format()) != Format::float64 && sum.kind != SumKind::change;
        for (const Factors factors : parts)
            plan.sums[plan.sum_count++] = {a, b, factors, is_narrow || factors >= Factors::ones};
        if (results != Fusion::Results::by_member && parts.size() < result_parts)
            layout.padded |= 1U << (plan.sum_count - 1U);
        layout.row = (layout.row << 3U) + static_cast<int>(sum.kind) + 1;
    }
    layout.sums = plan.sum_count;
    layout.records = std::int64_t{plan.members} * plan.sum_count;
    layout.parts = results == Fusion::Results::by_member ? plan.sum_count : static_cast<std::uint8_t>(result_parts);
    return layout;
}

}  // namespace

FusionLayout plan_work(const Fusion& fusion, Fusion::Results results, Plan& plan) {
    plan.members = static_cast<std::uint32_t>(require_members(fusion));
    plan.parts = 1;
    plan.vector_count = static_cast<std::uint8_t>(fusion.vectors().size());
    for (std::uint8_t k = 0; const Operand* operand : fusion.vectors()) {
        PlannedVector& vector = plan.vectors[k];
        vector.parts = static_cast<std::uint8_t>(require_type(fusion.call().name, *operand, storable_types).parts);
        vector.use = {k++, format_for(operand->type), plan.staged_bytes};
        plan.staged_bytes += 1U << size_bits(vector.use.format());
        plan.parts = std::max(plan.parts, vector.parts);
        plan.in_double = plan.in_double || vector.use.format() == Format::float64;
    }
    plan_updates(fusion, plan);
    return plan_sums(fusion, results, plan);
}

void plan_memory(const Fusion& fusion, Plan& plan) {
    plan.replaced = static_cast<std::uint16_t>(require_runnable(fusion, plan));
    if (plan.members == 0 || fusion.vectors().empty()) return;
    plan.n = fusion.vectors()[0]->size;

    Pool pool;
    for (int u = 0; u < plan.update_count; ++u) {
        PlannedUpdate& update = plan.updates[u];
        const auto& coefficients = fusion.updates()[u].coefficients;
        if (update.count == 0) update.target.set_coefficient(pool.number_of(*coefficients[0]));
        for (int t = 0; t < update.count; ++t) update.terms[t].set_coefficient(pool.number_of(*coefficients[t]));
    }
    plan.coefficient_count = pool.pack_coefficients(plan.members);
    plan.has_formulas = pool.has_formulas();
    plan.lists = pool.size();
    std::uint8_t lists = 0;
    for (std::size_t k = 0; k < fusion.vectors().size(); ++k) {
        const Operand& operand = *fusion.vectors()[k];
        PlannedVector& vector = plan.vectors[k];
        const auto bytes = static_cast<std::int64_t>(operand.element_bytes);
        vector.data = static_cast<std::byte*>(const_cast<void*>(operand.data));
        vector.element_step = (plan.n > 1 ? operand.stride : 1) * bytes;
        if (operand.section != nullptr && plan.n != 0) pool.add_axes(*operand.section, vector);
        vector.is_dense = vector.element_step == bytes && vector.outer_axes == 0 && vector.parts == plan.parts;
        vector.is_listed = operand.addresses != nullptr;
        if (vector.is_listed) {
            vector.entry = lists++;
            pool.add(*operand.addresses);
        } else if (operand.members > 1 && plan.n != 0) {
            vector.member_step = operand.member_stride * bytes;
            plan.is_interleaved =
                plan.is_interleaved || (vector.member_step != 0 && vector.member_step < vector.element_step);
        }
    }
    pool.give(fusion.call(), plan);
}

}  // namespace sumac::detail
