// Checks lists of vectors.
#include "algorithms/block/lists.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include <sumac/error.hpp>

#include "base/grid.hpp"
#include "base/text.hpp"
#include "base/types.hpp"

namespace sumac::detail {
namespace {

std::string name_of(const ListView& list, std::int64_t index) {
    return text(list.name, '[', index, ']');
}

/// A vector with its indexed name, which costs too much to build before an error is certain.
struct Named {
    std::string name;
    VectorView vector;

    Named(const ListView& list, std::int64_t index) : name{name_of(list, index)}, vector{list.vectors[index]} {}

    [[nodiscard]] VectorView view() const {
        VectorView named = vector;
        named.name = name.c_str();
        return named;
    }
};

bool ends_before(const VectorView& first, const VectorView& second) {
    return reinterpret_cast<std::uintptr_t>(first.data) + (first.size * first.element_bytes) <=
           reinterpret_cast<std::uintptr_t>(second.data);
}

struct Entry {
    std::uintptr_t address;
    bool is_output;
    std::int64_t index;

    auto operator<=>(const Entry&) const = default;
};

/// At one address, the inputs come first.
std::vector<Entry> by_address(const ListView& inputs, const ListView& outputs) {
    std::vector<Entry> entries;
    entries.reserve(inputs.count() + outputs.count());
    for (const bool is_output : {false, true}) {
        std::int64_t index = 0;
        for (const VectorView& vector : (is_output ? outputs : inputs).vectors) {
            entries.push_back({reinterpret_cast<std::uintptr_t>(vector.data), is_output, index++});
        }
    }
    std::ranges::sort(entries);
    return entries;
}

}  // namespace

void require_list_length(const char* call, const char* name, std::int64_t count) {
    if (count > longest_list) {
        throw InvalidArgument{call, text(name, " has ", count, " vectors, and a list may have ", longest_list)};
    }
}

ListView erase_columns(const char* call, const ArrayView& matrix) {
    const VectorView& origin = matrix.origin;
    const Axis rows = matrix.axis(call, 0);
    const Axis columns = matrix.axis(call, 1);
    if (rows.extent > 1 && columns.extent > 0 && rows.stride != 1) {
        throw InvalidArgument{
            call, text("the columns of ", origin.name,
                       " must be contiguous, as in layout_left, and their elements are ", rows.stride, " apart")};
    }
    require_list_length(call, origin.name, columns.extent);
    ListView list{origin.name, origin.type, {}, spanning_runs(call, origin, "columns", columns, rows)};
    list.vectors.assign(columns.extent, origin);
    for (std::int64_t j = 0; j < columns.extent && rows.extent != 0; ++j) {
        // `require_lists` checks the matrix later, where the other ranks hear of a refusal, so it may yet be null.
        const std::uintptr_t address =
            reinterpret_cast<std::uintptr_t>(origin.data) + (j * columns.stride * origin.element_bytes);
        list.vectors[j].data = std::bit_cast<const void*>(address);
        list.vectors[j].size = rows.extent;
    }
    return list;
}

ListView erase_vector(const char* call, const VectorView& vector) {
    if (vector.order != Order::flat) {
        throw InvalidArgument{call, text(vector.name,
                                         " is a matrix, and would count as one vector; pass its columns "
                                         "through columns_of")};
    }
    return allocating(call, [&] { return ListView{vector.name, vector.type, {vector}}; });
}

void require_coefficients(std::int64_t size, std::optional<MatrixShape> shape, const ListView& xs, const ListView& ys) {
    const char* const call = "block_axpy";
    require_pairs(call, xs, ys);
    require_alike(call, xs, ys);
    if (size == xs.count() * ys.count() && (size == 0 || !shape || shape->rows == xs.count())) return;
    const std::string found =
        shape ? text("is ", shape->rows, " by ", shape->columns) : text("has ", size, " elements");
    throw InvalidArgument{call, text("a ", found, ", for ", xs.count(), " xs and ", ys.count(), " ys")};
}

void require_pairs(const char* call, const ListView& xs, const ListView& ys) {
    if (xs.count() * ys.count() > most_pairs) {
        throw InvalidArgument{call,
                              text(xs.count(), " by ", ys.count(), " vectors make more than ", most_pairs, " pairs")};
    }
}

std::int64_t require_alike(const char* call, const ListView& xs, const ListView& ys) {
    const ListView& first = xs.count() != 0 ? xs : ys;
    const std::int64_t size = first.count() != 0 ? first.vectors[0].size : 0;
    for (const ListView* list : {&xs, &ys}) {
        // A matrix's first column speaks for the others.
        for (std::int64_t i = 0; i < list->count() && (i == 0 || !list->whole); ++i) {
            if (list->vectors[i].type != xs.type) require_type(call, Named{*list, i}.view(), only(xs.type));
            if (list->vectors[i].size != size) require_same_size(call, Named{first, 0}.view(), Named{*list, i}.view());
        }
    }
    return size;
}

bool require_outputs_apart(const char* call, const ListView& xs, const ListView& ys) {
    if (ys.count() == 0 || ys.vectors[0].size == 0) return false;
    // The columns of a matrix are apart from each other, so two matrices need no sort.
    if (xs.whole && ys.whole && (ends_before(*xs.whole, *ys.whole) || ends_before(*ys.whole, *xs.whole))) return false;
    const std::vector<Entry> entries = by_address(xs, ys);
    // With one size, a vector that overlaps an output overlaps the nearest one.
    const std::size_t bytes = ys.vectors[0].size * ys.vectors[0].element_bytes;
    const auto named = [&](const Entry& entry) { return Named{entry.is_output ? ys : xs, entry.index}; };
    const Entry* output = nullptr;  // the last so far
    const Entry* lower = nullptr;   // the last at a lower address
    bool shared = false;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const Entry& entry = entries[i];
        const bool repeats = i != 0 && entries[i - 1].address == entry.address;
        if (i != 0 && !repeats) lower = &entries[i - 1];
        if (entry.is_output && repeats && entries[i - 1].is_output) {
            require_apart(call, named(entries[i - 1]).view(), named(entry).view());
        }
        const Entry* const neighbour = entry.is_output ? lower : output;
        if (neighbour != nullptr && entry.address - neighbour->address < bytes) {
            require_same_or_apart(call, named(entry).view(), named(*neighbour).view());
        }
        shared = shared || (entry.is_output && repeats);
        if (entry.is_output) output = &entry;
    }
    return shared;
}

void require_lists(const Call& call, const ListView& xs, const ListView& ys, const Delivery& delivery) {
    // Asking the driver takes time, so one answer serves the following vectors in the same allocation.
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    const auto check = [&](const VectorView& vector) {
        require_addressable(call.name, vector);
        const auto address = reinterpret_cast<std::uintptr_t>(vector.data);
        if (address < begin || address >= end || vector.size * vector.element_bytes > end - address) {
            end = address + call.context.require_accessible(call.name, vector);
            begin = address;
        }
        delivery.require_apart_from(call.name, vector);
    };
    for (const ListView* list : {&xs, &ys}) {
        if (list->whole) check(*list->whole);
        for (std::int64_t i = 0; i < list->count() && !list->whole; ++i) {
            try {
                check(list->vectors[i]);
            } catch (const InvalidArgument&) {
                check(Named{*list, i}.view());
                throw;
            }
        }
    }
}

std::vector<const void*> addresses_of(const ListView& xs, const ListView& ys) {
    std::vector<const void*> addresses;
    addresses.reserve(xs.count() + ys.count());
    for (const ListView* list : {&xs, &ys}) {
        for (const VectorView& vector : list->vectors) addresses.push_back(vector.data);
    }
    return addresses;
}

Addresses pass_addresses(const Call& call, const ListView& xs, const ListView& ys) {
    Addresses addresses;
    if (xs.count() + ys.count() <= std::ssize(addresses.inlined)) {
        std::ranges::transform(ys.vectors, std::ranges::transform(xs.vectors, addresses.inlined, &VectorView::data).out,
                               &VectorView::data);
    } else {
        const std::vector<const void*> all = addresses_of(xs, ys);
        addresses.take(all, call.context.workspace(call.name, std::as_bytes(std::span{all}), 0));
    }
    return addresses;
}

}  // namespace sumac::detail
