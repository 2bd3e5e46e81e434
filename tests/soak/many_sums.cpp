// Trials of the compiled calls on lists, slices, images and lattices.
#include <numeric>

#include <sumac/sumac.hpp>

#include "reference/flood_fill.hpp"
#include "soak/trial.hpp"

namespace soak {
namespace {

using namespace sumac;

/// The vectors are the first rows of the grids, at most `most` of them.
template <class B>
auto rows_of(const Turn<B>& t, const double* data, std::int64_t most) {
    return columns_of(data, t.width, std::min(t.height, most), t.width);
}

template <class B>
std::vector<double> row_dots(const Turn<B>& t, const Twin<double>& left, std::int64_t lefts, const Twin<double>& right,
                             std::int64_t rights) {
    std::vector<double> dots;
    for (std::int64_t i = 0; i < std::min(t.height, lefts); ++i) {
        const double* const row = t.on_host(left) + (i * t.width);
        for (std::int64_t j = 0; j < std::min(t.height, rights); ++j) {
            dots.push_back(std::inner_product(row, row + t.width, t.on_host(right) + (j * t.width), 0.0));
        }
    }
    return dots;
}

template <class B>
void block_dots(const Turn<B>& t) {
    const double xy = t.total([](double x, double y) { return x * y; });
    const double yy = t.total([](double /*x*/, double y) { return y * y; });
    t.expect(block_dot(t.reducer, list_of(t.x, t.y), t.y, t.accuracy), std::array{xy, yy});
    // The first has too many vectors to travel with the launch.
    t.expect(block_dot(t.reducer, rows_of(t, t.x.data(), 80), rows_of(t, t.y.data(), 3), t.accuracy),
             row_dots(t, t.stock.x, 80, t.stock.y, 3));
    t.expect(gram(t.reducer, rows_of(t, t.x.data(), 18), t.accuracy), row_dots(t, t.stock.x, 18, t.stock.x, 18));
}

template <class B>
void block_update(const Turn<B>& t) {
    fill(t.reducer, 1, t.p);
    block_axpy(t.reducer, std::array{2.0, -3.0}, list_of(t.x, t.y), t.p);
    t.expect(sum(t.reducer, t.p, t.accuracy), t.total([](double x, double y) { return 1 + (2 * x) - (3 * y); }));
}

template <class B>
void slices(const Turn<B>& t) {
    const cuda::std::mdspan field{t.x.data(), t.height, t.width, 1};
    t.expect(slice_sums(t.reducer, field, 0, t.accuracy),
             t.totals(t.height, [&](std::int64_t i) { return i / t.width; }));
    t.expect(slice_sums(t.reducer, field, 1, t.accuracy),
             t.totals(t.width, [&](std::int64_t i) { return i % t.width; }));
    t.expect(sum_over(t.reducer, field, {0, 1}, t.accuracy), t.totals(1, [](std::int64_t /*i*/) { return 0; }));
}

template <class B>
void segments(const Turn<B>& t) {
    std::vector<std::int32_t> offsets;
    for (std::int64_t k = 0; k <= t.width; ++k) offsets.push_back(static_cast<std::int32_t>(k * t.height));
    t.stock.integers.copy_from(offsets);
    t.expect(segmented_sums(t.reducer, t.x, std::span{t.stock.integers.data(), offsets.size()}, t.accuracy),
             t.totals(t.width, [&](std::int64_t i) { return i / t.height; }));
}

template <class B>
void keys(const Turn<B>& t) {
    const std::int32_t* const key = t.on_host(t.stock.keys);
    t.expect(keyed_sums(t.reducer, t.x.data(), t.part(t.stock.keys).data(), t.height * t.width, Stock::key_count),
             t.totals(Stock::key_count, [&](std::int64_t i) { return key[i]; }));
}

template <class B>
void image(const Turn<B>& t) {
    ImageSums right{};
    for (const std::uint32_t pixel : std::span(t.on_host(t.stock.pixels), t.height * t.width)) {
        right.word_sum += pixel;
        if (pixel >> 24U == 0) continue;
        ++right.solid_pixels;
        right.solid_grey_sum += ((pixel & 255U) + (pixel >> 8U & 255U) + (pixel >> 16U & 255U)) / 3;
    }
    const auto pixels = t.grid(t.part(t.stock.pixels).data());
    t.expect(image_sums(t.reducer, pixels), right);
    t.expect(solid_pixels(t.reducer, pixels), right.solid_pixels);
}

template <class B>
void nine_points(const Turn<B>& t) {
    double right = 0;
    for (std::int64_t i = 0; i < t.height; ++i) {
        for (std::int64_t j = 0; j < t.width; ++j) {
            const double corners =
                t.x_at(i - 1, j - 1) + t.x_at(i - 1, j + 1) + t.x_at(i + 1, j - 1) + t.x_at(i + 1, j + 1);
            const double value = 2 * ((3 * t.x_at(i, j)) - corners);
            right += value * value;
        }
    }
    nine_point(t.reducer, {2, 0, 0}, t.grid(t.x.data()), t.grid(t.p.data()), Boundary::zero);
    t.judge(
        nine_point_sums(t.reducer, {3, 0, -1}, t.grid(t.p.data()), t.grid(t.q.data()), Boundary::periodic, t.accuracy),
        [right](const NinePointSums& sums) { return sums.norm_squared == right; });
}

template <class B>
void clusters(const Turn<B>& t) {
    const bool periodic = t.first % 2 == 0;
    const reference::Rules rules{.extents = {t.height, t.width}, .periodic = {periodic, periodic}};
    const reference::FloodFill found{rules, t.on_host(t.stock.sites)};
    const auto labels = t.grid(t.stock.integers.data());
    t.expect(label(t.reducer, t.grid(t.part(t.stock.sites).data()), labels,
                   {.periodic = periodic, .sizes = true, .percolation = true}),
             found.census);
    std::vector<double> sums = t.totals(found.census.count + 1, [&](std::int64_t i) { return found.labels[i]; });
    sums.erase(sums.begin());
    t.expect(cluster_sums(t.reducer, labels, found.census.count, t.grid(t.x.data())), sums);
    std::vector<std::int64_t> sizes(found.census.count + 1);
    for (const std::int32_t number : found.labels) ++sizes[number];
    t.judge(cluster_shapes(t.reducer, labels, found.census.count), [sizes](const auto& shapes) {
        return std::ranges::equal(shapes, std::span{sizes}.subspan(1), {}, &ClusterShape<2>::size);
    });
}

/// Each row of the grid is a lattice of its own, whose clusters are its runs.
template <class B>
void batch(const Turn<B>& t) {
    const std::uint8_t* const sites = t.on_host(t.stock.sites);
    std::vector<std::int64_t> runs(t.height);
    for (std::int64_t i = 0; i < t.height * t.width; ++i) {
        runs[i / t.width] += sites[i] != 0 && (i % t.width == 0 || sites[i - 1] == 0) ? 1 : 0;
    }
    t.judge(label_batch(t.reducer, cuda::std::mdspan{t.part(t.stock.sites).data(), t.height, 1, t.width},
                        cuda::std::mdspan{t.stock.integers.data(), t.height, 1, t.width}),
            [runs](const auto& censuses) { return std::ranges::equal(censuses, runs, {}, &Census::count); });
}

}  // namespace

template <class B>
Trials<B> many_sum_trials() {
    return {{"block_dot gram", block_dots<B>, 2},
            {"fill block_axpy sum", block_update<B>, 2},
            {"slice_sums sum_over", slices<B>, 2},
            {"segmented_sums", segments<B>, 4},
            {"keyed_sums", keys<B>, 2},
            {"image_sums solid_pixels", image<B>},
            {"nine_point nine_point_sums", nine_points<B>, 2},
            {"label cluster_sums cluster_shapes", clusters<B>, 16},
            {"label_batch", batch<B>, 8}};
}

template Trials<Cpu> many_sum_trials();
template Trials<Cuda> many_sum_trials();

}  // namespace soak
