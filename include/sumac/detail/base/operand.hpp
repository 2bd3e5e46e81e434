// A vector or a batch of vectors, with its type erased.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <sumac/detail/base/array_view.hpp>

namespace sumac::detail {

/// The base describes the first member. Strides count elements.
struct Operand : VectorView {
    static constexpr std::int64_t no_batch = -1;

    std::int64_t members = no_batch;
    std::int64_t stride = 1;  // from one element of a member to the next
    std::int64_t member_stride = 0;
    bool is_on_one_gpu = false;  // its `addresses` were, and fitted their allocations, when the batch was made
    bool is_constant = false;    // where the call's signature does not say so
    std::shared_ptr<const std::vector<const void*>> addresses{};  // of the members, if they are not evenly spaced
    const ArrayView* section = nullptr;  // in place of `stride`: the elements, with the last axis running fastest

    Operand() : VectorView{} {}
    Operand(const VectorView& vector) : VectorView{vector} {}  // NOLINT(google-explicit-constructor)

    [[nodiscard]] bool is_batch() const { return members != no_batch; }
};

}  // namespace sumac::detail
