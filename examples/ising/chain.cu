// A sweep in three calls: draw the bonds and measure, label the clusters, and give each a new spin.
#include "ising/chain.hpp"

#include <sumac/sumac.hpp>

#include "common/random.hpp"

namespace ising {
namespace {

/// e^-x for x from 0 to 200, to about 1e-13. libm's last bit differs between machines, and so might a bond.
double decay(double x) {
    constexpr int halvings = 10;
    double value = 1;
    for (int k = 16; k > 0; --k) value = 1 - (value * x / (1U << halvings) / k);
    for (int k = 0; k < halvings; ++k) value *= value;
    return value;
}

/// Output `index` of SplitMix64 from the state `key`.
SUMAC_HOST_DEVICE std::uint64_t draw(std::uint64_t key, std::uint64_t index) {
    return program::splitmix64(key + (index * 0x9e37'79b9'7f4a'7c15U));
}

struct DrawBonds {
    const std::uint8_t* spins;
    std::uint8_t* bonds;
    std::uint32_t size;
    std::uint64_t odds;
    std::uint64_t key;

    SUMAC_HOST_DEVICE Totals operator()(std::int64_t index) const {
        const auto site = static_cast<std::uint32_t>(index);
        const std::uint32_t below = site + size < size * size ? site + size : site % size;
        const std::uint32_t right = (site % size) + 1 < size ? site + 1 : site + 1 - size;
        const int like_below = spins[below] == spins[site] ? 1 : 0;
        const int like_right = spins[right] == spins[site] ? 1 : 0;
        const std::uint64_t random = draw(key, site);
        bonds[site] = (random >> 32U < odds ? like_below : 0) + ((random & UINT32_MAX) < odds ? 2 * like_right : 0);
        const int energy = 2 - (2 * (like_below + like_right));
        const int spin = (2 * spins[site]) - 1;
        return {energy, spin};
    }
};

struct DrawSpins {
    const std::int32_t* labels;
    std::uint8_t* spins;
    std::uint64_t key;

    SUMAC_HOST_DEVICE void operator()(std::int64_t site) const { spins[site] = draw(key, labels[site]) >> 63U; }
};

}  // namespace

template <sumac::Backend B>
Chain<B>::Chain(sumac::Reducer<B>& reducer, int size, double beta, std::uint64_t seed)
    : reducer_{reducer},
      size_{size},
      bond_odds_{static_cast<std::uint64_t>((1 - decay(2 * beta)) * 0x1p32)},
      key_{program::splitmix64(seed)},
      spins_{reducer.backend(), std::int64_t{size} * size},
      bonds_{reducer.backend(), spins_.size()},
      labels_{reducer.backend(), spins_.size()} {}

template <sumac::Backend B>
sumac::Future<Totals> Chain<B>::sweep() {
    const DrawBonds draw_bonds{spins_.data(), bonds_.data(), static_cast<std::uint32_t>(size_), bond_odds_,
                               draw(key_, streams_used_++)};
    auto totals = sumac::reduce(reducer_, spins_.size(), sumac::Array<sumac::Sum<std::int64_t>, 2>{}, draw_bonds);
    sumac::label(reducer_, cuda::std::mdspan{bonds_.data(), size_, size_},
                 cuda::std::mdspan{labels_.data(), size_, size_}, {.join = sumac::Join::bonds, .periodic = true});
    sumac::for_each(reducer_, spins_.size(), DrawSpins{labels_.data(), spins_.data(), draw(key_, streams_used_++)});
    return totals;
}

template class Chain<sumac::Cpu>;
#ifdef SUMAC_WITH_CUDA
template class Chain<sumac::Cuda>;
#endif

}  // namespace ising
