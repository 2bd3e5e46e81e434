// The update of many vectors by many.
#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>
#include <sumac/graph.hpp>

#include "algorithms/block/update.hpp"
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

enum class Values : std::uint8_t { ordinary, zeros, extremes };

/// Replaces some of `parts`. With `zeros` most sums end as +0 or -0, and with `extremes` some as infinities or
/// subnormals. Each sum has about `terms`.
template <class Part>
void make_special(std::span<Part> parts, Values values, std::int64_t terms) {
    using Limits = std::numeric_limits<Part>;
    const Part extremes[] = {Limits::infinity(), Limits::max(), Limits::denorm_min(), Limits::quiet_NaN()};
    std::mt19937 engine{3};
    for (Part& part : parts) {
        const bool rare = engine() % (4 * terms) == 0;
        if (values == Values::zeros && !rare) part = engine() % (4 * terms) == 0 ? Part{0} : -Part{0};
        if (values == Values::extremes)
            part = rare ? std::copysign(extremes[engine() % 4], part) : part * Limits::min();
    }
}

/// An update among `count` vectors of one allocation, and its result by a serial loop. The xs are the first and the ys
/// the last. The vectors start an odd number of reals apart, so they have every alignment.
template <class T>
struct Problem {
    using Part = RealOf<T>;
    static constexpr int parts = Complex<T> ? 2 : 1;

    int count;
    int xs;
    int ys;
    std::int64_t n;
    std::int64_t pitch = ((n * parts) + 1) | 1;
    std::vector<Part> memory = random_vector<Part>(count * pitch, 1);
    std::vector<T> a = random_vector<T>(std::int64_t{xs} * ys, 2);

    explicit Problem(const std::array<int, 4>& shape, Values values = Values::ordinary)
        : count{shape[0]}, xs{shape[1]}, ys{shape[2]}, n{shape[3]} {
        if (values == Values::ordinary) return;
        make_special<Part>(memory, values, xs);
        for (std::size_t k = 0; k < a.size(); ++k) {
            if constexpr (Complex<T>) {
                a[k] = {std::abs(a[k].real()), k % 5 == 4 ? a[k].imag() : std::copysign(Part{0}, a[k].imag())};
            } else {
                a[k] = k % 5 == 4 ? 0 : std::abs(a[k]);
            }
        }
    }

    [[nodiscard]] std::vector<std::span<T>> list(Part* all, int first, int length) const {
        std::vector<std::span<T>> vectors(length);
        for (int k = 0; k < length; ++k)
            vectors[k] = {reinterpret_cast<T*>(all + ((first + k) * pitch)), static_cast<std::size_t>(n)};
        return vectors;
    }

    [[nodiscard]] auto xs_in(Part* all) const { return list(all, 0, xs); }
    [[nodiscard]] auto ys_in(Part* all) const { return list(all, count - ys, ys); }
    [[nodiscard]] std::vector<Wide<T>> wide_a() const { return {a.begin(), a.end()}; }

    void update_serially() {
        const std::vector<Part> old = memory;
        for (int k = 0; k < xs * ys; ++k) {
            const Part* const x = old.data() + (k / ys * pitch);
            Part* const y = memory.data() + ((count - ys + (k % ys)) * pitch);
            const Part real = std::real(a[k]);
            const Part imag = std::imag(a[k]);
            for (std::int64_t e = 0; e < n * parts; ++e) {
                if (imag != 0) y[e] = std::fma(e % 2 == 0 ? -imag : imag, x[e ^ 1], y[e]);
                y[e] = std::fma(real, x[e], y[e]);
            }
        }
    }

    /// Any NaN will do for another.
    void expect(const std::vector<Part>& found) const {
        const auto same = [](Part p, Part q) { return bits(p) == bits(q) || (std::isnan(p) && std::isnan(q)); };
        const auto place = std::ranges::mismatch(memory, found, same).in1 - memory.begin();
        EXPECT_EQ(place, std::ssize(memory))
            << "real " << place % pitch << " of vector " << place / pitch << ", with " << xs << " into " << ys << " of "
            << count << ", " << n << " elements of " << parts << " x " << sizeof(Part);
    }

    template <class B>
    void check(Reducer<B>& reducer, bool resident) {
        Buffer<Part> all{reducer.backend(), memory};
        const Buffer<Wide<T>> there{reducer.backend(), wide_a()};
        if (resident) block_axpy(reducer, Resident{there}, xs_in(all.data()), ys_in(all.data()));
        if (!resident) block_axpy(reducer, a, xs_in(all.data()), ys_in(all.data()));
        update_serially();
        expect(all.to_vector());
    }
};

// On a GPU, short vectors get one y in a warp, but an update in place keeps its 2, 4 or 8, and over 64 ys are held
// back. Over 64 xs are staged in turns. On a CPU, 7 ys take every width of tile, and over 16 xs can take several
// passes.
constexpr std::array<int, 4> tile_shapes[] = {{2, 1, 1, 1},      {10, 3, 7, 31},   {24, 17, 7, 64}, {5, 2, 3, 1061},
                                              {14, 3, 13, 259},  {28, 5, 27, 131}, {62, 4, 61, 65}, {71, 3, 70, 67},
                                              {133, 131, 2, 69}, {67, 67, 67, 3}};

TYPED_TEST(BlockAxpy, EveryTileKeepsTheBitsOfZerosInfinitiesAndSubnormals) {
    for_each_standard_scalar([&]<class T>(T) {
        for (const auto& shape : tile_shapes) {
            for (const Values values : {Values::ordinary, Values::zeros, Values::extremes}) {
                Problem<T>{shape, values}.check(this->reducer(), values == Values::zeros);
            }
        }
    });
}

TEST(BlockAxpyTiles, EachInstructionSetGivesTheSameBits) {
    using detail::Instructions;
    detail::CpuContext context{Cpu{}};
    for_each_standard_scalar([&]<class T>(T) {
        for (const Instructions instructions : {Instructions::baseline, Instructions::avx2, Instructions::avx512}) {
            if (instructions > detail::widest_instructions()) break;
            for (const auto& [n, values] :
                 {std::pair{5, Values::extremes}, {71, Values::ordinary}, {71, Values::extremes}}) {
                Problem<T> problem{{25, 18, 7, n}, values};
                auto found = problem.memory;
                const auto from = problem.xs_in(found.data());
                const auto to = problem.ys_in(found.data());
                const detail::ListView xs = detail::erase_list("test", "xs", from);
                const detail::ListView ys = detail::erase_list("test", "ys", to);
                const auto a = problem.wide_a();
                const detail::CoefficientMatrix matrix{reinterpret_cast<const double*>(a.data()), problem.parts, false};
                detail::update_block<T>(context, {"test", matrix, xs, ys, false, false, problem.n * problem.parts},
                                        instructions);
                problem.update_serially();
                problem.expect(found);
            }
        }
    });
}

TYPED_TEST(BlockAxpy, ABlockTakesOneTileAfterAnother) {
    Problem<double>{{2, 1, 1, 450'001}}.check(this->reducer(), false);
}

// Long vectors get several runs in a tile, and wide tiles that are not in place.
TYPED_TEST(BlockAxpyLarge, LongVectorsHaveTheSameBits) {
    Problem<float>{{4, 1, 3, 280'001}}.check(this->reducer(), true);
    Problem<double>{{11, 2, 9, 70'001}}.check(this->reducer(), false);
    Problem<std::complex<float>>{{19, 2, 17, 35'001}}.check(this->reducer(), true);
    Problem<std::complex<double>>{{68, 67, 1, 27'001}}.check(this->reducer(), false);
}

// By columns, by rows, by both, in place, and with coefficients too many to round in each thread.
TEST(BlockAxpyTiles, AnyCountOfThreadsGivesTheSameBits) {
    for (const int threads : {3, 8}) {
        Reducer reducer{Cpu{.threads = threads}};
        for (const auto& shape :
             {std::array{38, 9, 29, 301}, {4, 3, 1, 20'001}, {9, 2, 7, 9001}, {12, 10, 10, 2001}, {190, 95, 95, 35}}) {
            Problem<double>{shape}.check(reducer, false);
        }
    }
}

TEST(BlockAxpyTilesLarge, ThreadsClaimTheSparePartsOfLongWork) {
    Reducer reducer{Cpu{.threads = 3}};
    Problem<double>{{32, 16, 16, 40'001}}.check(reducer, false);
}

TYPED_TEST(BlockAxpyLarge, TheLongestListsAreTaken) {
    Problem<double>{{4096, 2, 4096, 1100}}.check(this->reducer(), true);
    Problem<std::complex<float>>{{4096, 4096, 3, 70}}.check(this->reducer(), false);
}

TYPED_TEST(BlockAxpy, ResidentCoefficientsThatLieInAYAreReadFirst) {
    Problem<double> problem{{5, 2, 3, 70'001}};
    auto all = this->buffer(problem.memory);
    const std::int64_t place = 3 * problem.pitch;
    const auto update = [&] {
        block_axpy(this->reducer(), -Resident{all.data() + place, 6}, problem.xs_in(all.data()),
                   problem.ys_in(all.data()));
    };
    Graph graph{this->reducer(), update};
    update();
    graph.launch();
    for (int call = 0; call < 2; ++call) {
        for (int k = 0; k < 6; ++k) problem.a[k] = -problem.memory[place + k];
        problem.update_serially();
    }
    problem.expect(all.to_vector());
}

TYPED_TEST(BlockAxpy, ColumnsOfOneMatrixMayBeBothXsAndYs) {
    auto matrix = this->buffer({1, 2, 10, 20, 100, 200});
    const auto columns = [&](int start, int count) { return columns_of(matrix.data() + start, 2, count, 2); };
    block_axpy(this->reducer(), std::array{1.0, 0.0, 0.0, 1.0}, columns(0, 2), columns(2, 2));
    EXPECT_EQ(matrix.to_vector(), (Owner{1, 2, 11, 22, 110, 220}));
    EXPECT_TRUE(throws<InvalidArgument>(
        "partly overlaps", [&] { block_axpy(this->reducer(), std::array{1.0}, columns(0, 1), columns(1, 1)); }));
}

TYPED_TEST(BlockAxpy, AGraphKeepsItsOwnCopyOfTheListsAndCoefficients) {
    for (const auto& shape : {std::array{5, 2, 3, 100}, {80, 70, 70, 9}}) {
        Problem<double> problem{shape};
        auto all = this->buffer(problem.memory);
        Graph graph{this->reducer(), [&] {
                        block_axpy(this->reducer(), problem.wide_a(), problem.xs_in(all.data()),
                                   problem.ys_in(all.data()));
                    }};
        for (int launch = 0; launch < 2; ++launch) {
            graph.launch();
            problem.update_serially();
        }
        problem.expect(all.to_vector());
    }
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
