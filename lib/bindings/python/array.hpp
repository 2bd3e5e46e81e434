// A Python array's memory, as the views that the entries take.
#pragma once

#include <cstdint>
#include <string_view>

#include <sumac/axes.hpp>

#include "bindings/python/interpreter.hpp"

namespace sumac::python {

/// An element type, under NumPy's name for it.
struct ElementType {
    std::string_view name;
    detail::Type type;
    std::uint8_t dlpack_code;
    std::uint8_t bytes;
};

/// Throws `TypeError` if there is none.
const ElementType& element_type(std::string_view name);

/// The CPU, or a stream of a GPU.
struct Place {
    static constexpr int cpu = -1;

    int device = cpu;
    std::uintptr_t stream = 0;

    [[nodiscard]] bool is_gpu() const { return device != cpu; }

    [[nodiscard]] CUstream_st* cuda_stream() const {
        return reinterpret_cast<CUstream_st*>(stream);  // NOLINT(performance-no-int-to-ptr)
    }

    friend bool operator==(const Place&, const Place&) = default;
};

struct Array {
    nb::object source;   // the array as its library has it
    nb::object library;  // a `Library` of the package
    nb::object keeper;   // of the memory
    nb::object stream_owner{};
    const ElementType* element = nullptr;
    detail::Storage storage = detail::Storage::native;
    Place place{};  // its stream is the one on which its library would use it next
    detail::ArrayView erased{};

    [[nodiscard]] std::int64_t size() const;

    /// Whether its elements fill a block of memory in C's order, or with `any_order` in that of any transposition.
    [[nodiscard]] bool is_dense(bool any_order = false) const;

    [[nodiscard]] detail::ArrayView view(const char* name) const;

    /// The elements of a dense array.
    [[nodiscard]] detail::VectorView vector(const char* name) const;
};

/// `exporter` is a NumPy array with the memory of `source`, which lasts as long as it does and so outlasts the buffer.
Array from_buffer(nb::object source, nb::object library, nb::object exporter, std::string_view type, bool is_swapped);

void bind_arrays(nb::module_& module);

}  // namespace sumac::python
