// Checks the variable that is to take a call's results, and fills it.
#include "bindings/fortran/results.hpp"

#include <cstring>

#include <sumac/detail/base/from_bytes.hpp>

#include "algorithms/strided/flat_index.hpp"
#include "base/section.hpp"
#include "base/types.hpp"
#include "bindings/c/status.hpp"

namespace sumac::fortran {

using namespace detail;

namespace {

std::vector<std::byte> narrowed(Bytes wide, const Argument& variable) {
    const std::size_t bytes = variable.view().origin.element_bytes;
    const std::int64_t most = INT64_MAX >> (64 - (8 * bytes));
    std::vector<std::byte> narrow(variable.size() * bytes);
    for (std::int64_t i = 0; i < variable.size(); ++i) {
        const auto number = from_bytes<std::int64_t>(&wide[i * sizeof(std::int64_t)]);
        if (number > most || number < -most - 1)
            throw OverflowError{"",
                                text(number, " does not fit ", variable.name(), ", which is ", variable.type_name())};
        std::memcpy(&narrow[i * bytes], &number, bytes);
    }
    return narrow;
}

}  // namespace

void Results::require_fit(const Argument& variable) const {
    const auto require = [&](bool fits, const auto&... wanted) {
        if (!fits) c::refuse(variable.name(), " is ", variable.type_name(), "; it must be ", wanted...);
    };
    if (type == Type::other) {
        require(variable.category() == SUMAC_FORTRAN_DERIVED && variable.view().origin.element_bytes == derived_bytes,
                "type(", derived_name, ')');
    } else if (type == Type::int64) {
        require(variable.is(integers), "integer");
    } else {
        require(variable.type() == type, part_type(type) == type ? "real" : "complex",
                part_type(type) == Type::float32 ? "(real32)" : "(real64)");
    }
    variable.require_shape(shape);
}

void Results::store(Bytes from_entry, const Argument& variable) const {
    if (variable.size() == 0) return;
    std::vector<std::byte> converted;
    if (convert) from_entry = converted = convert(from_entry);
    if (type == Type::int64) from_entry = converted = narrowed(from_entry, variable);

    const ArrayView& view = variable.view();
    const std::size_t bytes = view.origin.element_bytes;
    auto* const first = static_cast<std::byte*>(const_cast<void*>(view.origin.data));
    if (is_dense(view)) {
        std::memcpy(first, from_entry.data(), variable.size() * bytes);
        return;
    }
    Loops loops;
    for (std::size_t k = view.rank; k-- > 0;)
        loops.add({view.extent(k), {.result = static_cast<std::uint64_t>(view.byte_axes[k].stride)}, false});
    Digits digits;
    const FlatIndex index = digits.add(loops);
    for (std::int64_t i = 0; i < variable.size(); ++i)
        std::memcpy(first + static_cast<std::int64_t>(index.locate(digits.list, i).result), &from_entry[i * bytes],
                    bytes);
}

}  // namespace sumac::fortran
