// The compiled calls that write their vectors, with and without sums.
#include <sumac/blas.hpp>

#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;
using Z = std::complex<double>;

SUMAC_SUITE(Updates, BothBackends);
SUMAC_SUITE(UpdatesLarge, BothBackends);

// An update of a temporary that owns its elements would be lost.
static_assert(OutputLike<std::span<double>, Buffer<double>> && OutputLike<Buffer<double>&, Buffer<double>>);
static_assert(!OutputLike<Buffer<double>, Buffer<double>> && !OutputLike<const Buffer<double>&, Buffer<double>>);

/// A coefficient that is real for even `n`, since complex vectors then take another path.
template <class T>
T coefficient(std::int64_t n, std::uint64_t seed) {
    const T a = random_vector<T>(1, seed, 1)[0];
    return n % 2 == 0 ? T{static_cast<RealOf<T>>(as_complex(a).real())} : a;
}

template <class T>
void serial_axpby(T a, Placed<T>& x, T b, Placed<T>& y, Placed<T>& out) {
    for (std::size_t i = 0; i < x.host().size(); ++i)
        out.host()[i] = serial_axpy(a, x.host()[i], serial_axpy(b, y.host()[i], T{}));
}

TYPED_TEST(Updates, EachHasTheBitsOfTheSerialLoopAndTouchesNothingElse) {
    auto& reducer = this->reducer();
    for_each_scalar([&]<class T>(T) {
        for (const std::int64_t n : awkward_sizes) {
            Placed<T> x{this->backend, n, 1, n % 3};
            Placed<T> y{this->backend, n, 2, n % 2};
            const T a = coefficient<T>(n, 3);
            const T b = coefficient<T>(n, 4);
            std::vector<bool> good;
            axpy(reducer, a, x.span(), y.span());
            serial_axpby(a, x, T{1}, y, y);
            good.push_back(y.matches());
            axpby(reducer, a, x.span(), b, y.span());
            serial_axpby(a, x, b, y, y);
            good.push_back(y.matches());
            axpby(reducer, a, y.span(), b, y.span());
            serial_axpby(a, y, b, y, y);
            good.push_back(y.matches());
            scale(reducer, b, y.span());
            serial_axpby(T{}, y, b, y, y);
            good.push_back(y.matches());
            copy(reducer, x.span(), y.span());
            std::ranges::copy(x.host(), y.host().begin());
            good.push_back(y.matches());
            fill(reducer, a, y.span());
            std::ranges::fill(y.host(), a);
            good.push_back(y.matches() && x.matches());
            EXPECT_EQ(good, std::vector(6, true)) << n << " elements of " << sizeof(T);
        }
    });
}

template <class T, class B>
void check_fused(Reducer<B>& reducer, std::int64_t n, Accuracy accuracy) {
    Placed<T> x{reducer.backend(), n, 1, n % 3};
    Placed<T> y{reducer.backend(), n, 2, n % 2};
    Placed<T> z{reducer.backend(), n, 3};
    const T a = coefficient<T>(n, 4);
    const T b = coefficient<T>(n, 5);
    serial_axpby(a, x, T{1}, y, y);
    expect_sum(true_dot(y, y, n).real, accuracy, axpy_norm_squared(reducer, a, x.span(), y.span(), accuracy).get());
    serial_axpby(a, x, b, y, y);
    expect_sum(true_dot(y, y, n).real, accuracy, axpby_norm_squared(reducer, a, x.span(), b, y.span(), accuracy).get());
    for (Placed<T>* other : {&z, &y, &x}) {
        serial_axpby(a, x, T{1}, y, y);
        expect_sum(true_dot(*other, y, n), accuracy,
                   as_complex(axpy_dot(reducer, a, x.span(), y.span(), other->span(), accuracy).get()));
        for (std::int64_t i = 0; i < n; ++i) other->host()[i] = x.host()[i] - y.host()[i];
        expect_sum(true_dot(*other, *other, n).real, accuracy,
                   subtract_norm_squared(reducer, x.span(), y.span(), other->span(), accuracy).get());
    }
    EXPECT_TRUE(x.matches() && y.matches() && z.matches()) << n << " elements of " << sizeof(T);
}

/// With `steepest`, p is r, as in the first step of CG.
template <class T, class B>
void check_cg_step(Reducer<B>& reducer, std::int64_t n, Accuracy accuracy, bool steepest) {
    Placed<T> direction{reducer.backend(), n, 1};
    Placed<T> ap{reducer.backend(), n, 2, n % 3};
    Placed<T> x{reducer.backend(), n, 3};
    Placed<T> r{reducer.backend(), n, 4, n % 2};
    Placed<T>& p = steepest ? r : direction;
    constexpr double alpha = 0.3;
    const T rounded{static_cast<RealOf<T>>(alpha)};
    TrueSum change;
    for (std::int64_t i = 0; i < n; ++i) {
        const Z old = r[i];
        x.host()[i] = serial_axpy(rounded, p.host()[i], x.host()[i]);
        r.host()[i] = serial_axpy(-rounded, ap.host()[i], r.host()[i]);
        change.add_product(r[i].real(), (r[i] - old).real());
        change.add_product(r[i].imag(), (r[i] - old).imag());
    }
    const CgStepSums sums = cg_step(reducer, alpha, p.span(), ap.span(), x.span(), r.span(), accuracy).get();
    expect_sum(true_dot(r, r, n).real, accuracy, sums.r_norm_squared);
    expect_sum(change, accuracy, sums.r_dot_change);
    EXPECT_TRUE(x.matches() && r.matches() && direction.matches() && ap.matches()) << n << " elements of " << sizeof(T);
}

TYPED_TEST(Updates, FusedSumsSeeTheStoredValues) {
    for_each_scalar([&]<class T>(T) {
        for (const std::int64_t n : {0, 1, 34, 1025, 9000}) {
            for (const Accuracy accuracy : accuracies) {
                check_fused<T>(this->reducer(), n, accuracy);
                check_cg_step<T>(this->reducer(), n, accuracy, n % 2 == 1);
            }
        }
    });
}

TYPED_TEST(UpdatesLarge, EachElementIsUpdatedOnceWhenBlocksTakeSeveralTiles) {
    constexpr std::int64_t n = (1 << 22) + 3;
    auto& reducer = this->reducer();
    Buffer<double> x{this->backend, n};
    Buffer<double> y{this->backend, n};
    fill(reducer, 2, x);
    double expected = 0;
    for (const Accuracy accuracy : accuracies) {
        expected += 6;
        EXPECT_EQ(axpy_norm_squared(reducer, 3, x, y, accuracy).get(), expected * expected * n);
    }
    axpy(reducer, -9, x, y);
    EXPECT_EQ(max_abs(reducer, y).get(), 0);
}

TYPED_TEST(Updates, AnInfinityIsUpdatedOnceAndStaysInItsOwnPart) {
    auto& reducer = this->reducer();
    for (const Accuracy accuracy : accuracies) {
        const auto x = this->template buffer<Z>({{1, 1}, {2, 0}});
        auto y = this->template buffer<Z>({{infinity, 1}, {1, 1}});
        EXPECT_EQ(axpy_norm_squared(reducer, Z{0, 1}, x, y, accuracy).get(), infinity);
        EXPECT_EQ(y.to_vector(), (std::vector<Z>{{infinity, 2}, {1, 3}}));
    }
}

TYPED_TEST(Updates, PointersWorkAsRangesDo) {
    auto& reducer = this->reducer();
    auto a = this->buffer({0, 9});
    auto b = this->buffer({0, 9});
    double* const x = a.data();
    double* const y = b.data();
    fill(reducer, 2, x, 1);
    copy(reducer, x, y, 1);
    scale(reducer, 3, y, 1);
    axpy(reducer, 2, x, y, 1);
    axpby(reducer, 1, x, 2, y, 1);
    EXPECT_EQ(axpy_norm_squared(reducer, -10, x, y, 1).get(), 2 * 2);
    EXPECT_EQ(axpby_norm_squared(reducer, 1, x, 3, y, 1).get(), 8 * 8);
    EXPECT_EQ(subtract_norm_squared(reducer, x, y, y, 1).get(), 6 * 6);
    EXPECT_EQ(axpy_dot(reducer, 5, x, y, x, 1).get(), 2 * 4);
    EXPECT_EQ(cg_step(reducer, 0.5, y, x, x, y, 1).get().r_dot_change, -3);
    EXPECT_EQ(a.to_vector(), (std::vector{4.0, 9.0}));
    EXPECT_EQ(b.to_vector(), (std::vector{3.0, 9.0}));
}

TYPED_TEST(Updates, APartialOverlapIsRefusedBeforeAnythingIsWritten) {
    auto& reducer = this->reducer();
    Placed<double> all{this->backend, 30, 1};
    const auto low = all.span().subspan(0, 10);
    const auto across = all.span().subspan(9, 10);
    const auto high = all.span().subspan(20, 10);
    EXPECT_TRUE(throws<InvalidArgument>("sumac::axpy: y partly overlaps x", [&] { axpy(reducer, 1, low, across); }));
    EXPECT_TRUE(throws<InvalidArgument>("y partly overlaps x", [&] { copy(reducer, across, low); }));
    EXPECT_TRUE(throws<InvalidArgument>("y partly overlaps z", [&] { axpy_dot(reducer, 1, high, low, across); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("out partly overlaps y", [&] { subtract_norm_squared(reducer, high, low, across); }));
    EXPECT_TRUE(throws<InvalidArgument>("x overlaps r", [&] { cg_step(reducer, 1, low, across, high, high); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("x has 10 elements and y has 9", [&] { axpy(reducer, 1, low, high.first(9)); }));
    EXPECT_TRUE(throws<InvalidArgument>("null pointer", [&] { fill(reducer, 1, static_cast<double*>(nullptr), 3); }));
    EXPECT_TRUE(all.matches());

    // Inputs may overlap each other, and an output may start where an input ends.
    subtract_norm_squared(reducer, low, across, all.span().subspan(19, 10)).get();
    for (int i = 0; i < 10; ++i) all.host()[19 + i] = all.host()[i] - all.host()[9 + i];
    EXPECT_TRUE(all.matches());
}

}  // namespace
