// The records of a LIME container.
#pragma once

#include <cstdint>
#include <string>

#include "lattice_qcd/files/input.hpp"

namespace qcd {

struct LimeRecord {
    std::string type;
    std::int64_t offset;  // of its body
    std::int64_t bytes;

    /// Where the next record starts.
    [[nodiscard]] std::int64_t end() const { return offset + ((bytes + 7) / 8 * 8); }
};

bool is_lime(Input& input);

/// The record that starts at `offset`. Throws `std::runtime_error` unless there is one, with all of its body.
LimeRecord read_lime_record(Input& input, std::int64_t offset);

}  // namespace qcd
