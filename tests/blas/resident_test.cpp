// Coefficients that lie in the back end's memory.
#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>

#include "support/errors.hpp"
#include "support/lists.hpp"

namespace {

using namespace sumac;
using Number = std::complex<double>;

SUMAC_SUITE(Residents, BothBackends);

static_assert(std::convertible_to<Resident<double>, Coefficient<Number>>);
static_assert(!std::convertible_to<Resident<Number>, Coefficient<float>>);

/// Every call that takes a coefficient, one after another. Returns their sums.
template <class T, class B>
std::vector<Number> update_all(Reducer<B>& reducer, PlacedList<T>& list, const Coefficient<T>& a,
                               const Coefficient<T>& b, const Coefficient<double>& real) {
    const auto& v = list.spans;
    fill(reducer, a, v[0]);
    scale(reducer, b, v[1]);
    axpy(reducer, a, v[1], v[2]);
    axpby(reducer, a, v[2], b, v[3]);
    cg_direction(reducer, real, real, v[3], v[1], v[2]);
    return {axpy_norm_squared(reducer, b, v[0], v[1]).get(), axpby_norm_squared(reducer, b, v[1], a, v[2]).get(),
            as_complex(axpy_dot(reducer, a, v[2], v[3], v[1]).get()),
            cg_step(reducer, real, v[0], v[1], v[2], v[3]).get().r_dot_change};
}

template <class T, class B>
void expect_as_from_the_host(Reducer<B>& reducer) {
    const Wide<T> a = random_vector<Wide<T>>(1, 5)[0];
    const Buffer<Wide<T>> stored{reducer.backend(), {a}};
    const Buffer<double> reals{reducer.backend(), {0.7, -1.9}};
    const Resident over{reals.data()};
    const Resident under{reals.data() + 1};
    PlacedList<T> found{reducer.backend(), 4, 5003, 1, true};
    PlacedList<T> expected{reducer.backend(), 4, 5003, 1, true};
    EXPECT_EQ(update_all<T>(reducer, found, -Resident{stored.data()}, over / -under, -(over / under)),
              update_all<T>(reducer, expected, -a, 0.7 / 1.9, 0.7 / 1.9));
    for (int k = 0; k < 4; ++k) EXPECT_EQ(max_deviation(reducer, found.spans[k], expected.spans[k]).get(), 0) << k;
}

TYPED_TEST(Residents, EachCallGivesWhatItDoesWithTheSameNumbersFromTheHost) {
    for_each_scalar([&]<class T>(T /*type*/) { expect_as_from_the_host<T>(this->reducer()); });
}

TYPED_TEST(Residents, CgDirectionMovesXAlongTheOldP) {
    for (const std::int64_t n : awkward_sizes) {
        PlacedList<std::complex<float>> list{this->backend, 3, n, 1, true};
        cg_direction(this->reducer(), 0.3, -1.7, list.spans[0], list.spans[1], list.spans[2]);
        const auto r = as_reals(list.vectors[0].host());
        const auto p = as_reals(list.vectors[1].host());
        const auto x = as_reals(list.vectors[2].host());
        for (std::size_t i = 0; i < r.size(); ++i) {
            x[i] = std::fma(0.3F, p[i], x[i]);
            p[i] = std::fma(-1.7F, p[i], r[i]);
        }
        EXPECT_TRUE(list.matches()) << n;
    }
}

TYPED_TEST(Residents, ACallReadsWhatTheOneBeforeItLeftThere) {
    auto& reducer = this->reducer();
    auto x = this->buffer(std::vector<double>(40'000, 1));
    auto total = this->buffer({0, 40'000});
    const Resident mean{total.data()};
    for (int i = 0; i < 5; ++i) {
        sum(reducer, x, Into{total.data()});
        axpy(reducer, mean / Resident{total.data() + 1}, x, x);
    }
    // Sylvester's sequence, less 1.
    EXPECT_EQ(x.to_vector(), std::vector<double>(40'000, 3'263'442));
    // The result may replace the call's own coefficient.
    fill(reducer, 1, x);
    fill(reducer, 2, total.data(), 1);
    axpy_norm_squared(reducer, mean, x, x, Into{total.data()}).get();
    EXPECT_EQ(total.to_vector()[0], 9 * 40'000);
}

TYPED_TEST(Residents, AResidentResultSurvivesLaterReductions) {
    const auto x = this->buffer(counting(30'000));
    auto kept = this->buffer({0});
    for (const Accuracy accuracy : accuracies) {
        sum(this->reducer(), x, accuracy, Into{kept});
        EXPECT_EQ(sum(this->reducer(), x.data(), 20'000, accuracy).get(), triangle(20'000));
        EXPECT_EQ(gram(this->reducer(), columns_of(x.data(), 1, 40, 1), accuracy).get()(2, 3), 12);
        EXPECT_EQ(kept.to_vector()[0], triangle(30'000));
    }
}

TYPED_TEST(Residents, AQuotientIsComplexDivisionAndZeroOverZeroIsZero) {
    const auto quotient = [&](Number over, Number under) {
        const auto both = this->template buffer<Number>({over, under});
        auto x = this->template buffer<Number>({0});
        fill(this->reducer(), Resident{both.data()} / Resident{both.data() + 1}, x);
        return x.to_vector()[0];
    };
    EXPECT_EQ(quotient(Number{3, 5} * Number{4, 1}, {4, 1}), (Number{3, 5}));
    EXPECT_EQ(quotient(Number{3, 5} * Number{1, -4}, {1, -4}), (Number{3, 5}));
    EXPECT_EQ(quotient({0x1p1000, 0}, {0x1p1000, 0x1p1000}), (Number{0.5, -0.5}));
    EXPECT_EQ(quotient(0, 0), 0.0);
    EXPECT_EQ(quotient(1, 0), infinity);
    EXPECT_TRUE(std::isnan(quotient(0, not_a_number).real()));
}

TYPED_TEST(Residents, BlockAxpyTakesTheMatrixThatBlockDotLeft) {
    using T = std::complex<float>;
    auto& reducer = this->reducer();
    // The last has more vectors than a kernel's arguments hold, and more ys in place than one pass does.
    for (const auto [count, xs, ys] : {std::array{4, 3, 1}, {7, 2, 5}, {70, 70, 11}}) {
        PlacedList<T> found{this->backend, count, 301, 1};
        PlacedList<T> expected{this->backend, count, 301, 1};
        Buffer<Number> dots{this->backend, std::int64_t{xs} * ys};
        block_dot(reducer, std::span{found.spans}.first(xs), std::span{found.spans}.last(ys), Into{dots});
        block_axpy(reducer, -Resident{dots}, std::span{found.spans}.first(xs), std::span{found.spans}.last(ys));
        std::vector<Number> negated = dots.to_vector();
        for (Number& each : negated) each = -each;
        block_axpy(reducer, negated, std::span{expected.spans}.first(xs), std::span{expected.spans}.last(ys));
        EXPECT_FALSE(found.matches());
        for (int k = 0; k < count; ++k) EXPECT_EQ(max_deviation(reducer, found.spans[k], expected.spans[k]).get(), 0);
    }
}

TYPED_TEST(Residents, OneThatCannotBeReadOrWouldBeOverwrittenIsRefused) {
    auto& reducer = this->reducer();
    auto x = this->buffer({1, 2, 3});
    EXPECT_TRUE(throws<InvalidArgument>("a resident coefficient overlaps x",
                                        [&] { scale(reducer, Resident{x.data() + 2}, x); }));
    EXPECT_TRUE(throws<InvalidArgument>("a resident coefficient is a null pointer",
                                        [&] { scale(reducer, Resident<double>{nullptr}, x); }));
    auto y = this->buffer({4, 5, 6});
    EXPECT_TRUE(throws<InvalidArgument>("the size of a coefficient is 3", [&] { scale(reducer, Resident{y}, x); }));
    EXPECT_TRUE(throws<InvalidArgument>("a has 1 elements, for 2 xs and 1 ys",
                                        [&] { block_axpy(reducer, Resident{y.data()}, list_of(y, y), list_of(x)); }));
    if (this->on_gpu) {
        const double on_the_stack = 2;
        EXPECT_TRUE(throws<InvalidArgument>("a resident coefficient is not in memory that the GPU can read",
                                            [&] { scale(reducer, Resident{&on_the_stack}, x); }));
    }
    EXPECT_EQ(x.to_vector(), counting(3));
}

}  // namespace
