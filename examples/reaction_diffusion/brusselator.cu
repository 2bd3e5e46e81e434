// The first state and the rates of change, in arithmetic that rounds alike on every processor.
#include "reaction_diffusion/brusselator.hpp"

#include <cmath>

#include <sumac/sumac.hpp>

namespace reaction_diffusion {
namespace {

constexpr double feed = 1;          // A
constexpr double conversion = 3.4;  // B
constexpr double diffusion = 0.02;  // D

struct Start {
    Slab slab;
    double* state;

    SUMAC_HOST_DEVICE void operator()(std::int64_t cell) const {
        state[cell] = 0.5 + centre(slab.first_row + (cell / slab.size));
        state[slab.cells() + cell] = ::fma(5.0, centre(cell % slab.size), 1.0);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE double centre(std::int64_t index) const {
        return (static_cast<double>(index) + 0.5) / static_cast<double>(slab.size);
    }
};

struct Rates {
    Slab slab;
    const double* state;
    const double* halo;
    double* rates;

    SUMAC_HOST_DEVICE void operator()(std::int64_t cell) const {
        const double* const us = state;
        const double* const vs = state + slab.cells();
        const double u = us[cell];
        const double made = u * ::fma(u, vs[cell], -conversion);
        const double coupling = diffusion * static_cast<double>(slab.size * slab.size);
        rates[cell] = ::fma(coupling, inflow(us, halo, cell), (feed - u) + made);
        rates[slab.cells() + cell] = ::fma(coupling, inflow(vs, halo + (2 * slab.size), cell), -made);
    }

    /// The sum of the differences from a cell's neighbours.
    [[nodiscard]] SUMAC_HOST_DEVICE double inflow(const double* field, const double* beyond, std::int64_t cell) const {
        const std::int64_t size = slab.size;
        const std::int64_t row = cell / size;
        const std::int64_t column = cell % size;
        const double here = field[cell];
        double sum = 0;
        if (column > 0) sum += field[cell - 1] - here;
        if (column < size - 1) sum += field[cell + 1] - here;
        if (slab.first_row + row > 0) sum += (row > 0 ? field[cell - size] : beyond[column]) - here;
        if (slab.first_row + row < size - 1) {
            sum += (row < slab.rows - 1 ? field[cell + size] : beyond[size + column]) - here;
        }
        return sum;
    }
};

}  // namespace

template <sumac::Backend B>
void start(sumac::Reducer<B>& reducer, Slab slab, double* state) {
    sumac::for_each(reducer, slab.cells(), Start{slab, state});
}

template <sumac::Backend B>
void find_rates(sumac::Reducer<B>& reducer, Slab slab, const double* state, const double* halo, double* rates) {
    sumac::for_each(reducer, slab.cells(), Rates{slab, state, halo, rates});
}

template void start(sumac::Reducer<sumac::Cpu>&, Slab, double*);
template void find_rates(sumac::Reducer<sumac::Cpu>&, Slab, const double*, const double*, double*);
#ifdef SUMAC_WITH_CUDA
template void start(sumac::Reducer<sumac::Cuda>&, Slab, double*);
template void find_rates(sumac::Reducer<sumac::Cuda>&, Slab, const double*, const double*, double*);
#endif

}  // namespace reaction_diffusion
