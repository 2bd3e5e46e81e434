// The GPU's cases for stencils.
#include <memory>
#include <vector>

#include "benchmarks/classic_sweeps.hpp"
#include "benchmarks/workbench.hpp"

namespace {

using namespace sumac;

template <class T>
constexpr NinePoint<T> smoother{.centre = 0.5, .edge = 0.09375, .corner = 0.03125};

/// The sum of the squares of a smoothed square's inner points, by a serial loop.
template <class T>
double serial_smoothed_square(std::int64_t side) {
    std::vector<double> rows(3 * side);
    long double total = 0;
    for (std::int64_t row = 0; row < side; ++row) {
        for (std::int64_t x = 0; x < side; ++x) rows[(row % 3 * side) + x] = static_cast<T>(narrow_x((row * side) + x));
        for (std::int64_t x = 1; row >= 2 && x < side - 1; ++x) {
            const double* const level = &rows[((row + 2) % 3 * side) + x];
            const auto outer = [&](int dx) {
                return rows[(row % 3 * side) + x + dx] + rows[((row + 1) % 3 * side) + x + dx];
            };
            const double value = (smoother<T>.centre * level[0]) +
                                 (smoother<T>.edge * (level[-1] + level[1] + outer(0))) +
                                 (smoother<T>.corner * (outer(-1) + outer(1)));
            total += value * value;
        }
    }
    return static_cast<double>(total);
}

/// `in` holds `narrow_x`. `out` keeps the zeros on its edges, so that a dot can take it whole.
template <class T>
void add_nine_point(Workbench& bench, const T* in, int side) {
    const int n = side * side;
    const std::int64_t bytes = n * std::int64_t{sizeof(T)};
    const auto out = std::make_shared<Buffer<T>>(bench.backend, n);
    const auto from = pitched(in, side, side, side);
    const auto to = pitched(out->data(), side, side, side);
    const std::string type = std::same_as<T, float> ? "float" : "double";
    Case squares = bench.make_case("stencil_" + type + '_' + std::to_string(side), 4 * bytes,
                                   [side] { return serial_smoothed_square<T>(side); });
    if (std::same_as<T, float>) squares.tolerance = 1e-7;
    squares.add_each_accuracy([&bench, from, to, out](Accuracy accuracy) {
        return nine_point_sums(bench.reducer, smoother<T>, from, to, {}, accuracy).get().norm_squared;
    });
    bench.add_copy(squares, in, bytes);
    if (side % 2 != 0) return;

    const auto wipe = [&bench, out] { fill(bench.reducer, 0, *out); };
    const auto look = [&bench, out] { return norm_squared(bench.reducer, *out).get(); };
    squares.add_writer(
        "sumac_no_sum", wipe, [&bench, from, to] { nine_point(bench.reducer, smoother<T>, from, to); }, look);
    const ClassicSweep<T> classic{smoother<T>, in, out->data(), side, side, side};
    for (const NamedScheme& each : classic_schemes) {
        squares.add_writer(
            each.name, wipe, [&bench, classic, each] { classic.queue(bench.backend, each.scheme); }, look);
    }
    // cuBLAS sums floats in float.
    if (std::same_as<T, float>) squares.tolerance = 1e-4;
    squares.add("sweep_then_cublas", [&bench, classic, n] {
        classic.queue(bench.backend, Scheme::points_per_thread);
        return bench.peers.cublas_dot(classic.out, classic.out, n);
    });
}

struct SevenPoint {
    SUMAC_HOST_DEVICE Product<double, double> operator()(const Window<double, 3, 1>& in, double& out) const {
        double faces = 0;
        for (int axis = 0; axis < 3; ++axis) faces += in.along(axis, -1) + in.along(axis, 1);
        out = ::fma(0.125, faces, 0.25 * in.centre());
        return {out, out};
    }
};

double serial_smoothed_cube(std::int64_t side) {
    std::vector<double> in(side * side * side);
    for (std::int64_t i = 0; i < std::ssize(in); ++i) in[i] = narrow_x(i);
    long double total = 0;
    for (std::int64_t line = side; line < side * (side - 1); ++line) {
        if (line % side == 0 || line % side == side - 1) continue;
        for (std::int64_t i = (line * side) + 1; i < ((line + 1) * side) - 1; ++i) {
            double value = in[i] / 4;
            for (const std::int64_t step : {std::int64_t{1}, side, side * side})
                value += (in[i - step] + in[i + step]) / 8;
            total += value * value;
        }
    }
    return static_cast<double>(total);
}

void add_cube(Workbench& bench, int side) {
    const std::int64_t bytes = std::int64_t{sizeof(double)} * side * side * side;
    const cuda::std::mdspan in{bench.x.data(), side, side, side};
    const cuda::std::mdspan out{bench.spare.data(), side, side, side};
    const Case squares =
        bench.make_case("stencil_3d_" + std::to_string(side), 4 * bytes, [side] { return serial_smoothed_cube(side); });
    squares.add("sumac", [&bench, in, out] {
        return stencil<1>(bench.reducer, in, out, {}, Sum<double, Accuracy::double_precision>{}, SevenPoint{}).get();
    });
    bench.add_copy(squares, bench.x.data(), bytes);
}

}  // namespace

void add_stencil_cases(Workbench& bench) {
    for (const int side : {16384, 16383}) add_nine_point(bench, bench.floats.data(), side);
    for (const int side : {16384, 16383, 512}) add_nine_point(bench, bench.x.data(), side);
    for (const int side : {512, 511}) add_cube(bench, side);
}
