// The program: reads or generates a gauge field, measures it, solves on it, and prints the values.
#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <memory>
#include <optional>

#include "common/parse.hpp"
#include "common/ranks.hpp"
#include "lattice_qcd/files/gauge_file.hpp"
#include "lattice_qcd/gauge_halo.hpp"
#include "lattice_qcd/generate.hpp"
#include "lattice_qcd/measure.hpp"
#include "lattice_qcd/pion.hpp"
#include "lattice_qcd/rank_grid.hpp"

namespace {

constexpr const char* usage =
    "usage: lattice_qcd [FILE] [options]\n"
    "Measures the plaquette, link trace and Polyakov loop of an SU(3) gauge field.\n"
    "FILE is a NERSC, ILDG, SciDAC or MILC configuration. Without one, a seeded field is generated.\n"
    "Under mpirun, each rank takes a box of the lattice.\n\n"
    "  --lattice XxYxZxT                the extents of a file that states none, or of the generated field,\n"
    "                                   where the default is 16x16x16x32\n"
    "  --kappa K                        also solve for Wilson quarks with this hopping parameter,\n"
    "                                   and print the pion correlator\n"
    "  --max-iterations N               give up on a solve after so many; the default is 100000\n"
    "  --sources N                      solve for at most so many of the 12 sources at a time;\n"
    "                                   the default is as many as memory holds\n"
    "  --grid XxYxZxT                   the ranks along each axis; the default has the smallest halos\n";

constexpr qcd::Lattice default_lattice{{16, 16, 16, 32}};
constexpr std::uint64_t seed = 1;

struct Settings {
    std::optional<qcd::Lattice> lattice;
    std::optional<double> kappa;
    std::int64_t most_iterations = 0;  // none was given
    int most_sources = 0;
    std::optional<qcd::RankGrid> grid;
    program::Transport transport = program::Transport::mpi;

    [[nodiscard]] qcd::RankGrid grid_for(const qcd::Lattice& whole, program::Ranks& ranks) const {
        return grid ? *grid : qcd::RankGrid::best_for(whole, ranks);
    }
};

double parse_kappa(std::string_view text) {
    const auto kappa = program::parse_number<double>(text);
    if (kappa && std::isfinite(*kappa)) return *kappa;
    throw program::UsageError{std::string{"--kappa takes a finite number, as in 0.12, not '"}.append(text) + "'"};
}

/// The four numbers of XxYxZxT, if `text` is spelt so.
std::optional<qcd::Extents> parse_extents(std::string_view text) {
    qcd::Extents extents{};
    if (std::ranges::count(text, 'x') != qcd::dimensions - 1) return std::nullopt;
    for (std::int64_t& extent : extents) {
        const std::size_t cross = text.find('x');
        const auto number = program::parse_number<std::int64_t>(text.substr(0, cross));
        if (!number) return std::nullopt;
        extent = *number;
        text.remove_prefix(cross + 1);
    }
    return extents;
}

qcd::Lattice parse_lattice(std::string_view text) {
    const auto extents = parse_extents(text);
    if (!extents)
        throw program::UsageError{std::string{"--lattice takes four extents, as in 8x8x8x16, not '"}.append(text) +
                                  "'"};
    try {
        return qcd::Lattice::checked(*extents);
    } catch (const std::runtime_error& error) {
        throw program::UsageError{error.what()};
    }
}

qcd::RankGrid parse_grid(std::string_view text, program::Ranks& ranks) {
    const auto counts = parse_extents(text);
    if (!counts || std::ranges::min(*counts) < 1) {
        throw program::UsageError{
            std::string{"--grid takes the ranks along the four axes, as in 1x1x2x4, not '"}.append(text) + "'"};
    }
    try {
        return {ranks, *counts};
    } catch (const std::runtime_error& error) {
        throw program::UsageError{error.what()};
    }
}

/// Measures `field`, holds the values against `file` if there is one, solves, and only then prints.
template <sumac::Backend B>
void report(sumac::Reducer<B>& reducer, const qcd::RankGrid& grid, qcd::GaugeField field, const qcd::GaugeFile* file,
            const Settings& settings) {
    using Clock = std::chrono::steady_clock;
    using Milliseconds = std::chrono::duration<double, std::milli>;
    qcd::fill_ghosts(reducer, grid, field);
    reducer.synchronize();
    const Clock::time_point start = Clock::now();
    const qcd::Observables measured = qcd::measure(reducer, field.links(), grid);
    const Milliseconds measuring = Clock::now() - start;
    if (file != nullptr) file->require_agreement(measured);
    std::optional<qcd::Pion> pion;
    if (settings.kappa) {
        qcd::SolveLimits limits;
        if (settings.most_iterations != 0) limits.iterations = settings.most_iterations;
        if (settings.most_sources != 0) limits.sources = settings.most_sources;
        pion = qcd::pion_correlator(reducer, {field.links(), *settings.kappa}, limits, grid);
    }
    const Milliseconds solving = Clock::now() - start - measuring;

    if (!grid.ranks().is_first()) return;
    const qcd::Lattice whole = field.lattice.whole();
    const int* const extent = whole.extent;
    const int t = extent[qcd::time_axis];
    std::printf("backend %s\n", program::backend_name<B>);
    std::printf("lattice %d %d %d %d\n", extent[0], extent[1], extent[2], t);
    std::printf("checksum %s\n", file != nullptr && file->has_checksum() ? "ok" : "absent");
    std::printf("plaquette %.17g\n", measured.plaquette);
    std::printf("plaquette_spatial %.17g\n", measured.plaquette_spatial);
    std::printf("plaquette_temporal %.17g\n", measured.plaquette_temporal);
    std::printf("link_trace %.17g\n", measured.link_trace);
    std::printf("polyakov %.17g %.17g\n", measured.polyakov.real(), measured.polyakov.imag());
    if (pion) {
        for (int slice = 0; slice < t; ++slice) std::printf("pion %d %.17g\n", slice, pion->correlator[slice]);
        std::printf("iterations %" PRId64 "\n", pion->iterations);
    }
    if (std::fflush(stdout) != 0) return;
    grid.ranks().announce();
    if (field.lattice.is_split()) std::fprintf(stderr, "in a grid of %s\n", grid.shape().name().c_str());
    std::fprintf(stderr, "measured in %.3f ms, with no warm-up\n", measuring.count());
    if (!pion) return;
    std::fprintf(stderr, "solved in %.3f ms, %d of the sources at a time\n", solving.count(), pion->at_a_time);
    if (pion->in_double != 0) std::fprintf(stderr, "%d of the sources needed double precision\n", pion->in_double);
}

void report_file(const program::CommandLine& line, program::Ranks& ranks, const std::string& path,
                 const Settings& settings) {
    try {
        std::unique_ptr<qcd::GaugeFile> file;
        ranks.together([&] { file = std::make_unique<qcd::GaugeFile>(path, settings.lattice); });
        const qcd::RankGrid grid = settings.grid_for(file->lattice(), ranks);
        const qcd::Lattice part = grid.part_of(file->lattice());
        program::with_reducer(line, ranks, settings.transport, [&](auto& reducer) {
            qcd::GaugeField field{reducer.backend(), part};
            file->read(field, ranks);
            report(reducer, grid, std::move(field), file.get(), settings);
        });
    } catch (const sumac::RankError&) {
        throw;
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{path + ": " + error.what()};
    }
}

void lattice_qcd(int argc, char** argv, program::Ranks& ranks) {
    Settings settings;
    const auto line = program::parse(argc, argv,
                                     {{"lattice", [&](auto text) { settings.lattice = parse_lattice(text); }},
                                      {"kappa", [&](auto text) { settings.kappa = parse_kappa(text); }},
                                      {"grid", [&](auto text) { settings.grid = parse_grid(text, ranks); }},
                                      program::transport_flag(settings.transport),
                                      program::integer_flag("sources", 1, qcd::sources, settings.most_sources),
                                      program::integer_flag("max-iterations", 1, INT32_MAX, settings.most_iterations)});
    if (line.help) {
        if (ranks.is_first()) std::printf("%s%s%s", usage, program::transport_flag_help, program::shared_flags_help);
    } else if (settings.most_iterations != 0 && !settings.kappa) {
        throw program::UsageError{"--max-iterations is for a solve, which needs --kappa"};
    } else if (settings.most_sources != 0 && !settings.kappa) {
        throw program::UsageError{"--sources is for a solve, which needs --kappa"};
    } else if (line.operands.empty()) {
        const qcd::Lattice whole = settings.lattice.value_or(default_lattice);
        const qcd::RankGrid grid = settings.grid_for(whole, ranks);
        const qcd::Lattice part = grid.part_of(whole);
        program::with_reducer(line, ranks, settings.transport, [&](auto& reducer) {
            report(reducer, grid, qcd::generate(reducer, part, seed), nullptr, settings);
        });
    } else if (line.operands.size() > 1) {
        throw program::UsageError{"give one file at a time"};
    } else {
        report_file(line, ranks, line.operands.front(), settings);
    }
}

}  // namespace

int main(int argc, char** argv) {
    return program::run_on_ranks("lattice_qcd", [&](program::Ranks& ranks) { lattice_qcd(argc, argv, ranks); });
}
