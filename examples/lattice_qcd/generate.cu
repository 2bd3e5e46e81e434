// Draws each link or spinor of a generated field where it will live.
#include "lattice_qcd/generate.hpp"

#include <sumac/sumac.hpp>

#include "common/random.hpp"

namespace qcd {
namespace {

using Row = Complex[colours];

SUMAC_HOST_DEVICE Complex inner(const Row& a, const Row& b) {
    Complex sum{0, 0};
    for (int i = 0; i < colours; ++i) sum = multiply_add(conjugate(a[i]), b[i], sum);
    return sum;
}

SUMAC_HOST_DEVICE void normalise(Row& row) {
    const double length = ::sqrt(inner(row, row).real);
    for (Complex& z : row) z = {z.real / length, z.imag / length};
}

struct DrawLink {
    // It puts the plaquette near 0.6, as in real ensembles, and is too small to make the two rows parallel.
    static constexpr double spread = 0.375;

    Tile* tiles;
    Lattice lattice;
    int whole_sites;
    std::uint64_t seed;

    SUMAC_HOST_DEVICE void operator()(std::int64_t index) const {
        const auto site = static_cast<int>(index % lattice.sites());
        const std::int64_t axis = index / lattice.sites();
        Matrix link;
        std::uint64_t draw = ((axis * whole_sites) + lattice.whole_site(site)) * 2 * colours * 2;
        for (int i = 0; i < 2; ++i) {
            for (int j = 0; j < colours; ++j, draw += 2) {
                link.element[i][j] = {::fma(spread, program::uniform(seed, draw), i == j ? 1.0 : 0.0),
                                      spread * program::uniform(seed, draw + 1)};
            }
        }
        Row& first = link.element[0];
        Row& second = link.element[1];
        normalise(first);
        const Complex shadow = inner(first, second);
        for (int j = 0; j < colours; ++j) second[j] = multiply_add(-shadow, first[j], second[j]);
        normalise(second);
        complete_third_row(link);
        store_link(tiles, site, static_cast<int>(axis), link);
    }
};

struct DrawSpinor {
    ComplexOf<float>* field;
    Lattice lattice;
    Parity parity;
    std::uint64_t seed;

    SUMAC_HOST_DEVICE void operator()(std::int64_t index) const {
        const std::uint64_t site = lattice.whole_site(lattice.site_at(static_cast<int>(index), parity));
        for (int k = 0; k < components; ++k) {
            const std::uint64_t draw = 2 * ((site * components) + k);
            component(field, index, k) = {static_cast<float>(program::uniform(seed, draw)),
                                          static_cast<float>(program::uniform(seed, draw + 1))};
        }
    }
};

}  // namespace

template <sumac::Backend B>
QuarkField<float> generate_quarks(sumac::Reducer<B>& reducer, const Lattice& lattice, Parity parity,
                                  std::uint64_t seed) {
    QuarkField<float> field{reducer.backend(), elements_in_field(lattice, parity)};
    sumac::for_each(reducer, lattice.sites(parity), DrawSpinor{field.data(), lattice, parity, seed});
    return field;
}

template <sumac::Backend B>
GaugeField generate(sumac::Reducer<B>& reducer, const Lattice& lattice, std::uint64_t seed) {
    GaugeField field{reducer.backend(), lattice};
    sumac::for_each(reducer, std::int64_t{dimensions} * lattice.sites(),
                    DrawLink{field.tiles.data(), lattice, lattice.whole().sites(), seed});
    return field;
}

template GaugeField generate(sumac::Reducer<sumac::Cpu>&, const Lattice&, std::uint64_t);
template QuarkField<float> generate_quarks(sumac::Reducer<sumac::Cpu>&, const Lattice&, Parity, std::uint64_t);
#ifdef SUMAC_WITH_CUDA
template GaugeField generate(sumac::Reducer<sumac::Cuda>&, const Lattice&, std::uint64_t);
template QuarkField<float> generate_quarks(sumac::Reducer<sumac::Cuda>&, const Lattice&, Parity, std::uint64_t);
#endif

}  // namespace qcd
