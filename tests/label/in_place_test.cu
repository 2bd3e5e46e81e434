// Labels that are checked where they lie: over many runs, where a race would show, and at the limits of size.
#include <sumac/sumac.hpp>

#include "label/trial.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(LabelRuns, BothBackends);
SUMAC_SUITE(LabelRunsLarge, BothBackends);

/// It spoils each label once it has looked, so that the next run must write it again.
struct CountWrong {
    std::int32_t* labels;
    const std::int32_t* truth;

    SUMAC_HOST_DEVICE int operator()(std::int64_t i) const {
        return cuda::std::exchange(labels[i], -1) != truth[i] ? 1 : 0;
    }
};

template <class B>
void check_tall_batch(Reducer<B>& reducer, int images, int rows, int runs) {
    const Bytes values = generated(std::int64_t{images} * rows * 64, 0.6);
    const Buffer sites{reducer.backend(), values};
    Buffer<std::int32_t> labels{reducer.backend(), sites.size()};
    for (const bool full : {false, true}) {
        const Trial trial{
            .rules = {{rows, 64}, Join::nonzero, full}, .lattices = images, .sizes = false, .percolation = false};
        const Labeled expected = trial.expected(values);
        const Buffer truth{reducer.backend(), expected.labels};
        for (int run = 0; run < runs; ++run) {
            const auto censuses = label_batch(reducer, cuda::std::mdspan{sites.data(), images, rows, 64},
                                              cuda::std::mdspan{labels.data(), images, rows, 64}, trial.options<2>());
            ASSERT_EQ(reduce(reducer, labels.size(), Sum<int>{}, CountWrong{labels.data(), truth.data()}).get(), 0)
                << run;
            ASSERT_EQ(censuses.get(), expected.censuses) << run;
        }
    }
}

/// Small enough for racecheck.
TYPED_TEST(LabelRuns, TallImagesGetTheSameLabelsEachRun) {
    check_tall_batch(this->reducer(), 2, 10'000, 1);
}

TYPED_TEST(LabelRunsLarge, TallImagesGetTheSameLabelsEachRun) {
    const int runs = this->on_gpu ? 1000 : 2;
    check_tall_batch(this->reducer(), 8, 10'000, runs);
    check_tall_batch(this->reducer(), 2, 100'000, runs);
}

#ifdef SUMAC_WITH_CUDA
SUMAC_SUITE(LabelLimitsLarge, testing::Types<OnGpu>);

/// With an odd width, every second site makes a checkerboard.
struct SetEverySecond {
    std::uint8_t* sites;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const { sites[i] = i % 2 == 0 ? 1 : 0; }
};

/// Every `spacing`th site must be a cluster of its own.
struct CountMisnumbered {
    const std::int32_t* labels;
    int spacing;

    SUMAC_HOST_DEVICE int operator()(std::int64_t i) const {
        return labels[i] != (i % spacing == 0 ? (i / spacing) + 1 : 0) ? 1 : 0;
    }
};

TYPED_TEST(LabelLimitsLarge, ACheckerboardOfAlmost2To31SitesIsRight) {
    constexpr std::int64_t height = 46'340;
    constexpr std::int64_t width = 46'341;
    Buffer<std::uint8_t> sites{this->backend, height * width};
    Buffer<std::int32_t> labels{this->backend, sites.size()};
    for_each(this->reducer(), sites.size(), SetEverySecond{sites.data()});
    const auto census = label(this->reducer(), pitched(sites.data(), height, width, width),
                              pitched(labels.data(), height, width, width));
    EXPECT_EQ(census.get().count, sites.size() / 2);
    EXPECT_EQ(reduce(this->reducer(), sites.size(), Sum<int>{}, CountMisnumbered{labels.data(), 2}).get(), 0);
}

TYPED_TEST(LabelLimitsLarge, SparseLabelsCloseUpWhereTheyWouldPass2To31) {
    constexpr std::int64_t height = (1 << 25) + 9;
    const Buffer<std::uint8_t> no_bonds{this->backend, height * 33};
    Buffer<std::int32_t> labels{this->backend, no_bonds.size()};
    const auto census =
        label(this->reducer(), pitched(no_bonds.data(), height, 33, 33), pitched(labels.data(), height, 33, 33),
              {.join = Join::bonds, .numbering = Numbering::sparse});
    EXPECT_EQ(census.get().count, labels.size());
    EXPECT_EQ(reduce(this->reducer(), labels.size(), Sum<int>{}, CountMisnumbered{labels.data(), 1}).get(), 0);
}
#endif

}  // namespace
