// The extension module `sumac._core`: its errors, its `ExactSum`, and the classes of the other files here.
#include <array>
#include <optional>
#include <string_view>
#include <tuple>

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <sumac/version.h>
#include <sumac/detail/ops/exact_sum.hpp>

#include "bindings/python/caller.hpp"
#include "bindings/python/gpu.hpp"

namespace sumac::python {
namespace {

using namespace detail;

void set_error(PyObject* type, const Error& error) {
    PyErr_Format(type, "sumac.%s", error.what() + std::string_view{"sumac::"}.size());
}

void bind_errors(nb::module_& module) {
    PyObject* const rank_error_type = PyErr_NewExceptionWithDoc(
        "sumac.RankError", "A global call failed on another rank, or the ranks disagree or are lost.",
        PyExc_RuntimeError, nullptr);
    if (rank_error_type == nullptr) throw nb::python_error{};
    module.attr("RankError") = nb::borrow(rank_error_type);
    const auto translate = [](const std::exception_ptr& thrown, void* rank_error) {
        try {
            std::rethrow_exception(thrown);
        } catch (const OverflowError& error) {
            set_error(PyExc_OverflowError, error);
        } catch (const InvalidArgument& error) {
            set_error(PyExc_ValueError, error);
        } catch (const OutOfMemory& error) {
            set_error(PyExc_MemoryError, error);
        } catch (const RankError& error) {
            set_error(static_cast<PyObject*>(rank_error), error);
        } catch (const Error& error) {
            set_error(PyExc_RuntimeError, error);
        }
    };
    nb::register_exception_translator(translate, rank_error_type);
}

/// Whether there is a term of +inf, whether there is one of -inf, and the digits from that of 2^-1074 up.
using Digits = std::tuple<bool, bool, std::array<Limb, limb_count - first_limb>>;

Digits digits_of(const ExactSum& sum) {
    std::array<Limb, limb_count> limbs{};
    balance([&](int k) { return limbs_of(sum)[k]; }, [&](int k, Limb digit) { limbs[k] = digit; });
    Digits digits{limbs[plus_infinity_limb] != 0, limbs[minus_infinity_limb] != 0, {}};
    std::copy(limbs.begin() + first_limb, limbs.end(), std::get<2>(digits).begin());
    return digits;
}

ExactSum sum_of(const Digits& digits) {
    ExactSum sum;
    limbs_of(sum)[plus_infinity_limb] = std::get<0>(digits) ? 1 : 0;
    limbs_of(sum)[minus_infinity_limb] = std::get<1>(digits) ? 1 : 0;
    std::ranges::copy(std::get<2>(digits), limbs_of(sum) + first_limb);
    return sum;
}

void bind_exact_sum(nb::module_& module) {
    module.attr("DIGIT_BITS") = digit_bits;
    module.attr("DIGITS") = limb_count - first_limb;
    nb::class_<ExactSum>(module, "ExactSum")
        .def(nb::init<>())
        .def_static("from_digits", sum_of)
        .def_static("from_future", [](const Future& future) { return future.first<ExactSum>(); })
        .def("digits", digits_of)
        .def("merge", &ExactSum::merge)
        .def("negated", [](const ExactSum& sum) { return -sum; })
        .def("rounded", &ExactSum::rounded);
}

void make_caller(Caller* caller, Accuracy accuracy, int threads, const std::optional<nb::capsule>& communicator,
                 std::optional<double> deadline) {
    ReducerOptions options{.accuracy = accuracy, .deadline = std::nullopt};
    if (deadline) options.deadline.emplace(*deadline);
    if (communicator)
        options.communicator = *static_cast<std::shared_ptr<Communicator>*>(communicator->data(communicator_capsule));
    new (caller) Caller{threads, std::move(options)};
}

void bind_caller(nb::module_& module) {
    nb::enum_<Accuracy>(module, "Accuracy")
        .value("exact", Accuracy::exact)
        .value("double_double", Accuracy::double_double)
        .value("double_precision", Accuracy::double_precision);
    nb::class_<Caller> caller{module, "Caller"};
    caller.def("__init__", make_caller, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none())
        .def_prop_ro("calls", &Caller::calls)
        .def("refuse", &Caller::refuse);
    bind_calls(caller);
    bind_fusions(caller);
}

}  // namespace
}  // namespace sumac::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
    using namespace sumac::python;
    // A call that was dropped in flight keeps its objects past the end of the interpreter.
    nb::set_leak_warnings(false);
    static_cast<void>(fork_depth());
    module.attr("VERSION") = nb::make_tuple(SUMAC_VERSION_MAJOR, SUMAC_VERSION_MINOR, SUMAC_VERSION_PATCH);
    bind_errors(module);
    bind_arrays(module);
    bind_device_arrays(module);
    bind_futures(module);
    bind_exact_sum(module);
    bind_caller(module);
    module.def("cuda_available", sumac::cuda_available,
               "Whether this build has CUDA, and this process has a driver and a GPU.");
    module.def("require_gpu", [](int device) { local_reducer({device, 1}, 0); });
    module.def("release_reducers", [] {
        collect_dropped_calls(true);
        empty_pool();
    });
}
