// Checks a call to `keyed_sums`.
#include "algorithms/keys/keys.hpp"

namespace sumac::detail {

FutureHandle entry::keyed_sums(const Call& call, const VectorView& values, const VectorView& keys, std::int64_t count) {
    Call exact = call;
    exact.accuracy = Accuracy::exact;
    return with_parts(call, values, [&]<class T>(Tag<T>, int parts) {
        const IndexReader reader{call.name, keys};
        require_within(call.name, "count", count, 0, most_terms);
        const ManySums many{.sums = count * parts, .parts = parts, .input_error = {bad_key, count}};
        const auto check = [&](const Delivery& delivery) {
            require_same_size(call.name, values, keys);
            require_inputs(call, values, keys, delivery);
            if (count == 0 && values.size != 0) throw InvalidArgument{call.name, bad_key(0, count)};
        };
        const auto start = [&](const Piece& piece, const Delivery& delivery) {
            if (count == 0) return call.context.queue().nothing(call.name);
            const Keyed<T> keyed{
                static_cast<const T*>(values.data), values.size, parts, reader, count, piece.first, piece.sums};
            return with_backend(call, [&](auto& context) { return sum_by_key(context, call.name, keyed, delivery); });
        };
        return run_many_sums(
            exact, many,
            {check, [&](std::int64_t first, std::int64_t most) { return next_piece(many, first, most); }, start});
    });
}

}  // namespace sumac::detail
