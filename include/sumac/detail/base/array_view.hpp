// Views of a caller's arrays that carry their element type as a tag, so that a compiled call is one plain function.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sumac/adapt.hpp>
#include <sumac/detail/base/matrix_traits.hpp>
#include <sumac/scalar.hpp>

namespace sumac::detail {

/// It has the size and the numbers of the C API's `sumac_type`, so that a call can name a bad one.
// NOLINTNEXTLINE(performance-enum-size)
enum class Type : std::int32_t {
    other,
    float32,
    float64,
    complex64,
    complex128,
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    half,
    bfloat16,
    complex_half,
    complex_bfloat16
};

/// An enum counts as its underlying type, and `bool` as `uint8`.
template <class T>
constexpr Type type_of() {
    if constexpr (std::is_enum_v<T>) {
        return type_of<std::underlying_type_t<T>>();
    } else if constexpr (Integer<T>) {
        return Type{static_cast<int>(Type::int8) + (2 * std::countr_zero(sizeof(T))) + int{std::is_unsigned_v<T>}};
    } else if constexpr (Real<T>) {
        return sizeof(T) == sizeof(float) ? Type::float32 : Type::float64;
    } else if constexpr (Complex<T>) {
        return sizeof(T) == 2 * sizeof(float) ? Type::complex64 : Type::complex128;
    } else if constexpr (Storable<T>) {
        return Type{static_cast<int>(parts_in<T> == 2 ? Type::complex_half : Type::half) +
                    int{std::same_as<RealOf<T>, BFloat16>}};
    } else {
        return Type::other;
    }
}

/// `size` contiguous elements. Error messages call it by `name`.
struct VectorView {
    const char* name;
    const void* data;
    std::int64_t size;
    std::size_t element_bytes;
    std::size_t alignment;
    Type type = Type::other;
    Order order = Order::flat;
};

template <class T>
VectorView view_of(const char* name, const T* data, std::int64_t size) {
    return {name, data, size, sizeof(T), alignof(T), type_of<StoredAs<T>>()};
}

/// Where a call leaves its results in the back end's memory.
struct Destination : VectorView {
    bool also_to_host = false;
};

/// An array with any strides.
struct ArrayView {
    static constexpr std::size_t most_axes = 64;

    VectorView origin;  // the element whose indices are all 0, with a size of 0
    std::size_t rank = 0;
    std::array<Axis, most_axes> byte_axes{};  // with strides in bytes

    /// Appends an axis whose stride counts elements. One too long to count in bytes stays too long for any memory.
    void add_axis(Axis axis);

    /// Axis `k`, with its stride in elements. Throws `InvalidArgument` if that is no whole number.
    [[nodiscard]] Axis axis(const char* call, std::size_t k) const;

    [[nodiscard]] std::int64_t extent(std::size_t k) const { return byte_axes[k].extent; }
};

/// Each of these throws `InvalidArgument` unless the condition in its name holds.
void require_count(const char* call, const char* name, std::int64_t count);
void require_within(const char* call, const char* name, std::int64_t figure, std::int64_t least, std::int64_t most);
void require_apart(const char* call, const VectorView& a, const VectorView& b);
void require_same_or_apart(const char* call, const VectorView& a, const VectorView& b);
void require_same_size(const char* call, const VectorView& a, const VectorView& b);
void require_addressable(const char* call, const VectorView& array);

}  // namespace sumac::detail
