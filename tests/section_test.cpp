// Sections in C++: whether two overlap, against a map of their bytes, and labeling by columns.
#include "base/section.hpp"

#include <array>
#include <random>
#include <set>
#include <vector>

#include <sumac/sumac.hpp>

#include "label/trial.hpp"

namespace {

using namespace sumac;
using detail::ArrayView;

std::set<std::intptr_t> bytes_of(const ArrayView& view) {
    std::set<std::intptr_t> bytes;
    for (std::size_t k = 0; k < view.origin.element_bytes; ++k)
        bytes.insert(reinterpret_cast<std::intptr_t>(view.origin.data) + k);
    for (std::size_t k = 0; k < view.rank; ++k) {
        std::set<std::intptr_t> all;
        for (std::int64_t i = 0; i < view.extent(k); ++i) {
            for (const std::intptr_t byte : bytes) all.insert(byte + (i * view.byte_axes[k].stride));
        }
        bytes = all;
    }
    return bytes;
}

TEST(Sections, OverlapJustIfTheyShareAByte) {
    std::mt19937 generator{24};
    const auto between = [&](int least, int most) { return std::uniform_int_distribution{least, most}(generator); };
    const std::array<float, 1024> memory{};
    const auto draw = [&] {
        ArrayView view{detail::view_of("x", &memory[between(500, 520)], 0)};
        view.origin.element_bytes <<= between(0, 2);
        for (int k = between(0, 3); k > 0; --k)
            view.byte_axes[view.rank++] = {between(0, 5), std::int64_t{4} * between(-30, 30)};
        return view;
    };
    int shared = 0;
    for (int trial = 0; trial < 4000; ++trial) {
        const ArrayView a = draw();
        const ArrayView b = draw();
        const std::set<std::intptr_t> own = bytes_of(a);
        const bool expected = std::ranges::any_of(bytes_of(b), [&](std::intptr_t byte) { return own.contains(byte); });
        ASSERT_EQ(detail::may_overlap(a, b), expected) << trial;
        shared += int{expected};
    }
    EXPECT_GT(shared, 400);
    EXPECT_LT(shared, 3600);
}

SUMAC_SUITE(LabelStrides, Everywhere);

TYPED_TEST(LabelStrides, AnImageStoredByColumnsHasTheLabelsOfItsRows) {
    constexpr int height = 70;
    constexpr int width = 101;
    const Trial trial{{{height, width}, Join::nonzero, true, {false, true}}};
    const Bytes by_rows = generated(trial.rules.sites(), 0.4);
    const auto in_columns = [](int site) { return (site % width * height) + (site / width); };
    Bytes by_columns(by_rows.size());
    for (int site = 0; site < height * width; ++site) by_columns[in_columns(site)] = by_rows[site];

    auto& reducer = this->reducer();
    const Buffer<std::uint8_t> sites{reducer.backend(), by_columns};
    Buffer<std::int32_t> labels{reducer.backend(), sites.size()};
    const cuda::std::layout_left::mapping columns{cuda::std::dextents<int, 2>{height, width}};
    const cuda::std::mdspan in{sites.data(), columns};
    const Census census = label(reducer, in, cuda::std::mdspan{labels.data(), columns}, trial.options<2>()).get();
    const Labeled expected = trial.expected(by_rows);
    EXPECT_EQ(census, expected.censuses[0]);
    const std::vector found = labels.to_vector();
    for (int site = 0; site < height * width; ++site) ASSERT_EQ(found[in_columns(site)], expected.labels[site]) << site;
}

}  // namespace
