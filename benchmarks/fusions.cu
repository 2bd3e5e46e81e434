// The GPU's cases for `fuse`, each beside `reduce` on a functor that is written for that fusion.
#include <complex>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "benchmarks/workbench.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace {

using namespace sumac;
using Number = std::complex<double>;
using ThreeSums = cuda::std::array<double, 3>;

constexpr Number alpha{0.0123456789, -0.0031415926};
constexpr Number omega{0.0271828182, 0.0016180339};

/// Vector k has the values of `Source{k}`.
template <class T>
struct Vectors {
    Workbench& bench;
    std::vector<Buffer<T>> all;

    Vectors(Workbench& on, int count, std::int64_t n) : bench{on} {
        for (int k = 0; k < count; ++k) all.emplace_back(bench.backend, n);
    }

    void refill() {
        for (std::size_t k = 0; k < all.size(); ++k) {
            const auto reals = as_reals(all[k]);
            for_each(bench.reducer, std::ssize(reals), Draw<RealOf<T>>{reals.data(), Source{k}});
        }
    }

    /// The functors take 16 bytes at a time.
    template <class Pack = double2>
    Pack* packs(int k) {
        return reinterpret_cast<Pack*>(all[k].data());
    }
};

double value(std::uint64_t vector, std::int64_t i) {
    return Source{vector}(i);
}

/// A call changes its vectors, so it is checked after a `refill`. Its value is the total of the parts of its sums.
struct Fusion {
    Case timed;
    std::function<void()> refill;

    template <class Term>
    Fusion(Workbench& bench, const std::string& name, int power, std::int64_t bytes_each, const Term& term,
           std::function<void()> restart)
        : timed{bench.make_case("fuse_" + name + "_2p" + std::to_string(power), bytes_each << power,
                                [power, term] {
                                    long double total = 0;
                                    for (std::int64_t i = 0; i < std::int64_t{1} << power; ++i) total += term(i);
                                    return static_cast<double>(total);
                                })},
          refill{std::move(restart)} {}

    void add(const std::string& contender, const std::function<double()>& call) const {
        timed.add_timed(
            contender, Case::by_the_clock(call), [refill = refill, call] { return refill(), call(); }, timed.expected);
    }

    template <class Call>
    void add_each_accuracy(const Call& call) const {
        const auto in = [call](Accuracy accuracy) {
            return [call, accuracy] {
                const auto sums = call(accuracy).get();
                const Number total = std::accumulate(sums.begin(), sums.end(), Number{});
                return total.real() + total.imag();
            };
        };
        add("sumac", in(Accuracy::double_precision));
        add("sumac_double_double", in(Accuracy::double_double));
        add("sumac_exact", in(Accuracy::exact));
    }

    template <class Functor>
    void add_by_hand(Workbench& bench, std::int64_t packs, const Functor& functor) const {
        add("by_hand", [&bench, packs, functor] {
            using Plain = Sum<double, Accuracy::double_precision>;
            if constexpr (Functor::sums == 1) {
                return reduce(bench.reducer, packs, Plain{}, functor).get();
            } else {
                const ThreeSums sums = reduce(bench.reducer, packs, Array<Plain, 3>{}, functor).get();
                return sums[0] + sums[1] + sums[2];
            }
        });
    }
};

__device__ double2 times_plus(double a, double2 x, double2 y) {
    return {fma(a, x.x, y.x), fma(a, x.y, y.y)};
}

__device__ double2 times_plus(double2 a, double2 x, double2 y) {
    return times_plus(a.x, x, {fma(-a.y, x.y, y.x), fma(a.y, x.x, y.y)});
}

__device__ double real_dot(double2 a, double2 b) {
    return fma(a.x, b.x, a.y * b.y);
}

struct AxpyNorm {
    static constexpr int sums = 1;
    double a;
    double2* y;
    const double2* x;

    __device__ double operator()(std::int64_t i) const {
        const double2 updated = y[i] = times_plus(a, x[i], y[i]);
        return real_dot(updated, updated);
    }
};

void add_axpy_norm(Workbench& bench, int power) {
    const auto v = std::make_shared<Vectors<double>>(bench, 2, 1 << power);
    const auto term = [](std::int64_t i) { return std::pow(value(0, i) + (alpha.real() * value(1, i)), 2); };
    const Fusion fusion{bench, "axpy_norm", power, 24, term, [v] { v->refill(); }};
    const Symbol y{v->all[0]}, x{v->all[1]};
    fusion.add_each_accuracy([&bench, x, y](Accuracy accuracy) {
        return fuse(bench.reducer, {assign(y, y + alpha.real() * x)}, {norm_squared_of(y)}, accuracy);
    });
    fusion.add_by_hand(bench, 1 << (power - 1), AxpyNorm{alpha.real(), v->packs(0), v->packs(1)});
}

struct BicgstabEnd {
    static constexpr int sums = 3;
    double2 a;
    double2 w;
    double2 *x, *r;
    const double2 *p, *s, *t, *r0;

    __device__ ThreeSums operator()(std::int64_t i) const {
        const double2 old_x = x[i], own_p = p[i], own_s = s[i], own_t = t[i], shadow = r0[i];
        x[i] = times_plus(w, own_s, times_plus(a, own_p, old_x));
        const double2 residual = r[i] = times_plus(double2{-w.x, -w.y}, own_t, own_s);
        return {real_dot(shadow, residual), real_dot(shadow, {residual.y, -residual.x}), real_dot(residual, residual)};
    }
};

void add_bicgstab(Workbench& bench, int power) {
    const auto v = std::make_shared<Vectors<Number>>(bench, 6, 1 << power);
    const auto term = [](std::int64_t i) {
        const auto at = [i](int k) { return Number{value(k, 2 * i), value(k, (2 * i) + 1)}; };
        const Number residual = at(3) - (omega * at(4));
        const Number shadow = std::conj(at(5)) * residual;
        return shadow.real() + shadow.imag() + std::norm(residual);
    };
    const Fusion fusion{bench, "bicgstab", power, 112, term, [v] { v->refill(); }};
    const Symbol x{v->all[0]}, r{v->all[1]}, p{v->all[2]}, s{v->all[3]}, t{v->all[4]}, r0{v->all[5]};
    fusion.add_each_accuracy([&bench, x, r, p, s, t, r0](Accuracy accuracy) {
        return fuse(bench.reducer, {assign(x, x + alpha * p + omega * s), assign(r, s - omega * t)},
                    {dot_of(r0, r), norm_squared_of(r)}, accuracy);
    });
    fusion.add_by_hand(bench, 1 << power,
                       BicgstabEnd{{alpha.real(), alpha.imag()},
                                   {omega.real(), omega.imag()},
                                   v->packs(0),
                                   v->packs(1),
                                   v->packs(2),
                                   v->packs(3),
                                   v->packs(4),
                                   v->packs(5)});
}

struct PipelinedStep {
    static constexpr int sums = 3;
    double a;
    double b;
    double2* vectors[10];

    __device__ ThreeSums operator()(std::int64_t i) const {
        double2 v[10];
        for (int k = 0; k < 10; ++k) v[k] = vectors[k][i];
        auto& [z, q, s, p, x, r, u, w, n, m] = v;
        z = times_plus(b, z, n), q = times_plus(b, q, m), s = times_plus(b, s, w), p = times_plus(b, p, u);
        x = times_plus(a, p, x), r = times_plus(-a, s, r), u = times_plus(-a, q, u), w = times_plus(-a, z, w);
        for (int k = 0; k < 8; ++k) vectors[k][i] = v[k];
        return {real_dot(r, u), real_dot(w, u), real_dot(r, r)};
    }
};

void add_pipelined_cg(Workbench& bench, int power) {
    constexpr double a = alpha.real();
    constexpr double b = omega.real();
    const auto v = std::make_shared<Vectors<double>>(bench, 10, 1 << power);
    const auto term = [](std::int64_t i) {
        const auto less = [i](int k, int added, int scaled) {
            return value(k, i) - (a * (value(added, i) + (b * value(scaled, i))));
        };
        const double r = less(5, 7, 2);
        return ((r + less(7, 8, 0)) * less(6, 9, 1)) + (r * r);
    };
    const Fusion fusion{bench, "pipelined_cg", power, 144, term, [v] { v->refill(); }};
    const Symbol z{v->all[0]}, q{v->all[1]}, s{v->all[2]}, p{v->all[3]}, x{v->all[4]};
    const Symbol r{v->all[5]}, u{v->all[6]}, w{v->all[7]}, n{v->all[8]}, m{v->all[9]};
    fusion.add_each_accuracy([=, &bench](Accuracy accuracy) {
        return fuse(bench.reducer,
                    {assign(z, n + b * z), assign(q, m + b * q), assign(s, w + b * s), assign(p, u + b * p),
                     assign(x, x + a * p), assign(r, r - a * s), assign(u, u - a * q), assign(w, w - a * z)},
                    {dot_of(r, u), dot_of(w, u), norm_squared_of(r)}, accuracy);
    });
    PipelinedStep step{a, b, {}};
    for (int k = 0; k < 10; ++k) step.vectors[k] = v->packs(k);
    fusion.add_by_hand(bench, 1 << (power - 1), step);
}

struct ReliableUpdate {
    static constexpr int sums = 1;
    double2* y;
    float2* x;
    const float2* r;

    __device__ double operator()(std::int64_t i) const {
        const float2 correction = x[i], residual = r[i];
        y[i] = times_plus(1.0, {correction.x, correction.y}, y[i]);
        x[i] = {};
        return real_dot({residual.x, residual.y}, {residual.x, residual.y});
    }
};

void add_reliable_update(Workbench& bench, int power) {
    const auto wide = std::make_shared<Vectors<double>>(bench, 1, 1 << power);
    const auto v = std::make_shared<Vectors<float>>(bench, 2, 1 << power);
    const auto term = [](std::int64_t i) { return std::pow(double{static_cast<float>(value(1, i))}, 2); };
    const Fusion fusion{bench, "reliable_update", power, 28, term, [wide, v] { wide->refill(), v->refill(); }};
    const Symbol y{wide->all[0]}, x{v->all[0]}, r{v->all[1]};
    fusion.add_each_accuracy([&bench, y, x, r](Accuracy accuracy) {
        return fuse(bench.reducer, {assign(y, y + x), assign(x, 0)}, {norm_squared_of(r)}, accuracy);
    });
    fusion.add_by_hand(bench, 1 << (power - 1),
                       ReliableUpdate{wide->packs(0), v->packs<float2>(0), v->packs<float2>(1)});
}

void add_half_sum(Workbench& bench) {
    const auto x = std::make_shared<Buffer<Half>>(drawn<Half>(bench.reducer, longest, narrow_x));
    const Case sums =
        bench.make_case("sum_half_2p28", std::int64_t{2} * longest, [] { return serial_sum<Half>(longest, narrow_x); });
    sums.add_each_accuracy([&bench, x](Accuracy accuracy) { return sum(bench.reducer, *x, accuracy).get(); });
    bench.add_read(sums, x->data(), std::int64_t{2} * longest);
}

}  // namespace

void add_fusion_cases(Workbench& bench) {
    for (const int power : {17, 25}) {
        add_axpy_norm(bench, power);
        add_bicgstab(bench, power);
        add_pipelined_cg(bench, power);
        add_reliable_update(bench, power);
    }
    add_half_sum(bench);
}
// NOLINTEND(readability-isolate-declaration)
