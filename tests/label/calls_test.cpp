// How a labeling behaves as a call: its future, its memory, its graphs and its refusals.
#include <sumac/sumac.hpp>

#include "label/trial.hpp"
#include "support/allocations.hpp"
#include "support/errors.hpp"
#include "support/gate.hpp"

namespace {

using namespace sumac;
using cuda::std::mdspan;

SUMAC_SUITE(LabelCalls, Everywhere);

/// An image on a back end, with every statistic asked for.
template <class B>
struct Scene {
    static constexpr int height = 90;
    static constexpr int width = 150;

    Reducer<B>& reducer;
    Trial trial;
    Bytes values = generated(trial.rules.sites(), 0.6);
    Buffer<std::uint8_t> sites{reducer.backend(), values};
    Buffer<std::int32_t> labels{reducer.backend(), sites.size()};

    explicit Scene(Reducer<B>& on, Join join = Join::nonzero)
        : reducer{on}, trial{{{height, width}, join, false, {true, false}}} {}

    template <class... Options>
    auto label(Options... options) {
        return sumac::label(reducer, mdspan{sites.data(), height, width}, mdspan{labels.data(), height, width},
                            trial.options<2>(), options...);
    }

    auto shapes(std::int64_t count) { return cluster_shapes(reducer, mdspan{labels.data(), height, width}, count); }

    auto sums(std::int64_t count) {
        return cluster_sums(reducer, mdspan{labels.data(), height, width}, count, mdspan{sites.data(), height, width});
    }

    [[nodiscard]] Labeled expected() const { return trial.expected(values); }
};

#ifdef SUMAC_WITH_CUDA
SUMAC_SUITE(LabelStream, OnTheGpu);
SUMAC_SUITE(LabelGated, OnTheGpu);

TYPED_TEST(LabelGated, NoCallWaitsForTheStream) {
    Scene<Cuda> scene{this->reducer()};
    const Census warm = scene.label().get();
    const auto shapes = scene.shapes(warm.count).get();
    const auto sums = scene.sums(warm.count).get();
    Gate gate{this->backend};
    const auto census = scene.label();
    const auto later_shapes = scene.shapes(warm.count);
    const auto later_sums = scene.sums(warm.count);
    EXPECT_FALSE(census.ready());
    gate.open();
    EXPECT_EQ(census.get(), scene.expected().censuses[0]);
    EXPECT_EQ(later_shapes.get(), shapes);
    EXPECT_EQ(later_sums.get(), sums);
}

TYPED_TEST(LabelStream, TheHostSeesPinnedLabelsOnceTheFutureIsReady) {
    Scene<Cuda> scene{this->reducer()};
    const std::vector<std::int32_t> truth = scene.expected().labels;
    std::int32_t* pinned = nullptr;
    ASSERT_EQ(cudaMallocHost(reinterpret_cast<void**>(&pinned), truth.size() * sizeof(*pinned)), cudaSuccess);
    for (int run = 0; run < 20; ++run) {
        std::fill_n(pinned, truth.size(), -1);
        label(this->reducer(), mdspan{scene.sites.data(), 90, 150}, mdspan{pinned, 90, 150}, scene.trial.options<2>())
            .get();
        EXPECT_TRUE(std::equal(truth.rbegin(), truth.rend(), std::reverse_iterator{pinned + truth.size()}));
    }
    EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
}

TYPED_TEST(LabelStream, CountsInDeviceMemoryAreRefused) {
    const Buffer<int> labels{this->backend, 4};
    const Buffer<Census> counts{this->backend, 1};
    EXPECT_TRUE(throws<InvalidArgument>("counts is in device memory", [&] {
        cluster_shapes_batch(this->reducer(), mdspan{labels.data(), 1, 2, 2}, counts);
    }));
}
#endif

TYPED_TEST(LabelCalls, EnumsAreSitesAndIntoNeedsNoOptions) {
    enum class Phase : std::int8_t { none = 0, left = -1, right = 1 };
    const Buffer<Phase> sites{this->backend, {Phase::left, Phase::right, Phase::none, Phase::left}};
    Buffer<int> labels{this->backend, 4};
    Buffer<Census> census{this->backend, 1};
    label(this->reducer(), mdspan{sites.data(), 1, 4}, mdspan{labels.data(), 1, 4}, Into{census}).get();
    EXPECT_EQ(census.to_vector()[0].count, 2);
    label_batch(this->reducer(), mdspan{sites.data(), 1, 1, 4}, mdspan{labels.data(), 1, 1, 4},
                {.join = Join::same_value, .periodic = std::array{false, true}});
    EXPECT_EQ(labels.to_vector(), (std::vector{1, 2, 0, 1}));
}

TYPED_TEST(LabelCalls, AWarmCallAllocatesNothing) {
    Scene<typename TestFixture::Backend> scene{this->reducer()};
    const Census expected = scene.expected().censuses[0];
    const long cold = allocations();
    EXPECT_EQ(scene.label().get(), expected);
    const long warm = allocations();
    EXPECT_GT(warm, cold);
    for (int i = 0; i < 3; ++i) EXPECT_EQ(scene.label().get(), expected);
    EXPECT_EQ(allocations(), warm);
}

TYPED_TEST(LabelCalls, CallsInFlightTogetherKeepTheirOwnResults) {
    Scene<typename TestFixture::Backend> faces{this->reducer()};
    Scene<typename TestFixture::Backend> bonds{this->reducer(), Join::bonds};
    Buffer<Census> resident{this->backend, 1};
    const auto first = faces.label();
    const Future<void> second = bonds.label(Into{resident});
    second.get();
    EXPECT_EQ(resident.to_vector(), bonds.expected().censuses);
    EXPECT_EQ(first.get(), faces.expected().censuses[0]);
    EXPECT_EQ(faces.labels.to_vector(), faces.expected().labels);
    EXPECT_EQ(bonds.labels.to_vector(), bonds.expected().labels);
}

TYPED_TEST(LabelCalls, EachReplayOfAGraphLabelsItsOwnSites) {
    Scene<typename TestFixture::Backend> scene{this->reducer()};
    constexpr int room = 2000;
    Buffer<std::uint64_t> sizes{this->backend, room};
    Graph graph{this->reducer(), [&] {
                    auto census = scene.label();
                    cluster_sums(this->reducer(), mdspan{scene.labels.data(), 90, 150}, room,
                                 mdspan{scene.sites.data(), 90, 150}, Into{sizes});
                    return census;
                }};
    for (const double p : {0.4, 0.7, 0.59}) {
        scene.values = generated(scene.sites.size(), p);
        scene.sites.copy_from(scene.values);
        const Labeled truth = scene.expected();
        EXPECT_EQ(graph.launch().get(), truth.censuses[0]);
        EXPECT_EQ(scene.labels.to_vector(), truth.labels);
        std::vector<std::uint64_t> counted(room + 1);
        for (const std::int32_t label : truth.labels) ++counted[label];
        EXPECT_EQ(sizes.to_vector(), std::vector(counted.begin() + 1, counted.end()));
    }
}

TYPED_TEST(LabelCalls, BoolSitesAndUnsignedLabelsWorkWithTheDefaults) {
    const Buffer<bool> sites{this->backend, {true, false, true, false, true, true}};
    Buffer<std::uint32_t> labels{this->backend, 6};
    cuda::std::array<Answer, 4> not_asked{};
    not_asked.fill(Answer::not_asked);
    EXPECT_EQ(label(this->reducer(), pitched(sites.data(), 2, 3, 3), mdspan{labels.data(), 2, 3}).get(),
              (Census{2, 4, -1, -1, not_asked, not_asked}));
    EXPECT_EQ(labels.to_vector(), (std::vector<std::uint32_t>{1, 0, 2, 0, 2, 2}));
    EXPECT_EQ(
        label(this->reducer(), pitched(sites.data(), 2, 3, 3), mdspan{labels.data(), 2, 3}, {.periodic{false, true}})
            .get()
            .count,
        1);
}

TYPED_TEST(LabelCalls, EmptyLatticesHaveNoClusters) {
    const auto empty = [&](auto... extents) {
        return label_batch(this->reducer(), mdspan{static_cast<char*>(nullptr), extents...},
                           mdspan{static_cast<int*>(nullptr), extents...},
                           {.periodic = true, .sizes = true, .percolation = true})
            .get();
    };
    EXPECT_EQ(empty(0, 4, 4), std::vector<Census>{});
    EXPECT_EQ(empty(3, 0, 4), std::vector<Census>(3));
    EXPECT_EQ(empty(2, 1 << 30, 1 << 30, 0), std::vector<Census>(2));
}

TYPED_TEST(LabelCalls, BadArgumentsAreRefusedBeforeAnyLabelIsWritten) {
    Buffer<std::int32_t> sites{this->backend, std::vector<std::int32_t>(24, 1)};
    Buffer<std::int32_t> labels{this->backend, std::vector<std::int32_t>(24, -7)};
    const auto refuses = [&](const char* words, const auto& in, const auto& out, LabelOptions<2> how = {}) {
        return throws<InvalidArgument>(words, [&] { label(this->reducer(), in, out, how); });
    };
    const auto in = pitched(sites.data(), 4, 6, 6);
    const auto out = pitched(labels.data(), 4, 6, 6);
    EXPECT_TRUE(refuses("sumac::label: sites is 4 x 6 and labels is 6 x 4", in, pitched(labels.data(), 6, 4, 4)));
    EXPECT_TRUE(refuses("labels overlaps sites", out, out));
    EXPECT_TRUE(refuses("sites is a null pointer", pitched(static_cast<int*>(nullptr), 4, 6, 6), out));
    EXPECT_TRUE(refuses("their connectivity is faces", in, out, {Join::bonds, Connectivity::full}));
    EXPECT_TRUE(refuses("a bool has only one", pitched(static_cast<bool*>(nullptr), 4, 6, 6), out, {Join::bonds}));
    EXPECT_TRUE(refuses("9 is not a Join", in, out, {std::bit_cast<Join>(std::uint8_t{9})}));
    const mdspan<std::int32_t, cuda::std::dextents<int, 2>, cuda::std::layout_left> columns{sites.data(), 4, 6};
    const cuda::std::layout_stride::mapping repeating{columns.extents(), cuda::std::array{5, 1}};
    EXPECT_TRUE(refuses("the axes of labels overlap", columns, mdspan{labels.data(), repeating}));

    const auto vast = [&](const char* words, std::int64_t height, std::int64_t width) {
        return refuses(words, mdspan{sites.data(), height, width}, mdspan{labels.data(), height, width});
    };
    EXPECT_TRUE(vast("sites is 32768 x 65536, which is more than 2147483647 sites", 32768, 65536));
    EXPECT_TRUE(vast("an extent is 4294967297", 1, (std::int64_t{1} << 32) + 1));
    EXPECT_TRUE(vast("the number of rows is 1073741825", (1 << 30) + 1, 1));
    EXPECT_TRUE(throws<InvalidArgument>("the number of lattices is 16777217", [&] {
        label_batch(this->reducer(), mdspan{sites.data(), (1 << 24) + 1, 1, 1},
                    mdspan{labels.data(), (1 << 24) + 1, 1, 1});
    }));
    Buffer<Census> two{this->backend, 2};
    EXPECT_TRUE(
        throws<InvalidArgument>("for a result count of 1", [&] { label(this->reducer(), in, out, {}, Into{two}); }));
    EXPECT_EQ(labels.to_vector(), std::vector<std::int32_t>(24, -7));
}

}  // namespace
