// The GPU's cases that say whether a named call needs a kernel of its own: each in a graph, on single vectors, and on
// batches of one member, which go through the kernel of `fuse`.
#include <memory>
#include <span>
#include <string>

#include "benchmarks/workbench.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace {

using namespace sumac;

constexpr std::int64_t n = 1 << 17;
constexpr int calls_in_graph = 50;

/// `call(reducer, x, y, u, v, out)` reads x and y. It may write u and v, which start as copies of those, or leave its
/// results at `out`, which is the start of v. A value is |u|² + |v|² after the graph, and is checked against the CPU's.
template <class Call>
void add_call(Workbench& bench, const std::string& name, const Call& call) {
    const auto value = [](auto& reducer, const auto& x, const auto& y, const auto& u, const auto& v, const auto& run) {
        copy(reducer, x, u);
        copy(reducer, y, v);
        run();
        return norm_squared(reducer, u).get() + norm_squared(reducer, v).get();
    };
    Case timed = bench.make_case("named_" + name + "_2p17", 1 << 30, [value, call] {
        Reducer cpu{Cpu{}};
        Buffer<double> all[] = {
            drawn<double>(cpu, n, narrow_x), drawn<double>(cpu, n, narrow_y), {cpu.backend(), n}, {cpu.backend(), n}};
        const std::span<double> x{all[0]}, y{all[1]}, u{all[2]}, v{all[3]};
        return value(cpu, x, y, u, v, [&] {
            for (int k = 0; k < calls_in_graph; ++k) call(cpu, x, y, u, v, v.data());
        });
    });
    timed.steps = calls_in_graph;
    const std::span<double> x{bench.x.data(), n}, y{bench.y.data(), n}, u{bench.spare.data(), n},
        v{bench.spare.data() + n, n};
    const auto add = [&](const char* contender, const auto& as) {
        const auto graph = std::make_shared<Graph<Cuda, void>>(bench.reducer, [&] {
            for (int k = 0; k < calls_in_graph; ++k) call(bench.reducer, as(x), as(y), as(u), as(v), v.data());
        });
        const auto run = [&bench, graph] {
            graph->launch();
            bench.reducer.synchronize();
            return 0.0;
        };
        timed.add_timed(
            contender, Case::by_the_clock(run), [=, &bench] { return value(bench.reducer, x, y, u, v, run); },
            timed.expected);
    };
    add("own_kernel", [](std::span<double> vector) { return vector; });
    add("fusion", [](std::span<double> vector) { return interleaved(vector, 1); });
}

}  // namespace

void add_named_cases(Workbench& bench) {
    add_call(bench, "fill",
             [](auto& reducer, const auto& /*x*/, const auto& /*y*/, const auto& u, const auto& /*v*/,
                double* /*out*/) { fill(reducer, 1, u); });
    add_call(bench, "copy",
             [](auto& reducer, const auto& x, const auto& /*y*/, const auto& /*u*/, const auto& v, double* /*out*/) {
                 copy(reducer, x, v);
             });
    add_call(bench, "scale",
             [](auto& reducer, const auto& /*x*/, const auto& /*y*/, const auto& u, const auto& /*v*/,
                double* /*out*/) { scale(reducer, 0.9, u); });
    add_call(bench, "axpy",
             [](auto& reducer, const auto& x, const auto& /*y*/, const auto& /*u*/, const auto& v, double* /*out*/) {
                 axpy(reducer, 0.1, x, v);
             });
    add_call(bench, "cg_direction",
             [](auto& reducer, const auto& x, const auto& /*y*/, const auto& u, const auto& v, double* /*out*/) {
                 cg_direction(reducer, 0.1, 0.2, x, u, v);
             });
    add_call(bench, "axpy_norm_squared",
             [](auto& reducer, const auto& x, const auto& /*y*/, const auto& /*u*/, const auto& v, double* /*out*/) {
                 axpy_norm_squared(reducer, 0.1, x, v);
             });
    add_call(bench, "axpy_dot",
             [](auto& reducer, const auto& x, const auto& y, const auto& /*u*/, const auto& v, double* /*out*/) {
                 axpy_dot(reducer, 0.1, x, v, y);
             });
    add_call(bench, "cg_step",
             [](auto& reducer, const auto& x, const auto& y, const auto& u, const auto& v, double* /*out*/) {
                 cg_step(reducer, 0.1, x, y, u, v);
             });
    add_call(bench, "dot",
             [](auto& reducer, const auto& x, const auto& y, const auto& /*u*/, const auto& /*v*/, double* out) {
                 dot(reducer, x, y, Into{out});
             });
    add_call(bench, "dot_with_norms",
             [](auto& reducer, const auto& x, const auto& y, const auto& /*u*/, const auto& /*v*/, double* out) {
                 dot_with_norms(reducer, x, y, Into{reinterpret_cast<DotWithNorms<double>*>(out)});
             });
    add_call(bench, "cg_four_sums",
             [](auto& reducer, const auto& x, const auto& y, const auto& u, const auto& /*v*/, double* out) {
                 cg_four_sums(reducer, x, y, u, Into{reinterpret_cast<CgFourSums*>(out)});
             });
}
// NOLINTEND(readability-isolate-declaration)
