// Makes and checks the descriptions that a C caller passes.
#include "bindings/c/arguments.hpp"

#include <array>

#include "bindings/c/status.hpp"
#include "runtime/shared_state.hpp"

namespace sumac::c {

static_assert(static_cast<sumac_type>(detail::Type::complex_bfloat16) == SUMAC_COMPLEX_BFLOAT16);

VectorArgument::operator detail::Operand() const {
    const detail::Type type{given.type};
    const detail::TypeFacts& facts = detail::require_type("", name, type);
    return detail::VectorView{name, given.data, given.size, facts.bytes, facts.bytes / facts.parts, type};
}

GridArgument::operator detail::ArrayView() const {
    const sumac_grid& grid = required(name, given);
    // No call takes fewer, and most entries narrow this.
    if (grid.axes < 1 || grid.axes > SUMAC_MOST_AXES)
        refuse(name, " has ", grid.axes, " axes; it must have from 1 to ", int{SUMAC_MOST_AXES});
    std::array<std::int64_t, SUMAC_MOST_AXES> strides{};
    std::int64_t unpadded = 1;
    for (int k = grid.axes - 1; k >= 0; --k) {
        strides[k] = grid.strides[k] != 0 ? grid.strides[k] : unpadded;
        // The call itself refuses a bad shape, so that its other ranks hear of it.
        if (__builtin_mul_overflow(grid.extents[k], strides[k], &unpadded)) unpadded = INT64_MAX;
    }
    detail::ArrayView view{VectorArgument{name, {grid.data, 0, grid.type}}};
    for (int k = 0; k < grid.axes; ++k) view.add_axis({grid.extents[k], strides[k]});
    return view;
}

Accuracy to_accuracy(sumac_accuracy accuracy, Accuracy by_default) {
    switch (accuracy) {
        case SUMAC_ACCURACY_DEFAULT: return by_default;
        case SUMAC_ACCURACY_DOUBLE_PRECISION: return Accuracy::double_precision;
        case SUMAC_ACCURACY_DOUBLE_DOUBLE: return Accuracy::double_double;
        case SUMAC_ACCURACY_EXACT: return Accuracy::exact;
        default: refuse("accuracy is ", accuracy, ", which is not a sumac_accuracy");
    }
}

detail::Call to_call(const char* function, sumac_reducer* reducer, const sumac_call_options& options) {
    detail::Call call = required("reducer", reducer).used->call(function + std::size("sumac"));
    call.accuracy = to_accuracy(options.accuracy, call.accuracy);
    call.unrounded = options.unrounded != 0;
    if (options.into != nullptr || options.into_bytes != 0)
        call.into = {{"into", options.into, options.into_bytes, 1, alignof(double)}, options.also_to_host != 0};
    return call;
}

sumac_status Reduction::start(detail::FunctionRef<detail::FutureHandle(const detail::Call&)> entry) const noexcept {
    return guarded(function, [&] {
        if (future != nullptr) *future = nullptr;
        const detail::GlobalScope scope{to_call(function, reducer)};
        const sumac_call_options chosen = or_defaults(options);
        detail::Call call = to_call(function, reducer, chosen);
        if (overloads != nullptr) call.name = overloads;
        if (future == nullptr && chosen.into != nullptr) {
            entry(call);
            return;
        }
        required("future", future);
        detail::SharedState* const state = entry(call).release();
        state->c_function = function;
        *future = reinterpret_cast<sumac_future*>(state);
    });
}

}  // namespace sumac::c

sumac_vector sumac_vector_of(const void* data, int64_t size, sumac_type type) {
    return {const_cast<void*>(data), size, type};
}
