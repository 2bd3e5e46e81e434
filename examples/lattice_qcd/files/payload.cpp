// Checks a payload's size, and decodes its sites.
#include "lattice_qcd/files/payload.hpp"

#include <cmath>
#include <stdexcept>
#include <vector>

#include "lattice_qcd/files/input.hpp"
#include "lattice_qcd/files/site_reader.hpp"

namespace qcd {
namespace {

using SiteLinks = std::array<Matrix, dimensions>;

template <class Number>
SiteLinks decode_as(const Header& header, const char* bytes) {
    const auto next = [&] {
        const auto number = decode<Number>(bytes, header.order);
        bytes += sizeof(Number);
        return number;
    };
    SiteLinks links{};
    for (Matrix& link : links) {
        for (int row = 0; row < header.rows; ++row) {
            for (Complex& element : link.element[row]) element = {next(), next()};
        }
        if (header.rows < colours) complete_third_row(link);
    }
    return links;
}

SiteLinks decode_site(const Header& header, const char* bytes) {
    return header.number_bytes == sizeof(float) ? decode_as<float>(header, bytes) : decode_as<double>(header, bytes);
}

bool is_finite(const Matrix& link) {
    bool finite = true;
    for (const auto& row : link.element) {
        for (const Complex z : row) finite = finite && std::isfinite(z.real) && std::isfinite(z.imag);
    }
    return finite;
}

}  // namespace

void require_payload_size(const Header& header) {
    const std::int64_t needed = header.site_bytes() * header.lattice.sites();
    std::int64_t present = 0;
    for (const Volume& volume : header.volumes) present += volume.bytes;
    if (present < needed) {
        throw std::runtime_error{"the payload ends after " + std::to_string(present) + " of " + std::to_string(needed) +
                                 " bytes"};
    }
    if (present > needed) {
        throw std::runtime_error{"the payload has " + std::to_string(present) + " bytes, and the header describes " +
                                 std::to_string(needed)};
    }
}

bool most_rows_within(const Header& header, double least, double most) {
    const Volume& volume = header.volumes.front();
    Input input{volume.path};
    const std::int64_t sites = volume.bytes / header.site_bytes();
    const std::int64_t samples = std::min<std::int64_t>(sites, 16);
    std::int64_t within = 0;
    for (std::int64_t sample = 0; sample < samples; ++sample) {
        const std::int64_t offset = volume.offset + (sample * sites / samples * header.site_bytes());
        for (const Matrix& link : decode_site(header, input.read_some(offset, header.site_bytes()).data())) {
            for (const auto& row : std::span{link.element}.first(header.rows)) {
                double square = 0;
                for (const Complex z : row) square += (z.real * z.real) + (z.imag * z.imag);
                within += square >= least && square <= most ? 1 : 0;
            }
        }
    }
    return 2 * within > samples * dimensions * header.rows;
}

PartSummary read_part(const Header& header, GaugeField& field) {
    const int own_sites = field.lattice.sites();
    const int batch_sites = std::min<int>(128 * Tile::sites, own_sites);
    SiteReader reader{header, field.lattice};
    std::vector<Tile> batch(Tile::count_for(batch_sites));
    PartSummary summary;

    for (int done = 0; done < own_sites; done += batch_sites) {
        const int sites = std::min(batch_sites, own_sites - done);
        for (const StoredSite& site : reader.read(done, sites)) {
            if (header.checksum) summary.sums = header.checksum->join(summary.sums, header.checksum->term(site));
            const SiteLinks links = decode_site(header, site.bytes.data());
            for (int axis = 0; axis < dimensions; ++axis) store_link(batch.data(), site.own - done, axis, links[axis]);
            if (!std::ranges::all_of(links, is_finite))
                summary.not_finite = std::min(site.number, summary.not_finite.value_or(site.number));
        }
        field.tiles.copy_from(std::span{batch}.first(Tile::count_for(sites)), done / Tile::sites);
    }
    return summary;
}

}  // namespace qcd
