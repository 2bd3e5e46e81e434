// The program: runs the chain, polls its measurements while later sweeps run, and draws the last clusters.
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <optional>

#include "common/meter.hpp"
#include "common/parse.hpp"
#include "common/picture.hpp"
#include "common/program.hpp"
#include "ising/bins.hpp"
#include "ising/chain.hpp"

namespace {

constexpr const char* usage =
    "usage: ising [options]\n"
    "Simulates the Ising model on a square torus with Swendsen-Wang cluster updates, and prints the\n"
    "energy and the absolute magnetisation for each site, with their standard errors.\n\n"
    "  --size L                         the sites along each side, up to 32768; the default is 256\n"
    "  --beta B                         the inverse temperature, from 0 to 100; the default is the critical one\n"
    "  --sweeps N                       those that are measured, at least 2; the default is 5000\n"
    "  --discard N                      the sweeps ahead of those; the default is 200\n"
    "  --seed S                         a whole number from 0; the default is 1\n"
    "  --out PNG                        draw the last clusters, warm for spin up and cool for down\n";

struct Settings {
    int size = 256;
    double beta = 0.44068679350977151;  // ln(1 + √2) / 2
    std::int64_t sweeps = 5000;
    std::int64_t discard = 200;
    std::int64_t seed = 1;
    std::optional<std::string> out;
};

double parse_beta(std::string_view value) {
    const auto beta = program::parse_number<double>(value);
    if (beta && *beta >= 0 && *beta <= 100) return *beta;
    throw program::UsageError{"--beta takes a number from 0 to 100, not '" + std::string{value} + "'"};
}

program::Picture draw(const std::vector<std::int32_t>& labels, const std::vector<std::uint8_t>& spins, int size) {
    program::Picture picture{size, size, std::vector<program::Colour>(labels.size())};
    for (std::size_t site = 0; site < labels.size(); ++site) {
        const program::Colour own = program::colour_of_label(labels[site]);
        const auto strong = static_cast<std::uint8_t>(128 + (own.red / 2));
        const auto weak = static_cast<std::uint8_t>(own.blue / 2);
        const auto green = static_cast<std::uint8_t>(own.green * 3 / 4);
        picture.pixels[site] =
            spins[site] != 0 ? program::Colour{strong, green, weak} : program::Colour{weak, green, strong};
    }
    return picture;
}

struct Measurements {
    ising::Bins energy;
    ising::Bins magnetisation;
};

template <sumac::Backend B>
Measurements measure(ising::Chain<B>& chain, const Settings& settings) {
    constexpr std::size_t most_in_flight = 64;
    Measurements found{ising::Bins{settings.sweeps}, ising::Bins{settings.sweeps}};
    program::Meter meter;
    std::deque<sumac::Future<ising::Totals>> in_flight;
    const std::int64_t all = settings.discard + settings.sweeps;
    for (std::int64_t queued = 0, read = 0; read < all;) {
        if (queued < all && in_flight.size() < most_in_flight && (in_flight.empty() || !in_flight.front().ready())) {
            in_flight.push_back(chain.sweep());
            ++queued;
            continue;
        }
        const auto [energy, spin] = in_flight.front().get();
        in_flight.pop_front();
        meter.show("sweep", ++read, all);
        if (read <= settings.discard) continue;
        found.energy.add(energy);
        found.magnetisation.add(std::abs(spin));
    }
    return found;
}

template <sumac::Backend B>
void simulate(sumac::Reducer<B>& reducer, const Settings& settings) {
    ising::Chain chain{reducer, settings.size, settings.beta, static_cast<std::uint64_t>(settings.seed)};
    const auto start = std::chrono::steady_clock::now();
    const auto [energy, magnetisation] = measure(chain, settings);
    reducer.synchronize();
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    if (settings.out) {
        program::write_png(*settings.out, draw(chain.labels().to_vector(), chain.spins().to_vector(), settings.size));
    }

    const auto sites = static_cast<double>(chain.spins().size());
    std::printf("backend %s\n", program::backend_name<B>);
    std::printf("energy %.17g %.17g\n", energy.mean() / sites, energy.error() / sites);
    std::printf("magnetisation %.17g %.17g\n", magnetisation.mean() / sites, magnetisation.error() / sites);
    if (std::fflush(stdout) == 0) {
        std::fprintf(stderr, "%" PRId64 " sweeps in %.3f ms\n", settings.discard + settings.sweeps, elapsed.count());
        if (!energy.is_sound() || !magnetisation.is_sound()) {
            std::fputs("ising: the bins are too short for the errors to be trusted; raise --sweeps\n", stderr);
        }
    }
}

void run(int argc, char** argv) {
    Settings settings;
    const auto line = program::parse(argc, argv,
                                     {program::integer_flag("size", 1, 32768, settings.size),
                                      {"beta", [&](std::string_view value) { settings.beta = parse_beta(value); }},
                                      program::integer_flag("sweeps", 2, INT32_MAX, settings.sweeps),
                                      program::integer_flag("discard", 0, INT32_MAX, settings.discard),
                                      program::integer_flag("seed", 0, INT64_MAX, settings.seed),
                                      {"out", [&](std::string_view path) { settings.out = path; }}});
    if (line.help) {
        std::printf("%s%s", usage, program::shared_flags_help);
        return;
    }
    if (!line.operands.empty()) throw program::UsageError{"there is no input, only options"};
    if (settings.out) program::require_png_writable(*settings.out);
    program::with_reducer(line, [&](auto& reducer) { simulate(reducer, settings); });
}

}  // namespace

int main(int argc, char** argv) {
    return program::run("ising", [&] { run(argc, argv); });
}
