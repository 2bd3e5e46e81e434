// The GPU's cases for norms, and for updates with their sums.
#include <cmath>
#include <complex>
#include <memory>
#include <span>
#include <utility>

#include "benchmarks/workbench.hpp"

namespace {

using namespace sumac;
using Spinors = std::span<const std::complex<double>>;

Spinors spinors(const Buffer<double>& reals, std::int64_t n) {
    return {reinterpret_cast<const std::complex<double>*>(reals.data()), static_cast<std::size_t>(n)};
}

/// Each call adds x to y or takes it away again, in turn. The value is |y|², less the change that an addition makes.
void add_axpy_norm(Workbench& bench, std::int64_t side) {
    const std::int64_t n = 12 * side * side * side * side;
    struct State {
        Buffer<std::complex<double>> y;
        double a = 0.5;
    };
    const auto state = std::make_shared<State>(State{{bench.backend, n}});
    copy(bench.reducer, spinors(bench.y, n), state->y);
    const auto change =
        once([n] { return serial_dot(2 * n, narrow_x, narrow_y) + (serial_dot(2 * n, narrow_x, narrow_x) / 4); });
    bench.make_case("axpy_norm_L" + std::to_string(side), 48 * n, [n] { return serial_dot(2 * n, narrow_y, narrow_y); })
        .add_each_accuracy([&bench, n, state, change](Accuracy accuracy) {
            const double a = std::exchange(state->a, -state->a);
            return axpy_norm_squared(bench.reducer, a, spinors(bench.x, n), state->y, accuracy).get() -
                   (a > 0 ? change() : 0);
        });
}

}  // namespace

void add_fused_cases(Workbench& bench) {
    add_axpy_norm(bench, 16);
    add_axpy_norm(bench, 32);

    constexpr std::int64_t n = 12 << 20;
    const Spinors x = spinors(bench.x, n);
    const Spinors y = spinors(bench.y, n);
    const Case norms =
        bench.make_case("norm_L32", 16 * n, [] { return std::sqrt(serial_dot(2 * n, narrow_x, narrow_x)); });
    norms.add_each_accuracy([&bench, x](Accuracy accuracy) { return norm(bench.reducer, x, accuracy).get(); });
    bench.add_read(norms, x.data(), 16 * n);

    const Case three =
        bench.make_case("dot_with_norms_L32", 32 * n, [] { return serial_dot(2 * n, narrow_x, narrow_y); });
    three.add_each_accuracy(
        [&bench, x, y](Accuracy accuracy) { return dot_with_norms(bench.reducer, x, y, accuracy).get().dot.real(); });
    bench.add_read(three, x.data(), 32 * n);
}
