// Labels and censuses against the flood fill, and against published values.
#include <cmath>
#include <random>

#include "label/trial.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Label, BothBackends);
SUMAC_SUITE(LabelLarge, BothBackends);

constexpr std::array<bool, 4> torus{true, true, true, true};

/// Every lattice of `sites` sites, with values below `base`.
Bytes every_lattice(int sites, int base) {
    Bytes values;
    for (std::int64_t code = 0; code < std::llround(std::pow(base, sites)); ++code) {
        for (std::int64_t site = 0, rest = code; site < sites; ++site, rest /= base) values.push_back(rest % base);
    }
    return values;
}

template <class B>
std::vector<Census> check_every(Reducer<B>& reducer, const reference::Rules& rules, int base) {
    const Bytes values = every_lattice(static_cast<int>(rules.sites()), base);
    return Trial{rules, std::ssize(values) / rules.sites()}.check(reducer, values);
}

/// A trial in any mode, of up to about `most_sites` sites.
Trial random_trial(std::mt19937& random, std::int64_t most_sites) {
    const auto below = [&](std::int64_t bound) { return static_cast<int>(random() % bound); };
    Trial trial;
    trial.rules.extents.resize(below(10) == 0 ? 1 : 2 + below(3));
    std::int64_t room = most_sites;
    for (std::int64_t& extent : trial.rules.extents) {
        constexpr std::int64_t awkward[] = {1, 2, 3, 16, 17, 31, 32, 33, 64, 65, 129};
        const auto fair = static_cast<std::int64_t>(std::pow(most_sites, 1.0 / std::ssize(trial.rules.extents)));
        extent = std::min<std::int64_t>(below(2) == 0 ? awkward[below(std::size(awkward))] : 1 + below(2 * fair), room);
        room /= extent;
    }
    if (below(2) == 0) std::ranges::reverse(trial.rules.extents);
    trial.lattices = below(2) == 0 ? 1 : 1 + below(std::min<std::int64_t>(room, 300));
    trial.rules.join = static_cast<Join>(below(3));
    trial.rules.full = trial.rules.join != Join::bonds && below(2) == 0;
    if (trial.rules.join != Join::bonds && below(3) == 0) {
        std::vector<bool>& cells = trial.rules.structure;
        cells.resize(std::llround(std::pow(3, trial.rules.extents.size())));
        for (std::size_t k = 0, share = 1 + below(4); k <= cells.size() / 2; ++k)
            cells[k] = cells[cells.size() - 1 - k] = random() % 5 < share;
        trial.rules.full = false;
    }
    for (bool& periodic : trial.rules.periodic) periodic = below(2) == 0;
    trial.padding = below(2) * below(5);
    trial.numbering = static_cast<Numbering>(below(2));
    trial.sizes = below(4) != 0;
    trial.percolation = below(4) != 0;
    return trial;
}

/// Values that differ only in the top byte of `T`, so that no narrower type would do. Bonds have spare bits set.
template <class T>
std::vector<T> random_sites(std::mt19937& random, const Trial& trial) {
    constexpr double densities[] = {0.05, 0.1, 0.2, 0.31, 0.41, 0.5, 0.59, 0.8, 0.97};
    std::bernoulli_distribution is_set{densities[random() % std::size(densities)]};
    const std::uint64_t kinds = 1 + (random() % 3);
    std::vector<T> values(trial.lattices * trial.rules.sites());
    for (T& value : values) {
        std::uint64_t bits = 0;
        if (trial.rules.join == Join::bonds) {
            for (int bit = 0; bit < 8; ++bit) bits |= std::uint64_t{is_set(random)} << bit;
        } else if (is_set(random)) {
            bits = (1 + (random() % kinds)) << ((8 * sizeof(T)) - 2);
        }
        value = static_cast<T>(bits);
    }
    return values;
}

template <class B>
void check_random_trials(Reducer<B>& reducer, int trials, std::int64_t most_sites) {
    for (int seed = 0; seed < trials && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed + most_sites);
        const Trial trial = random_trial(random, most_sites);
        if (seed % 5 == 0) trial.check(reducer, random_sites<std::int16_t>(random, trial));
        if (seed % 5 == 1) trial.check(reducer, random_sites<std::uint32_t>(random, trial));
        if (seed % 5 == 2) trial.check(reducer, random_sites<std::int64_t>(random, trial));
        if (seed % 5 >= 3) trial.check(reducer, random_sites<std::uint8_t>(random, trial));
    }
}

TYPED_TEST(Label, RandomShapesInEveryModeMatchTheFloodFill) {
    check_random_trials(this->reducer(), 60, 12'000);
}

TYPED_TEST(LabelLarge, RandomShapesInEveryModeMatchTheFloodFill) {
    check_random_trials(this->reducer(), 1500, 1500);
    check_random_trials(this->reducer(), 100, 400'000);
    // Only lattices this large have tiles of the full size on a GPU.
    check_random_trials(this->reducer(), 15, 2'000'000);
}

TYPED_TEST(LabelLarge, EverySmallMaskMatchesTheFloodFill) {
    const std::vector<std::vector<std::int64_t>> shapes{{1, 1}, {1, 7},    {7, 1},    {2, 5},
                                                        {4, 4}, {2, 2, 3}, {3, 2, 2}, {2, 2, 1, 2}};
    for (const auto& extents : shapes) {
        for (int mode = 0; mode < 8; ++mode) {
            const bool even = (mode & 2) != 0;
            const bool odd = (mode & 4) != 0;
            check_every(this->reducer(), {extents, Join::nonzero, (mode & 1) != 0, {even, odd, even, odd}}, 2);
        }
    }
}

TYPED_TEST(LabelLarge, EverySmallLatticeOfValuesOrBondsMatchesTheFloodFill) {
    for (const auto& periodic : {std::array<bool, 4>{}, torus}) {
        for (const bool full : {false, true}) {
            check_every(this->reducer(), {{3, 3}, Join::same_value, full, periodic}, 3);
            check_every(this->reducer(), {{2, 2, 2}, Join::same_value, full, periodic}, 3);
        }
        check_every(this->reducer(), {{2, 3}, Join::bonds, false, periodic}, 4);
        check_every(this->reducer(), {{2, 1, 2}, Join::bonds, false, periodic}, 8);
    }
}

TYPED_TEST(LabelLarge, TheWrappingConfigurationsOfSmallToriAreThePublishedNumber) {
    for (const auto& [side, published] : {std::pair{3, 175}, std::pair{4, 19571}}) {
        const auto censuses = check_every(this->reducer(), {{side, side}, Join::nonzero, false, torus}, 2);
        for (const int axis : {0, 1}) {
            EXPECT_EQ(std::ranges::count_if(censuses,
                                            [&](const Census& census) { return census.wraps[axis] == Answer::yes; }),
                      published);
        }
    }
}

TYPED_TEST(LabelLarge, GeneratedLatticesHaveThePublishedCounts) {
    struct Row {
        std::vector<std::int64_t> extents;
        double p;
        std::array<std::int64_t, 4> faces;
        std::int64_t full_count;
    };
    const Row table[] = {{{2048, 2048}, 0.5, {2097233, 276150, 1144, 126605725}, 13937},
                         {{2048, 2048}, 0.6, {2516926, 106862, 1859312, 3457524081958}, 2278},
                         {{100000, 64}, 0.6, {3839618, 178139, 17003, 15275607016}, 5550},
                         {{128, 128, 128}, 0.3116, {653439, 113617, 40178, 3118347953}, 110},
                         {{24, 24, 24, 24}, 0.197, {64987, 18923, 1903, 7380725}, 5}};
    for (const Row& row : table) {
        Trial trial{{row.extents}};
        const Bytes sites = generated(trial.rules.sites(), row.p);
        const Census faces = trial.check(this->reducer(), sites)[0];
        EXPECT_EQ((std::array{faces.set_sites, faces.count, faces.largest, faces.sum_size_squared}), row.faces);
        trial.rules.full = true;
        EXPECT_EQ(trial.check(this->reducer(), sites)[0].count, row.full_count);
    }
}

TYPED_TEST(LabelLarge, AtTheSiteThresholdTheChanceOfWrappingIsNewmanAndZiffs) {
    constexpr int samples = 8000;
    const Trial trial{.rules = {{64, 64}, Join::nonzero, false, torus}, .lattices = samples, .sizes = false};
    const auto censuses = trial.run(this->reducer(), generated(samples * trial.rules.sites(), 0.59274621)).censuses;
    const auto wrapping =
        std::ranges::count_if(censuses, [](const Census& census) { return census.wraps[0] == Answer::yes; });
    EXPECT_NEAR(static_cast<double>(wrapping) / samples, 0.521058290, 3 * 0.5 / std::sqrt(samples));
}

TYPED_TEST(LabelLarge, AtTheBondThresholdTheDensityOfClustersIsThePublishedOne) {
    constexpr int samples = 64;
    const Trial trial{
        .rules = {{512, 512}, Join::bonds, false, torus}, .lattices = samples, .sizes = false, .percolation = false};
    Bytes bonds(samples * trial.rules.sites());
    for (std::size_t i = 0; i < bonds.size(); ++i) bonds[i] = program::splitmix64(i) >> 62U;
    double sum = 0;
    double squares = 0;
    for (const Census& census : trial.run(this->reducer(), bonds).censuses) {
        const double density = static_cast<double>(census.count) / (512 * 512);
        sum += density;
        squares += density * density;
    }
    const double error = std::sqrt((squares - (sum * sum / samples)) / (samples - 1) / samples);
    EXPECT_LT(error, 2e-4);
    EXPECT_NEAR(sum / samples, 0.0980762, 3 * error);
}

TYPED_TEST(Label, AWindingOfManyTurnsWrapsAndAPathThatTurnsBackDoesNot) {
    // A staircase that goes 300 times round the columns while it goes once round the rows.
    const auto stairs = [](std::int64_t row, std::int64_t column) { return (column - row + 1200) % 4 < 2; };
    Bytes sites = drawn_by(1200, 4, stairs);
    const Trial trial{{{1200, 4}, Join::nonzero, false, torus}};
    EXPECT_EQ(trial.check(this->reducer(), sites)[0].wraps,
              (cuda::std::array{Answer::yes, Answer::yes, Answer::no, Answer::no}));
    sites[0] = 0;
    const Census cut = trial.check(this->reducer(), sites)[0];
    EXPECT_EQ(cut.count, 1);
    EXPECT_EQ(cut.wraps, (cuda::std::array{Answer::no, Answer::no, Answer::no, Answer::no}));
}

TYPED_TEST(Label, EighteenNeighboursJoinThroughEdgesAndNotThroughCorners) {
    EXPECT_EQ(std::ranges::count(Structure<3>::within(2).cells, true), 19);
    // The first two sites share an edge, and the last two a corner.
    const auto sites = this->template buffer<std::uint8_t>({1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1});
    Buffer<int> labels{this->backend, 18};
    const auto count = [&](LabelOptions<3> how) {
        return label(this->reducer(), cuda::std::mdspan{sites.data(), 2, 3, 3},
                     cuda::std::mdspan{labels.data(), 2, 3, 3}, how)
            .get()
            .count;
    };
    for (const int axes : {0, 1, 2, 3})
        EXPECT_EQ(count({.structure = Structure<3>::within(axes)}), std::min(4 - axes, 3));

    EXPECT_TRUE(throws<InvalidArgument>("the number of axes is 18", [] { Structure<3>::within(18); }));
    Structure<3> lopsided = Structure<3>::within(1);
    lopsided.cells[4] = false;
    EXPECT_TRUE(
        throws<InvalidArgument>("not symmetric: its cells 4 and 22 differ", [&] { count({.structure = lopsided}); }));
    const auto faces = Structure<3>::within(1);
    EXPECT_TRUE(
        throws<InvalidArgument>("take no structure", [&] { count({.join = Join::bonds, .structure = faces}); }));
    EXPECT_TRUE(throws<InvalidArgument>("both a structure and full",
                                        [&] { count({.connectivity = Connectivity::full, .structure = faces}); }));
}

TYPED_TEST(Label, ThinLatticesAndManySmallOnesMatchTheFloodFill) {
    const std::pair<std::vector<std::int64_t>, int> shapes[] = {{{9001, 1}, 1},      {{3001, 3}, 2}, {{40, 50, 5}, 1},
                                                                {{700, 2, 1, 3}, 1}, {{5, 3}, 600},  {{35, 32}, 520}};
    for (const auto& [extents, lattices] : shapes) {
        for (const bool full : {false, true}) {
            const Trial trial{{extents, Join::nonzero, full, {full, true, full, true}}, lattices};
            trial.check(this->reducer(), generated(lattices * trial.rules.sites(), full ? 0.3 : 0.7));
        }
    }
}

TYPED_TEST(Label, SparseLabelsAreThoseOfOneCpuThread) {
    Reducer serial{Cpu{1}};
    for (const Join join : {Join::nonzero, Join::bonds}) {
        const Trial trial{.rules = {{150, 333}, join}, .lattices = 2, .numbering = Numbering::sparse};
        const Bytes sites = generated(2 * trial.rules.sites(), 0.59);
        EXPECT_EQ(trial.run(this->reducer(), sites).labels, trial.run(serial, sites).labels);
    }
}

}  // namespace
