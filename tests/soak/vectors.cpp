// Trials of the calls on vectors, with resident coefficients and in a graph too.
#include <cmath>
#include <complex>
#include <numeric>

#include <sumac/blas.hpp>
#include <sumac/fuse.hpp>
#include <sumac/graph.hpp>

#include "soak/trial.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace soak {
namespace {

using namespace sumac;

constexpr auto just_x = [](double x, double /*y*/) { return x; };
constexpr auto x_squared = [](double x, double /*y*/) { return x * x; };
constexpr auto y_squared = [](double /*x*/, double y) { return y * y; };
constexpr auto x_times_y = [](double x, double y) { return x * y; };

/// The term (a x + b y)².
auto squared(double a, double b) {
    return [a, b](double x, double y) { return ((a * x) + (b * y)) * ((a * x) + (b * y)); };
}

template <class B>
void sums(const Turn<B>& t) {
    const float* const floats = t.on_host(t.stock.floats);
    const std::int32_t* const keys = t.on_host(t.stock.keys);
    t.expect(sum(t.reducer, t.x), t.total(just_x));
    t.expect(sum(t.reducer, t.part(t.stock.floats), t.accuracy), std::accumulate(floats, floats + t.n, 0.0));
    t.expect(sum(t.reducer, t.part(t.stock.keys)), std::accumulate(keys, keys + t.n, std::int64_t{0}));
    t.judge(sum(t.reducer, t.x, unrounded<Accuracy::exact>),
            [right = t.total(just_x)](const ExactSum& whole) { return whole.rounded() == right; });
}

template <class B>
void dots(const Turn<B>& t) {
    t.expect(dot(t.reducer, t.x, t.y, t.accuracy), t.total(x_times_y));
    t.expect(norm_squared(t.reducer, t.y, t.accuracy), t.total(y_squared));
}

template <class B>
void complex_dots(const Turn<B>& t) {
    using Complex = std::complex<double>;
    const auto* const x = reinterpret_cast<const Complex*>(t.on_host(t.stock.x));
    const auto* const y = reinterpret_cast<const Complex*>(t.on_host(t.stock.y));
    Complex conjugated;
    Complex plain;
    for (std::int64_t i = 0; i < t.n / 2; ++i) {
        conjugated += std::conj(x[i]) * y[i];
        plain += x[i] * y[i];
    }
    const std::span u{reinterpret_cast<const Complex*>(t.x.data()), t.x.size() / 2};
    const std::span v{reinterpret_cast<const Complex*>(t.y.data()), t.y.size() / 2};
    t.expect(dot(t.reducer, u, v, t.accuracy), conjugated);
    t.expect(real_dot(t.reducer, u, v, t.accuracy), conjugated.real());
    t.expect(unconjugated_dot(t.reducer, u, v, t.accuracy), plain);
}

template <class B>
void norms(const Turn<B>& t) {
    t.expect(norm(t.reducer, t.x, t.accuracy), std::sqrt(t.total(x_squared)));
    t.expect(norm1(t.reducer, t.x, t.accuracy), t.total([](double x, double /*y*/) { return std::abs(x); }));
    t.expect(weighted_norm_squared(t.reducer, t.x, t.y, t.accuracy),
             t.total([](double x, double y) { return x * y * x * y; }));
    t.expect(heavy_quark_residual(t.reducer, t.x, t.x, 1, t.accuracy), 1);
}

template <class B>
void extremes(const Turn<B>& t) {
    const double* const values = t.on_host(t.stock.x);
    const double* const peak = std::ranges::max_element(values, values + t.n, {}, [](double x) { return std::abs(x); });
    t.expect(max_abs(t.reducer, t.x), std::abs(*peak));
    t.judge(argmax_abs(t.reducer, t.x), [right = peak - values](const auto& found) { return found.index == right; });
    t.expect(max(t.reducer, t.x), t.greatest(just_x));
    t.expect(min(t.reducer, t.x), -t.greatest([](double x, double /*y*/) { return -x; }));
    t.expect(max_deviation(t.reducer, t.x, t.y), t.greatest([](double x, double y) { return std::abs(x - y); }));
}

template <class B>
void several_sums(const Turn<B>& t) {
    const auto are_right = [right = std::array{t.total(x_squared), t.total(y_squared), t.total(x_times_y)}](
                               double xx, double yy, double xy) { return std::array{xx, yy, xy} == right; };
    const auto of_cg = [=](const auto& s) { return are_right(s.r_norm_squared, s.ap_norm_squared, s.p_dot_ap); };
    t.judge(dot_with_norms(t.reducer, t.x, t.y, t.accuracy),
            [=](const auto& s) { return are_right(s.x_norm_squared, s.y_norm_squared, s.dot); });
    t.judge(cg_three_sums(t.reducer, t.x, t.y, t.x, t.accuracy), of_cg);
    t.judge(cg_four_sums(t.reducer, t.x, t.y, t.x, t.accuracy), of_cg);
}

template <class B>
void fused(const Turn<B>& t) {
    t.expect(subtract_norm_squared(t.reducer, t.x, t.y, t.p, t.accuracy), t.total(squared(1, -1)));
    t.expect(axpy_norm_squared(t.reducer, 2, t.x, t.p, t.accuracy), t.total(squared(3, -1)));
    t.expect(axpby_norm_squared(t.reducer, 3, t.y, 2, t.p, t.accuracy), t.total(squared(6, 1)));
    t.expect(axpy_dot(t.reducer, -6, t.x, t.p, t.x, t.accuracy), t.total(x_times_y));
}

template <class B>
void updates(const Turn<B>& t) {
    copy(t.reducer, t.x, t.p);
    scale(t.reducer, 2, t.p);
    axpy(t.reducer, 3, t.y, t.p);
    fill(t.reducer, 0, t.q);
    axpby(t.reducer, 1, t.y, 5, t.q);
    // These three leave p at -3 x - 3 y, and q at 2 x + 5 y.
    cg_direction(t.reducer, 1, -1, t.x, t.p, t.q);
    axpy(t.reducer, -1, t.x, t.p);
    t.judge(cg_step(t.reducer, 1, t.y, t.x, t.q, t.p, t.accuracy),
            [right = t.total(squared(3, 3))](const CgStepSums& s) { return s.r_norm_squared == right; });
    t.expect(norm_squared(t.reducer, t.q, t.accuracy), t.total(squared(2, 5)));
}

template <class B>
void resident(const Turn<B>& t) {
    sum(t.reducer, t.y, t.accuracy, Into{t.stock.coefficient});
    fill(t.reducer, Resident{t.stock.coefficient}, t.p);
    t.expect(dot(t.reducer, t.p, t.x, t.accuracy), t.total([](double /*x*/, double y) { return y; }) * t.total(just_x));
}

template <class B>
void any_fusion(const Turn<B>& t) {
    const Symbol x{t.x}, y{t.y}, p{t.p}, q{t.q};
    sum(t.reducer, t.y.first(1), Into{t.stock.coefficient});
    const auto two = choose(abs(Resident{t.stock.coefficient}) < 100, 2, 0);
    t.expect(fuse(t.reducer, {assign(p, x + two * y), assign(q, p - 3 * x)}, {norm_squared_of(p), norm_squared_of(q)},
                  t.accuracy),
             std::array{t.total(squared(1, 2)), t.total(squared(-2, 2))});
    t.expect(dot(t.reducer, t.part(t.stock.floats), t.x, t.accuracy),
             std::inner_product(t.on_host(t.stock.x), t.on_host(t.stock.x) + t.n, t.on_host(t.stock.floats), 0.0));
}

template <class B>
void batches(const Turn<B>& t) {
    t.expect(sum(t.reducer, batch_of(t.grid(t.x.data())), t.accuracy),
             t.totals(t.width, [&](std::int64_t i) { return i % t.width; }));
    t.expect(dot(t.reducer, batch_of(list_of(t.x, t.y)), t.y, t.accuracy),
             std::array{t.total(x_times_y), t.total(y_squared)});
}

/// More replays than there are mailboxes, and the graph is gone before they are read.
template <class B>
void replayed(const Turn<B>& t) {
    fill(t.reducer, 0, t.p);
    Graph step{t.reducer, [&] { return axpy_norm_squared(t.reducer, 1, t.x, t.p, t.accuracy); }};
    const double once = t.total(x_squared);
    for (int k = 1; k <= 6; ++k) t.expect(step.launch(), k * k * once);
}

}  // namespace

template <class B>
Trials<B> vector_trials() {
    return {{"sum", sums<B>},
            {"dot norm_squared", dots<B>},
            {"dot real_dot unconjugated_dot", complex_dots<B>},
            {"norm norm1 weighted_norm_squared heavy_quark_residual", norms<B>},
            {"max_abs argmax_abs max min max_deviation", extremes<B>},
            {"dot_with_norms cg_three_sums cg_four_sums", several_sums<B>},
            {"subtract_norm_squared axpy_norm_squared axpby_norm_squared axpy_dot", fused<B>},
            {"copy scale axpy fill axpby cg_direction cg_step norm_squared", updates<B>, 4},
            {"sum fill dot", resident<B>, 2},
            {"sum fuse dot", any_fusion<B>, 2},
            {"sum dot", batches<B>, 4},
            {"fill axpy_norm_squared Graph::launch", replayed<B>, 32}};
}

template Trials<Cpu> vector_trials();
template Trials<Cuda> vector_trials();

}  // namespace soak
// NOLINTEND(readability-isolate-declaration)
