// The program: reads or generates a gauge field, measures it, and prints the values.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>

#include "common/parse.hpp"
#include "common/program.hpp"
#include "lattice_qcd/files/gauge_file.hpp"
#include "lattice_qcd/generate.hpp"
#include "lattice_qcd/measure.hpp"

namespace {

constexpr const char* usage =
    "usage: lattice_qcd [FILE] [options]\n"
    "Measures the plaquette, link trace and Polyakov loop of an SU(3) gauge field.\n"
    "FILE is a NERSC or ILDG configuration. Without one, a seeded field is generated.\n\n"
    "  --lattice XxYxZxT                the generated field's extents; the default is 16x16x16x32\n";

constexpr qcd::Lattice default_lattice{{16, 16, 16, 32}};
constexpr std::uint64_t seed = 1;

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

/// Measures `field`, holds the values against `file` if there is one, and only then prints them.
template <sumac::Backend B>
void report(sumac::Reducer<B>& reducer, const qcd::GaugeField& field, const qcd::GaugeFile* file) {
    reducer.synchronize();
    const auto start = std::chrono::steady_clock::now();
    const qcd::Observables measured = qcd::measure(reducer, field.links());
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    if (file != nullptr) file->require_agreement(measured);

    const auto [x, y, z, t] = field.lattice.extent;
    std::printf("backend %s\n", program::backend_name<B>);
    std::printf("lattice %d %d %d %d\n", x, y, z, t);
    std::printf("checksum %s\n", file != nullptr && file->has_checksum() ? "ok" : "absent");
    std::printf("plaquette %.17g\n", measured.plaquette);
    std::printf("plaquette_spatial %.17g\n", measured.plaquette_spatial);
    std::printf("plaquette_temporal %.17g\n", measured.plaquette_temporal);
    std::printf("link_trace %.17g\n", measured.link_trace);
    std::printf("polyakov %.17g %.17g\n", measured.polyakov.real(), measured.polyakov.imag());
    if (std::fflush(stdout) == 0) std::fprintf(stderr, "measured in %.3f ms, with no warm-up\n", elapsed.count());
}

void report_file(const program::CommandLine& line, const std::string& path) {
    try {
        qcd::GaugeFile file{path};
        program::with_reducer(line, [&](auto& reducer) { report(reducer, file.read(reducer.backend()), &file); });
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{path + ": " + error.what()};
    }
}

void lattice_qcd(int argc, char** argv) {
    std::optional<qcd::Lattice> lattice;
    const auto line = program::parse(argc, argv, {{"lattice", [&](auto text) { lattice = parse_lattice(text); }}});
    if (line.help) {
        std::printf("%s%s", usage, program::shared_flags_help);
    } else if (line.operands.empty()) {
        program::with_reducer(line, [&](auto& reducer) {
            report(reducer, qcd::generate(reducer, lattice.value_or(default_lattice), seed), nullptr);
        });
    } else if (line.operands.size() > 1) {
        throw program::UsageError{"give one file at a time"};
    } else if (lattice) {
        throw program::UsageError{"--lattice is for a generated field, and a file has its own extents"};
    } else {
        report_file(line, line.operands.front());
    }
}

}  // namespace

int main(int argc, char** argv) {
    return program::run("lattice_qcd", [&] { lattice_qcd(argc, argv); });
}
