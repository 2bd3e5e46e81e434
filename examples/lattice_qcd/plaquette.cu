// The plaquette: one site's arithmetic, a hand-written kernel around it, and a functor for the CPU.
#include "lattice_qcd/plaquette.hpp"

#include <algorithm>
#include <cstdint>

#include <sumac/sumac.hpp>

namespace qcd {
namespace {

constexpr int space_axes = 3;

template <class Accuracy>
using PlaneSums = sumac::Array<sumac::Sum<double, Accuracy::value>, 2>;

/// Each spatial axis μ owns two of a site's six planes: the one with the next spatial axis ν, and the one with time.
struct Planes {
    int mu;
    int nu;
    int step_mu;
    int step_nu;

    SUMAC_HOST_DEVICE Planes(const Steps& steps, int axis)
        : mu{axis}, nu{(axis + 1) % space_axes}, step_mu{pick(steps, mu)}, step_nu{pick(steps, nu)} {}

    /// The two plaquettes at `site`. `link` comes in as U_μ(site) and leaves as U_μ(later), for the next time slice.
    SUMAC_HOST_DEVICE ByPlanes at(const Links& links, int site, int later, Matrix& link) const {
        const double spatial = overlap(link * links(site + step_mu, nu), links(site, nu) * links(site + step_nu, mu));
        const Matrix lower_path = link * links(site + step_mu, time_axis);
        link = links(later, mu);
        return {spatial, overlap(lower_path, links(site, time_axis) * link)};
    }

private:
    // A run-time index would move the array out of the GPU's registers.
    SUMAC_HOST_DEVICE static int pick(const Steps& steps, int axis) {
        if (axis == 0) return steps.along[0];
        return axis == 1 ? steps.along[1] : steps.along[2];
    }
};

struct PlaquettesOfLink {
    Links links;

    ByPlanes operator()(std::int64_t index) const {
        const auto site = static_cast<int>(index / space_axes);
        const Steps steps = links.steps(site);
        const Planes planes{steps, static_cast<int>(index % space_axes)};
        Matrix link = links(site, planes.mu);
        return planes.at(links, site, site + steps.along[time_axis], link);
    }
};

}  // namespace

sumac::Future<ByPlanes> sum_plaquettes(sumac::Reducer<sumac::Cpu>& reducer, const Links& links) {
    return sumac::with_accuracy(reducer.options().accuracy, [&](auto accuracy) {
        return sumac::reduce(reducer, std::int64_t{space_axes} * links.lattice.sites(), PlaneSums<decltype(accuracy)>{},
                             PlaquettesOfLink{links});
    });
}

#ifdef SUMAC_WITH_CUDA
namespace {

struct Tuning {
    static constexpr int sites = 128;   // of one time slice, in a block; the three axes of each fill the registers
    static constexpr int blocks = 256;  // time is cut into pieces only to reach this many
};

/// A block walks its sites through `slices` time slices. The links that it shares with its neighbours are then still
/// in the L2 cache, which is too small to keep them for a whole slice.
template <bool Split, class Op>
__global__ void __launch_bounds__(Tuning::sites* space_axes, 1)
    plaquette_kernel(const sumac::ReduceArg<Op> arg, const Links links, const int slices) {
    auto sums = arg.accumulator();
    const int slice_sites = links.lattice.slice_sites();
    const int all_slices = links.lattice.extent[time_axis];
    const auto in_slice = static_cast<int>((blockIdx.x * Tuning::sites) + threadIdx.x);
    if (in_slice < slice_sites) {
        Planes planes{links.lattice.steps(in_slice), static_cast<int>(threadIdx.y)};
        const int first = static_cast<int>(blockIdx.y) * slices;
        int site = in_slice + (first * slice_sites);
        Matrix link = links(site, planes.mu);
#pragma unroll 1
        for (int t = first; t < min(first + slices, all_slices); ++t) {
            int later = t + 1 == all_slices ? in_slice : site + slice_sites;
            if constexpr (Split) {
                // A step to a ghost site differs from slice to slice.
                const Steps steps = links.steps(site);
                planes = {steps, planes.mu};
                later = site + steps.along[time_axis];
            }
            sums.add(planes.at(links, site, later, link));
            site = later;
        }
    }
    arg.reduce(sums);
}

int pieces_of(int whole, int piece) {
    return ((whole - 1) / piece) + 1;
}

}  // namespace

sumac::Future<ByPlanes> sum_plaquettes(sumac::Reducer<sumac::Cuda>& reducer, const Links& links) {
    const int all_slices = links.lattice.extent[time_axis];
    const int columns = pieces_of(links.lattice.slice_sites(), Tuning::sites);
    const int slices = pieces_of(all_slices, pieces_of(Tuning::blocks, columns));
    const dim3 grid(columns, pieces_of(all_slices, slices));
    const dim3 block(Tuning::sites, space_axes);
    return sumac::with_accuracy(reducer.options().accuracy, [&](auto accuracy) {
        return reducer.launch(PlaneSums<decltype(accuracy)>{}, {.blocks = grid.x * grid.y}, [&](auto arg) {
            if (links.lattice.is_split()) {
                plaquette_kernel<true><<<grid, block, arg.shared_bytes(), arg.stream()>>>(arg, links, slices);
            } else {
                plaquette_kernel<false><<<grid, block, arg.shared_bytes(), arg.stream()>>>(arg, links, slices);
            }
        });
    });
}
#endif

}  // namespace qcd
