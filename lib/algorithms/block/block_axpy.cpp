// Checks an update of many vectors by many, and passes it to a back end.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include <sumac/block_dot.hpp>

#include "algorithms/block/lists.hpp"
#include "algorithms/block/update.hpp"
#include "algorithms/dispatch.hpp"

namespace sumac::detail {
namespace {

/// It looks at the bits, so that a subnormal counts in any floating-point mode.
bool has_imaginary_part(const CoefficientMatrix& a, std::int64_t size) {
    std::uint64_t bits = 0;
    for (std::int64_t k = 0; k < size; ++k) bits |= std::bit_cast<std::uint64_t>(a.first[(2 * k) + 1]);
    return bits << 1U != 0;
}

void check_and_update(const Call& call, const CoefficientMatrix& a, bool resident, std::int64_t size,
                      const ListView& xs, const ListView& ys) {
    require_type(call.name, xs.name, xs.type, scalar_types);
    require_coefficients(size, std::nullopt, xs, ys);
    run_call(call.context, call.name, [&] {
        const bool complex = resident ? a.stride == 2 : has_imaginary_part(a, size);
        if (complex && real_types.contains(xs.type))
            throw InvalidArgument{call.name, "a is complex; it must be real here"};
        if (resident)
            call.context.require_readable(call.name, {"a", a.first, size, a.stride * sizeof(double), alignof(double)});
        require_lists(call, xs, ys);
        BlockUpdate update{call.name, a, xs, ys, resident, require_outputs_apart(call.name, xs, ys)};
        if (size == 0 || xs.vectors[0].size == 0) return;
        with_parts_unless(complex, call, xs.vectors[0], [&]<class U>(Tag<U>, std::int64_t n) {
            update.reals = n * parts_in<U>;
            with_backend(call, [&](auto& context) { update_block<U>(context, update); });
        });
    });
}

}  // namespace

bool BlockUpdate::a_overlaps_ys() const {
    const auto begin = reinterpret_cast<std::uintptr_t>(a.first);
    const std::uintptr_t end = begin + (xs.count() * ys.count() * a.stride * sizeof(double));
    return std::ranges::any_of(ys.vectors, [&](const VectorView& y) {
        const auto address = reinterpret_cast<std::uintptr_t>(y.data);
        return address < end && begin < address + (y.size * y.element_bytes);
    });
}

void entry::block_axpy(const Call& call, std::span<const Parts<double>> a, const ListView& xs, const ListView& ys) {
    check_and_update(call, {reinterpret_cast<const double*>(a.data()), 2, false}, false, std::ssize(a), xs, ys);
}

void entry::block_axpy_resident(const Call& call, const Factor& first, std::int64_t size, const ListView& xs,
                                const ListView& ys) {
    check_and_update(call, {first.numerator, first.numerator_parts, first.value.real < 0}, true, size, xs, ys);
}

}  // namespace sumac::detail
