// Eigen's vectors and matrices, and a type of the caller's own, as they are.
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Core>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/errors.hpp"

namespace {

struct Phase {
    float re;
    float im;
};

struct Field {
    std::vector<Phase> sites;
};

/// The members by which a view of Kokkos's is known.
struct View {
    static constexpr int rank = 2;
    double* first;
    std::array<std::size_t, 2> extents;
    std::array<std::size_t, 2> strides;

    [[nodiscard]] double* data() const { return first; }
    [[nodiscard]] std::size_t size() const { return extents[0] * extents[1]; }
    [[nodiscard]] std::size_t extent(std::size_t k) const { return extents[k]; }
    [[nodiscard]] std::size_t stride(std::size_t k) const { return strides[k]; }
    [[nodiscard]] bool span_is_contiguous() const { return size() == extents[1] * strides[1]; }
};

}  // namespace

template <>
struct sumac::Adapt<Phase> {
    using Element = std::complex<float>;
};

template <>
struct sumac::Adapt<Field> {
    static auto elements(auto& field) { return std::span{field.sites}; }
};

namespace {

using namespace sumac;
using Number = std::complex<double>;
using Doubles = std::vector<double>;

SUMAC_SUITE(OtherLibraries, OnCpu);
SUMAC_SUITE(EigenMaps, BothBackends);

// An update of a temporary that owns its elements would be lost.
static_assert(AnyOutput<Eigen::VectorXd&> && AnyOutput<Eigen::MatrixXd::ColXpr> && AnyOutput<Field&> &&
              AnyOutput<View>);
static_assert(!AnyOutput<Eigen::VectorXd> && !AnyOutput<const Eigen::VectorXd&> &&
              !AnyOutput<Eigen::Map<const Eigen::VectorXd>> && !AnyOutput<Field>);

TYPED_TEST(OtherLibraries, EigensVectorsAndBlocksGiveWhatEigenDoes) {
    auto& reducer = this->reducer();
    const Eigen::VectorXcd x{{{1, 2}, {3, -1}, {0, 4}}};
    Eigen::MatrixXcd m{{1, 2}, {3, 4}, {{5, 1}, 6}};
    EXPECT_EQ(dot(reducer, x, m.col(0)).get(), x.dot(m.col(0)));
    EXPECT_EQ(norm_squared(reducer, m).get(), m.squaredNorm());
    EXPECT_EQ(max_abs(reducer, x.tail(1)).get(), 4);
    const Eigen::VectorXcd updated = m.col(1) + (2 * x);
    axpy(reducer, 2, x, m.col(1));
    EXPECT_EQ(m.col(1), updated);
    const Eigen::ArrayXf weights{{1, 2, 3}};
    const Eigen::Vector3cd scaled = 3 * weights.cast<double>().matrix();
    fuse(reducer, {assign(Symbol{m.col(0)}, 3 * Symbol{weights})});
    EXPECT_EQ(m.col(0), scaled);
}

TYPED_TEST(OtherLibraries, EigensMatricesAreListsBatchesCoefficientsAndDestinations) {
    using ByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    auto& reducer = this->reducer();
    const Eigen::MatrixXd v{{1, 2, 3}, {4, 5, 6}, {7, 8, 10}, {0, 1, 1}};
    Eigen::MatrixXd w{{1, 0}, {2, 1}, {3, 5}};
    ByRows dots{3, 2};
    block_dot(reducer, v.topRows(3), w, Into{dots}).get();
    EXPECT_EQ(dots, v.topRows(3).transpose() * w);
    const Eigen::MatrixXd updated = w + (v.topRows(3) * v.topLeftCorner(3, 2));
    block_axpy(reducer, v.topLeftCorner(3, 2), v.topRows(3), w);
    EXPECT_EQ(w, updated);
    const ByRows same = v;
    EXPECT_EQ(dot(reducer, batch_of(v), batch_of(same)).get(), (Doubles{66, 94, 146}));
}

TYPED_TEST(OtherLibraries, WhatIsNotContiguousOrLiesInAnotherOrderIsRefused) {
    auto& reducer = this->reducer();
    Eigen::Matrix3d m = Eigen::Matrix3d::Identity();
    const Eigen::Vector3d x{1, 2, 3};
    const auto refuses = [](const char* words, const auto& body) {
        EXPECT_TRUE(throws<InvalidArgument>(words, body)) << words;
    };
    refuses("sumac::axpy: y is not contiguous", [&] { axpy(reducer, 1, x, m.row(0)); });
    refuses("x is not contiguous", [&] { sum(reducer, m.topRows(2)); });
    refuses("term 1 of update 1 is not contiguous",
            [&] { fuse(reducer, {assign(Symbol{m.col(0)}, Symbol{m.row(0)})}); });
    refuses("not contiguous", [&] { list_of(x, m.row(0)); });
    refuses("not contiguous", [&] { sum(reducer, batch_of(m), Into{m.row(0)}); });
    refuses("stored by rows and the other by columns", [&] { dot(reducer, m, m.transpose()); });
    refuses("stored by rows and the other by columns",
            [&] { fuse(reducer, {assign(Symbol{m}, Symbol{m.transpose()})}); });
    refuses("the columns of xs must be contiguous", [&] { gram(reducer, m.transpose()); });
    EXPECT_TRUE(m.isIdentity(0));
}

TYPED_TEST(OtherLibraries, ACallersOwnTypesComeThroughAdapt) {
    Field field{{{1, 2}, {3, 4}}};
    scale(this->reducer(), Phase{0, 1}, field);
    EXPECT_EQ(sum(this->reducer(), field).get(), (Number{-6, 4}));
    EXPECT_EQ(norm_squared(this->reducer(), field.sites.data(), 1).get(), 5);

    Doubles all{1, 2, 3, 4, 5, 6};
    scale(this->reducer(), 2, View{all.data(), {2, 2}, {1, 2}});
    EXPECT_EQ(sum(this->reducer(), batch_of(View{all.data(), {2, 2}, {1, 3}})).get(), (Doubles{6, 13}));
    EXPECT_THROW(sum(this->reducer(), View{all.data(), {2, 2}, {1, 3}}), InvalidArgument);
}

TYPED_TEST(EigenMaps, TheyMayLieInTheBackEndsMemory) {
    auto stored = this->buffer({1, 2, 3, 4, 5, 6});
    Eigen::Map<Eigen::MatrixXd> m{stored.data(), 3, 2};
    EXPECT_EQ(axpy_norm_squared(this->reducer(), -1, m.col(0), m.col(1)).get(), 27);
    EXPECT_EQ(gram(this->reducer(), m).get()(0, 1), 18);
}

}  // namespace
