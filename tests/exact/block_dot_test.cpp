// Exact block dots against MPFR, on data for each path of the kernel that uses the integer tensor cores.
#include <functional>
#include <numbers>

#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>
#include <sumac/graph.hpp>

#include "algorithms/block/sliced_plan.hpp"
#include "common/random.hpp"
#include "reference/mpfr_sum.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(ExactBlockDot, BothBackends);
SUMAC_SUITE(ExactBlockDotLarge, BothBackends);

/// Real number `i` of the `n` in vector `v`, from a draw `u` that is uniform in (-1, 1).
using Pattern = std::function<double(int v, std::int64_t i, std::int64_t n, double u)>;

double ordinary(int v, std::int64_t /*i*/, std::int64_t /*n*/, double u) {
    return std::ldexp(u * std::numbers::pi, (v * 7 % 40) - 20);
}

double wide(int /*v*/, std::int64_t i, std::int64_t /*n*/, double u) {
    return std::ldexp(u, -static_cast<int>(program::splitmix64(i) % 120));
}

template <class T, class B>
class Lists {
    using Part = RealOf<T>;
    static constexpr int parts = Complex<T> ? 2 : 1;

public:
    /// With no `ys`, it is a Gram matrix. On a GPU the vectors are long enough for the tensor cores, and then `times`
    /// as long.
    Lists(Reducer<B>& reducer, int xs, int ys, const Pattern& pattern, int times = 1)
        : reducer_{reducer},
          pairs_{xs, ys == 0 ? xs : ys, ys == 0},
          n_{length() * times},
          values_(n_ * (xs + ys) * parts) {
        const std::int64_t reals = n_ * parts;
        for (std::int64_t k = 0; k < std::ssize(values_); ++k)
            values_[k] =
                static_cast<Part>(pattern(static_cast<int>(k / reals), k % reals, reals, program::uniform(xs, k)));
        placed_ = Buffer<Part>{reducer.backend(), values_};
    }

    auto start(Accuracy accuracy) { return start(reducer_, placed_.data(), accuracy); }

    /// MPFR checks a diagonal that takes in every vector, or for a GPU its start. All of a GPU's dots are also held
    /// against the CPU's, which shares no code with them.
    void expect(const Matrix<Wide<T>>& found) const {
        SCOPED_TRACE(testing::Message() << pairs_.xs << " by " << pairs_.ys << " of " << n_ << " elements of "
                                        << sizeof(T));
        for (int k = 0; k < (std::same_as<B, Cpu> ? std::max(pairs_.xs, pairs_.ys) : 2); ++k) {
            const int i = k % pairs_.xs;
            const int j = ((k * 5) + 1) % pairs_.ys;
            const std::complex<double> truth = true_dot(i, j);
            ASSERT_EQ(bits(as_complex(found(i, j)).real()), bits(truth.real())) << i << ", " << j;
            ASSERT_EQ(bits(as_complex(found(i, j)).imag()), bits(pairs_.hermitian && i == j ? 0 : truth.imag()))
                << i << ", " << j;
        }
        if (std::same_as<B, Cpu>) return;
        Reducer cpu{Cpu{}};
        const auto expected = start(cpu, values_.data(), Accuracy::exact).get();
        const auto* const reals = reinterpret_cast<const double*>(expected.data());
        for (int k = 0; k < found.size() * parts; ++k)
            ASSERT_EQ(bits(reinterpret_cast<const double*>(found.data())[k]), bits(reals[k])) << k;
    }

    void check() { expect(start(Accuracy::exact).get()); }

    /// Writes a new value to real `i` of vector `v`.
    void set(int v, std::int64_t i, Part value) {
        values_[(v * n_ * parts) + i] = value;
        fill(reducer_, value, std::span{placed_}.subspan((v * n_ * parts) + i, 1));
    }

    [[nodiscard]] std::int64_t reals() const { return n_ * parts; }

private:
    [[nodiscard]] std::int64_t length() const {
        detail::DotProblem problem{pairs_, 131, {}};
#ifdef SUMAC_WITH_CUDA
        if constexpr (std::same_as<B, Cuda>) {
            const int multiprocessors =
                static_cast<detail::CudaContext&>(reducer_.call("test").context).multiprocessors();
            while (problem.n < 1 << 20 &&
                   !detail::is_worth_slicing(problem, detail::type_of<T>(), Accuracy::exact, multiprocessors))
                problem.n += problem.n / 8 * 2;
            EXPECT_LT(problem.n, 1 << 20) << "the shape does not reach the tensor cores";
        }
#endif
        return problem.n;
    }

    template <class Other>
    auto start(Reducer<Other>& reducer, const Part* values, Accuracy accuracy) const {
        const auto* const first = reinterpret_cast<const T*>(values);
        const auto xs = columns_of(first, n_, pairs_.xs, n_);
        if (pairs_.hermitian) return gram(reducer, xs, accuracy);
        return block_dot(reducer, xs, columns_of(first + (n_ * pairs_.xs), n_, pairs_.ys, n_), accuracy);
    }

    [[nodiscard]] std::complex<double> true_dot(int i, int j) const {
        const Part* const x = &values_[i * reals()];
        const Part* const y = &values_[(pairs_.hermitian ? j : pairs_.xs + j) * reals()];
        MpfrSum real;
        MpfrSum imaginary;
        for (std::int64_t k = 0; k < reals(); ++k) {
            real.add_product(x[k], y[k]);
            if (parts == 2) imaginary.add_product(k % 2 == 0 ? x[k] : -x[k], y[k ^ 1]);
        }
        return {real.rounded(), imaginary.rounded()};
    }

    Reducer<B>& reducer_;
    detail::DotPairs pairs_;
    std::int64_t n_;
    std::vector<Part> values_;
    Buffer<Part> placed_;
};

template <class T, class B>
void check(Reducer<B>& reducer, int xs, int ys, const Pattern& pattern, int times = 1) {
    Lists<T, B>{reducer, xs, ys, pattern, times}.check();
}

TYPED_TEST(ExactBlockDot, WholeAndRaggedPanelsAreRoundedCorrectly) {
    for_each_scalar([&]<class T>(T) {
        check<T>(this->reducer(), 19, 37, ordinary);
        check<T>(this->reducer(), 41, 0, ordinary);
    });
}

TYPED_TEST(ExactBlockDotLarge, EveryLayoutOfAPanelIsRoundedCorrectly) {
    for_each_scalar([&]<class T>(T) {
        for (const auto& [xs, ys] : {std::pair{16, 8}, {7, 7}, {16, 16}, {5, 30}, {32, 32}, {16, 0}, {3, 70}})
            check<T>(this->reducer(), xs, ys, ordinary);
    });
}

TYPED_TEST(ExactBlockDotLarge, ManyDotsGoInPieces) {
    check<double>(this->reducer(), 300, 270, ordinary);
    check<std::complex<float>>(this->reducer(), 5, 4000, ordinary);
    check<std::complex<double>>(this->reducer(), 290, 0, ordinary);
    // Only the last piece gives up.
    check<double>(this->reducer(), 300, 270,
                  [](int v, auto... place) { return v < 560 ? ordinary(v, place...) : wide(v, place...); });
}

TYPED_TEST(ExactBlockDotLarge, WindowsFollowTheData) {
    const Pattern patterns[] = {
        [](int v, auto i, auto /*n*/, double u) {
            return std::ldexp(u, static_cast<int>(20 * std::sin((i * 3e-3) + v)));
        },
        [](int v, auto i, auto /*n*/, double u) { return (i / 200 + v) % 3 == 0 ? u : 0.0; },
        [](int v, auto i, auto /*n*/, double u) { return std::ldexp(u, -static_cast<int>((i + v) % 22)); },
        // The largest bytes, in sums that do not cancel.
        [](int v, auto i, auto /*n*/, double /*u*/) {
            return i % 128 == 0 ? 1 : std::ldexp(v % 2 == 0 ? -1 : 1 - 0x1p-53, -38);
        },
        // The ends of the windows' range, and of the doubles'.
        [](int v, auto /*i*/, auto /*n*/, double u) {
            return std::ldexp(std::round(u * 0x1p20), v % 2 == 0 ? -537 : 480);
        },
        [](int v, auto /*i*/, auto /*n*/, double u) { return std::ldexp(u, v % 3 == 0 ? 512 : -1030); },
    };
    for (const Pattern& pattern : patterns) {
        SCOPED_TRACE(&pattern - patterns);
        check<double>(this->reducer(), 32, 31, pattern, 4);
        check<std::complex<float>>(this->reducer(), 9, 12, pattern, 2);
    }
}

TYPED_TEST(ExactBlockDot, MisfitsCountOnceAndInfinitiesStayWithTheirVectors) {
    for_each_scalar([&]<class T>(T) {
        // The halves cancel, so the misfits are all of each dot.
        const Pattern halves = [](int v, std::int64_t i, std::int64_t n, double /*u*/) {
            const std::int64_t middle = n / 4 * 2;
            return i >= 2 * middle ? 0 : program::uniform(v, i % middle) * (v >= 33 && i >= middle ? -1 : 1);
        };
        Lists<T, typename TestFixture::Backend> lists{this->reducer(), 33, 30, halves};
        for (const int v : {0, 17, 32, 33, 50})
            lists.set(v, lists.reals() - 1, static_cast<RealOf<T>>(0x1.8p-100 * (v + 1)));
        lists.set(1, lists.reals() - 1, std::numeric_limits<RealOf<T>>::denorm_min());
        lists.set(34, lists.reals() - 1, 3);
        lists.check();
        lists.set(2, 77, -HUGE_VALF);
        lists.set(40, 5, NAN);
        lists.check();
    });
}

TYPED_TEST(ExactBlockDot, AGraphFallsBackOnlyInTheReplaysThatNeedIt) {
    Lists<double, typename TestFixture::Backend> lists{this->reducer(), 32, 32, ordinary};
    Graph graph{this->reducer(), [&] { return lists.start(Accuracy::exact); }};
    for (const double spike : {1.0, 0x1p300, 2.0}) {
        lists.set(3, 100, spike);
        lists.expect(graph.launch().get());
    }
}

TYPED_TEST(ExactBlockDot, WideDataFallsBackAndLeavesNothingBehind) {
    check<double>(this->reducer(), 30, 28, wide);
    check<std::complex<float>>(this->reducer(), 20, 0, wide);
    check<double>(this->reducer(), 30, 28, ordinary);
}

TYPED_TEST(ExactBlockDotLarge, NoDiagonalOverflowsInALongBlock) {
    // Beside a 1, every byte of -2^-92 is 255. The products of the ones cancel. Few blocks share each of the many
    // panels.
    const std::int64_t n = this->on_gpu ? 1 << 20 : 256;
    std::vector<double> values(n, -0x1p-92);
    for (std::int64_t i = 0; i < n; i += 128) values[i] = 1;
    const auto x = this->buffer(values);
    for (std::int64_t i = 0; i < n; i += 256) values[i] = -1;
    const auto y = this->buffer(values);
    const std::vector<std::span<const double>> xs(128, x);
    const std::vector<std::span<const double>> ys(128, y);
    for (const double dot : block_dot(this->reducer(), xs, ys, Accuracy::exact).get())
        ASSERT_EQ(dot, std::ldexp(n - (n / 128), -184));
}

}  // namespace
