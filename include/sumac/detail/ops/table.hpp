// A table: many reductions with one operation, each a column of terms, whose number is known only at run time.
//
// It has `column(group, k)`, which has the members of a `TableColumn` and is a functor of the indices below its `n`.
#pragma once

#include <cstdint>

#include <sumac/host_device.hpp>

namespace sumac::detail {

inline constexpr std::int64_t most_results = std::int64_t{1} << 24;

struct TableShape {
    std::int64_t groups = 1;
    std::int64_t width;  // the columns of a group
    std::int64_t n;      // the usual length of a column, by which the work is divided
    int side_by_side;    // the most columns that the neighbouring threads of a GPU should take, up to 32
    std::int64_t results = groups * width;  // a column has one record, but may give several results
};

struct TableColumn {
    std::int64_t n;

    /// Gives `writer` the result of the column, which is number `index` of the table.
    template <class Writer, class Result>
    SUMAC_HOST_DEVICE static void deliver(const Writer& writer, std::int64_t index, const Result& result) {
        writer.write(index, result);
    }
};

}  // namespace sumac::detail
