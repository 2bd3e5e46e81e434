// The records of a LIME container.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lattice_qcd/files/input.hpp"

namespace qcd {

struct LimeRecord {
    std::string type;
    std::int64_t offset;  // of its body
    std::int64_t bytes;

    [[nodiscard]] bool is_payload() const { return type.ends_with("-binary-data"); }

    /// Where the next record starts.
    [[nodiscard]] std::int64_t end() const { return offset + ((bytes + 7) / 8 * 8); }
};

bool is_lime(Input& input);

/// Throws `std::runtime_error` unless the whole file is a chain of records, each with all of its body.
std::vector<LimeRecord> read_lime_records(Input& input);

/// The record of this type, if there is one. Throws `std::runtime_error` if there are more.
std::optional<LimeRecord> find_only(const std::vector<LimeRecord>& records, std::string_view type);

}  // namespace qcd
