// The program: thresholds a PNG image, labels its clusters, and prints and draws them.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <optional>

#include <sumac/label.hpp>

#include "clusters/grey_image.hpp"
#include "clusters/threshold.hpp"
#include "common/picture.hpp"
#include "common/program.hpp"

namespace {

constexpr const char* usage =
    "usage: clusters PNG [options]\n"
    "Counts the clusters of set pixels. A pixel's grey value is its stored sample, or (r + g + b) / 3,\n"
    "and one whose alpha is 0 is never set. An image has up to 2^28 pixels, and up to 10^6 on a side.\n\n"
    "  --above T                        set the pixels whose grey value is above T; the default is --above 0\n"
    "  --below T                        set those below T instead\n"
    "  --connectivity 4|8               the neighbours of a pixel; the default is 8\n"
    "  --periodic                       join opposite edges\n"
    "  --out PNG                        draw each cluster in its own colour, on black\n";

struct Settings {
    std::optional<std::int32_t> above;
    std::optional<std::int32_t> below;
    sumac::LabelOptions<2> how{.connectivity = sumac::Connectivity::full, .sizes = true};
    std::optional<std::string> out;

    [[nodiscard]] clusters::Threshold threshold() const {
        return below ? clusters::Threshold{-1, *below} : clusters::Threshold{above.value_or(0)};
    }
};

program::Flag threshold_flag(const char* name, std::optional<std::int32_t>& grey) {
    return {name, [name, &grey](std::string_view value) { grey = program::parse_integer(name, value, -1, 65536); }};
}

sumac::Connectivity parse_connectivity(std::string_view value) {
    if (value == "4") return sumac::Connectivity::faces;
    if (value == "8") return sumac::Connectivity::full;
    throw program::UsageError{"--connectivity takes 4 or 8, not '" + std::string{value} + "'"};
}

template <sumac::Backend B>
void find_clusters(sumac::Reducer<B>& reducer, const std::string& path, const Settings& settings) {
    clusters::GreyImage image = clusters::read_png(path);
    const sumac::Buffer greys{reducer.backend(), std::exchange(image.pixels, {})};
    sumac::Buffer<bool> mask{reducer.backend(), greys.size()};
    sumac::Buffer<std::int32_t> labels{reducer.backend(), greys.size()};
    const auto sums = clusters::apply_threshold(reducer, greys, settings.threshold(), mask);
    const sumac::Census census = sumac::label(reducer, cuda::std::mdspan{mask.data(), image.height, image.width},
                                              cuda::std::mdspan{labels.data(), image.height, image.width}, settings.how)
                                     .get();
    const auto [solid_pixels, solid_grey_sum] = sums.get();
    if (settings.out) {
        program::Picture picture{image.width, image.height, std::vector<program::Colour>(labels.size())};
        std::ranges::transform(labels.to_vector(), picture.pixels.begin(), program::colour_of_label);
        program::write_png(*settings.out, picture);
    }

    if (settings.above >= image.white || settings.below > image.white + 1) {
        std::fprintf(stderr, "clusters: note that this file's grey values only run from 0 to %d\n", image.white);
    }
    std::printf("backend %s\n", program::backend_name<B>);
    std::printf("count %" PRId64 "\n", census.count);
    std::printf("largest %" PRId64 "\n", census.largest);
    std::printf("set_pixels %" PRId64 "\n", census.set_sites);
    std::printf("solid_pixels %" PRId64 "\n", solid_pixels);
    std::printf("solid_grey_sum %" PRId64 "\n", solid_grey_sum);
}

void run(int argc, char** argv) {
    Settings settings;
    const auto line = program::parse(
        argc, argv,
        {threshold_flag("above", settings.above),
         threshold_flag("below", settings.below),
         {"connectivity", [&](std::string_view value) { settings.how.connectivity = parse_connectivity(value); }},
         {"periodic", [&](std::string_view /*none*/) { settings.how.periodic = true; }, false},
         {"out", [&](std::string_view path) { settings.out = path; }}});
    if (line.help) {
        std::printf("%s%s", usage, program::shared_flags_help);
        return;
    }
    if (line.operands.size() != 1) throw program::UsageError{"name one PNG file"};
    if (settings.above && settings.below) throw program::UsageError{"give --above or --below, not both"};
    if (settings.out) {
        if (std::error_code absent; std::filesystem::equivalent(line.operands[0], *settings.out, absent)) {
            throw program::UsageError{"--out would overwrite the input"};
        }
        program::require_png_writable(*settings.out);
    }
    program::with_reducer(line, [&](auto& reducer) { find_clusters(reducer, line.operands[0], settings); });
}

}  // namespace

int main(int argc, char** argv) {
    return program::run("clusters", [&] { run(argc, argv); });
}
