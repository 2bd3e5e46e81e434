// A small matrix on the host: the result of block dots and slice sums, and the coefficients of a block update.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <sumac/future.hpp>
#include <sumac/range.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// It is stored row after row, and is a contiguous range of its elements in that order.
template <Scalar T>
class Matrix {
public:
    using value_type = T;  // NOLINT(readability-identifier-naming)

    Matrix() = default;

    /// All zeros. Each extent is below 2^31.
    Matrix(std::int64_t rows, std::int64_t columns) : rows_{rows}, columns_{columns} {
        detail::require_within("Matrix", "the number of rows", rows, 0, INT32_MAX);
        detail::require_within("Matrix", "the number of columns", columns, 0, INT32_MAX);
        detail::allocating("Matrix", [&] { elements_.resize(rows * columns); });
    }

    [[nodiscard]] std::int64_t rows() const noexcept { return rows_; }
    [[nodiscard]] std::int64_t columns() const noexcept { return columns_; }

    /// Element (i, j). Throws `InvalidArgument` for an index out of range.
    [[nodiscard]] T& operator()(std::int64_t i, std::int64_t j) { return elements_[place_of(i, j)]; }
    [[nodiscard]] const T& operator()(std::int64_t i, std::int64_t j) const { return elements_[place_of(i, j)]; }

    [[nodiscard]] T* data() noexcept { return elements_.data(); }
    [[nodiscard]] const T* data() const noexcept { return elements_.data(); }
    [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(elements_); }
    [[nodiscard]] T* begin() noexcept { return data(); }
    [[nodiscard]] T* end() noexcept { return data() + size(); }
    [[nodiscard]] const T* begin() const noexcept { return data(); }
    [[nodiscard]] const T* end() const noexcept { return data() + size(); }

    friend bool operator==(const Matrix&, const Matrix&) = default;

private:
    [[nodiscard]] std::int64_t place_of(std::int64_t i, std::int64_t j) const {
        if (i < 0 || i >= rows_) detail::require_within("Matrix", "the row", i, 0, rows_ - 1);
        if (j < 0 || j >= columns_) detail::require_within("Matrix", "the column", j, 0, columns_ - 1);
        return (i * columns_) + j;
    }

    std::int64_t rows_ = 0;
    std::int64_t columns_ = 0;
    std::vector<T> elements_;
};

namespace detail {

template <class T>
struct Decode<Matrix<T>> {
    std::int64_t rows = 0;
    std::int64_t columns = 0;

    [[nodiscard]] Matrix<T> from(std::span<const std::byte> bytes) const {
        Matrix<T> matrix{rows, columns};
        if (!bytes.empty()) std::memcpy(static_cast<void*>(matrix.data()), bytes.data(), bytes.size());
        return matrix;
    }
};

}  // namespace detail
}  // namespace sumac
