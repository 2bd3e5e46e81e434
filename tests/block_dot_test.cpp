// Block dots and Gram matrices.
#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>

#include "algorithms/block/dot.hpp"
#include "support/errors.hpp"
#include "support/lists.hpp"

namespace {

using namespace sumac;
using Z = std::complex<double>;

SUMAC_SUITE(BlockDot, BothBackends);
SUMAC_SUITE(BlockDotResults, Everywhere);
SUMAC_SUITE(BlockDotLarge, BothBackends);

struct Shape {
    int xs;
    int ys;
    std::int64_t n;
};

template <class T, class B>
void check_block_dot(Reducer<B>& reducer, Shape shape) {
    SCOPED_TRACE(testing::Message() << shape.xs << " by " << shape.ys << " of " << shape.n << " elements of "
                                    << sizeof(T));
    PlacedList<T> xs{reducer.backend(), shape.xs, shape.n, 1, shape.n % 2 == 1};
    PlacedList<T> ys{reducer.backend(), shape.ys, shape.n, 2};
    std::vector<Matrix<Wide<T>>> found;
    for (const Accuracy accuracy : accuracies) found.push_back(block_dot(reducer, xs.spans, ys.spans, accuracy).get());
    ASSERT_EQ(std::pair(found[0].rows(), found[0].columns()),
              (std::pair<std::int64_t, std::int64_t>(shape.xs, shape.ys)));
    for (int k = 0; k < shape.xs * shape.ys && !testing::Test::HasFailure(); ++k) {
        const TrueComplexSum truth = true_dot(xs.vectors[k / shape.ys], ys.vectors[k % shape.ys], shape.n);
        for (int a = 0; a < 3; ++a) expect_sum(truth, accuracies[a], as_complex(found[a](k / shape.ys, k % shape.ys)));
    }
}

TYPED_TEST(BlockDot, ShortVectorsAgreeWithTheSerialDots) {
    // Thin, square, and small tensor tiles; ragged, both ways round, and in one block or several.
    for_each_scalar([&]<class T>(T) {
        for (const Shape shape : {Shape{1, 1, 5000},
                                  {1, 9, 4099},
                                  {35, 1, 600},
                                  {3, 4, 4500},
                                  {4, 2, 1},
                                  {2, 2, 0},
                                  {5, 3, 2049},
                                  {7, 19, 300},
                                  {17, 33, 131},
                                  {106, 18, 32}}) {
            check_block_dot<T>(this->reducer(), shape);
        }
    });
}

TYPED_TEST(BlockDotResults, ShapesFollowEachOtherOnOneReducer) {
    for (const Shape shape :
         {Shape{8, 129, 70}, {16, 1, 2500}, {1, 61, 2500}, {1, 2000, 17}, {0, 3, 5}, {3, 0, 5}, {0, 0, 0}}) {
        check_block_dot<double>(this->reducer(), shape);
    }
}

template <class T, class B>
void check_gram(Reducer<B>& reducer, int count, std::int64_t n) {
    SCOPED_TRACE(testing::Message() << count << " of " << n << " elements of " << sizeof(T));
    PlacedList<T> xs{reducer.backend(), count, n, 3};
    std::vector<Matrix<Wide<T>>> found;
    for (const Accuracy accuracy : accuracies) found.push_back(gram(reducer, xs.spans, accuracy).get());
    for (int j = 0; j < count && !testing::Test::HasFailure(); ++j) {
        for (int i = 0; i <= j; ++i) {
            const TrueComplexSum truth = true_dot(xs.vectors[i], xs.vectors[j], n);
            for (int a = 0; a < 3; ++a) {
                expect_sum(truth, accuracies[a], as_complex(found[a](i, j)));
                EXPECT_EQ(as_complex(found[a](i, j)), std::conj(as_complex(found[a](j, i))));
            }
        }
    }
}

TYPED_TEST(BlockDot, AGramMatrixIsExactlyHermitian) {
    for_each_scalar([&]<class T>(T) {
        for (const auto& [count, n] : {std::pair{0, 4}, {1, 100}, {4, 3000}, {13, 700}, {70, 33}})
            check_gram<T>(this->reducer(), count, n);
    });
}

template <class T>
T whole_number(std::int64_t real, [[maybe_unused]] std::int64_t imaginary) {
    if constexpr (Complex<T>) {
        return {static_cast<RealOf<T>>(real), static_cast<RealOf<T>>(imaginary)};
    } else {
        return static_cast<T>(real);
    }
}

/// Each vector is its own multiple of a pattern of small integers, so that every dot is exact and known, at any size.
template <class T = double, class B>
void check_multiples(Reducer<B>& reducer, Shape shape, Accuracy accuracy = Accuracy::double_precision) {
    std::vector<T> pattern(shape.n);
    double square = 0;
    for (std::int64_t i = 0; i < shape.n; ++i) {
        pattern[i] = whole_number<T>((i * i % 13) - 6, i % 3);
        square += std::norm(as_complex(pattern[i]));
    }
    const auto factor = [](int i) { return whole_number<T>(i + 1, i % 5); };
    std::vector<Buffer<T>> all;
    for (int i = 0; i < shape.xs + shape.ys; ++i)
        scale(reducer, factor(i), all.emplace_back(reducer.backend(), pattern));
    const std::span xs = std::span{all}.first(shape.xs);
    const auto dots = shape.ys == 0 ? gram(reducer, xs, accuracy).get()
                                    : block_dot(reducer, xs, std::span{all}.last(shape.ys), accuracy).get();
    const int columns = shape.ys == 0 ? shape.xs : shape.ys;
    ASSERT_EQ(std::pair(dots.rows(), dots.columns()), (std::pair<std::int64_t, std::int64_t>(shape.xs, columns)));
    for (int i = 0; i < shape.xs; ++i) {
        for (int j = 0; j < columns; ++j) {
            const auto x = as_complex(factor(i));
            const auto y = as_complex(factor(shape.ys == 0 ? j : shape.xs + j));
            ASSERT_EQ(as_complex(dots(i, j)), square * std::conj(x) * y)
                << i << ", " << j << " in " << shape.xs << " by " << shape.ys << " of " << shape.n << " in accuracy "
                << static_cast<int>(accuracy);
        }
    }
}

TYPED_TEST(BlockDot, TensorTilesAreRightAloneAndInFullPanels) {
    // Short lists of short vectors take the square tile. These are past that, with few panels and then with many.
    for_each_scalar([&]<class T>(T) {
        for (const Shape shape :
             {Shape{45, 50, 531}, {50, 0, 300}, {9, 2050, 131}, {1030, 17, 131}, {180, 0, 300}, {333, 97, 131}})
            check_multiples<T>(this->reducer(), shape);
    });
}

TYPED_TEST(BlockDotLarge, TheLongestListsAndManyBlocksAreRight) {
    const std::int64_t times = this->on_gpu ? 16 : 1;
    for (const Accuracy accuracy : accuracies) {
        for (const Shape shape : {Shape{128, 128, 301},
                                  {2048, 3, 301},
                                  {2, 4096, 37},
                                  {200, 0, 129},
                                  {1, 8, 70'001},
                                  {4, 4, 50'000},
                                  {16, 16, 9001},
                                  {40, 40, 2200},
                                  {70, 0, 1100}}) {
            check_multiples(this->reducer(), {shape.xs, shape.ys, shape.n * times}, accuracy);
        }
    }
    for (const Shape shape : {Shape{30, 9, 40'001}, {32, 32, 20'001}, {40, 0, 10'001}})
        check_multiples(this->reducer(), {shape.xs, shape.ys, shape.n * times});
    for (const Shape shape : {Shape{64, 49, 5001}, {70, 0, 3001}})
        check_multiples<Z>(this->reducer(), {shape.xs, shape.ys, (shape.n * times) + 5});
}

template <class T, class B>
void check_alignments(Reducer<B>& reducer) {
    for (const auto [xs, ys, n] : {Shape{1, 5, 6001}, {3, 3, 6001}, {30, 28, 6001}, {180, 180, 301}}) {
        PlacedList<T> aligned{reducer.backend(), xs + ys, n, 4};
        PlacedList<T> shifted{reducer.backend(), xs + ys, n, 5, true};
        for (int i = 0; i < xs + ys; ++i) copy(reducer, aligned.spans[i], shifted.spans[i]);
        const auto dots = [&](PlacedList<T>& list) {
            return block_dot(reducer, std::span{list.spans}.first(xs), std::span{list.spans}.last(ys)).get();
        };
        EXPECT_TRUE(dots(aligned) == dots(aligned));
        EXPECT_TRUE(dots(aligned) == dots(shifted));
    }
}

TYPED_TEST(BlockDot, TheBitsDependOnNeitherTheRunNorTheAlignment) {
    check_alignments<float>(this->reducer());
    check_alignments<double>(this->reducer());
    check_alignments<std::complex<float>>(this->reducer());
}

TEST(BlockDotOnThreads, TheBitsDoNotDependOnTheThreadCount) {
    Reducer one{Cpu{1}};
    Reducer five{Cpu{5}};
    for (const auto& [count, n] : {std::pair{3, 30'000}, {21, 9001}, {70, 203}}) {
        PlacedList<double> xs{Cpu{}, count, n, 6};
        EXPECT_TRUE(gram(one, xs.spans).get() == gram(five, xs.spans).get());
        EXPECT_TRUE(block_dot(one, xs.spans, xs.spans).get() == block_dot(five, xs.spans, xs.spans).get());
    }
}

TEST(BlockDotTiles, EachInstructionSetGivesTheSameBits) {
    using detail::Instructions;
    Reducer reducer{Cpu{}};
    const detail::Call call = reducer.call("test");
    for_each_standard_scalar([&]<class T>(T) {
        for (const auto [rows, columns, n] : {Shape{7, 7, 1029}, {15, 11, 531}}) {
            PlacedList<T> xs{Cpu{}, rows, n, 1, true};
            PlacedList<T> ys{Cpu{}, columns, n, 2};
            const detail::DotProblem problem{{rows, columns, false},
                                             n,
                                             detail::pass_addresses(call, detail::erase_list("test", "xs", xs.spans),
                                                                    detail::erase_list("test", "ys", ys.spans))};
            const auto expected = block_dot(reducer, xs.spans, ys.spans).get();
            expect_sum(true_dot(xs.vectors.back(), ys.vectors.back(), n), Accuracy::double_precision,
                       as_complex(expected(rows - 1, columns - 1)));
            for (const Instructions instructions : {Instructions::baseline, Instructions::avx2}) {
                if (instructions > detail::widest_instructions()) break;
                Matrix<Wide<T>> found{rows, columns};
                detail::multiply_tiles<T>(static_cast<detail::CpuContext&>(call.context), problem,
                                          {"test", found.data(), nullptr}, instructions);
                EXPECT_TRUE(found == expected);
            }
        }
    });
}

TYPED_TEST(BlockDot, AnInfinityOrNaNStaysWithItsOwnVector) {
    for (const Accuracy accuracy : accuracies) {
        std::vector<Buffer<double>> xs;
        for (const double last : {1.0, -infinity, 2.0, not_a_number, 3.0}) xs.push_back(this->buffer({1, 0, last}));
        const auto dots = gram(this->reducer(), xs, accuracy).get();
        EXPECT_EQ((std::array{dots(0, 2), dots(4, 2), dots(1, 0), dots(1, 1)}),
                  (std::array{3.0, 7.0, -infinity, infinity}));
        EXPECT_EQ(bits(dots(4, 3)), bits(not_a_number));
    }
}

TYPED_TEST(BlockDotResults, MatricesSingleVectorsAndDestinationsWork) {
    auto& reducer = this->reducer();
    // Two columns of two, which start three apart.
    const auto storage = this->template buffer<Z>({{1, 1}, 2, not_a_number, 3, {0, -1}});
    using Extents = cuda::std::dextents<int, 2>;
    const cuda::std::mdspan<const Z, Extents, cuda::std::layout_stride> padded{storage.data(),
                                                                               {Extents{2, 2}, cuda::std::array{1, 3}}};
    const auto dense_storage = this->template buffer<Z>({1, 0, 0, 1, {0, 1}, 1});
    const cuda::std::mdspan<const Z, Extents, cuda::std::layout_left> dense{dense_storage.data(), 2, 3};
    const std::vector<Z> expected{{1, -1}, 2, {3, 1}, 3, {0, 1}, {0, 4}};
    for (const Accuracy accuracy : accuracies) {
        EXPECT_TRUE(std::ranges::equal(block_dot(reducer, padded, dense, accuracy).get(), expected));
        Buffer<Z> kept{this->backend, 6};
        block_dot(reducer, padded, dense, accuracy, Into{kept}).get();
        EXPECT_EQ(kept.to_vector(), expected);
    }
    EXPECT_EQ(block_dot(reducer, padded, std::span{dense_storage}.last(2)).get()(1, 0), expected[5]);

    // Each keeps its own results while the others run.
    PlacedList<double> xs{this->backend, 80, 50, 7};
    const auto first = gram(reducer, xs.spans).get();
    std::array<Future<Matrix<double>>, 5> queued;
    for (std::size_t skipped = 0; skipped < 5; ++skipped)
        queued[skipped] = block_dot(reducer, std::span{xs.spans}.subspan(skipped), xs.spans);
    for (int skipped = 4; skipped >= 0; --skipped) EXPECT_NEAR(queued[skipped].get()(0, 79), first(skipped, 79), 1e-13);
}

TYPED_TEST(BlockDot, BadListsAreRefusedByName) {
    auto& reducer = this->reducer();
    PlacedList<double> xs{this->backend, 3, 10, 8};
    auto other = xs.spans;
    other[2] = other[2].first(9);
    EXPECT_TRUE(throws<InvalidArgument>("sumac::block_dot: xs[0] has 10 elements and ys[2] has 9",
                                        [&] { block_dot(reducer, xs.spans, other); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("sumac::gram: xs[0] has 10 elements and xs[2] has 9", [&] { gram(reducer, other); }));
    other[2] = {static_cast<double*>(nullptr), 10};
    EXPECT_TRUE(throws<InvalidArgument>("ys[2] is a null pointer", [&] { block_dot(reducer, xs.spans, other); }));
    other.assign(4097, xs.spans[0]);
    EXPECT_TRUE(throws<InvalidArgument>("ys has 4097 vectors, and a list may have 4096",
                                        [&] { block_dot(reducer, xs.spans, other); }));
    other.resize(1025);
    EXPECT_TRUE(
        throws<InvalidArgument>("1025 by 1025 vectors make more than 1048576 pairs", [&] { gram(reducer, other); }));
    EXPECT_TRUE(throws<InvalidArgument>("columns of xs must be contiguous",
                                        [&] { gram(reducer, cuda::std::mdspan{xs.spans[0].data(), 5, 2}); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("for a result count of 9", [&] { gram(reducer, xs.spans, Into{xs.spans[1]}); }));
    EXPECT_TRUE(throws<InvalidArgument>("the destination overlaps xs[1]",
                                        [&] { gram(reducer, xs.spans, Into{xs.spans[1].last(9)}); }));
    if (this->on_gpu) {
        const std::vector on_host(2, std::vector(10, 1.0));
        EXPECT_TRUE(throws<InvalidArgument>("ys[0] is not in memory that the GPU can read",
                                            [&] { block_dot(reducer, xs.spans, on_host); }));
    }
    EXPECT_TRUE(xs.matches());
}

}  // namespace
