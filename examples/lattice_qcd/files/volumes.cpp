// Finds the volumes of a set by their names. Each has a site list, and a payload record for each field.
#include "lattice_qcd/files/volumes.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "common/parse.hpp"

namespace qcd {
namespace {

namespace fs = std::filesystem;

/// Whether `name` is `stem`, "vol" and a number.
bool is_numbered(std::string_view name, const std::string& stem) {
    const std::string start = stem + "vol";
    return name.starts_with(start) && program::parse_number<unsigned>(name.substr(start.size()));
}

/// QIO names them NAME.volNNNN or volNNNN/NAME, by the node that writes each. The numbers can have gaps.
std::vector<fs::path> other_volume_paths(const fs::path& first) {
    const fs::path path = fs::absolute(first).lexically_normal();
    const std::string stem = path.stem().string() + ".";
    const bool in_folders = !is_numbered(path.filename().string(), stem);
    const fs::path numbered = in_folders ? path.parent_path() : path;
    std::vector<fs::path> paths;
    if (in_folders && !is_numbered(numbered.filename().string(), "")) return paths;
    for (const fs::path& other : fs::directory_iterator{numbered.parent_path()}) {
        if (other == numbered || !is_numbered(other.filename().string(), in_folders ? "" : stem)) continue;
        const fs::path file = in_folders ? other / path.filename() : other;
        if (fs::exists(file)) paths.push_back(file);
    }
    std::ranges::sort(paths);
    return paths;
}

/// Only the first volume describes the fields. In the others, the links are the one payload of the right size.
Volume read_other_volume(const fs::path& path, int entry_bytes, std::int64_t site_bytes) {
    Input input{path};
    const std::vector<LimeRecord> records = read_lime_records(input);
    const auto site_list = find_only(records, "scidac-sitelist");
    if (!site_list) throw std::runtime_error{"there is no scidac-sitelist record"};
    const std::int64_t sites = site_list->bytes / entry_bytes;
    const auto fits = [&](const LimeRecord& record) {
        return record.is_payload() && record.bytes % site_bytes == 0 && record.bytes / site_bytes == sites;
    };
    if (const auto count = std::ranges::count_if(records, fits); count != 1) {
        throw std::runtime_error{std::to_string(count) + " payload records have the size of its " +
                                 std::to_string(sites) + " sites, and one should"};
    }
    const LimeRecord& data = *std::ranges::find_if(records, fits);
    return {path, data.offset, data.bytes, SiteList{site_list->offset, entry_bytes}};
}

}  // namespace

std::vector<Volume> find_volumes(const fs::path& path, const LimeRecord& site_list, const LimeRecord& data,
                                 const Header& header) {
    std::int64_t sites = data.bytes / header.site_bytes();
    const int entry_bytes = site_list.bytes == 8 * sites ? 8 : 4;
    if (data.bytes % header.site_bytes() != 0 || site_list.bytes != entry_bytes * sites) {
        throw std::runtime_error{"the site list of " + std::to_string(site_list.bytes) +
                                 " bytes does not fit the payload of " + std::to_string(data.bytes)};
    }
    std::vector<Volume> volumes{{path, data.offset, data.bytes, SiteList{site_list.offset, entry_bytes}}};
    if (sites < header.lattice.sites()) {
        for (const fs::path& other : other_volume_paths(path)) {
            try {
                volumes.push_back(read_other_volume(other, entry_bytes, header.site_bytes()));
            } catch (const std::runtime_error& error) {
                throw std::runtime_error{"in the volume " + other.string() + ": " + error.what()};
            }
            sites += volumes.back().bytes / header.site_bytes();
        }
    }
    if (sites == header.lattice.sites()) return volumes;
    throw std::runtime_error{"the lattice has " + std::to_string(header.lattice.sites()) + " sites, and the " +
                             std::to_string(volumes.size()) + " partfile or multifile volume(s) found here hold " +
                             std::to_string(sites)};
}

}  // namespace qcd
