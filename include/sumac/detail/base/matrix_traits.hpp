// What Sumac can see of another library's matrix: its shape, and the order of its elements in memory.
#pragma once

#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>

namespace sumac::detail {

struct Axis {
    std::int64_t extent;
    std::int64_t stride;
};

struct MatrixShape {
    std::int64_t rows;
    std::int64_t columns;

    template <class Rows, class Columns>
    MatrixShape(Rows down, Columns across)
        : rows{static_cast<std::int64_t>(down)}, columns{static_cast<std::int64_t>(across)} {}

    /// Whether its elements can be in only one order.
    [[nodiscard]] bool is_line() const { return rows <= 1 || columns <= 1; }
};

/// By the names of Sumac, Eigen, Armadillo, uBLAS and `mdspan`. It is void for anything else.
template <class M>
auto shape_of([[maybe_unused]] const M& m) {
    if constexpr (requires { MatrixShape{+m.rows(), +m.columns()}; }) {
        return MatrixShape{m.rows(), m.columns()};
    } else if constexpr (requires { MatrixShape{+m.rows(), +m.cols()}; }) {
        return MatrixShape{m.rows(), m.cols()};
    } else if constexpr (requires { MatrixShape{+m.n_rows, +m.n_cols}; }) {
        return MatrixShape{m.n_rows, m.n_cols};
    } else if constexpr (requires { MatrixShape{+m.size1(), +m.size2()}; }) {
        return MatrixShape{m.size1(), m.size2()};
    } else if constexpr (requires {
                             requires M::rank() == 2;
                             +m.extent(1);
                         }) {
        return MatrixShape{m.extent(0), m.extent(1)};
    }
}

template <class M>
concept HasShape = !std::is_void_v<decltype(shape_of(std::declval<const M&>()))>;

template <class M>
concept TakesTwoIndices = requires(const M& m, std::int64_t i) { m(i, i); };

/// The order of a range. One that shows two axes and no way to find an element is `unknown`.
enum class Order : std::uint8_t { flat, by_rows, by_columns, unknown, not_contiguous };

/// That of an array whose strides count elements.
Order order_of_axes(std::span<const Axis> axes);

/// That of a contiguous range. It reads no element, so they may be in device memory.
template <class R>
Order order_by_indexing([[maybe_unused]] const R& range) {
    if constexpr (HasShape<R>) {
        if (shape_of(range).is_line()) return Order::flat;
        if constexpr (requires { std::addressof(range(0, 1)) == std::ranges::data(range); }) {
            return std::addressof(range(0, 1)) == std::ranges::data(range) + 1 ? Order::by_rows : Order::by_columns;
        }
    }
    return HasShape<R> || TakesTwoIndices<R> ? Order::unknown : Order::flat;
}

/// Throws `InvalidArgument` unless a range is flat or stored row after row.
void require_by_rows(const char* call, Order order);

}  // namespace sumac::detail
