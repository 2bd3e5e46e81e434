// Other libraries' matrices, which are ranges of their elements in either order.
#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;
using Doubles = std::vector<double>;

SUMAC_SUITE(MatrixOrder, BothBackends);

/// It names its axes as Eigen does.
template <bool ByColumns>
struct Foreign : Doubles {
    int height;

    [[nodiscard]] int rows() const { return height; }
    [[nodiscard]] int cols() const { return static_cast<int>(size()) / height; }
    const double& operator()(std::int64_t i, std::int64_t j) const {
        return at(ByColumns ? (j * rows()) + i : (i * cols()) + j);
    }
};

TYPED_TEST(MatrixOrder, CoefficientsAreReadByTheirAxes) {
    const auto update = [&](const auto& a) {
        const auto xs = this->buffer({1, 10});
        Buffer<double> ys{this->backend, 3};
        block_axpy(this->reducer(), a, columns_of(xs.data(), 1, 2, 1), columns_of(ys.data(), 1, 3, 1));
        return ys.to_vector();
    };
    const Doubles expected{41, 52, 63};
    EXPECT_EQ(update(Foreign<true>{{1, 4, 2, 5, 3, 6}, 2}), expected);
    EXPECT_EQ(update(Foreign<false>{{1, 2, 3, 4, 5, 6}, 2}), expected);
    // As from Eigen's `reshaped()`, which lays the columns end to end.
    EXPECT_TRUE(throws<InvalidArgument>("a is 6 by 1", [&] { update(Foreign<true>{{1, 4, 2, 5, 3, 6}, 6}); }));
    EXPECT_TRUE(throws<InvalidArgument>("a is 3 by 2, for 2 xs and 3 ys",
                                        [&] { update(Foreign<true>{{1, 2, 3, 4, 5, 6}, 3}); }));
}

TEST(MatrixOrderOnTheHost, WhatIsReadOrWrittenRowAfterRowRefusesColumns) {
    Reducer reducer{Cpu{}};
    Foreign<true> by_columns{{1, 3, 2, 4}, 2};
    Foreign<false> by_rows{{1, 2, 3, 4}, 2};
    EXPECT_TRUE(throws<InvalidArgument>("not stored row after row", [&] { return Into{by_columns}; }));
    EXPECT_TRUE(throws<InvalidArgument>("not stored row after row", [&] { return Resident{by_columns}; }));
    EXPECT_TRUE(
        throws<InvalidArgument>("by rows and the other by columns", [&] { dot(reducer, by_rows, by_columns); }));
    EXPECT_TRUE(throws<InvalidArgument>("would count as one vector", [&] { gram(reducer, by_columns); }));
    EXPECT_EQ(dot(reducer, by_columns, by_columns).get(), 30);
    gram(reducer, columns_of(by_columns.data(), 2, 2, 2), Into{by_rows});
    EXPECT_EQ(by_rows, (Doubles{10, 14, 14, 20}));
}

TEST(MatrixOrderOnTheHost, AnIndexOutsideAMatrixIsRefused) {
    Matrix<double> matrix{2, 3};
    EXPECT_TRUE(throws<InvalidArgument>("the row is 2", [&] { return matrix(2, 0); }));
    EXPECT_TRUE(throws<InvalidArgument>("the column is -1", [&] { return std::as_const(matrix)(1, -1); }));
    EXPECT_EQ(&matrix(1, 2), &matrix.data()[5]);
}

}  // namespace
