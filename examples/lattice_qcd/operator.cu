// Chooses the sweeps of the operator, and compiles their kernels.
#include "lattice_qcd/operator.hpp"

#include <variant>
#include <vector>

#include "lattice_qcd/split_sweep.cuh"

namespace qcd {
namespace {

struct RoundLinks {
    Links links;
    TileOf<float>* rounded;

    SUMAC_HOST_DEVICE void operator()(std::int64_t site) const {
        for (int axis = 0; axis < dimensions; ++axis)
            store_link(rounded, site, axis, load_link(links.tiles, site, axis));
    }
};

}  // namespace

template <sumac::Backend B, class Real>
struct Operator<B, Real>::Sweeps {
    using Split = SplitSweep<B, Real>;

    std::vector<std::variant<WilsonSweep<B>, Split>> hops;  // in the order of their use
};

template <sumac::Backend B, class Real>
Operator<B, Real>::Operator(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid, int fields)
    : wilson_{wilson}, fields_{fields}, sweeps_{std::make_unique<Sweeps>()} {
    if constexpr (std::same_as<Real, float>) {
        rounded_ = {reducer.backend(), Tile::count_for(wilson.links.stored_sites())};
        sumac::for_each(reducer, wilson.links.stored_sites(), RoundLinks{wilson.links, rounded_.data()});
        wilson_.rounded = rounded_.data();
    }
    const auto add_hop = [&](Parity to) {
        if (lattice().is_split()) {
            sweeps_->hops.emplace_back(typename Sweeps::Split{reducer, grid, lattice(), to, fields});
        } else {
            sweeps_->hops.emplace_back(WilsonSweep<B>{reducer});
        }
    };
    if (parity() == Parity::even) {
        odd_ = {reducer.backend(), fields * elements_in_field(lattice(), Parity::odd)};
        add_hop(Parity::odd);
    }
    add_hop(parity());
}

template <sumac::Backend B, class Real>
Operator<B, Real>::~Operator() = default;

template <sumac::Backend B, class Real>
void Operator<B, Real>::connect() {
    for (auto& hop : sweeps_->hops) {
        if (auto* const split = std::get_if<typename Sweeps::Split>(&hop)) split->connect();
    }
}

template <sumac::Backend B, class Real>
WilsonSite<Real> Operator<B, Real>::begin(const Wilson& wilson, const Z* in, Z* out) {
    if (parity() == Parity::both) return {wilson, {in, out, in, Parity::both, fields_}};
    const WilsonSite<Real> to_odd{wilson, {in, odd_.data(), nullptr, Parity::odd, fields_}};
    std::visit([&](auto& sweep) { sweep(to_odd); }, sweeps_->hops.front());
    return {wilson, {odd_.data(), out, in, Parity::even, fields_}};
}

template <sumac::Backend B, class Real>
void Operator<B, Real>::apply(const Wilson& wilson, const Z* in, Z* out) {
    const WilsonSite<Real> last = begin(wilson, in, out);
    std::visit([&](auto& sweep) { sweep(last); }, sweeps_->hops.back());
}

template <sumac::Backend B, class Real>
void Operator<B, Real>::apply(const Z* in, Z* out, const program::FindAlpha& find_alpha)
    requires std::same_as<Real, double>
{
    const WilsonSite<Real> last = begin(wilson_, in, out);
    const sumac::WithEpilogue norm{WilsonNorm{}, find_alpha};
    std::visit([&](auto& sweep) { sweep.with_norm(last, norm); }, sweeps_->hops.back());
}

template class Operator<sumac::Cpu, float>;
template class Operator<sumac::Cpu, double>;
#ifdef SUMAC_WITH_CUDA
template class Operator<sumac::Cuda, float>;
template class Operator<sumac::Cuda, double>;
#endif

}  // namespace qcd
