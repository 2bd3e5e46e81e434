// The call from Python that makes any fusion.
#include <complex>
#include <tuple>
#include <utility>
#include <vector>

#include <nanobind/stl/complex.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <sumac/blas/sums.hpp>
#include <sumac/fuse.hpp>

#include "bindings/python/caller.hpp"

namespace sumac::python {
namespace {

using namespace detail;

/// An array, and whether its rows are the members of a batch.
using Vector = std::tuple<const Array*, bool>;

/// A coefficient in postfix order. An array holds one double or complex double, or one for each member.
using Steps = std::vector<std::variant<Operator, const Array*, std::complex<double>>>;

/// The target, its terms, and the constant that fills it if there are none.
using Update = std::tuple<Vector, std::vector<std::tuple<Steps, Vector>>, Steps>;

using Sum = std::tuple<SumKind, Vector, Vector>;

class Converted {
public:
    Converted(const std::vector<Update>& given_updates, const std::vector<Sum>& given_sums) {
        for (const auto& [target, terms, constant] : given_updates) {
            FusedUpdate& update = updates_.emplace_back(FusedUpdate{operand(target), {}});
            for (const auto& [coefficient, vector] : terms)
                update.terms.push_back({formula(coefficient), operand(vector)});
            if (terms.empty()) update.constant = formula(constant);
        }
        for (const auto& [kind, x, y] : given_sums) sums_.push_back({kind, operand(x), operand(y)});
        for (const FusedUpdate& update : updates_) updates.push_back(&update);
        for (const FusedSum& sum : sums_) sums.push_back(&sum);
    }

    std::vector<const Array*> arrays;  // all that the back end reads
    FusedUpdates updates{};
    FusedSums sums{};

private:
    Operand operand(const Vector& vector) {
        const auto& [array, is_batch] = vector;
        arrays.push_back(array);
        Operand erased = array->vector("a symbol");
        if (!is_batch && array->is_dense()) return erased;
        const auto stride = [&](std::size_t k) { return array->erased.axis("fuse", k).stride; };
        const std::size_t last = array->erased.rank - 1;
        erased.size = array->erased.extent(last);
        if (erased.size > 1) erased.stride = stride(last);
        if (!is_batch) return erased;
        erased.members = array->erased.extent(0);
        erased.member_stride = erased.members > 1 ? stride(0) : erased.size * erased.stride;
        return erased;
    }

    Step step_of(const Steps::value_type& given) {
        if (const auto* const operation = std::get_if<Operator>(&given)) return {*operation};
        if (const auto* const number = std::get_if<std::complex<double>>(&given))
            return {.factor = {{number->real(), number->imag()}}};
        const Array* const numbers = std::get<const Array*>(given);
        const bool on_host = !numbers->place.is_gpu() && arrays.front()->place.is_gpu();
        if (!on_host) arrays.push_back(numbers);
        const Factor factor{.numerator = static_cast<const double*>(numbers->erased.origin.data),
                            .numerator_parts = numbers->element->type == Type::complex128 ? 2 : 1};
        return {.on_host = on_host, .factor = factor, .numerators = {numbers->size()}};
    }

    Formula formula(const Steps& steps) {
        Formula whole{step_of(steps.at(0))};
        for (const auto& each : std::span{steps}.subspan(1)) {
            const Step next = step_of(each);
            if (next.operation == Operator::negate) {
                whole = -whole;
            } else {
                whole.append(next);
            }
        }
        return whole;
    }

    std::vector<FusedUpdate> updates_;
    std::vector<FusedSum> sums_;
};

/// There is at least one update or sum.
Future fuse(Caller& caller, const std::vector<Update>& updates, const std::vector<Sum>& sums, const Array* into) {
    const Converted fusion{updates, sums};
    return caller.start("fuse", fusion.arrays, into, [&](const Call& call) {
        if (!sums.empty()) return entry::fuse(call, fusion.updates, fusion.sums, false);
        entry::fuse_updates(call, fusion.updates);
        // Updates have no future, so a sum of one element behind them shows when they have ended.
        VectorView first = fusion.arrays.front()->vector("a symbol");
        first.size = std::min<std::int64_t>(first.size, 1);
        return entry::sum(call, first);
    });
}

}  // namespace

void bind_fusions(nb::class_<Caller>& caller) {
    nb::enum_<Operator>(caller, "Operator")
        .value("negate", Operator::negate)
        .value("multiply", Operator::multiply)
        .value("divide", Operator::divide);
    nb::enum_<SumKind>(caller, "SumKind")
        .value("sum", SumKind::sum)
        .value("norm_squared", SumKind::norm_squared)
        .value("dot", SumKind::dot)
        .value("unconjugated_dot", SumKind::unconjugated_dot)
        .value("real_dot", SumKind::real_dot);
    caller.def("fuse", fuse, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace sumac::python
