// Inverts site lists, and reads each run of consecutive positions at once.
#include "lattice_qcd/files/site_reader.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace qcd {

SiteReader::SiteReader(const Header& header, const Lattice& part) : header_{&header}, part_{part} {
    constexpr int unlisted = -1;
    for (const Volume& volume : header.volumes)
        starts_.push_back(starts_.back() + (volume.bytes / header.site_bytes()));
    for (std::size_t volume = 0; volume < header.volumes.size(); ++volume) {
        if (const std::optional<SiteList>& list = header.volumes[volume].site_list) {
            positions_.resize(part.sites(), unlisted);
            read_site_list(volume, *list);
        }
    }
    // There are as many entries as sites, so a list that repeats one site lacks another.
    if (const auto gap = std::ranges::find(positions_, unlisted); gap != positions_.end()) {
        const int site = part.whole_site(static_cast<int>(gap - positions_.begin()));
        throw std::runtime_error{"the site list lacks site " + std::to_string(site)};
    }
}

void SiteReader::read_site_list(std::size_t volume, const SiteList& list) {
    constexpr std::int64_t batch = 1 << 16;
    const std::int64_t entries = starts_[volume + 1] - starts_[volume];
    const std::int64_t sites = header_->lattice.sites();
    for (std::int64_t done = 0; done < entries; done += batch) {
        const std::int64_t count = std::min(batch, entries - done);
        const std::string bytes =
            open(volume).read_some(list.offset + (done * list.entry_bytes), count * list.entry_bytes);
        for (std::int64_t i = 0; i < count; ++i) {
            const char* const entry = &bytes[i * list.entry_bytes];
            const std::int64_t site = list.entry_bytes == sizeof(std::uint32_t)
                                          ? decode<std::uint32_t>(entry, header_->order)
                                          : decode<std::int64_t>(entry, header_->order);
            if (site < 0 || site >= sites) {
                throw std::runtime_error{"the site list names site " + std::to_string(site) + ", and the lattice has " +
                                         std::to_string(sites)};
            }
            if (const auto own = part_.own_site(static_cast<int>(site)))
                positions_[*own] = static_cast<int>(starts_[volume] + done + i);
        }
    }
}

Input& SiteReader::open(std::size_t volume) {
    const std::filesystem::path& path = header_->volumes[volume].path;
    return input_ && input_->path() == path ? *input_ : input_.emplace(path);
}

std::span<const StoredSite> SiteReader::read(int first, int count) {
    const std::int64_t site_bytes = header_->site_bytes();
    sites_.clear();
    for (int own = first; own < first + count; ++own) {
        const int number = part_.whole_site(own);
        sites_.push_back({number, own, positions_.empty() ? number : positions_[own], {}, header_->order});
    }
    if (!positions_.empty()) std::ranges::sort(sites_, {}, &StoredSite::position);
    bytes_.resize(count * site_bytes);
    for (int i = 0; i < count; ++i) sites_[i].bytes = std::span{bytes_}.subspan(i * site_bytes, site_bytes);

    for (int i = 0; i < count;) {
        const int start = sites_[i].position;
        const auto volume = std::ranges::upper_bound(starts_, start) - starts_.begin() - 1;
        int run = 1;
        while (i + run < count && sites_[i + run].position == start + run && start + run < starts_[volume + 1]) ++run;
        open(volume).read(header_->volumes[volume].offset + ((start - starts_[volume]) * site_bytes),
                          std::span{bytes_}.subspan(i * site_bytes, run * site_bytes));
        i += run;
    }
    return sites_;
}

}  // namespace qcd
