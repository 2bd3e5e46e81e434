// Reduces every column of a table on the CPU, in pieces that do not depend on the thread count.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/detail/cpu/context.hpp>
#include <sumac/detail/cpu/engine.hpp>
#include <sumac/detail/cpu/lanes.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/ops/table.hpp>
#include <sumac/tuple.hpp>

namespace sumac::detail {

/// The indices of one column that `reduce_chunk` gets at a time, so that the other columns find them cached.
inline constexpr std::int64_t table_pass = 512;

/// A piece of work is one chunk of each column of a tile. Changing these constants changes the bits of inexact sums.
template <class Op, class Table>
class TableWork {
    using Value = RestValue<Op>;

    static constexpr std::int64_t sums = Split<Op>::sums;
    static constexpr std::int64_t most_columns = sums == 0 ? 1024 : 8;
    static constexpr std::int64_t enough_pieces = 256;
    static constexpr std::int64_t least_chunk = 2048;
    static constexpr std::size_t partial_bytes = sizeof(Value) + (sums * sizeof(ExactSum));

public:
    TableWork(CpuContext& context, const TableShape& shape, const Op& op, const Table& table, const HostWriter& writer)
        : context_{context}, shape_{shape}, op_{op}, table_{table}, writer_{writer} {}

    void run() {
        const std::int64_t pieces = tiles_ * chunks_;
        if (chunks_ > 1) partials_ = context_.partials(pieces * columns_ * partial_bytes);
        ExactLanes* const exact = context_.exact_sums(context_.threads_for(pieces) * columns_ * sums);
        context_.run(pieces, [&](CpuContext::Share share) {
            std::vector<Tuple<Value>> values;
            for (std::int64_t piece = share.begin; piece < share.end; ++piece) {
                reduce_piece(piece, values, exact + (share.thread * columns_ * sums));
            }
        });
        if (chunks_ == 1) return;
        context_.run(tiles_, [&](CpuContext::Share share) {
            for (std::int64_t tile = share.begin; tile < share.end; ++tile) {
                join_chunks(tile, exact + (share.thread * columns_ * sums));
            }
        });
    }

private:
    [[nodiscard]] std::int64_t columns_of(std::int64_t tile) const {
        return std::min(columns_, shape_.width - (tile % tiles_in_group_ * columns_));
    }

    [[nodiscard]] auto column(std::int64_t tile, std::int64_t c) const {
        return table_.column(tile / tiles_in_group_, static_cast<int>((tile % tiles_in_group_ * columns_) + c));
    }

    [[nodiscard]] std::byte* partial(std::int64_t tile, std::int64_t chunk, std::int64_t c) const {
        return partials_ + (((((tile * chunks_) + chunk) * columns_) + c) * partial_bytes);
    }

    /// `values` holds tuples, since a vector of `bool` has no references to its elements.
    void reduce_piece(std::int64_t piece, std::vector<Tuple<Value>>& values, ExactLanes* exact) const {
        const std::int64_t tile = piece / chunks_;
        const std::int64_t chunk = piece % chunks_;
        const std::int64_t columns = columns_of(tile);
        const RestOf<Op> rest = Split<Op>::rest(op_);
        values.assign(columns, Tuple<Value>{rest.identity()});
        for (ExactLanes& sum : std::span{exact, exact + (columns * sums)}) sum.reset(instructions_);
        bool more = true;
        for (std::int64_t done = 0; more; done += table_pass) {
            more = false;
            for (std::int64_t c = 0; c < columns; ++c) {
                const auto terms = column(tile, c);
                const std::int64_t length = ((terms.n / chunks_ / lane_count) + 1) * lane_count;
                const std::int64_t begin = (chunk * length) + done;
                const std::int64_t end = std::min((chunk + 1) * length, terms.n);
                if (begin >= end) continue;
                more = more || end - begin > table_pass;
                run_with(instructions_, [&] {
                    const Value next =
                        reduce_chunk(op_, terms, begin, std::min(end, begin + table_pass), exact + (c * sums));
                    values[c].first = rest.join(values[c].first, next);
                });
            }
        }
        for (ExactLanes& sum : std::span{exact, exact + (columns * sums)}) sum.fold();
        for (std::int64_t c = 0; c < columns; ++c) {
            if (chunks_ == 1) {
                finish(tile, c, values[c].first, exact + (c * sums));
                continue;
            }
            std::byte* const bytes = partial(tile, chunk, c);
            std::memcpy(bytes, &values[c], sizeof(Value));
            for (std::int64_t s = 0; s != sums; ++s) {
                std::memcpy(bytes + sizeof(Value) + (s * sizeof(ExactSum)),
                            static_cast<const ExactSum*>(exact + (c * sums) + s), sizeof(ExactSum));
            }
        }
    }

    void join_chunks(std::int64_t tile, ExactLanes* exact) const {
        const RestOf<Op> rest = Split<Op>::rest(op_);
        for (std::int64_t c = 0; c < columns_of(tile); ++c) {
            Value total = rest.identity();
            for (ExactLanes& sum : std::span{exact, exact + sums}) sum.reset(instructions_);
            for (std::int64_t chunk = 0; chunk < chunks_; ++chunk) {
                const std::byte* const bytes = partial(tile, chunk, c);
                total = rest.join(total, from_bytes<Value>(bytes));
                for (std::int64_t s = 0; s != sums; ++s) {
                    exact[s].merge(from_bytes<ExactSum>(bytes + sizeof(Value) + (s * sizeof(ExactSum))));
                }
            }
            finish(tile, c, total, exact);
        }
    }

    void finish(std::int64_t tile, std::int64_t c, const Value& total, ExactLanes* exact) const {
        const std::int64_t index = (tile / tiles_in_group_ * shape_.width) + (tile % tiles_in_group_ * columns_) + c;
        finish_on_host(op_, writer_, index, total, exact, column(tile, c));
    }

    CpuContext& context_;

    const TableShape& shape_;
    const Op& op_;
    const Table& table_;
    HostWriter writer_;
    Instructions instructions_ = widest_instructions();
    std::int64_t columns_ = std::min(shape_.width, std::int64_t{most_columns});
    std::int64_t tiles_in_group_ = pieces_of(shape_.width, columns_);
    std::int64_t tiles_ = shape_.groups * tiles_in_group_;
    std::int64_t chunks_ = std::max<std::int64_t>(std::min(enough_pieces / tiles_, shape_.n / least_chunk), 1);
    std::byte* partials_ = nullptr;
};

template <class Op, class Table>
FutureHandle reduce_table(CpuContext& context, const char* call, const TableShape& shape, const Op& op,
                          const Table& table, const Delivery& delivery) {
    const std::int64_t count = delivery.count(shape.groups * shape.width, shape.results);
    return context.deliver(call, delivery, count * delivery.bytes_each<Op>(), [&](const HostWriter& writer) {
        TableWork<Op, Table>{context, shape, op, table, writer}.run();
    });
}

}  // namespace sumac::detail
