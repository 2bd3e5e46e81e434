// The table of element types.
#include "base/types.hpp"

#include <array>

#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::detail {
namespace {

/// C++ checks its types when it compiles, so the names are the C API's.
constexpr std::array<TypeFacts, 17> all_facts{{{},
                                               {"SUMAC_FLOAT", 4, 1, true},
                                               {"SUMAC_DOUBLE", 8, 1, true},
                                               {"SUMAC_COMPLEX_FLOAT", 8, 2, true},
                                               {"SUMAC_COMPLEX_DOUBLE", 16, 2, true},
                                               {"SUMAC_INT8", 1, 1, true},
                                               {"SUMAC_UINT8", 1, 1, false},
                                               {"SUMAC_INT16", 2, 1, true},
                                               {"SUMAC_UINT16", 2, 1, false},
                                               {"SUMAC_INT32", 4, 1, true},
                                               {"SUMAC_UINT32", 4, 1, false},
                                               {"SUMAC_INT64", 8, 1, true},
                                               {"SUMAC_UINT64", 8, 1, false},
                                               {"SUMAC_HALF", 2, 1, true},
                                               {"SUMAC_BFLOAT16", 2, 1, true},
                                               {"SUMAC_COMPLEX_HALF", 4, 2, true},
                                               {"SUMAC_COMPLEX_BFLOAT16", 4, 2, true}}};

}  // namespace

const TypeFacts& require_type(const char* call, const char* name, Type type, TypeSet allowed) {
    const auto number = static_cast<int>(type);
    if (allowed.contains(type)) return all_facts[number];
    throw InvalidArgument{
        call, any_type.contains(type)
                  ? text("the type of ", name, " is ", all_facts[number].name, "; it must be ", allowed.description)
                  : text("the type of ", name, " is ", number, ", which is not a sumac_type")};
}

TypeSet only(Type type) {
    return {type_bits(type, type), all_facts[static_cast<int>(type)].name};
}

}  // namespace sumac::detail
