// The small XML documents inside LIME records.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "lattice_qcd/files/input.hpp"
#include "lattice_qcd/files/lime.hpp"

namespace qcd {

/// The text of each child of a record's root element. Its members throw `std::runtime_error`.
class XmlFields {
public:
    XmlFields(Input& input, const LimeRecord& record);

    [[nodiscard]] std::optional<std::string> find(const std::string& name) const;
    [[nodiscard]] std::string require(const std::string& name) const;

private:
    std::string type_;
    std::multimap<std::string, std::string> values_;
};

}  // namespace qcd
