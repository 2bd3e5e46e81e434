// Checks a sum by key.
#include "algorithms/keys/keys.hpp"

#include "algorithms/sections/entries.hpp"

namespace sumac::detail {
namespace {

template <class Terms>
FutureHandle sum_terms_by_key(Call call, const Terms& terms, std::int64_t n, int parts, std::int64_t count,
                              bool is_masked, FunctionRef<void(const Delivery&)> check_arrays) {
    call.accuracy = Accuracy::exact;
    require_within(call.name, "count", count, 0, most_terms);
    const ManySums many{.sums = count * parts, .parts = parts, .input_error = {Terms::describe, count}};
    const auto check = [&](const Delivery& delivery) {
        check_arrays(delivery);
        if (count == 0 && n != 0 && !is_masked) throw InvalidArgument{call.name, Terms::describe(0, count)};
    };
    const auto start = [&](const Piece& piece, const Delivery& delivery) {
        if (count == 0) return call.context.queue().nothing(call.name);
        const Keyed<Terms> keyed{terms, n, parts, count, piece.first, piece.sums};
        return with_backend(call, [&](auto& context) { return sum_by_key(context, call.name, keyed, delivery); });
    };
    return run_many_sums(
        call, many,
        {check, [&](std::int64_t first, std::int64_t most) { return next_piece(many, first, most); }, start});
}

}  // namespace

FutureHandle entry::keyed_sums(const Call& call, const VectorView& values, const VectorView& keys, std::int64_t count) {
    return with_parts(call, values, [&]<class T>(Tag<T>, int parts) {
        const KeyedVectors<T> terms{static_cast<const T*>(values.data), {call.name, keys}};
        return sum_terms_by_key(call, terms, values.size, parts, count, false, [&](const Delivery& delivery) {
            require_same_size(call.name, values, keys);
            require_inputs(call, values, keys, delivery);
        });
    });
}

FutureHandle entry::section_keyed_sums(const Call& call, const SectionViews& views, std::int64_t count) {
    const GlobalScope scope{call};
    const int parts = require_type(call.name, views.x.origin, storable_types).parts;
    require_type(call.name, views.y->origin, integer_types);
    const KeyedSections terms{{call.name, views}};
    return sum_terms_by_key(call, terms, terms.sections.index.count, parts, count, views.mask != nullptr,
                            [&](const Delivery& delivery) { require_readable(call, views, delivery); });
}

}  // namespace sumac::detail
