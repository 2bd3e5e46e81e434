// The program: solves one seeded system with each of three Krylov methods, and prints their true residuals.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <vector>

#include "common/program.hpp"
#include "common/random.hpp"
#include "krylov/bicgstab.hpp"
#include "krylov/multishift_cg.hpp"
#include "krylov/pipelined_cg.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace {

constexpr const char* usage =
    "usage: krylov [options]\n"
    "Solves the nine-point Laplacian for a seeded source, by BiCGStab, pipelined CG and multi-shift CG, to a relative\n"
    "residual of 1e-8. Prints the iterations of each, and its true residual: for multi-shift CG, the worst of four.\n\n"
    "  --size N                         the sites along each side, up to 4096; the default is 256\n";

/// The greatest |b - (A + σ) x| / |b|.
template <sumac::Backend B>
double true_residual(const krylov::Problem<B>& problem, const krylov::Vector& xs, const std::vector<double>& shifts) {
    krylov::Vector work = problem.zeros();
    const sumac::Symbol b{problem.b}, r{work};
    double worst = 0;
    for (std::size_t k = 0; k < shifts.size(); ++k) {
        const auto x = std::span{xs}.subspan(k * work.size(), work.size());
        problem.apply(x, work);
        const auto squares = fuse(problem.reducer, {assign(r, b - r - shifts[k] * sumac::Symbol{x})},
                                  {norm_squared_of(r), norm_squared_of(b)})
                                 .get();
        worst = std::max(worst, std::sqrt(squares[0] / squares[1]));
    }
    return worst;
}

template <sumac::Backend B>
void report(sumac::Reducer<B>& reducer, std::int64_t side) {
    std::vector<double> source(side * side);
    for (std::size_t i = 0; i < source.size(); ++i) source[i] = program::uniform(1, i);
    const krylov::Vector b{reducer.backend(), source};
    const krylov::Problem<B> problem{reducer, side, b, 1e-8};
    const auto print = [&](const char* name, const krylov::Solution& solution, const std::vector<double>& shifts) {
        std::printf("%s_iterations %" PRId64 "\n%s_residual %.17g\n", name, solution.iterations, name,
                    true_residual(problem, solution.x, shifts));
    };
    const std::vector<double> shifts{0, 0.001, 0.1, 10};
    std::printf("backend %s\n", program::backend_name<B>);
    print("bicgstab", krylov::bicgstab(problem), {0});
    print("pipelined_cg", krylov::pipelined_cg(problem), {0});
    print("multishift_cg", krylov::multishift_cg(problem, shifts), shifts);
}

void run(int argc, char** argv) {
    std::int64_t side = 256;
    const auto line = program::parse(argc, argv, {program::integer_flag("size", 1, 4096, side)});
    if (line.help) {
        std::printf("%s%s", usage, program::shared_flags_help);
    } else if (!line.operands.empty()) {
        throw program::UsageError{"'" + line.operands.front() + "' is not an option"};
    } else {
        program::with_reducer(line, [&](auto& reducer) { report(reducer, side); });
    }
}

}  // namespace

int main(int argc, char** argv) {
    return program::run("krylov", [&] { run(argc, argv); });
}
// NOLINTEND(readability-isolate-declaration)
