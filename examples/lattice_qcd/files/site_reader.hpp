// Fetches the bytes of a rank's sites, in whatever order and volumes they are stored.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lattice_qcd/files/header.hpp"
#include "lattice_qcd/files/input.hpp"

namespace qcd {

/// A site's position counts through the volumes, one after another. Members throw `std::runtime_error`.
class SiteReader {
public:
    /// Reads the site lists, if there are any, and requires that they name each site of `part`.
    SiteReader(const Header& header, const Lattice& part);

    /// The `count` sites of the part from its site `first` on, in the order of the file. They last until the next call.
    std::span<const StoredSite> read(int first, int count);

private:
    void read_site_list(std::size_t volume, const SiteList& list);
    Input& open(std::size_t volume);

    const Header* header_;
    Lattice part_;
    std::vector<std::int64_t> starts_{0};  // the first position of each volume, and then the end
    std::vector<int> positions_;           // of the part's sites; empty for the natural order
    std::optional<Input> input_;
    std::vector<StoredSite> sites_;
    std::vector<char> bytes_;
};

}  // namespace qcd
