// The program: solves the Poisson problem, prints how well, and draws the solution.
#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <optional>

#include "common/meter.hpp"
#include "common/picture.hpp"
#include "common/ranks.hpp"
#include "poisson/problem.hpp"

namespace {

constexpr const char* usage =
    "usage: poisson [options]\n"
    "Solves Poisson's equation on the unit square by conjugate gradients, for a known solution.\n"
    "Under mpirun, the ranks share out the rows.\n\n"
    "  --size N                         the inner points along each side, up to 32768; the default is 512\n"
    "  --out PNG                        draw the solution, red above zero and blue below\n"
    "  --max-iterations N               give up after so many; the default is 100000\n";

constexpr double tolerance = 1e-10;

struct Settings {
    int size = 512;
    std::int64_t most_iterations = 100'000;
    std::optional<std::string> out;
    program::Transport transport = program::Transport::mpi;
};

/// y runs upward.
program::Picture draw(const std::vector<double>& values, std::int64_t size) {
    const auto [least, greatest] = std::ranges::minmax(values);
    const double strongest = std::max(-least, greatest);
    program::Picture picture{size, size, std::vector<program::Colour>(values.size())};
    for (std::int64_t point = 0; point < size * size; ++point) {
        const double value = values[point];
        const auto pale =
            static_cast<std::uint8_t>(value == 0 ? 255 : std::lround(255 * (1 - (std::abs(value) / strongest))));
        picture.pixels[((size - 1 - (point / size)) * size) + (point % size)] =
            value > 0 ? program::Colour{255, pale, pale} : program::Colour{pale, pale, 255};
    }
    return picture;
}

template <sumac::Backend B>
void solve(sumac::Reducer<B>& reducer, program::Ranks& ranks, const Settings& settings) {
    const poisson::Problem problem{reducer, settings.size, ranks};
    program::ConjugateGradients solver{reducer, problem.source().size(), problem.sweeps(), ranks.can_capture()};
    const auto start = std::chrono::steady_clock::now();
    const program::Progress end = ranks.guard([&] {
        program::Meter meter;
        return solver.solve(problem.source(), {tolerance, settings.most_iterations},
                            [&](const program::Progress& now) { meter.show("solving", now); });
    });
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    end.require_converged();
    const double residual = problem.residual(solver.solution());
    const double error = ranks.guard([&] { return problem.max_error(solver.solution()); });
    if (settings.out) {
        std::vector<double> values(problem.slab().points());
        solver.solution().copy_to(values, std::int64_t{problem.slab().halo} * settings.size);
        values = ranks.gather(std::move(values));
        if (ranks.is_first()) program::write_png(*settings.out, draw(values, settings.size));
    }
    if (!ranks.is_first()) return;

    std::printf("backend %s\n", program::backend_name<B>);
    std::printf("iterations %" PRId64 "\n", end.iterations);
    std::printf("residual %.17g\n", residual);
    std::printf("max_error %.17g\n", error);
    if (std::fflush(stdout) != 0) return;
    ranks.announce();
    std::fprintf(stderr, "solved in %.3f ms, with no warm-up\n", elapsed.count());
}

void run(int argc, char** argv, program::Ranks& ranks) {
    Settings settings;
    const auto line = program::parse(argc, argv,
                                     {program::integer_flag("size", 1, 32768, settings.size),
                                      program::integer_flag("max-iterations", 1, INT32_MAX, settings.most_iterations),
                                      program::transport_flag(settings.transport),
                                      {"out", [&](std::string_view path) { settings.out = path; }}});
    if (line.help) {
        if (ranks.is_first()) std::printf("%s%s%s", usage, program::transport_flag_help, program::shared_flags_help);
        return;
    }
    if (!line.operands.empty()) throw program::UsageError{"there is no input, only options"};
    ranks.together([&] {
        if (settings.out && ranks.is_first()) program::require_png_writable(*settings.out);
    });
    program::with_reducer(line, ranks, settings.transport, [&](auto& reducer) { solve(reducer, ranks, settings); });
}

}  // namespace

int main(int argc, char** argv) {
    return program::run_on_ranks("poisson", [&](program::Ranks& ranks) { run(argc, argv, ranks); });
}
