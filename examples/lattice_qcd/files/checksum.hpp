// The checksums of a payload. Each joins a term for every site, in any order, so ranks can share the work.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace qcd {

/// One site's links, as the file has them.
struct StoredSite {
    int number;    // on the whole lattice
    int own;       // on the rank's part
    int position;  // in the payload
    std::span<const char> bytes;
    std::endian order;
};

struct Checksum {
    /// A format with one sum leaves the second at 0.
    using Sums = std::array<std::uint32_t, 2>;

    Sums (*term)(const StoredSite& site);
    Sums (*join)(Sums a, Sums b);
    std::array<const char*, 2> names;
    Sums stated;

    /// Throws `std::runtime_error` unless the sums of the payload's `parts` join to give the stated ones.
    void verify(std::span<const Sums> parts) const;
};

/// The term and the join that SciDAC and MILC share: a word is rotated left by its index modulo 29 and modulo 31, and
/// the results are joined by XOR.
inline Checksum::Sums rotated(std::uint32_t word, std::int64_t index) {
    return {std::rotl(word, static_cast<int>(index % 29)), std::rotl(word, static_cast<int>(index % 31))};
}

inline Checksum::Sums join_by_xor(Checksum::Sums a, Checksum::Sums b) {
    return {a[0] ^ b[0], a[1] ^ b[1]};
}

}  // namespace qcd
