// Collects the updates and sums of one pass, and runs it. `fuse` and the named calls are each a few lines over this.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

#include <sumac/detail/base/fusion.hpp>
#include <sumac/detail/runtime/call.hpp>

#include "base/section.hpp"

namespace sumac::detail {

/// It refers to the operands and formulas that it is given. Each `Operand` object is a vector of its own: one that has
/// the memory of a target keeps its old values throughout, as the named calls promise.
class Fusion {
public:
    /// What the caller takes for one result.
    enum class Results : std::uint8_t {
        by_member,  // a member's sums together, in which a real sum is one double
        by_sum,     // one sum, which is complex if any vector is
        by_complex_sum,
    };

    struct Term {
        const Formula& coefficient;
        const Operand& vector;
    };

    static const Formula one;  // constant-initialised, so that a call may come before `main`

    explicit Fusion(const Call& call) : call_{call} {}

    Fusion& assign(const Operand& target, std::initializer_list<Term> terms);

    /// Gives every element `value`.
    Fusion& fill(const Operand& target, const Formula& value);

    Fusion& sum(SumKind kind, const Operand& a, const Operand& b);
    Fusion& sum(SumKind kind, const Operand& a) { return sum(kind, a, a); }

    /// Refuses complex coefficients even if the vectors are complex.
    Fusion& with_real_coefficients();

    /// Runs a fusion with no sums.
    void update() const;

    /// Runs it over all the ranks.
    [[nodiscard]] FutureHandle reduce(Results results = Results::by_member) const { return reduce(results, false); }

    /// The same for a lone sum, which the call may ask for unrounded.
    [[nodiscard]] FutureHandle reduce_one_sum() const { return reduce(Results::by_member, true); }

    // The rest knows vectors by their numbers.

    /// With no terms, its first coefficient fills the target.
    struct Update {
        std::uint8_t target;
        std::uint8_t count;
        std::array<std::uint8_t, most_terms> vectors;
        std::array<const Formula*, most_terms> coefficients;
    };

    struct Sum {
        SumKind kind;
        std::uint8_t a;
        std::uint8_t b;
    };

    std::uint8_t add(const Operand& vector) {
        vectors_.push_back(&vector);
        return static_cast<std::uint8_t>(vectors_.count - 1);
    }

    void add(const Update& update) { updates_.push_back(update); }
    void add(const Sum& sum) { sums_.push_back(sum); }

    [[nodiscard]] const Call& call() const { return call_; }
    [[nodiscard]] std::span<const Operand* const> vectors() const { return vectors_.kept(); }
    [[nodiscard]] std::span<const Update> updates() const { return updates_.kept(); }
    [[nodiscard]] std::span<const Sum> sums() const { return sums_.kept(); }
    [[nodiscard]] bool has_real_coefficients() const { return has_real_coefficients_; }

private:
    std::uint8_t number_of(const Operand& vector);
    [[nodiscard]] FutureHandle reduce(Results results, bool may_be_unrounded) const;

    const Call& call_;
    Counted<const Operand*, most_vectors> vectors_;
    Counted<Update, most_updates> updates_;
    Counted<Sum, most_sums> sums_;
    bool has_real_coefficients_ = false;
};

bool has_same_members(const Operand& a, const Operand& b);

/// The elements of a vector, or of the first member of a batch.
ArrayView section_of(const Operand& vector);

/// Whether two operands are the same elements of the same type.
inline bool is_same_memory(const Operand& a, const Operand& b) {
    if (a.section != nullptr || b.section != nullptr) return is_same_section(section_of(a), section_of(b));
    return a.data == b.data && a.type == b.type && a.size == b.size && (a.stride == b.stride || a.size <= 1) &&
           (a.order == Order::not_contiguous) == (b.order == Order::not_contiguous) &&
           ((!a.is_batch() && !b.is_batch()) || has_same_members(a, b));
}

}  // namespace sumac::detail
