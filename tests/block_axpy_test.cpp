// The update of many vectors by many.
#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>

#include "support/errors.hpp"
#include "support/lists.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(BlockAxpy, BothBackends);
SUMAC_SUITE(BlockAxpyLarge, BothBackends);

// An update of a temporary that owns its elements would be lost.
using Owner = std::vector<double>;
static_assert(OutputListLike<std::vector<Owner>&, Owner> && OutputListLike<std::vector<std::span<double>>, Owner>);
static_assert(!OutputListLike<std::vector<Owner>, Owner> && !OutputListLike<Owner, Owner>);

TYPED_TEST(BlockAxpy, ListsComeFromBuffersPointersAndColumns) {
    auto& reducer = this->reducer();
    const auto p = this->buffer({1, 2});
    auto q = this->buffer({10, 20});
    auto matrix = this->buffer({0, 0, 7, 0, 0});
    block_axpy(reducer, std::array{1.0, 0.0, 1.0, -1.0}, list_of(p, q), columns_of(matrix.data(), 2, 2, 3));
    EXPECT_EQ(matrix.to_vector(), (Owner{11, 22, 7, -10, -20}));
    block_axpy(reducer, std::array{1.0, 1.0}, list_of(std::vector{matrix.data(), matrix.data() + 3}, 2), list_of(q));
    EXPECT_EQ(q.to_vector(), (Owner{11, 22}));
    EXPECT_EQ(gram(reducer, list_of(p, q)).get()(0, 1), 55);
    EXPECT_TRUE(throws<InvalidArgument>("leading is 1", [&] { columns_of(matrix.data(), 2, 2, 1); }));
    EXPECT_TRUE(throws<InvalidArgument>("xs[0] has the negative size -1",
                                        [&] { gram(reducer, list_of(std::array{p.data()}, -1)); }));
}

/// The xs are the first `xs` of `count` vectors, and the ys are the last `ys`, so some can be both.
template <class T, class Factor, class B>
void check_block_axpy(Reducer<B>& reducer, int count, int xs, int ys, std::int64_t n) {
    PlacedList<T> all{reducer.backend(), count, n, 1, true};
    const std::vector<Factor> a = random_vector<Factor>(std::int64_t{xs} * ys, 2);
    block_axpy(reducer, a, std::span{all.spans}.first(xs), std::span{all.spans}.last(ys));
    std::vector<T> old(xs);
    for (std::int64_t e = 0; e < n; ++e) {
        for (int i = 0; i < xs; ++i) old[i] = all.vectors[i].host()[e];
        for (int j = 0; j < ys; ++j) {
            T& y = all.vectors[count - ys + j].host()[e];
            for (int i = 0; i < xs; ++i) y = serial_axpy(T{a[(i * ys) + j]}, old[i], y);
        }
    }
    EXPECT_TRUE(all.matches()) << xs << " into " << ys << " of " << count << ", " << n << " elements of " << sizeof(T);
}

TYPED_TEST(BlockAxpy, ItHasTheBitsOfOneAxpyAfterAnother) {
    for_each_scalar([&]<class T>(T) {
        for (const auto& [count, xs, ys, n] : {std::array{2, 1, 1, 3000},
                                               {12, 11, 1, 1301},
                                               {8, 3, 5, 257},
                                               {29, 9, 20, 130},
                                               {101, 100, 1, 7},
                                               {3, 0, 3, 5},
                                               {3, 3, 0, 5},
                                               {4, 2, 2, 0}}) {
            check_block_axpy<T, T>(this->reducer(), count, xs, ys, n);
            check_block_axpy<T, RealOf<T>>(this->reducer(), count, xs, ys, n);
        }
    });
}

TYPED_TEST(BlockAxpy, AnOutputThatIsAnInputIsReadFirst) {
    for_each_scalar([&]<class T>(T) {
        for (const auto& [count, xs, ys] : {std::array{3, 3, 1}, {8, 8, 8}, {9, 9, 9}, {30, 25, 20}}) {
            check_block_axpy<T, T>(this->reducer(), count, xs, ys, 300);
        }
    });
}

TYPED_TEST(BlockAxpyLarge, LongVectorsAreRotatedInPlaceStripByStrip) {
    check_block_axpy<double, double>(this->reducer(), 10, 2, 10, 900'001);
}

TYPED_TEST(BlockAxpy, BadArgumentsAreRefusedBeforeAnythingIsWritten) {
    auto& reducer = this->reducer();
    Placed<double> all{this->backend, 60, 1};
    const auto at = [&](auto... starts) { return std::vector{all.span().subspan(starts, 10)...}; };
    Matrix<double> a{3, 2};
    std::ranges::fill(a, 1);
    EXPECT_TRUE(throws<InvalidArgument>("a is 3 by 2, for 2 xs and 3 ys",
                                        [&] { block_axpy(reducer, a, at(0, 10), at(20, 30, 40)); }));
    EXPECT_TRUE(throws<InvalidArgument>("a has 1 elements, for 1 xs and 2 ys",
                                        [&] { block_axpy(reducer, std::array{1.0}, at(0), at(20, 30)); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("ys[0] overlaps ys[1]", [&] { block_axpy(reducer, a, at(0, 10, 20), at(30, 30)); }));
    EXPECT_TRUE(throws<InvalidArgument>("ys[1] partly overlaps ys[0]",
                                        [&] { block_axpy(reducer, a, at(0, 10, 20), at(30, 39)); }));
    EXPECT_TRUE(throws<InvalidArgument>("ys[1] partly overlaps xs[0]",
                                        [&] { block_axpy(reducer, a, at(1, 10, 10), at(50, 10)); }));
    EXPECT_TRUE(throws<InvalidArgument>("xs[2] partly overlaps ys[0]",
                                        [&] { block_axpy(reducer, a, at(0, 20, 29), at(20, 50)); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("and ys[0] has 60", [&] { block_axpy(reducer, std::array{1.0}, at(0), all.span()); }));
    if (this->on_gpu) {
        EXPECT_TRUE(throws<InvalidArgument>("a is in device memory",
                                            [&] { block_axpy(reducer, this->buffer({1}), at(0), at(10)); }));
    }
    EXPECT_TRUE(all.matches());
}

}  // namespace
