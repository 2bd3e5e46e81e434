// The program: integrates the Brusselator, and prints the effort and the last state's statistics.
#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <span>
#include <string>

#include <sumac/blas.hpp>
#include <sumac/buffer.hpp>
#include <sumac/sundials.hpp>

#include "common/exchange.hpp"
#include "common/meter.hpp"
#include "common/parse.hpp"
#include "common/program.hpp"
#include "common/ranks.hpp"
#include "common/row_halo.hpp"
#include "reaction_diffusion/brusselator.hpp"
#include "reaction_diffusion/integrator.hpp"

namespace {

using namespace reaction_diffusion;

constexpr const char* usage =
    "usage: reaction_diffusion [options]\n"
    "Integrates the Brusselator on the unit square with CVODE and GMRES. Under mpirun, each rank takes a slab.\n\n"
    "  --size N                         the cells along each side, up to 16384; the default is 128\n"
    "  --time T                         when to stop, from 1e-6 to 1e6; the default is 2\n"
    "  --tolerance E                    of each step, from 1e-13 to 0.01; the default is 1e-6\n"
    "  --max-steps N                    give up after so many; the default is 100000\n";

struct Settings {
    int size = 128;
    Goal goal{.time = 2, .tolerance = 1e-6, .most_steps = 100'000};
};

program::Flag real_flag(const char* name, const char* least, const char* most, double& number) {
    return {name, [=, &number](std::string_view value) {
                number = program::parse_number<double>(value).value_or(NAN);
                if (number >= program::parse_number<double>(least) && number <= program::parse_number<double>(most))
                    return;
                throw program::UsageError{std::string{"--"} + name + " takes a number from " + least + " to " + most +
                                          ", not '" + std::string{value} + "'"};
            }};
}

/// Of one species, over the whole square.
struct Statistics {
    double mean;
    double rms;
    double min;
    double max;

    template <sumac::Backend B>
    Statistics(sumac::Reducer<B>& reducer, std::span<const double> field, double cells)
        : mean{sumac::sum(reducer, field).get() / cells},
          rms{std::sqrt(sumac::norm_squared(reducer, field).get() / cells)},
          min{sumac::min(reducer, field).get()},
          max{sumac::max(reducer, field).get()} {}

    void print(char species) const {
        std::printf("%c_mean %.17g\n%c_rms %.17g\n", species, mean, species, rms);
        std::printf("%c_min %.17g\n%c_max %.17g\n", species, min, species, max);
    }
};

template <sumac::Backend B>
void simulate(sumac::Reducer<B>& reducer, program::Ranks& ranks, const Settings& settings) {
    const auto [first_row, rows] = ranks.share(settings.size, "rows");
    const Slab slab{settings.size, first_row, rows};
    const sundials::Context context;
    const auto state = sumac::sundials::make_vector(reducer, 2 * slab.cells(), context);
    const std::span<double> fields = sumac::sundials::elements(state.get());
    start(reducer, slab, fields.data());

    const auto exchange = ranks.count() > 1 ? program::make_exchange(reducer.backend(), ranks) : nullptr;
    sumac::Buffer<double> beyond{reducer.backend(), 4 * slab.size};
    const auto row = [&](std::int64_t k) { return std::span{beyond}.subspan(k * slab.size, slab.size); };
    const auto right_side = [&](const double* now, double* rates) {
        if (exchange) {
            const std::span both{now, fields.size()};
            exchange->run(program::row_halo(ranks, row(0), both.first(slab.cells()), row(1)));
            exchange->run(program::row_halo(ranks, row(2), both.last(slab.cells()), row(3)));
        }
        find_rates(reducer, slab, now, beyond.data(), rates);
    };

    const auto began = std::chrono::steady_clock::now();
    const Effort effort = [&] {
        program::Meter meter;
        return integrate(state.get(), right_side, settings.goal, [&](double time) {
            if (ranks.is_first()) meter.show("per cent", std::lround(100 * time / settings.goal.time), 100);
        });
    }();
    const auto cells = static_cast<double>(slab.size * slab.size);
    const Statistics u{reducer, fields.first(slab.cells()), cells};
    const Statistics v{reducer, fields.last(slab.cells()), cells};
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - began;
    if (!ranks.is_first()) return;

    std::printf("backend %s\n", program::backend_name<B>);
    std::printf("steps %" PRId64 "\n", effort.steps);
    std::printf("newton_iterations %" PRId64 "\n", effort.newton_iterations);
    std::printf("gmres_iterations %" PRId64 "\n", effort.gmres_iterations);
    u.print('u');
    v.print('v');
    if (std::fflush(stdout) != 0) return;
    ranks.announce();
    std::fprintf(stderr, "integrated in %.3f ms, with no warm-up\n", elapsed.count());
}

void run(int argc, char** argv, program::Ranks& ranks) {
    Settings settings;
    const auto line = program::parse(
        argc, argv,
        {program::integer_flag("size", 1, 16384, settings.size), real_flag("time", "1e-6", "1e6", settings.goal.time),
         real_flag("tolerance", "1e-13", "0.01", settings.goal.tolerance),
         program::integer_flag("max-steps", 1, INT32_MAX, settings.goal.most_steps)});
    if (line.help) {
        if (ranks.is_first()) std::printf("%s%s", usage, program::shared_flags_help);
        return;
    }
    if (!line.operands.empty()) throw program::UsageError{"there is no input, only options"};
    program::with_reducer(line, ranks, program::Transport::mpi,
                          [&](auto& reducer) { simulate(reducer, ranks, settings); });
}

}  // namespace

int main(int argc, char** argv) {
    return program::run_on_ranks("reaction_diffusion", [&](program::Ranks& ranks) { run(argc, argv, ranks); });
}
