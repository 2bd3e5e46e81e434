// The compiled nine-point stencil, and the classic schemes that it is measured against.
#include <sumac/blas.hpp>
#include <sumac/nine_point.hpp>

#include "benchmarks/classic_sweeps.hpp"
#include "reference/stencil.hpp"
#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;
using Plan = reference::Layout<2>;

SUMAC_SUITE(NinePoints, BothBackends);
SUMAC_SUITE(NinePointsLarge, BothBackends);

template <class T>
constexpr NinePoint<T> weights{.centre = T{1} / 3, .edge = T{-2} / 7, .corner = T{1} / 11};

struct TrueSums {
    TrueSum norm_squared;
    TrueSum dot;
    double largest_change = 0;
};

/// Two seeded grids. The host's copy of the output is swept by a serial loop.
template <class T>
struct Grids {
    Plan from;
    Plan to;
    Placed<T> in;
    Placed<T> out;
    TrueSums truth;

    template <class B>
    Grids(B backend, Plan input, std::int64_t out_padding, Boundaries<2> boundaries, int offset = 0)
        : from{input}, to{input.extents, out_padding}, in{backend, from.size(), 1, offset}, out{backend, to.size(), 2} {
        const T* const values = in.host().data();
        from.each_swept(boundaries, 1, [&](const Plan::Index& site) {
            const auto at = [&](int row, int column) { return from.near(values, boundaries, site, {row, column}); };
            const T edges = (at(0, -1) + at(0, 1)) + (at(-1, 0) + at(1, 0));
            const T corners = (at(-1, -1) + at(-1, 1)) + (at(1, -1) + at(1, 1));
            const T value =
                std::fma(weights<T>.corner, corners, std::fma(weights<T>.edge, edges, weights<T>.centre * at(0, 0)));
            out.host()[to.place(site)] = value;
            truth.norm_squared.add_product(value, value);
            truth.dot.add_product(at(0, 0), value);
            truth.largest_change = std::max(truth.largest_change, std::abs(double{value} - at(0, 0)));
        });
    }

    auto input() { return from.view(static_cast<const T*>(in.span().data())); }
    auto output() { return to.view(out.span().data()); }
};

template <class T, class B>
void check(Reducer<B>& reducer, Plan plan, std::int64_t out_padding, Boundaries<2> boundaries, int offset = 0) {
    SCOPED_TRACE(testing::Message() << plan.extents[0] << " x " << plan.extents[1] << " + " << plan.padding
                                    << ", edges " << static_cast<int>(boundaries.along[0])
                                    << static_cast<int>(boundaries.along[1]));
    Grids<T> grids{reducer.backend(), plan, out_padding, boundaries, offset};
    const std::vector<T> before = random_vector<T>(grids.to.size(), 2);
    nine_point(reducer, weights<T>, grids.input(), grids.output(), boundaries);
    ASSERT_TRUE(grids.out.matches());
    const Buffer<T> fresh{reducer.backend(), before};
    for (const Accuracy accuracy : accuracies) {
        copy(reducer, fresh, grids.out.span());
        const NinePointSums sums =
            nine_point_sums(reducer, weights<T>, grids.input(), grids.output(), boundaries, accuracy).get();
        ASSERT_TRUE(grids.out.matches());
        expect_sum(grids.truth.norm_squared, accuracy, sums.norm_squared);
        expect_sum(grids.truth.dot, accuracy, sums.dot);
        EXPECT_EQ(sums.largest_change, grids.truth.largest_change);
    }
    EXPECT_TRUE(grids.in.matches());
}

TYPED_TEST(NinePoints, SmallAndThinShapesAreRightUnderEachBoundaryAndLeaveThePadding) {
    for (const Plan::Index shape : {Plan::Index{1, 1}, {2, 2}, {3, 3}, {0, 5}, {4, 0}, {3, 1000}, {301, 1}, {9, 38}}) {
        for (int kinds = 0; kinds < 9; ++kinds) {
            const Boundaries<2> boundaries{reference::boundary_kinds[kinds / 3], reference::boundary_kinds[kinds % 3]};
            // The first padding aligns every row, and the second does not.
            const std::int64_t padding = kinds % 2 == 0 ? 4 - (shape[1] % 4) : 1;
            check<float>(this->reducer(), {shape, padding}, padding + 4, boundaries);
            check<double>(this->reducer(), {shape, 3 - (padding % 4)}, 3 - (padding % 4), boundaries, kinds / 8);
        }
    }
}

TYPED_TEST(NinePointsLarge, AnOddLargeShapeIsRightWithAnyPitch) {
    check<float>(this->reducer(), {{1023, 1025}, 3}, 7, {});
    check<double>(this->reducer(), {{1023, 1025}, 1}, 1, Boundary::periodic);
    check<double>(this->reducer(), {{1023, 1025}, 0}, 2, Boundary::zero);
}

TYPED_TEST(NinePointsLarge, EverySiteCountsOnceWhereBlocksTakeSeveralTiles) {
    const std::int64_t side = this->on_gpu ? 50'001 : 3001;
    auto& reducer = this->reducer();
    Buffer<float> in{this->backend, side * (side + 3)};
    Buffer<float> out{this->backend, side * (side + 3)};
    fill(reducer, 1, in);
    const NinePointSums sums = nine_point_sums(reducer, {4, 2, 1}, pitched(in.data(), side, side, side + 3),
                                               pitched(out.data(), side, side, side + 3), Boundary::zero)
                                   .get();
    // An inner site has 16, one on an edge 12, and a corner 9.
    const std::int64_t inner = side - 2;
    EXPECT_EQ(sums.norm_squared, (256 * inner * inner) + (inner * 4 * 144) + 324);
    EXPECT_EQ(sums.dot, (16 * inner * inner) + (inner * 4 * 12) + 36);
    EXPECT_EQ(sum(reducer, out).get(), sums.dot);
}

TYPED_TEST(NinePoints, NeitherAlignmentNorPitchChangesABit) {
    const Plan plan{{45, 212}};
    const std::vector<float> values = random_vector<float>(plan.size(), 3, 20);
    const auto sums_with = [&](std::int64_t padding, int offset) {
        const Plan padded{plan.extents, padding};
        std::vector<float> stored(padded.size() + offset);
        plan.each_swept(Boundary::zero, 1, [&](const Plan::Index& site) {
            stored[offset + padded.place(site)] = values[plan.place(site)];
        });
        const auto in = this->buffer(stored);
        auto out = this->buffer(stored);
        const NinePointSums sums =
            nine_point_sums(this->reducer(), weights<float>, padded.view(in.data() + offset), plan.view(out.data()))
                .get();
        return std::pair{bits(sums.norm_squared), bits(sums.dot)};
    };
    EXPECT_EQ(sums_with(0, 0), sums_with(0, 1));
    EXPECT_EQ(sums_with(0, 0), sums_with(3, 0));
}

TYPED_TEST(NinePoints, ANanReachesEverySumUnlessItIsPadding) {
    std::vector<double> values(std::size_t{5} * 6, 1);
    for (int row = 0; row < 5; ++row) values[(row * 6) + 5] = not_a_number;
    const auto in = this->buffer(values);
    auto out = this->buffer(values);
    const auto sums_over = [&](int width) {
        return nine_point_sums(this->reducer(), {2, 0, 0}, pitched(in.data(), 5, width, 6),
                               pitched(out.data(), 5, width, 6), Boundary::periodic)
            .get();
    };
    EXPECT_EQ(sums_over(5).norm_squared, 100);
    const NinePointSums spoilt = sums_over(6);
    for (const double each : {spoilt.norm_squared, spoilt.dot, spoilt.largest_change}) {
        EXPECT_EQ(bits(each), bits(not_a_number));
    }
}

TYPED_TEST(NinePoints, TheSumsMayStayOnTheBackEnd) {
    Grids<double> grids{this->backend, {{20, 30}}, 0, {}};
    Buffer<NinePointSums> kept{this->backend, 1};
    nine_point_sums(this->reducer(), weights<double>, grids.input(), grids.output(), Into{kept}, Accuracy::exact).get();
    EXPECT_EQ(kept.to_vector()[0].dot, grids.truth.dot.nearest());
}

TYPED_TEST(NinePoints, BadGridsAreRefusedBeforeAnythingIsWritten) {
    auto memory = this->buffer(counting(200));
    double* const data = memory.data();
    const auto refuses = [&](const char* words, const auto& in, const auto& out, Boundaries<2> boundaries = {}) {
        return throws<InvalidArgument>(words, [&] { nine_point(this->reducer(), {1, 1, 1}, in, out, boundaries); });
    };
    const auto in = pitched(data, 10, 8, 10);
    EXPECT_TRUE(refuses("out overlaps in", in, in));
    EXPECT_TRUE(refuses("out overlaps in", in, pitched(data + 97, 10, 8, 10)));
    EXPECT_TRUE(refuses("in is 10 x 8 and out is 8 x 10", in, pitched(data + 100, 8, 10, 10)));
    EXPECT_TRUE(refuses("out is a null pointer", in, pitched<double>(nullptr, 10, 8, 8)));
    EXPECT_TRUE(refuses("7 is not a Boundary", in, pitched(data + 100, 10, 8, 8), std::bit_cast<Boundary>('\7')));
    const cuda::std::mdspan<double, cuda::std::dextents<int, 2>, cuda::std::layout_left> by_columns{data + 100, 10, 8};
    EXPECT_TRUE(refuses("the rows of out must be contiguous", in, by_columns));
    const auto vast = pitched(data, 1 << 20, 1 << 20, 1 << 20);
    EXPECT_TRUE(refuses("more than 68719476736 sites", vast, vast));
    if (this->on_gpu) {
        EXPECT_TRUE(refuses("its allocation ends", in, pitched(data + 100, 10, 8, 11)));
    }
    EXPECT_EQ(memory.to_vector(), counting(200));
    nine_point(this->reducer(), {1, 0, 0}, in, pitched(data + 98, 10, 8, 10));
    EXPECT_EQ(memory.to_vector()[98 + 11], 12);
}

#ifdef SUMAC_WITH_CUDA
SUMAC_SUITE(ClassicSweeps, OnGpu);

template <class T>
void check_classic(Cuda backend, Plan plan) {
    for (const NamedScheme& each : classic_schemes) {
        Grids<T> grids{backend, plan, plan.padding, {}};
        const ClassicSweep<T> sweep{weights<T>,
                                    grids.in.span().data(),
                                    grids.out.span().data(),
                                    static_cast<int>(plan.extents[0]),
                                    static_cast<int>(plan.extents[1]),
                                    static_cast<int>(plan.stride(0))};
        sweep.queue(backend, each.scheme);
        EXPECT_TRUE(grids.out.matches()) << each.name << " on " << plan.extents[0] << " x " << plan.extents[1];
    }
}

TYPED_TEST(ClassicSweeps, EachSchemeHasTheBitsOfTheReference) {
    for (const Plan::Index shape : {Plan::Index{1, 1}, {2, 2}, {3, 1000}, {67, 513}, {2100, 5}}) {
        check_classic<float>(this->backend, {shape, 3});
        check_classic<double>(this->backend, {shape, 0});
    }
}
#endif

}  // namespace
