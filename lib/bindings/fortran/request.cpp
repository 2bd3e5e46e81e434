// Takes the arguments of a call one by one, and finds out in what memory they lie.
#include "bindings/fortran/request.hpp"

#include <algorithm>

#include "base/section.hpp"
#include "bindings/c/status.hpp"
#include "runtime/pointer.hpp"

namespace sumac::fortran {

using c::refuse;
using namespace detail;

namespace {

bool is_on_device(const void* address) {
    return locate(address).kind == PointerAttributes::Kind::device;
}

}  // namespace

Argument Request::value(const char* name, Categories allowed) {
    if (taken_ == arguments_.size())
        refuse("the module passed no ", name, ", so it belongs to another version of Sumac");
    return {name, arguments_[taken_++], allowed};
}

Argument Request::array(const char* name, Categories allowed) {
    const Argument taken = value(name, allowed);
    if (taken.size() != 0) arrays_ |= 1U << (taken_ - 1);
    return taken;
}

Argument Request::array_like(const Argument& first, const char* name, Categories allowed) {
    const Argument taken = array(name, allowed);
    taken.require_shape_of(first);
    return taken;
}

Argument Request::mask(const Shape& shape) {
    Argument taken = array("mask", logicals);
    if (taken.is_present() && taken.rank() == 0 && call.context.is_gpu() && !is_on_device(taken.view().origin.data)) {
        arrays_ &= ~(1U << (taken_ - 1));
        bool* const value = reducer_.on_device(taken.integer_or(0) != 0);
        taken = {"mask", {value, sizeof *value, SUMAC_FORTRAN_LOGICAL, 0, {}, {}}, logicals};
    }
    taken.spread_scalar(shape);
    taken.require_shape(shape);
    return taken;
}

std::int64_t Request::count() {
    const Argument given = value("count", integers);
    if (!given.is_present() && !result.is_present()) refuse("with no result to give their number, it needs a count");
    const std::int64_t number = given.integer_or(result.size());
    require_count("", "count", number);
    return number;
}

bool Request::is_vector(const Argument& array) const {
    return !is_global() && is_dense(array.view());
}

Operand Request::operand(const Argument& array) const {
    Operand vector{array.view().origin};
    vector.size = array.size();
    if (!is_vector(array)) vector.section = &array.view();
    return vector;
}

void Request::expect(Results wanted) {
    if (result.is_present()) wanted.require_fit(result);
    if (result.size() != 0 && is_on_device(result.view().origin.data)) {
        if (!call.context.is_gpu()) refuse("result is in device memory, which the CPU cannot write");
        if (wanted.convert) refuse("result is in device memory, and this call needs it on the host");
        if (!is_dense(result.view()) || result.type() != wanted.type)
            refuse("a result in device memory must be contiguous, and of kind int64 if it is an integer");
        const auto bytes = static_cast<std::int64_t>(result.view().origin.element_bytes);
        call.into = {{"result", result.view().origin.data, result.size() * bytes, 1, result.view().origin.alignment}};
    }
    results_ = std::move(wanted);
}

bool Request::may_use_a_temporary() const {
    for (std::size_t k = 0; k < taken_ && call.context.is_gpu(); ++k) {
        if ((arrays_ >> k & 1U) != 0 && !is_on_device(arguments_[k].data)) return true;
    }
    return false;
}

}  // namespace sumac::fortran
