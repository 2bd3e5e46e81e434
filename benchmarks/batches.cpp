// The GPU's cases for batches, each beside one call on as many elements. A value is the total over the members.
#include <complex>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "benchmarks/workbench.hpp"

namespace {

using namespace sumac;

double total(const std::vector<double>& sums) {
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

/// The start of `reals` as one vector, and as `members` pieces that each have an allocation of their own.
template <class T>
struct Copies {
    Buffer<T> whole;
    std::vector<Buffer<T>> pieces;
    Batch<T> batch;

    Copies(Workbench& bench, const Buffer<double>& reals, std::int64_t members, std::int64_t n)
        : whole{bench.backend, members * n} {
        copy(bench.reducer, reinterpret_cast<const T*>(reals.data()), whole.data(), members * n);
        for (std::int64_t m = 0; m < members; ++m)
            copy(bench.reducer, std::span{whole}.subspan(m * n, n), pieces.emplace_back(bench.backend, n));
        batch = batch_of(pieces);
    }
};

void add_dots(Workbench& bench) {
    constexpr std::int64_t members = 16;
    constexpr std::int64_t n = 1 << 16;
    const auto x = std::make_shared<Copies<double>>(bench, bench.x, members, n);
    const auto y = std::make_shared<Copies<double>>(bench, bench.y, members, n);
    const Case dots = bench.make_case("batch_dot_16x2p16", 16 * members * n,
                                      [] { return serial_dot(members * n, narrow_x, narrow_y); });
    dots.add_each_accuracy(
        [&bench, x, y](Accuracy accuracy) { return total(dot(bench.reducer, x->batch, y->batch, accuracy).get()); });
    dots.add("sumac_interleaved", [&bench, x, y] {
        return total(dot(bench.reducer, interleaved(x->whole, members), interleaved(y->whole, members)).get());
    });
    dots.add("one_long_dot", [&bench, x, y] { return dot(bench.reducer, x->whole, y->whole).get(); });
    dots.add("one_by_one", [&bench, x, y] {
        Future<double> futures[members];
        for (int m = 0; m < members; ++m) futures[m] = dot(bench.reducer, x->pieces[m], y->pieces[m]);
        return std::accumulate(futures, futures + members, 0.0,
                               [](double sum, const auto& each) { return sum + each.get(); });
    });
}

/// Each call adds x to y or takes it away again, in turn. The value is |y|², less the change that an addition makes.
void add_axpy_norms(Workbench& bench) {
    using Spinors = Copies<std::complex<double>>;
    constexpr std::int64_t members = 12;
    constexpr std::int64_t n = 12 << 16;
    constexpr std::int64_t reals = 2 * members * n;
    const auto x = std::make_shared<Spinors>(bench, bench.x, members, n);
    const auto y = std::make_shared<Spinors>(bench, bench.y, members, n);
    const auto change =
        once([] { return serial_dot(reals, narrow_x, narrow_y) + (serial_dot(reals, narrow_x, narrow_x) / 4); });
    const auto in_turn = [change](const std::shared_ptr<double>& next, const auto& call) {
        const double a = std::exchange(*next, -*next);
        return call(a) - (a > 0 ? change() : 0);
    };
    const auto of_pieces = std::make_shared<double>(0.5);
    const auto of_whole = std::make_shared<double>(0.5);
    const Case updates =
        bench.make_case("batch_axpy_norm_12xL16", 24 * reals, [] { return serial_dot(reals, narrow_y, narrow_y); });
    updates.add_each_accuracy([=, &bench](Accuracy accuracy) {
        return in_turn(of_pieces, [&](double a) {
            return total(axpy_norm_squared(bench.reducer, a, x->batch, y->batch, accuracy).get());
        });
    });
    updates.add("sumac_interleaved", [=, &bench] {
        return in_turn(of_whole, [&](double a) {
            return total(
                axpy_norm_squared(bench.reducer, a, interleaved(x->whole, members), interleaved(y->whole, members))
                    .get());
        });
    });
    updates.add("one_long_call", [=, &bench] {
        return in_turn(of_whole,
                       [&](double a) { return axpy_norm_squared(bench.reducer, a, x->whole, y->whole).get(); });
    });
}

/// The calls that a fusion cannot make.
void add_norms(Workbench& bench) {
    constexpr std::int64_t members = 12;
    constexpr std::int64_t n = 1 << 21;
    const auto x = std::make_shared<Copies<double>>(bench, bench.x, members, n);
    const auto squared = [](const std::vector<double>& norms) {
        return std::inner_product(norms.begin(), norms.end(), norms.begin(), 0.0);
    };
    const Case norms = bench.make_case("batch_norm_12x2p21", 8 * members * n,
                                       [] { return serial_dot(members * n, narrow_x, narrow_x); });
    norms.add("sumac", [=, &bench] { return squared(norm(bench.reducer, x->batch).get()); });
    norms.add("sumac_interleaved",
              [=, &bench] { return squared(norm(bench.reducer, interleaved(x->whole, members)).get()); });
    norms.add("one_long_call", [=, &bench] { return squared({norm(bench.reducer, x->whole).get()}); });
}

}  // namespace

void add_batch_cases(Workbench& bench) {
    add_dots(bench);
    add_axpy_norms(bench);
    add_norms(bench);
}
