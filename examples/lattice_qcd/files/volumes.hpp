// QIO's partfile and multifile formats, which spread a field over several LIME files.
#pragma once

#include <filesystem>
#include <vector>

#include "lattice_qcd/files/header.hpp"
#include "lattice_qcd/files/lime.hpp"

namespace qcd {

/// The volume at `path`, which has the records `site_list` and `data`, and then the others of its set. `header` gives
/// the lattice and the encoding. Throws `std::runtime_error` unless they have as many sites as the lattice.
std::vector<Volume> find_volumes(const std::filesystem::path& path, const LimeRecord& site_list, const LimeRecord& data,
                                 const Header& header);

}  // namespace qcd
