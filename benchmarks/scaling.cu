// Time and memory against size, from small to ten times that of the main benchmarks, in steps of about √2.
#include <cmath>
#include <numbers>
#include <numeric>

#include <sumac/sumac.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/gpu_peers.hpp"
#include "benchmarks/harness.hpp"
#include "common/program.hpp"

namespace {

using namespace sumac;

constexpr std::int64_t longest = std::int64_t{10} << 28;

/// The input repeats with this prime period, so that a short serial loop gives the total of any length.
constexpr std::int64_t period = 100'003;

template <class Term>
double periodic_total(std::int64_t n, const Term& term) {
    long double total = 0;
    for (std::int64_t i = 0; i < std::min(n, period); ++i) {
        const std::int64_t repeats = ((n - 1 - i) / period) + 1;
        total += static_cast<long double>(term(i)) * repeats;
    }
    return static_cast<double>(total);
}

double total_of_products(std::int64_t n, Source x, Source y) {
    return periodic_total(n, [&](std::int64_t i) {
        return Source{x.seed}((x.first + i) % period) * Source{y.seed}((y.first + i) % period);
    });
}

/// Sites are set with p = 0.6, and there are 1000 keys.
struct Inputs {
    double* x;
    double* y;
    std::uint8_t* sites;
    std::int32_t* keys;
    Source of_x = narrow_x;
    Source of_y = narrow_y;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const {
        x[i] = of_x(i % period);
        y[i] = of_y(i % period);
        if (i < longest / 4) sites[i] = x[i] < 0.2 ? 1 : 0;
        if (i < longest / 16) keys[i] = static_cast<std::int32_t>(program::splitmix64(i) % 1000);
    }
};

/// From `least` to `most`. Most are no power of two.
std::vector<std::int64_t> sizes(std::int64_t least, std::int64_t most, double step = std::numbers::sqrt2) {
    std::vector<std::int64_t> all;
    for (int k = 0; all.empty() || all.back() < most; ++k) {
        all.push_back(std::min<std::int64_t>(std::llround(static_cast<double>(least) * std::pow(step, k)), most));
    }
    return all;
}

std::vector<std::int64_t> sides(std::int64_t least, std::int64_t usual) {
    return sizes(least, static_cast<std::int64_t>(static_cast<double>(usual) * std::sqrt(10)), std::pow(2, 0.25));
}

struct Bench {
    using Call = std::function<double(Reducer<Cuda>&)>;

    Cuda backend;
    Reducer<Cuda> reducer{backend};
    Reducer<Cuda> exact{backend, {.accuracy = Accuracy::exact}};
    GpuPeers peers{backend};
    Buffer<double> x{backend, longest};
    Buffer<double> y{backend, longest};
    Buffer<double> out{backend, longest};
    Buffer<std::uint8_t> sites{backend, longest / 4};
    Buffer<std::int32_t> keys{backend, longest / 16};

    /// Adds `scale_<family>_<n>/sumac`, and `/memory`, whose `mib` is the device memory that a new reducer takes for
    /// it.
    template <class Expected>
    Case add(const std::string& family, std::int64_t n, std::int64_t bytes, const Expected& expected,
             const Call& call) {
        const auto calls = static_cast<int>(std::clamp<std::int64_t>((std::int64_t{1} << 33) / bytes, 5, 301) | 1);
        const Case one{.name = "scale_" + family + '_' + std::to_string(n),
                       .calls = calls,
                       .expected = once(expected),
                       .settle = [this] { cudaStreamSynchronize(backend.stream); },
                       .repetitions = 1};
        one.add("sumac", [this, call] { return call(reducer); });
        const auto measure = [this, call](benchmark::State& state) {
            call(reducer);  // loads the kernels
            while (state.KeepRunning()) {
                const double before = spare_mib();
                Reducer fresh{backend};
                call(fresh);
                state.counters["mib"] = before - spare_mib();
            }
        };
        benchmark::RegisterBenchmark((one.name + "/memory").c_str(), measure)->Iterations(1);
        return one;
    }

    static double spare_mib() {
        std::size_t spare = 0;
        std::size_t all = 0;
        require(cudaMemGetInfo(&spare, &all) == cudaSuccess);
        return static_cast<double>(spare) / (1 << 20);
    }

    void add_exact(const Case& to, const Call& call) {
        to.add("sumac_exact", [this, call] { return call(exact); });
    }

    void add_vectors(std::int64_t n) {
        const auto total = [this, n](auto& on) { return sum(on, x.data(), n).get(); };
        const auto product = [this, n](auto& on) { return dot(on, x.data(), y.data(), n).get(); };
        const Case sums = add("sum", n, 8 * n, [n] { return periodic_total(n, narrow_x); }, total);
        const Case dots = add("dot", n, 16 * n, [n] { return total_of_products(n, narrow_x, narrow_y); }, product);
        add_exact(sums, total);
        add_exact(dots, product);
        if (n > INT32_MAX) return;
        sums.add("cub_copy", [this, n] { return peers.cub_copy(x.data(), static_cast<int>(n)); });
        dots.add("cublas", [this, n] { return peers.cublas_dot(x.data(), y.data(), static_cast<int>(n)); });
    }

    /// Its value is the last of the 16 × 16 dots.
    void add_block(std::int64_t n) {
        const auto last = [n] { return total_of_products(n, narrow_x.from(15 * n), narrow_y.from(15 * n)); };
        add("block_dot", n, 256 * n, last, [this, n](auto& on) {
            return block_dot(on, columns_of(x.data(), n, 16, n), columns_of(y.data(), n, 16, n)).get()(15, 15);
        }).add("cublas", [this, n] {
            return peers.cublas_block_dot(x.data(), 16, y.data(), 16, static_cast<int>(n), false)[255];
        });
    }

    /// The weights change no time, and these make the dot a sum of squares.
    void add_stencil(std::int64_t side) {
        const std::int64_t n = side * side;
        add(
            "stencil", n, 16 * n, [n] { return total_of_products(n, narrow_x, narrow_x); },
            [this, side](auto& on) {
                const auto grid = [side](double* data) { return pitched(data, side, side, side); };
                return nine_point_sums(on, {1, 0, 0}, grid(x.data()), grid(out.data()), Boundary::zero).get().dot;
            })
            .add("copy", [this, n] { return peers.copy(out.data(), x.data(), 8 * n); }, [] { return 1; });
    }

    void add_label(std::int64_t side) {
        const std::int64_t n = side * side;
        const auto set = [n] { return periodic_total(n, [](std::int64_t i) { return narrow_x(i) < 0.2 ? 1 : 0; }); };
        add("label", n, 16 * n, set, [this, side](auto& on) {
            const auto grid = [side](auto* data) { return pitched(data, side, side, side); };
            const auto found = label(on, grid(sites.data()), grid(reinterpret_cast<std::int32_t*>(out.data())));
            return static_cast<double>(found.get().set_sites);
        });
    }

    void add_keyed(std::int64_t n) {
        add(
            "keyed", n, 32 * n, [n] { return periodic_total(n, narrow_x); },
            [this, n](auto& on) {
                const std::vector<double> sums = keyed_sums(on, x.data(), keys.data(), n, 1000).get();
                return std::accumulate(sums.begin(), sums.end(), 0.0);
            });
    }

    /// A field of 24 reals a site, with 32 slices.
    void add_slices(std::int64_t slice_sites) {
        const std::int64_t n = 32 * slice_sites * 24;
        add(
            "slices", n, 8 * n, [n] { return periodic_total(n, narrow_x); },
            [this, slice_sites](auto& on) {
                const Matrix<double> sums = slice_sums(on, cuda::std::mdspan{x.data(), 32, slice_sites, 24}, 0).get();
                return std::accumulate(sums.begin(), sums.end(), 0.0);
            });
    }
};

}  // namespace

int main(int argc, char** argv) {
    return program::run("scaling_benchmarks", [&] {
        Bench bench{start_on_gpu()};
        for_each(bench.reducer, longest, Inputs{bench.x.data(), bench.y.data(), bench.sites.data(), bench.keys.data()});
        for (const std::int64_t n : sizes(1 << 10, longest)) bench.add_vectors(n);
        for (const std::int64_t n : sizes(1 << 10, 10 << 22)) bench.add_block(n);
        for (const std::int64_t side : sides(128, 16384)) bench.add_stencil(side);
        for (const std::int64_t side : sides(128, 8192)) bench.add_label(side);
        for (const std::int64_t n : sizes(1 << 12, 10 << 24)) bench.add_keyed(n);
        for (const std::int64_t n : sizes(16, 10 << 15)) bench.add_slices(n);
        run_benchmarks(argc, argv);
    });
}
