// Checks the vectors and coefficients of a call.
#include "algorithms/vectors.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sumac::detail {

bool are_plain(std::initializer_list<const Operand*> operands, std::initializer_list<const Formula*> coefficients) {
    const Type type = (*operands.begin())->type;
    return scalar_types.contains(type) && std::ranges::all_of(coefficients, &Formula::is_factor) &&
           std::ranges::all_of(operands, [&](const Operand* each) {
               return each->type == type && !each->is_batch() && each->section == nullptr;
           });
}

void require_vectors(const Call& call, std::initializer_list<VectorView> inputs,
                     std::initializer_list<VectorView> outputs, std::initializer_list<NamedFactor> factors) {
    const VectorView& first = inputs.size() != 0 ? *inputs.begin() : *outputs.begin();
    const auto require_like_first = [&](const VectorView& vector) {
        require_type(call.name, vector, only(first.type));
        require_same_size(call.name, first, vector);
    };
    for (const VectorView& input : inputs) {
        require_like_first(input);
        call.context.require_readable(call.name, input);
    }
    for (const VectorView* output = outputs.begin(); output != outputs.end(); ++output) {
        require_like_first(*output);
        call.context.require_accessible(call.name, *output);
        for (const VectorView& input : inputs) require_same_or_apart(call.name, *output, input);
        for (const VectorView* other = outputs.begin(); other != output; ++other)
            require_apart(call.name, *other, *output);
    }

    const auto require_number = [&](const double* address, int parts) {
        if (parts == 0) return;
        const VectorView number{"a resident coefficient", address, 1, parts * sizeof(double), alignof(double)};
        call.context.require_readable(call.name, number);
        for (const VectorView& output : outputs) require_apart(call.name, number, output);
    };
    for (const auto& [name, factor, must_be_real] : factors) {
        if (factor.may_be_complex() && (must_be_real || real_types.contains(first.type))) {
            throw InvalidArgument{call.name, text(name, " is complex; it must be real here")};
        }
        require_number(factor.numerator, factor.numerator_parts);
        require_number(factor.denominator, factor.denominator_parts);
    }
}

}  // namespace sumac::detail
