// Races would show as labels that differ between runs.
#include <sumac/reduce.cuh>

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

}  // namespace
