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
#include "lattice_qcd/generate.hpp"
#include "lattice_qcd/measure.hpp"
#include "lattice_qcd/pion.hpp"
#include "lattice_qcd/time_halo.hpp"

namespace {

constexpr const char* usage =
    "usage: lattice_qcd [FILE] [options]\n"
    "Measures the plaquette, link trace and Polyakov loop of an SU(3) gauge field.\n"
    "FILE is a NERSC, ILDG, SciDAC or MILC configuration. Without one, a seeded field is generated.\n"
    "Under mpirun, the ranks share out the time slices.\n\n"
    "  --lattice XxYxZxT                the extents of a file that states none, or of the generated field,\n"
    "                                   where the default is 16x16x16x32\n"
    "  --kappa K                        also solve for Wilson quarks with this hopping parameter,\n"
    "                                   and print the pion correlator\n"
    "  --max-iterations N               give up on a solve after so many; the default is 100000\n";

constexpr qcd::Lattice default_lattice{{16, 16, 16, 32}};
constexpr std::uint64_t seed = 1;

struct Quarks {
    std::optional<double> kappa;
    std::int64_t most_iterations = 0;  // none was given
};

double parse_kappa(std::string_view text) {
    const auto kappa = program::parse_number<double>(text);
    if (kappa && std::isfinite(*kappa)) return *kappa;
    throw program::UsageError{std::string{"--kappa takes a finite number, as in 0.12, not '"}.append(text) + "'"};
}

qcd::Lattice parse_lattice(std::string_view text) {
    const program::UsageError misspelt{std::string{"--lattice takes four extents, as in 8x8x8x16, not '"}.append(text) +
                                       "'"};
    std::array<std::int64_t, qcd::dimensions> extents{};
    if (std::ranges::count(text, 'x') != qcd::dimensions - 1) throw program::UsageError{misspelt};
    for (std::int64_t& extent : extents) {
        const std::size_t cross = text.find('x');
        const auto number = program::parse_number<std::int64_t>(text.substr(0, cross));
        if (!number) throw program::UsageError{misspelt};
        extent = *number;
        text.remove_prefix(cross + 1);
    }
    try {
        return qcd::Lattice::checked(extents);
    } catch (const std::runtime_error& error) {
        throw program::UsageError{error.what()};
    }
}

qcd::Lattice slab_of(const qcd::Lattice& whole, const program::Ranks& ranks) {
    const auto [first, count] = ranks.share(whole.extent[qcd::time_axis], "time slices");
    return whole.slab(first, count);
}

/// Measures `field`, holds the values against `file` if there is one, solves, and only then prints.
template <sumac::Backend B>
void report(sumac::Reducer<B>& reducer, program::Ranks& ranks, qcd::GaugeField field, const qcd::GaugeFile* file,
            const Quarks& quarks) {
    using Clock = std::chrono::steady_clock;
    using Milliseconds = std::chrono::duration<double, std::milli>;
    qcd::TimeHalo{reducer, ranks, field.lattice}.fill(field);
    reducer.synchronize();
    const Clock::time_point start = Clock::now();
    const qcd::Observables measured = qcd::measure(reducer, field.links(), ranks);
    const Milliseconds measuring = Clock::now() - start;
    if (file != nullptr) file->require_agreement(measured);
    std::optional<qcd::Pion> pion;
    if (quarks.kappa) {
        const std::int64_t most_iterations = quarks.most_iterations != 0 ? quarks.most_iterations : 100'000;
        pion = qcd::pion_correlator(reducer, {field.links(), *quarks.kappa}, most_iterations, ranks);
    }
    const Milliseconds solving = Clock::now() - start - measuring;

    if (!ranks.is_first()) return;
    const int* const extent = field.lattice.extent;
    const int t = field.lattice.whole_slices();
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
    ranks.announce();
    std::fprintf(stderr, "measured in %.3f ms, with no warm-up\n", measuring.count());
    if (pion) std::fprintf(stderr, "solved in %.3f ms\n", solving.count());
}

void report_file(const program::CommandLine& line, program::Ranks& ranks, const std::string& path,
                 const std::optional<qcd::Lattice>& lattice, const Quarks& quarks) {
    try {
        std::unique_ptr<qcd::GaugeFile> file;
        ranks.together([&] { file = std::make_unique<qcd::GaugeFile>(path, lattice); });
        const qcd::Lattice slab = slab_of(file->lattice(), ranks);
        program::with_reducer(line, ranks, [&](auto& reducer) {
            qcd::GaugeField field{reducer.backend(), slab};
            file->read(field, ranks);
            report(reducer, ranks, std::move(field), file.get(), quarks);
        });
    } catch (const sumac::RankError&) {
        throw;
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{path + ": " + error.what()};
    }
}

void lattice_qcd(int argc, char** argv, program::Ranks& ranks) {
    std::optional<qcd::Lattice> lattice;
    Quarks quarks;
    const auto line = program::parse(argc, argv,
                                     {{"lattice", [&](auto text) { lattice = parse_lattice(text); }},
                                      {"kappa", [&](auto text) { quarks.kappa = parse_kappa(text); }},
                                      program::integer_flag("max-iterations", 1, INT32_MAX, quarks.most_iterations)});
    if (line.help) {
        if (ranks.is_first()) std::printf("%s%s", usage, program::shared_flags_help);
    } else if (quarks.most_iterations != 0 && !quarks.kappa) {
        throw program::UsageError{"--max-iterations is for a solve, which needs --kappa"};
    } else if (line.operands.empty()) {
        const qcd::Lattice slab = slab_of(lattice.value_or(default_lattice), ranks);
        program::with_reducer(line, ranks, [&](auto& reducer) {
            report(reducer, ranks, qcd::generate(reducer, slab, seed), nullptr, quarks);
        });
    } else if (line.operands.size() > 1) {
        throw program::UsageError{"give one file at a time"};
    } else {
        report_file(line, ranks, line.operands.front(), lattice, quarks);
    }
}

}  // namespace

int main(int argc, char** argv) {
    return program::run_on_ranks("lattice_qcd", [&](program::Ranks& ranks) { lattice_qcd(argc, argv, ranks); });
}
