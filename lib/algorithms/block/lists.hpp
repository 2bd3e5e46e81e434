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
void require_pairs(const char* call, const ListView& xs, const ListView& ys);

/// Throws `InvalidArgument` if the vectors differ in type or size. Returns that size.
std::int64_t require_alike(const char* call, const ListView& xs, const ListView& ys);

/// Throws `InvalidArgument` unless the ys are apart from each other, and each is apart from or the same as each x.
/// Returns whether any is the same as an x. The vectors have one size.
bool require_outputs_apart(const char* call, const ListView& xs, const ListView& ys);

/// Throws `InvalidArgument` unless the back end can reach the vectors, and the results lie apart from them.
void require_lists(const Call& call, const ListView& xs, const ListView& ys, const Delivery& delivery = {});

/// The addresses of the xs, and then of the ys.
std::vector<const void*> addresses_of(const ListView& xs, const ListView& ys);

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

/// `addresses_of`, for the next launch.
Addresses pass_addresses(const Call& call, const ListView& xs, const ListView& ys);

}  // namespace sumac::detail
