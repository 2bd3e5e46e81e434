// Views a NumPy array through the buffer protocol, and any other through DLPack. Nothing is copied or converted.
#include "bindings/python/array.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "base/text.hpp"
#include "base/types.hpp"

namespace sumac::python {
namespace {

using detail::Axis;
using detail::Storage;
using detail::Type;

enum DlpackCode : std::uint8_t {
    signed_code = 0,
    unsigned_code = 1,
    float_code = 2,
    bfloat_code = 4,
    complex_code = 5,
    bool_code = 6
};

constexpr std::array<ElementType, 15> element_types{{{"float64", Type::float64, float_code, 8},
                                                     {"float32", Type::float32, float_code, 4},
                                                     {"complex128", Type::complex128, complex_code, 16},
                                                     {"complex64", Type::complex64, complex_code, 8},
                                                     {"int64", Type::int64, signed_code, 8},
                                                     {"int32", Type::int32, signed_code, 4},
                                                     {"int16", Type::int16, signed_code, 2},
                                                     {"int8", Type::int8, signed_code, 1},
                                                     {"uint64", Type::uint64, unsigned_code, 8},
                                                     {"uint32", Type::uint32, unsigned_code, 4},
                                                     {"uint16", Type::uint16, unsigned_code, 2},
                                                     {"uint8", Type::uint8, unsigned_code, 1},
                                                     {"bool", Type::uint8, bool_code, 1},
                                                     {"float16", Type::half, float_code, 2},
                                                     {"bfloat16", Type::bfloat16, bfloat_code, 2}}};

[[noreturn]] void refuse_type(std::string_view name) {
    throw nb::type_error(detail::text("sumac: elements of type ", name, " are not supported").c_str());
}

template <class View>
auto axes_of(View& view) {
    return std::span{view.byte_axes}.first(view.rank);
}

void add_axis(Array& array, std::int64_t extent, std::int64_t stride) {
    detail::require_within("", "the number of axes", array.erased.rank + 1, 0, detail::ArrayView::most_axes);
    // A library may leave any stride on an axis that has no second index.
    array.erased.byte_axes[array.erased.rank++] = {extent, extent > 1 ? stride : 0};
}

/// After the axes.
void set_elements(Array& array, const void* data, const ElementType& element, bool is_swapped) {
    const std::size_t alignment = element.bytes / (element.dlpack_code == complex_code ? 2 : 1);
    array.element = &element;
    array.erased.origin = {"", data, 0, element.bytes, alignment, element.type};
    auto low_bits = reinterpret_cast<std::uintptr_t>(data);
    for (const Axis& axis : axes_of(array.erased)) low_bits |= axis.stride;
    if (low_bits % alignment != 0 && array.size() != 0) array.storage = Storage::unaligned;
    if (is_swapped) array.storage = Storage::swapped;
    if (element.dlpack_code == bool_code) array.storage = Storage::boolean;
}

/// The capsule stays unconsumed, and so frees the tensor when it goes.
Array from_dlpack(nb::object source, nb::object library, const nb::capsule& capsule, std::uintptr_t stream,
                  const nb::object& stream_owner) {
    // A DLManagedTensor starts with its DLTensor.
    const auto* const tensor =
        static_cast<const nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
    if (tensor == nullptr) throw nb::python_error{};
    const auto* const element = std::ranges::find_if(element_types, [&](const ElementType& each) {
        return tensor->dtype == nb::dlpack::dtype{each.dlpack_code, static_cast<std::uint8_t>(8 * each.bytes), 1};
    });
    if (element == element_types.end()) refuse_type(nb::str(nb::handle{nb::getattr(source, "dtype")}).c_str());

    Array array{std::move(source), std::move(library), capsule};
    if (!stream_owner.is_none()) array.stream_owner = stream_owner;
    const int kind = tensor->device.device_type;
    if (kind == nb::device::cuda::value || kind == nb::device::cuda_managed::value) {
        // 0 and 1 are the legacy default stream. 2 is the thread's own, which is always in order with that one.
        array.place = {tensor->device.device_id, stream <= 2 ? 1 : stream};
    } else if (kind != nb::device::cpu::value && kind != nb::device::cuda_host::value) {
        throw nb::type_error("sumac: the array is neither on the CPU nor on a CUDA GPU");
    }
    for (int k = 0; k < tensor->ndim; ++k) {
        std::int64_t stride = tensor->strides != nullptr ? tensor->strides[k] : 1;
        for (int inner = k + 1; tensor->strides == nullptr && inner < tensor->ndim; ++inner)
            stride *= tensor->shape[inner];
        add_axis(array, tensor->shape[k], static_cast<std::int64_t>(stride * std::uint64_t{element->bytes}));
    }
    set_elements(array, static_cast<const std::byte*>(tensor->data) + tensor->byte_offset, *element, false);
    return array;
}

nb::tuple tuple_of(const Array& array, std::int64_t Axis::* member) {
    nb::list figures;
    for (const Axis& axis : axes_of(array.erased)) figures.append(axis.*member);
    return nb::tuple{figures};
}

Array arranged(const Array& array, const std::vector<int>& order) {
    Array result = array;
    result.erased.rank = 0;
    for (const int k : order) {
        const Axis axis = k < 0 ? Axis{1, 0} : array.erased.byte_axes.at(k);
        add_axis(result, axis.extent, axis.stride);
    }
    return result;
}

/// Whether it is dense but for padding after its rows, its planes and so on.
bool has_ordered_rows(const Array& array) {
    if (array.size() == 0) return true;
    std::int64_t span = array.element->bytes;
    for (std::size_t k = array.erased.rank; k-- > 0;) {
        const auto [extent, stride] = array.erased.byte_axes[k];
        if (extent == 1) continue;
        if (stride < span || stride % array.element->bytes != 0 || (k + 1 == array.erased.rank && stride != span))
            return false;
        span += (extent - 1) * stride;
    }
    return true;
}

bool may_overlap(const Array& a, const Array& b) {
    const auto bounds = [](const Array& array) {
        const auto origin = reinterpret_cast<std::intptr_t>(array.erased.origin.data);
        std::array ends{origin, origin + array.element->bytes};
        for (const auto [extent, stride] : axes_of(array.erased)) ends[stride < 0 ? 0 : 1] += (extent - 1) * stride;
        return ends;
    };
    return bounds(a)[0] < bounds(b)[1] && bounds(b)[0] < bounds(a)[1];
}

}  // namespace

const ElementType& element_type(std::string_view name) {
    const auto* const found = std::ranges::find(element_types, name, &ElementType::name);
    if (found == element_types.end()) refuse_type(name);
    return *found;
}

Array from_buffer(nb::object source, nb::object library, nb::object exporter, std::string_view type, bool is_swapped) {
    Array array{std::move(source), std::move(library), std::move(exporter)};
    Py_buffer buffer;
    if (PyObject_GetBuffer(array.keeper.ptr(), &buffer, PyBUF_STRIDED_RO) != 0) throw nb::python_error{};
    for (int k = 0; k < buffer.ndim; ++k) add_axis(array, buffer.shape[k], buffer.strides[k]);
    const void* const data = buffer.buf;
    PyBuffer_Release(&buffer);
    set_elements(array, data, element_type(type), is_swapped);
    return array;
}

std::int64_t Array::size() const {
    std::uint64_t product = 1;
    for (const Axis& axis : axes_of(erased)) product *= axis.extent;
    return static_cast<std::int64_t>(product);
}

bool Array::is_dense(bool any_order) const {
    if (size() == 0) return true;
    const auto axes = axes_of(erased);
    std::int64_t block = element->bytes;
    for (std::size_t k = axes.size(); k-- > 0;) {
        if (axes[k].extent == 1) continue;
        const auto next = any_order ? std::ranges::find(axes, block, &Axis::stride) : axes.begin() + k;
        if (next == axes.end() || next->stride != block) return false;
        block *= next->extent;
    }
    return true;
}

detail::ArrayView Array::view(const char* name) const {
    detail::ArrayView named = erased;
    named.origin.name = name;
    return named;
}

detail::VectorView Array::vector(const char* name) const {
    detail::VectorView elements = erased.origin;
    elements.name = name;
    elements.size = size();
    return elements;
}

void bind_arrays(nb::module_& module) {
    nb::class_<Array>(module, "Array")
        .def_ro("source", &Array::source)
        .def_ro("library", &Array::library)
        .def_prop_ro("dtype", [](const Array& array) { return array.element->name; })
        .def_prop_ro("itemsize", [](const Array& array) { return array.element->bytes; })
        .def_prop_ro("ndim", [](const Array& array) { return array.erased.rank; })
        .def_prop_ro("size", &Array::size)
        .def_prop_ro("shape", [](const Array& array) { return tuple_of(array, &Axis::extent); })
        .def_prop_ro("strides", [](const Array& array) { return tuple_of(array, &Axis::stride); })
        .def_prop_ro("device", [](const Array& array) { return array.place.device; })
        .def_prop_ro("stream", [](const Array& array) { return array.place.stream; })
        .def_prop_ro(
            "is_native",
            [](const Array& array) { return array.storage == Storage::native || array.storage == Storage::boolean; })
        .def_prop_ro("is_contiguous", [](const Array& array) { return array.is_dense(); })
        .def_prop_ro("is_dense", [](const Array& array) { return array.is_dense(true); })
        .def_prop_ro("has_ordered_rows", has_ordered_rows)
        .def("arranged", arranged)
        .def("may_overlap", may_overlap);
    module.def("from_buffer", from_buffer);
    module.def("from_dlpack", from_dlpack, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace sumac::python
