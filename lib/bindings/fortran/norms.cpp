// The procedures for norms, extremes, and the places of extremes.
#include <sumac/blas/norms.hpp>
#include <sumac/detail/base/from_bytes.hpp>

#include "algorithms/sections/entries.hpp"
#include "bindings/c/status.hpp"
#include "bindings/fortran/request.hpp"

namespace sumac::fortran {

using c::refuse;
using namespace detail;

namespace {

template <Ranking By>
FutureHandle section_extreme(const Call& call, const SectionViews& views) {
    return entry::section_extreme(call, By, views);
}

template <auto OfVector, auto OfSection, const Categories& Allowed = floats>
FutureHandle reduce(Request& request) {
    const Argument array = request.array("array", Allowed);
    const Argument mask = request.mask(array.shape());
    request.expect({Type::float64});
    if (!mask.is_present() && request.is_vector(array)) return OfVector(request.call, request.operand(array));
    return OfSection(request.call, {array.view(), nullptr, mask.view_if_present()});
}

FutureHandle max_deviation(Request& request) {
    const Argument x = request.array("x", floats);
    const Argument y = request.array_like(x, "y", floats);
    const Argument mask = request.mask(x.shape());
    request.expect({Type::float64});
    if (!mask.is_present() && request.is_vector(x) && request.is_vector(y))
        return entry::max_deviation(request.call, request.operand(x), request.operand(y));
    return entry::section_extreme(request.call, Ranking::magnitude, {x.view(), &y.view(), mask.view_if_present()});
}

/// The array as a part of a whole one, whose elements have places from 0 in array element order.
class Placement {
public:
    Placement(Request& request, const Argument& array) : places{array.view()}, whole_{array.shape()} {
        const Argument first = request.value("first", integers);
        const Argument whole = request.value("whole", integers);
        for (const Argument* const list : {&first, &whole}) list->require_shape({std::ssize(whole_)});
        if (request.is_global() && !whole.is_present()) refuse("over several ranks it needs first and whole");
        if (whole.is_present() && !first.is_present()) refuse("with whole it needs first");
        const Shape own = whole_;
        const Shape firsts = first.is_present() ? first.integer_values() : Shape(own.size(), 1);
        least_ = whole.is_present() ? Shape(own.size(), 1) : firsts;
        if (whole.is_present()) whole_ = whole.integer_values();
        std::int64_t stride = 1;
        for (std::size_t k = 0; k < own.size(); ++k) {
            const std::int64_t ahead = array.size() == 0 ? 0 : firsts[k] - least_[k];
            if (whole_[k] < 0 || (array.size() != 0 && (ahead < 0 || ahead > whole_[k] - own[k]))) {
                refuse("in dimension ", k + 1, ", ", own[k], " elements from index ", firsts[k],
                       " do not fit a whole of ", whole_[k]);
            }
            places.byte_axes[own.size() - 1 - k].stride = stride;
            const std::int64_t inner = stride;
            if (__builtin_mul_overflow(inner, whole_[k], &stride)) refuse("whole has 2^63 elements or more");
            first_place += ahead * inner;
        }
    }

    ArrayView places;
    std::int64_t first_place = 0;

    [[nodiscard]] Results results() const {
        return {Type::int64, {std::ssize(whole_)}, [whole = whole_, least = least_](Bytes bytes) {
                    auto place = from_bytes<std::int64_t>(bytes.data());
                    Shape indices(whole.size());
                    for (std::size_t k = 0; k < whole.size() && place >= 0; place /= whole[k++])
                        indices[k] = least[k] + (place % whole[k]);
                    return bytes_of(indices);
                }};
    }

private:
    Shape whole_;
    Shape least_;  // the indices of its first element
};

template <Ranking By>
FutureHandle locate(Request& request) {
    const Argument array = request.array("array", By == Ranking::magnitude ? floats : reals);
    const Argument mask = request.mask(array.shape());
    const Placement placement{request, array};
    request.expect(placement.results());
    return entry::section_location(request.call, By, {array.view(), nullptr, mask.view_if_present(), &placement.places},
                                   placement.first_place);
}

constexpr Procedure procedures[] = {{"norm", reduce<entry::norm, entry::section_norm>},
                                    {"norm1", reduce<entry::norm1, entry::section_norm1>},
                                    {"min", reduce<entry::min, section_extreme<Ranking::least>, reals>},
                                    {"max", reduce<entry::max, section_extreme<Ranking::greatest>, reals>},
                                    {"max_abs", reduce<entry::max_abs, section_extreme<Ranking::magnitude>>},
                                    {"max_deviation", max_deviation},
                                    {"minloc", locate<Ranking::least>},
                                    {"maxloc", locate<Ranking::greatest>},
                                    {"maxloc_abs", locate<Ranking::magnitude>}};

}  // namespace

std::span<const Procedure> norm_procedures() {
    return procedures;
}

}  // namespace sumac::fortran
