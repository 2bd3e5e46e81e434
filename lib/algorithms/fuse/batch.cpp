// Checks the shape of a batch as it is made.
#include <sumac/batch.hpp>

#include <algorithm>
#include <cstdint>

#include "algorithms/block/lists.hpp"
#include "base/text.hpp"
#include "runtime/pointer.hpp"

namespace sumac::detail {

Operand batch_from(const ListView& list, const VectorView& blank) {
    const char* const call = "batch_of";
    Operand batch{list.count() == 0 ? blank : list.vectors[0]};
    batch.members = list.count();
    require_alike(call, list, {list.name, list.type});
    for (const VectorView& member : list.vectors) {
        if (member.order == Order::not_contiguous) require_by_rows(call, member.order);
        require_same_size(call, batch, member);
    }
    if (list.count() < 2) return batch;
    // Asking the driver about each member would take as long as a short call, so that is done once.
    int device = -1;
    batch.is_on_one_gpu = std::ranges::all_of(list.vectors, [&](const VectorView& member) {
        const PointerAttributes where = locate(member.data);
        if (device < 0) device = where.device;
        return where.kind == PointerAttributes::Kind::device && where.device == device && member.size >= 0 &&
               static_cast<std::size_t>(member.size) <= where.bytes_left / member.element_bytes &&
               reinterpret_cast<std::uintptr_t>(member.data) % member.alignment == 0;
    });
    return allocating(call, [&] {
        auto addresses = std::make_shared<std::vector<const void*>>(list.count());
        std::ranges::transform(list.vectors, addresses->begin(), &VectorView::data);
        batch.addresses = std::move(addresses);
        return batch;
    });
}

Operand batch_from(const ArrayView& matrix) {
    const char* const call = "batch_of";
    const Axis rows = matrix.axis(call, 0);
    const Axis columns = matrix.axis(call, 1);
    require_list_length(call, matrix.origin.name, columns.extent);
    Operand batch{matrix.origin};
    batch.size = rows.extent;
    batch.members = columns.extent;
    batch.stride = rows.stride;
    batch.member_stride = columns.stride;
    return batch;
}

Operand interleave(const VectorView& all, std::int64_t members) {
    const char* const call = "interleaved";
    require_within(call, "the number of members", members, 1, longest_list);
    require_count(call, "the size", all.size);
    require_by_rows(call, all.order);
    if (all.size % members != 0)
        throw InvalidArgument{call, text(all.size, " elements do not divide among ", members, " members")};
    Operand batch{all};
    batch.size = all.size / members;
    batch.order = Order::flat;
    batch.members = members;
    batch.stride = members;
    batch.member_stride = 1;
    return batch;
}

}  // namespace sumac::detail
