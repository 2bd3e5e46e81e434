// The readers of each format's header. They throw `std::runtime_error` with the cause of a refusal.
#pragma once

#include <optional>

#include "lattice_qcd/files/header.hpp"
#include "lattice_qcd/files/input.hpp"

namespace qcd {

bool is_nersc(Input& input);
Header read_nersc_header(Input& input);

bool is_milc(Input& input);
Header read_milc_header(Input& input);

/// For ILDG, SciDAC, or a payload record alone. `given` is the lattice to use if the file states none.
Header read_lime_header(Input& input, const std::optional<Lattice>& given);

}  // namespace qcd
