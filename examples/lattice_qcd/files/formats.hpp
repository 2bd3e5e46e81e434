// The readers of the two header formats. Each throws `std::runtime_error` with the cause of a refusal.
#pragma once

#include "lattice_qcd/files/header.hpp"
#include "lattice_qcd/files/input.hpp"

namespace qcd {

bool is_nersc(Input& input);
Header read_nersc_header(Input& input);

/// `input` must be a LIME file.
Header read_ildg_header(Input& input);

}  // namespace qcd
