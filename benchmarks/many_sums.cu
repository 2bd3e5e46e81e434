// The GPU's cases for sums by slice, segment and key, for run-time widths, and for images.
#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "benchmarks/workbench.hpp"

namespace {

using namespace sumac;

/// The value of a call that has many sums: its first, last and middle ones, with weights that tell them apart.
template <class Sum>
double sample(std::int64_t count, const Sum& sum) {
    return sum(0) + (2 * sum(count / 2)) + (4 * sum(count - 1));
}

void add_slices(Workbench& bench) {
    constexpr std::int64_t side = 32;
    constexpr std::int64_t sites = side * side * side * side;
    const cuda::std::mdspan field{
        reinterpret_cast<const std::complex<double>*>(bench.x.data()), side, side, side, side, 12};
    for (const int axis : {0, 3}) {
        const std::int64_t run = axis == 0 ? sites / side : 1;
        const Case slices =
            bench.make_case(axis == 0 ? "slice_sum_L32" : "slice_sum_fast_axis_L32", 192 * sites, [run] {
                return sample(side * 12, [run](std::int64_t k) {
                    long double total = 0;
                    for (std::int64_t site = 0; site < sites; ++site) {
                        if (site / run % side == k / 12) total += narrow_x((site * 24) + (k % 12 * 2));
                    }
                    return static_cast<double>(total);
                });
            });
        slices.add_each_accuracy([&bench, field, axis](Accuracy accuracy) {
            const auto sums = slice_sums(bench.reducer, field, axis, accuracy).get();
            return sample(sums.size(), [&](std::int64_t k) { return sums.data()[k].real(); });
        });
        bench.add_read(slices, bench.x.data(), 192 * sites);
    }
}

/// Segments of `length`, or if `uneven` as many that are empty but for the last.
void add_segments(Workbench& bench, const std::string& name, std::int64_t length, bool uneven) {
    constexpr std::int64_t n = 1 << 24;
    std::vector<std::int64_t> ends((n / length) + 1, n);
    for (std::int64_t s = 0; s < n / length; ++s) ends[s] = uneven ? 0 : s * length;
    const auto offsets = std::make_shared<Buffer<std::int64_t>>(bench.backend, ends);
    const Case segments = bench.make_case(name, 8 * n, [ends] {
        return sample(std::ssize(ends) - 1,
                      [&](std::int64_t s) { return serial_sum(ends[s + 1] - ends[s], narrow_x.from(ends[s])); });
    });
    segments.add_each_accuracy([&bench, offsets](Accuracy accuracy) {
        const auto sums = segmented_sums(bench.reducer, std::span{bench.x.data(), n}, *offsets, accuracy).get();
        return sample(std::ssize(sums), [&](std::int64_t s) { return sums[s]; });
    });
    bench.add_read(segments, bench.x.data(), 8 * n);
}

void add_keys(Workbench& bench, const std::string& name, int count) {
    constexpr int n = 1 << 24;
    std::vector<std::int32_t> drawn(n);
    for (int i = 0; i < n; ++i) drawn[i] = static_cast<std::int32_t>(program::splitmix64(i) % count);
    struct Arrays {
        Buffer<std::int32_t> keys;
        Buffer<std::int32_t> sorted_keys;
        Buffer<double> sorted_values;
    };
    const auto arrays =
        std::make_shared<Arrays>(Arrays{{bench.backend, drawn}, {bench.backend, n}, {bench.backend, n}});
    Case keyed = bench.make_case(name, std::int64_t{48} * n, [count] {
        std::vector<long double> sums(count);
        for (int i = 0; i < n; ++i) sums[program::splitmix64(i) % count] += narrow_x(i);
        return sample(count, [&](std::int64_t k) { return static_cast<double>(sums[k]); });
    });
    keyed.add("sumac", [&bench, arrays, count] {
        const auto sums = keyed_sums(bench.reducer, std::span{bench.x.data(), n}, arrays->keys, count).get();
        return sample(count, [&](std::int64_t k) { return sums[k]; });
    });
    // Thrust sorts in place. The copies that it would need are made off the clock.
    keyed.settle = [&bench, arrays] {
        cudaMemcpyAsync(arrays->sorted_keys.data(), arrays->keys.data(), n * sizeof(std::int32_t), cudaMemcpyDefault,
                        bench.backend.stream);
        copy(bench.reducer, std::span{bench.x.data(), n}, arrays->sorted_values);
        bench.reducer.synchronize();
    };
    keyed.add("thrust", [&bench, arrays, count] {
        const double* const sums =
            bench.peers.thrust_keyed(arrays->sorted_values.data(), arrays->sorted_keys.data(), n, count);
        return sample(count, [&](std::int64_t k) { return sums[k]; });
    });
}

/// The terms of `width` vectors of `length` that lie end to end.
struct Vectors {
    const double* x;
    std::int64_t length;

    __device__ double operator()(std::int64_t i, int k) const { return x[(k * length) + i]; }
};

void add_dynamic_array(Workbench& bench, int width) {
    constexpr std::int64_t n = 1 << 26;
    const std::int64_t length = n / width;
    const Case array = bench.make_case("dynamic_" + std::to_string(width) + "_sums_2p26", 8 * n, [width, length] {
        return sample(width, [length](std::int64_t k) { return serial_sum(length, narrow_x.from(k * length)); });
    });
    const auto total = [&bench, width, length](auto op) {
        const auto sums = reduce(bench.reducer, length, DynamicArray{op, width}, Vectors{bench.x.data(), length}).get();
        return sample(width, [&](std::int64_t k) { return sums[k]; });
    };
    array.add("sumac", [total] { return total(Sum<double, Accuracy::double_precision>{}); });
    array.add("sumac_exact", [total] { return total(Sum<double, Accuracy::exact>{}); });
}

/// Sums of rows of 4, which the host gets by `get()`, or from the caller's memory by a copy.
void add_wide_result(Workbench& bench) {
    constexpr std::int64_t count = 1 << 22;
    const cuda::std::mdspan rows{bench.x.data(), count, 4};
    const Case wide = bench.make_case("wide_result_2p22", std::int64_t{1} << 31, [] {
        return sample(count, [](std::int64_t k) { return serial_sum(4, narrow_x.from(4 * k)); });
    });
    const auto look = [](const std::vector<double>& sums) {
        return sample(count, [&](std::int64_t k) { return sums[k]; });
    };
    wide.add("sumac", [&bench, rows, look] { return look(sum_over(bench.reducer, rows, {1}).get()); });
    wide.add("into_then_copy", [&bench, rows, look] {
        sum_over(bench.reducer, rows, {1}, Into{std::span{bench.spare.data(), count}});
        std::vector<double> sums(count);
        cudaMemcpyAsync(sums.data(), bench.spare.data(), count * sizeof(double), cudaMemcpyDeviceToHost,
                        bench.backend.stream);
        cudaStreamSynchronize(bench.backend.stream);
        return look(sums);
    });
}

/// The pixels are the bits of the bench's x.
void add_image(Workbench& bench, const std::string& name, std::int64_t pitch) {
    constexpr std::int64_t side = 8192;
    const auto image = pitched(reinterpret_cast<const std::uint32_t*>(bench.x.data()), side, side, pitch);
    Case sums = bench.make_case(name, 4 * side * side, [pitch] {
        std::uint64_t total = 0;
        for (std::int64_t k = 0; k < side * side; ++k) {
            const std::int64_t i = (k / side * pitch) + (k % side);
            const auto word = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(narrow_x(i / 2)) >> (i % 2 * 32));
            total += word;
            if (word >> 24U != 0) total += 1 + (((word & 255U) + (word >> 8U & 255U) + (word >> 16U & 255U)) / 3);
        }
        return static_cast<double>(total);
    });
    sums.tolerance = 0;
    sums.add("sumac", [&bench, image] {
        const ImageSums found = image_sums(bench.reducer, image).get();
        return static_cast<double>(found.word_sum + found.solid_pixels + found.solid_grey_sum);
    });
    bench.add_read(sums, bench.x.data(), 4 * side * side);
}

}  // namespace

template <class T>
Buffer<T> drawn_on_gpu(Reducer<Cuda>& reducer, std::int64_t n, Source source) {
    return drawn<T>(reducer, n, source);
}

template Buffer<float> drawn_on_gpu(Reducer<Cuda>&, std::int64_t, Source);
template Buffer<double> drawn_on_gpu(Reducer<Cuda>&, std::int64_t, Source);

void add_many_sum_cases(Workbench& bench) {
    add_slices(bench);
    add_segments(bench, "segments_of_4096_2p24", 4096, false);
    add_segments(bench, "segments_uneven_2p24", 4096, true);
    add_keys(bench, "keyed_sum_2p24", 1000);
    add_keys(bench, "keyed_sum_2_keys_2p24", 2);
    add_dynamic_array(bench, 32);
    add_dynamic_array(bench, 128);
    add_wide_result(bench);
    add_image(bench, "image_sums_8192", 8192);
    add_image(bench, "image_sums_pitched_8192", 8192 + 64);
}
