// Checks the vectors and coefficients of a fusion, and where they lie.
#include "algorithms/fuse/checks.hpp"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <string>
#include <vector>

#include <sumac/vector_list.hpp>

#include "algorithms/fuse/coefficients.hpp"
#include "base/grid.hpp"
#include "base/text.hpp"

namespace sumac::detail {
namespace {

constexpr const char* resident_name = "a resident coefficient";

[[noreturn]] void refuse(const Call& call, const auto&... cause) {
    throw InvalidArgument{call.name, text(cause...)};
}

/// A stretch of memory that the call reads or writes.
struct Extent {
    VectorView view;
    std::int64_t member;  // or `no_batch`, for a whole operand or a coefficient
    bool is_written;
    bool is_reachable = false;  // if the first member of its batch is

    [[nodiscard]] std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(view.data); }
    [[nodiscard]] std::uintptr_t end() const { return begin() + (view.size * view.element_bytes); }

    [[nodiscard]] std::string name() const {
        return member == Operand::no_batch ? view.name : text("member ", member, " of ", view.name);
    }

    /// Calls `check(view)`, and if that throws, again with the member in its name.
    void require(const auto& check) const {
        try {
            check(view);
        } catch (const InvalidArgument&) {
            const std::string full = name();
            VectorView named = view;
            named.name = full.c_str();
            check(named);
            throw;
        }
    }
};

/// The elements from the first of `count` to the last, which are `stride` apart.
std::int64_t span_of(const Call& call, const char* name, std::int64_t count, std::int64_t stride,
                     std::int64_t each = 1) {
    std::int64_t span = 0;
    if (count <= 0 || each == 0) return std::min<std::int64_t>(count, 0);
    if (__builtin_mul_overflow(count - 1, stride, &span) || __builtin_add_overflow(span, each, &span))
        refuse(call, name, " spans more than any memory holds");
    return span;
}

class Checker {
public:
    Checker(const Fusion& fusion, const Plan& plan) : fusion_{fusion}, plan_{plan} {
        extents_.reserve(room_.size() / sizeof(Extent) / 2);
    }

    std::uint32_t run() {
        const std::uint32_t written = plan_.stores;
        for (const Fusion::Update& update : fusion_.updates()) require_update(update);
        std::uint32_t replaced = 0;
        const auto vectors = fusion_.vectors();
        for (std::size_t k = 0; k < vectors.size(); ++k) {
            // An empty list has no size to compare.
            if (members_ != 0 && (vectors[k]->size != vectors[0]->size || vectors[k]->order != Order::flat)) {
                for (const Operand* other : vectors.first(k)) require_same_size(call_.name, *other, *vectors[k]);
            }
            const bool is_written = (written >> k & 1U) != 0;
            for (std::size_t other = 0; other < vectors.size() && !is_written; ++other) {
                if ((written >> other & 1U) != 0 && is_same_memory(*vectors[k], *vectors[other])) replaced |= 1U << k;
            }
            if ((replaced >> k & 1U) != 0) continue;
            const ArrayView* const section = vectors[k]->section;
            section != nullptr ? require_section(*section, is_written) : add_vector(*vectors[k], is_written);
        }
        require_memory();
        require_sections_apart(replaced);
        return replaced;
    }

private:
    void require_update(const Fusion::Update& update) {
        const Operand& target = *fusion_.vectors()[update.target];
        if (members_ > 1 && !target.is_batch())
            refuse(call_, target.name, " is one vector, which all ", members_, " members would write");
        const bool is_real = plan_.vectors[update.target].parts == 1;
        for (int t = 0; t < std::max<int>(update.count, 1); ++t) {
            if (require_formula(*update.coefficients[t]) && (is_real || fusion_.has_real_coefficients()))
                refuse(call_, "a coefficient for ", target.name, " is complex; it must be real here");
        }
        for (int t = 0; t < update.count && is_real; ++t) {
            const Operand& term = *fusion_.vectors()[update.vectors[t]];
            if (plan_.vectors[update.vectors[t]].parts == 2)
                refuse(call_, term.name, " is complex, and ", target.name, " is real");
        }
    }

    /// Returns whether it is complex.
    bool require_formula(const Formula& formula) {
        if (formula.is_factor()) {
            if (formula.factor().numerator_parts != 0) add_numbers(formula[0]);
            return formula.factor().may_be_complex();
        }
        if (formula.size() > longest_formula)
            refuse(call_, "a coefficient has ", formula.size(), " steps, and may have ", longest_formula);
        std::array<bool, deepest_formula> is_complex{};
        int depth = 0;
        for (std::size_t k = 0; k < formula.size(); ++k) {
            using enum Operator;
            const Operator operation = formula[k].operation;
            const int taken = int{operation >= negate} + int{operation >= add} + int{operation >= choose};
            if (depth < taken) refuse(call_, "step ", k, " of a formula takes ", taken, " numbers, and has ", depth);
            depth -= taken;
            if (depth == deepest_formula) refuse(call_, "a coefficient is nested more than ", depth, " deep");
            const auto operands = std::span{is_complex}.subspan(depth, taken);
            const bool any = std::ranges::any_of(operands, std::identity{});
            if (operation == choose ? operands[0]
                                    : any && (operation == sqrt || operation == less || operation == less_equal))
                refuse(call_, "step ", k, " of a formula needs real numbers");
            const bool gives_real = operation == real || operation == imag || operation == abs || operation == equal;
            if (operation == number) add_numbers(formula[k]);
            is_complex[depth++] = operation == number ? formula[k].factor.may_be_complex()
                                                      : operation == complex_sqrt || (any && !gives_real);
        }
        if (depth != 1) refuse(call_, "a formula leaves ", depth, " numbers; it must leave one");
        return is_complex[0];
    }

    void add_numbers(const Step& step) {
        const auto add = [&](const double* first, int parts, Numbers numbers) {
            if (parts == 0) return;
            if (numbers.size != 1 && numbers.size != members_) {
                refuse(call_, "the size of a coefficient is ", numbers.size, "; it must be 1",
                       members_ == 1 ? "" : text(", or ", members_, " with one number for each member"));
            }
            if (numbers.size > 1) require_within(call_.name, "the stride of a coefficient", numbers.stride, 1, 1 << 30);
            const VectorView view{step.on_host ? "a coefficient for each member" : resident_name, first,
                                  span_of(call_, resident_name, numbers.size, numbers.stride), parts * sizeof(double),
                                  alignof(double)};
            if (step.on_host) {
                require_on_host(call_.name, view);
            } else {
                extents_.push_back({view, Operand::no_batch, false});
                require_apart_from_results(view, numbers);
            }
        };
        add(step.factor.numerator, step.factor.numerator_parts, step.numerators);
        add(step.factor.denominator, step.factor.denominator_parts, step.denominators);
    }

    /// A member's results can be written before another member starts, so they may replace only its own coefficients.
    void require_apart_from_results(const VectorView& numbers, Numbers layout) const {
        if (members_ <= 1 || !call_.into) return;
        const VectorView& results = *call_.into;
        const std::size_t each = results.size * results.element_bytes / members_;
        const auto offset =
            reinterpret_cast<std::uintptr_t>(numbers.data) - reinterpret_cast<std::uintptr_t>(results.data);
        const bool are_own = layout.size == members_ && layout.stride * numbers.element_bytes == each &&
                             offset < each && offset + numbers.element_bytes <= each;
        if (!are_own) require_apart(call_.name, results, numbers);
    }

    /// Sections may interleave, so their extents say nothing of an overlap.
    void require_sections_apart(std::uint32_t replaced) const {
        const auto vectors = fusion_.vectors();
        if (std::ranges::none_of(vectors, [](const Operand* each) { return each->section != nullptr; })) return;
        for (std::size_t k = 0; k < vectors.size(); ++k) {
            if (vectors[k]->is_batch()) refuse(call_, vectors[k]->name, " is a batch, beside a section");
            if ((plan_.stores >> k & 1U) == 0) continue;
            const ArrayView output = section_of(*vectors[k]);
            require_distinct_elements(call_.name, output);
            for (std::size_t other = 0; other < vectors.size(); ++other) {
                if (other != k && (replaced >> other & 1U) == 0)
                    require_apart(call_.name, output, section_of(*vectors[other]));
            }
        }
    }

    void require_section(const ArrayView& section, bool is_written) const {
        const VectorView memory = spanning_any(call_.name, section);
        is_written ? call_.context.require_accessible(call_.name, memory)
                   : call_.context.require_readable(call_.name, memory);
    }

    void add_vector(const Operand& vector, bool is_written) {
        const bool is_spread = vector.members > 1 && !vector.addresses;
        if (vector.size > 1 && vector.stride < 1)
            refuse(call_, "the elements of ", vector.name, " are ", vector.stride, " apart; they must be at least 1");
        if (is_spread && vector.member_stride < 0)
            refuse(call_, "the members of ", vector.name, " are ", vector.member_stride, " apart; they must ascend");
        VectorView view = static_cast<const VectorView&>(vector);
        view.size = span_of(call_, view.name, vector.size, vector.stride);
        if (vector.members == 0) return;
        if (vector.addresses) {
            const bool has_no_more_to_check = vector.is_on_one_gpu && plan_.stores == 0 && !call_.into;
            for (std::int64_t m = 0; m < (has_no_more_to_check ? 1 : vector.members); ++m) {
                view.data = (*vector.addresses)[m];
                extents_.push_back({view, m, is_written, vector.is_on_one_gpu && m != 0});
            }
        } else if (is_spread && view.size > 0 && vector.member_stride > view.size) {
            // Another batch may lie in the gaps, as it does in a matrix whose rows are split.
            VectorView whole = view;
            whole.size = span_of(call_, view.name, vector.members, vector.member_stride, view.size);
            require_addressable(call_.name, whole);
            for (std::int64_t m = 0; m < vector.members; ++m) {
                view.data =
                    static_cast<const std::byte*>(vector.data) + (m * vector.member_stride * view.element_bytes);
                extents_.push_back({view, m, is_written});
            }
        } else {
            if (is_spread && is_written && view.size > 0 && vector.member_stride != view.size &&
                (vector.member_stride == 0 || vector.member_stride > (vector.stride - 1) / (vector.members - 1)))
                refuse(call_, "the members of ", vector.name, " overlap");
            if (is_spread) view.size = span_of(call_, view.name, vector.members, vector.member_stride, view.size);
            extents_.push_back({view, Operand::no_batch, is_written});
        }
    }

    void require_memory() {
        std::ranges::sort(extents_, [](const Extent& a, const Extent& b) { return a.begin() < b.begin(); });
        // Asking the driver takes time, so one answer serves the following extents in the same allocation.
        std::uintptr_t reached[2] = {};
        const Extent* furthest[2] = {};  // of all, and of those that are written
        for (const Extent& extent : extents_) {
            const int kind = extent.is_written ? 1 : 0;
            extent.require([&](const VectorView& view) {
                if (view.size <= 0 || extent.is_reachable ||
                    (extent.end() <= reached[kind] && extent.end() > extent.begin())) {
                    require_addressable(call_.name, view);
                    return;
                }
                reached[0] = reached[kind] =
                    extent.begin() + (extent.is_written ? call_.context.require_accessible(call_.name, view)
                                                        : call_.context.require_readable(call_.name, view));
            });
            if (extent.view.size == 0) continue;
            if (members_ > 1 && call_.into && extent.view.name != resident_name)
                extent.require([&](const VectorView& view) { require_apart(call_.name, *call_.into, view); });
            const Extent* const other = furthest[1 - kind];
            if (other != nullptr && other->end() > extent.begin()) refuse_overlap(*other, extent);
            for (int k = 0; k <= kind; ++k) {
                if (furthest[k] == nullptr || extent.end() > furthest[k]->end()) furthest[k] = &extent;
            }
        }
    }

    [[noreturn]] void refuse_overlap(const Extent& a, const Extent& b) const {
        if (a.is_written && b.is_written && a.begin() == b.begin()) refuse(call_, a.name(), " overlaps ", b.name());
        const Extent& output = a.is_written ? a : b;
        const Extent& other = a.is_written ? b : a;
        if (other.view.name == resident_name) refuse(call_, other.name(), " overlaps ", output.name());
        refuse(call_, output.name(), " partly overlaps ", other.name(), "; they must be the same vector, or apart");
    }

    const Fusion& fusion_;
    const Call& call_ = fusion_.call();
    const Plan& plan_;
    std::int64_t members_ = plan_.members;
    std::array<std::byte, 8192> room_;
    std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
    std::pmr::vector<Extent> extents_{&memory_};
};

const void* address_of(const Operand& batch, std::int64_t member) {
    if (batch.addresses) return (*batch.addresses)[member];
    // As an integer, because the batch has not been checked.
    return std::bit_cast<const void*>(
        reinterpret_cast<std::uintptr_t>(batch.data) +
        (static_cast<std::uintptr_t>(batch.member_stride) * member * batch.element_bytes));
}

}  // namespace

ArrayView section_of(const Operand& vector) {
    if (vector.section != nullptr) return *vector.section;
    ArrayView view{vector};
    view.origin.size = 0;
    view.add_axis({vector.size, vector.stride});
    return view;
}

bool has_same_members(const Operand& a, const Operand& b) {
    const std::int64_t members = a.is_batch() ? a.members : 1;
    if (members != (b.is_batch() ? b.members : 1)) return false;
    for (std::int64_t m = 1; m < members && (!a.addresses || a.addresses != b.addresses); ++m) {
        if (address_of(a, m) != address_of(b, m)) return false;
    }
    return true;
}

std::int64_t require_members(const Fusion& fusion) {
    const Operand* first = nullptr;
    for (const Operand* vector : fusion.vectors()) {
        if (!vector->is_batch()) continue;
        if (first == nullptr) first = vector;
        if (vector->members != first->members)
            refuse(fusion.call(), first->name, " has ", first->members, " members and ", vector->name, " has ",
                   vector->members);
    }
    return first == nullptr ? 1 : first->members;
}

std::uint32_t require_runnable(const Fusion& fusion, const Plan& plan) {
    return Checker{fusion, plan}.run();
}

}  // namespace sumac::detail
