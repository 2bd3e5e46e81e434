// Sums over RGBA images.
#include <sumac/image.hpp>

#include "support/data.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Images, BothBackends);
SUMAC_SUITE(ImagesLarge, BothBackends);

TYPED_TEST(Images, TheSumsAgreeWithTheSerialOnesAndSkipThePadding) {
    auto& reducer = this->reducer();
    for (const auto& [height, width, pitch] : {std::array{0, 0, 0},
                                               {0, 5, 7},
                                               {4, 0, 3},
                                               {1, 1, 1},
                                               {9, 1, 2},
                                               {1, 9, 30},
                                               {31, 33, 33},
                                               {67, 17, 19},
                                               {130, 1025, 1056},
                                               {200, 300, 300}}) {
        std::vector<std::uint32_t> words = random_vector<std::uint32_t>(1 + (std::int64_t{height} * pitch), width);
        for (std::size_t i = 0; i < words.size(); i += 3) words[i] &= i % 2 == 0 ? 0x00ff'ffffU : 0x01ff'ffffU;
        ImageSums expected{};
        for (int k = 0; k < height * width; ++k) {
            const std::uint32_t word = words[1 + (k / width * pitch) + (k % width)];
            const auto [red, green, blue, alpha] = std::bit_cast<std::array<std::uint8_t, 4>>(word);
            expected.word_sum += word;
            expected.solid_pixels += alpha > 0 ? 1 : 0;
            expected.solid_grey_sum += alpha > 0 ? (red + green + blue) / 3 : 0;
        }
        const auto storage = this->buffer(words);
        const auto image = pitched(storage.data() + 1, height, width, pitch);
        EXPECT_EQ(image_sums(reducer, image).get(), expected) << height << " by " << width;
        EXPECT_EQ((ImageSums{word_sum(reducer, image).get(), solid_pixels(reducer, image).get(),
                             solid_grey_sum(reducer, image).get()}),
                  expected);
    }
}

TYPED_TEST(ImagesLarge, AWhiteImageOf8192SquaredPasses32Bits) {
    constexpr std::int64_t side = 8192;
    const auto white = this->buffer(std::vector(side * side, 0xffff'ffffU));
    const ImageSums sums = image_sums(this->reducer(), cuda::std::mdspan{white.data(), side, side}).get();
    EXPECT_EQ(sums, (ImageSums{std::uint64_t{0xffff'ffff} << 26U, 1U << 26U, 17'112'760'320}));
    EXPECT_EQ(solid_grey_sum(this->reducer(), pitched(white.data(), side, side - 1, side)).get(),
              255U * side * (side - 1));
}

TYPED_TEST(Images, BadShapesAreRefused) {
    auto& reducer = this->reducer();
    const auto words = this->template buffer<std::uint32_t>({1, 2, 3, 4, 5, 6});
    const cuda::std::mdspan<const std::uint32_t, cuda::std::dextents<int, 2>, cuda::std::layout_left> transposed{
        words.data(), 2, 3};
    EXPECT_TRUE(throws<InvalidArgument>("the pitch is 2; it must lie from 3", [&] { pitched(words.data(), 2, 3, 2); }));
    EXPECT_TRUE(throws<InvalidArgument>("the height is -1", [&] { pitched(words.data(), -1, 3, 3); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("the rows of the image must be contiguous", [&] { image_sums(reducer, transposed); }));
    EXPECT_TRUE(throws<InvalidArgument>(
        "the number of pixels is", [&] { image_sums(reducer, pitched(words.data(), 1 << 20, 1 << 20, 1 << 20)); }));
    Buffer<std::uint64_t> kept{this->backend, 1};
    word_sum(reducer, pitched(words.data(), 2, 2, 3), Into{kept}).get();
    EXPECT_EQ(kept.to_vector()[0], 1U + 2 + 4 + 5);
}

}  // namespace
