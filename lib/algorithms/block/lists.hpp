// The checks on two lists of vectors, and the form in which a kernel gets them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <sumac/block_dot.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// Throws `InvalidArgument` if there are too many pairs.
void require_pairs(const char* call, const List& xs, const List& ys);

/// Throws `InvalidArgument` if the vectors differ in size. Returns that size.
std::int64_t require_one_size(const char* call, const List& xs, const List& ys);

/// Throws `InvalidArgument` unless the ys are apart from each other, and each is apart from or the same as each x.
/// Returns whether any is the same as an x. The vectors have one size.
bool require_outputs_apart(const char* call, const List& xs, const List& ys);

/// Calls `check(view_of)` for the memory of each vector. A refusal names the vector.
void check_each(const List& list, const void* closure, void (*check)(const void*, const VectorView&));

/// Throws `InvalidArgument` unless the back end can reach the vectors, and `destination` is apart from them.
template <class Context>
void require_lists(const Context& context, const char* call, const List& xs, const List& ys,
                   const Destination& destination = {}) {
    // Asking the driver takes time, so one answer serves the following vectors in the same allocation.
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    const auto check = [&](const VectorView& vector) {
        require_addressable(call, vector);
        const auto address = reinterpret_cast<std::uintptr_t>(vector.data);
        if (address < begin || address >= end || vector.size * vector.element_bytes > end - address) {
            end = address + context.require_accessible(call, vector);
            begin = address;
        }
        destination.require_apart_from(call, vector);
    };
    const auto erased = [](const void* closure, const VectorView& vector) {
        (*static_cast<decltype(&check)>(closure))(vector);
    };
    check_each(xs, &check, erased);
    check_each(ys, &check, erased);
}

/// The addresses of the xs, and then of the ys.
std::vector<const void*> addresses_of(const List& xs, const List& ys);

/// Values of the host's for one launch. Up to `Capacity` travel as its arguments, which saves a copy.
template <class T, std::size_t Capacity>
struct InlineArray {
    const T* in_memory = nullptr;
    T inlined[Capacity] = {};

    [[nodiscard]] static bool fits(std::span<const T> values) { return values.size() <= Capacity; }

    /// Takes `values` if they fit, and otherwise their `copy` in the back end's memory.
    void take(std::span<const T> values, const void* copy) {
        if (fits(values)) {
            std::ranges::copy(values, inlined);
        } else {
            in_memory = static_cast<const T*>(copy);
        }
    }

    /// The functor or kernel argument that holds it must be a `__grid_constant__`.
    [[nodiscard]] SUMAC_HOST_DEVICE const T* data() const { return in_memory != nullptr ? in_memory : inlined; }
};

using Addresses = InlineArray<const void*, 72>;

template <class Context>
Addresses pass_addresses(Context& context, const char* call, const List& xs, const List& ys) {
    Addresses addresses;
    if (xs.count() + ys.count() <= std::ssize(addresses.inlined)) {
        std::ranges::transform(ys.vectors, std::ranges::transform(xs.vectors, addresses.inlined, &VectorView::data).out,
                               &VectorView::data);
    } else {
        const std::vector<const void*> all = addresses_of(xs, ys);
        addresses.take(all, context.workspace(call, std::as_bytes(std::span{all})));
    }
    return addresses;
}

}  // namespace sumac::detail
