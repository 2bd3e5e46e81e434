// The clusters program, as a user runs it.
#include <map>
#include <random>
#include <set>

#include "clusters/png_file.hpp"
#include "lattice_qcd/program.hpp"
#include "reference/flood_fill.hpp"
#include "support/data.hpp"
#include "support/pictures.hpp"

namespace {

SUMAC_SUITE(ClustersProgram, BothBackends);

template <class Where>
using ClustersProgramOnPublishedImages = WithReferenceData<Where>;
TYPED_TEST_SUITE(ClustersProgramOnPublishedImages, BothBackends);

std::string printed(std::int64_t count, std::int64_t largest, std::int64_t set, std::int64_t solid, std::int64_t grey) {
    std::ostringstream text;
    text << "\ncount " << count << "\nlargest " << largest << "\nset_pixels " << set << "\nsolid_pixels " << solid
         << "\nsolid_grey_sum " << grey << '\n';
    return text.str();
}

TYPED_TEST(ClustersProgramOnPublishedImages, TheCountsAreSciPys) {
    struct Row {
        std::string arguments;
        std::int64_t set, solid, grey;
        std::int64_t clusters[3][2];
    };
    const Row table[] = {
        {"coins.png' --above 107", 45117, 116352, 11269333, {{154, 8755}, {96, 8792}, {154, 8755}}},
        {"gravel.png' --above 128", 141188, 262144, 33173013, {{1472, 7427}, {916, 9327}, {1423, 7534}}},
        {"horse.png' --below 128", 43412, 131200, 22391924, {{1, 43412}, {1, 43412}, {1, 43412}}}};
    const char* const modes[] = {" --connectivity 4", "", " --periodic --connectivity 4"};
    const Workspace workspace{SUMAC_CLUSTERS};
    for (const Row& row : table) {
        for (int mode = 0; mode < 3; ++mode) {
            const Outcome outcome =
                workspace.run(std::string{"'"} + (reference_data() / "images" / row.arguments).string() + modes[mode] +
                              backend_flag<TestFixture>);
            ASSERT_EQ(outcome.status, 0) << outcome.error;
            EXPECT_EQ(outcome.line("backend"), this->on_gpu ? "cuda" : "cpu");
            EXPECT_EQ(outcome.results(),
                      printed(row.clusters[mode][0], row.clusters[mode][1], row.set, row.solid, row.grey));
        }
    }
}

/// A random image, and the grey value that each of its pixels must have, or -1 if it is transparent.
struct Sample {
    static constexpr int width = 21;
    static constexpr int height = 13;

    PngFile file;
    std::vector<int> greys;

    Sample(PngFile::Type type, int depth, bool interlaced, bool keyed) : file{width, height, depth, type, interlaced} {
        std::mt19937 random(depth + (100 * type));
        // A few kinds of pixel, so that the transparent one comes often.
        std::vector<std::pair<std::vector<unsigned>, int>> kinds;
        const int count = type == PngFile::palette ? std::min(1 << depth, 7) : 7;
        std::string palette;
        for (int k = 0; k < count; ++k) {
            const auto draw = [&] {
                return static_cast<unsigned>(random() % (1U << (type == PngFile::palette ? 8 : depth)));
            };
            std::vector<unsigned> samples{draw()};
            if ((type & PngFile::rgb) != 0) samples.insert(samples.end(), {draw(), draw()});
            int grey = static_cast<int>(samples.size() == 1 ? samples[0] : (samples[0] + samples[1] + samples[2]) / 3);
            if (type == PngFile::palette) {
                for (const unsigned sample : samples) palette += big_endian(sample, 1);
                samples = {static_cast<unsigned>(k)};
            }
            if (type >= PngFile::grey_alpha) samples.push_back(k);
            if (k == 0 ? keyed : keyed && samples == kinds[0].first) grey = -1;
            kinds.emplace_back(samples, grey);
        }
        for (int i = 0; i < width * height; ++i) {
            const auto& [samples, grey] = kinds[random() % count];
            file.pixels.push_back(samples);
            greys.push_back(grey);
        }
        add_chunks(palette, keyed ? kinds[0].first : std::vector<unsigned>{});
    }

    template <class Rule>
    [[nodiscard]] reference::FloodFill<char> fill(const reference::Rules& rules, const Rule& is_set) const {
        std::vector<char> mask(greys.size());
        std::ranges::transform(greys, mask.begin(), [&](int grey) { return grey >= 0 && is_set(grey); });
        return {rules, mask.data()};
    }

    template <class Rule>
    [[nodiscard]] std::string results(const Rule& is_set) const {
        const sumac::Census census = fill({{height, width}, sumac::Join::nonzero, true}, is_set).census;
        std::int64_t sum = 0;
        for (const int grey : greys) sum += std::max(grey, 0);
        return printed(census.count, census.largest, census.set_sites,
                       std::ssize(greys) - std::ranges::count(greys, -1), sum);
    }

private:
    /// Gamma, a broken colour profile and text must change nothing.
    void add_chunks(const std::string& palette, const std::vector<unsigned>& key) {
        file.chunks =
            png_chunk("gAMA", big_endian(100'000)) + png_chunk("iCCP", "junk") + png_chunk("tEXt", {"a\0b", 3});
        if (file.type == PngFile::palette) file.chunks += png_chunk("PLTE", palette);
        if (key.empty() || file.type >= PngFile::grey_alpha) return;
        std::string colour;
        for (const unsigned sample : key) colour += big_endian(sample, 2);
        file.chunks += png_chunk("tRNS", file.type == PngFile::palette ? std::string{"\0\1", 2} : colour);
    }
};

TEST(ClustersProgram, EveryDepthAndColourTypeIsReadByItsStoredSamples) {
    const std::map<PngFile::Type, std::vector<int>> formats{{PngFile::grey, {1, 2, 4, 8, 16}},
                                                            {PngFile::rgb, {8, 16}},
                                                            {PngFile::palette, {1, 2, 4, 8}},
                                                            {PngFile::grey_alpha, {8, 16}},
                                                            {PngFile::rgba, {8, 16}}};
    const Workspace workspace{SUMAC_CLUSTERS};
    for (const auto& [type, depths] : formats) {
        for (const int depth : depths) {
            for (int variant = 0; variant < 4; ++variant) {
                const Sample sample{type, depth, variant % 2 == 1, variant >= 2 || type >= PngFile::grey_alpha};
                const int middle = type == PngFile::palette ? 128 : 1 << (depth - 1);
                const Outcome outcome =
                    workspace.run_on(sample.file.bytes(), "--backend cpu --below " + std::to_string(middle));
                ASSERT_EQ(outcome.status, 0) << outcome.error;
                EXPECT_EQ(outcome.results(), sample.results([&](int grey) { return grey < middle; }))
                    << "type " << int{type} << ", depth " << depth << ", variant " << variant;
            }
        }
    }
}

TYPED_TEST(ClustersProgram, TheDefaultIsAboveZeroWithEightNeighbours) {
    const Sample sample{PngFile::grey, 1, false, false};
    const Outcome outcome =
        Workspace{SUMAC_CLUSTERS}.run_on(sample.file.bytes() + "trailing bytes", backend_flag<TestFixture>);
    ASSERT_EQ(outcome.status, 0) << outcome.error;
    EXPECT_EQ(outcome.results(), sample.results([](int grey) { return grey > 0; }));
}

TYPED_TEST(ClustersProgram, ThePictureGivesEachClusterItsOwnColourOnBlack) {
    const Sample sample{PngFile::grey, 8, false, true};
    const Workspace workspace{SUMAC_CLUSTERS};
    ASSERT_EQ(
        workspace.run_on(sample.file.bytes(), "--above 128 --connectivity 4 --out c.png" + backend_flag<TestFixture>)
            .status,
        0);
    const Pixels pixels = read_picture(workspace.path("c.png"), Sample::width, Sample::height);
    const auto fill = sample.fill({{Sample::height, Sample::width}}, [](int grey) { return grey > 128; });
    std::map<int, Pixels::value_type> colours{{0, {0, 0, 0}}};
    for (std::size_t i = 0; i < pixels.size(); ++i)
        EXPECT_EQ(colours.emplace(fill.labels[i], pixels[i]).first->second, pixels[i]);
    EXPECT_GT(fill.census.count, 5);
    EXPECT_EQ(std::set(pixels.begin(), pixels.end()).size(), fill.census.count + 1);
}

TEST(ClustersProgram, EveryCutAndEveryChangedByteIsRefused) {
    const std::string chunks = png_chunk("PLTE", "abcdef") + png_chunk("tRNS", {"\0", 1});
    const std::string whole = PngFile{2, 2, 8, PngFile::palette, false, {{0}, {1}, {1}, {0}}, chunks}.bytes();
    const Workspace workspace{SUMAC_CLUSTERS};
    ASSERT_EQ(workspace.run_on(whole).line("set_pixels"), "2");
    for (std::size_t place = 0; place < whole.size(); ++place) {
        EXPECT_TRUE(workspace.run_on(whole.substr(0, place)).refused("field: the file ends too soon")) << place;
        std::string changed = whole;
        changed[place] ^= 0x10;
        EXPECT_TRUE(workspace.run_on(changed).refused(place < 8 ? "not a PNG file" : "field: the ")) << place;
    }
}

TEST(ClustersProgram, ImagesPastTheLimitOrShortOfTheirHeaderAreRefused) {
    const Workspace workspace{SUMAC_CLUSTERS};
    const auto run = [&](const PngFile& file) { return workspace.run_on(file.bytes()); };
    EXPECT_TRUE(run({16385, 16384, 1, PngFile::grey}).refused("is 16385 x 16384; the limit is"));
    EXPECT_TRUE(run({1, 1'000'001, 8, PngFile::grey}).refused("the limit is 1000000 on a side"));
    EXPECT_TRUE(run({INT32_MAX, INT32_MAX, 16, PngFile::rgba}).refused("the limit is"));
    EXPECT_TRUE(run({16384, 16384, 8, PngFile::grey}).refused("damaged: Not enough image data"));
    EXPECT_TRUE(run({0, 1, 8, PngFile::grey}).refused("damaged"));
    // A newer libpng finds this fault first.
    const auto past = run({1, 1, 8, PngFile::palette, false, {{1}}, png_chunk("PLTE", "abc")});
    EXPECT_TRUE(past.refused("past the end of the palette") || past.refused("palette index exceeding"));
}

TEST(ClustersProgram, DamageThatLibpngOnlyWarnsOfIsRefusedIfItChangesPixels) {
    const Workspace workspace{SUMAC_CLUSTERS};
    const auto run = [&](const PngFile& file) { return workspace.run_on(file.bytes()); };
    const std::string palette = png_chunk("PLTE", "abc");
    const std::string clear = png_chunk("tRNS", {"\0", 1});
    EXPECT_TRUE(run({1, 1, 8, PngFile::palette, false, {{0}}, clear + palette}).refused("damaged: tRNS"));
    EXPECT_TRUE(run({1, 1, 8, PngFile::grey, false, {{0}}, clear}).refused("damaged: tRNS"));
    EXPECT_TRUE(run({1, 1, 8, PngFile::grey, false, {{0}, {9}}}).refused("damaged: IDAT"));
    EXPECT_EQ(run({1, 1, 8, PngFile::grey_alpha, false, {{9, 9}}, clear}).line("count"), "1");
}

TEST(ClustersProgram, TheWidestImageCanBeDrawn) {
    const Workspace workspace{SUMAC_CLUSTERS};
    const PngFile wide{1'000'000, 1, 1, PngFile::grey, false, std::vector<std::vector<unsigned>>(1'000'000, {1})};
    EXPECT_EQ(workspace.run_on(wide.bytes(), "--backend cpu --out c.png").line("largest"), "1000000");
}

TEST(ClustersProgram, AThresholdPastTheSamplesRangeGetsANote) {
    const Workspace workspace{SUMAC_CLUSTERS};
    const std::string image = PngFile{1, 1, 1, PngFile::grey, false, {{1}}}.bytes();
    EXPECT_NE(workspace.run_on(image, "--backend cpu --above 127").error.find("from 0 to 1"), std::string::npos);
    EXPECT_EQ(workspace.run_on(image).error, "");
}

TEST(ClustersProgram, AFailedWriteKeepsTheOldPicture) {
    const Workspace workspace{SUMAC_CLUSTERS};
    PngFile dots{60, 60, 1, PngFile::grey};
    for (unsigned i = 0; i < 60 * 60; ++i) dots.pixels.push_back({(i + (i / 60)) % 2});
    std::ofstream{workspace.path("dots.png"), std::ios::binary} << dots.bytes();
    std::ofstream{workspace.path("old.png")} << "old";
    EXPECT_TRUE(workspace.run("dots.png --backend cpu --connectivity 4 --out old.png", "ulimit -f 1 && ")
                    .refused("cannot write old.png: File too large"));
    EXPECT_TRUE(workspace.contents("old.png") == "old");
}

TEST(ClustersProgram, AnOptionIsNotTakenForThePicturesName) {
    const Workspace workspace{SUMAC_CLUSTERS};
    const std::string image = PngFile{1, 1, 8, PngFile::grey, false, {{0}}}.bytes();
    EXPECT_TRUE(
        workspace.run_on(image, "--out --periodic").refused("--out needs a value before the option '--periodic'", 2));
    EXPECT_FALSE(std::filesystem::exists(workspace.path("--periodic")));
    EXPECT_EQ(workspace.run_on(image, "--backend cpu --above -1").line("set_pixels"), "1");
}

TEST(ClustersProgram, BadFlagsAreRefused) {
    const Workspace workspace{SUMAC_CLUSTERS};
    const std::string image = PngFile{1, 1, 8, PngFile::grey, false, {{9}}}.bytes();
    EXPECT_TRUE(workspace.run("").refused("name one PNG file", 2));
    EXPECT_TRUE(workspace.run("absent.png").refused("cannot read absent.png"));
    EXPECT_TRUE(workspace.run(".").refused("Is a directory"));
    EXPECT_TRUE(workspace.run_on(image, "--above 1 --below 9").refused("not both", 2));
    EXPECT_TRUE(workspace.run_on(image, "--above 0.5").refused("--above takes a whole number", 2));
    EXPECT_TRUE(workspace.run_on(image, "--connectivity 6").refused("--connectivity takes 4 or 8", 2));
    EXPECT_TRUE(workspace.run_on(image, "--periodic=no").refused("--periodic takes no value", 2));
    EXPECT_TRUE(workspace.run_on(image, "--out ./field").refused("would overwrite the input", 2));
    EXPECT_TRUE(workspace.run_on(image, "--out absent/c.png").refused("cannot write absent/c.png"));
    EXPECT_TRUE(workspace.run("--help").out.starts_with("usage: clusters"));
}

}  // namespace
