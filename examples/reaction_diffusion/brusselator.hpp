// The Brusselator on the unit square, with no flux through its edges, by finite volumes:
//
//     ∂u/∂t = D Δu + A - (B + 1) u + u² v        u = 1/2 + y at the start
//     ∂v/∂t = D Δv + B u - u² v                  v = 1 + 5 x
#pragma once

#include <cstdint>

#include <sumac/reducer.hpp>

namespace reaction_diffusion {

/// A rank's rows of the `size` by `size` cells. Its state is u in all of them, row after row, and then v.
struct Slab {
    std::int64_t size;
    std::int64_t first_row;
    std::int64_t rows;

    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t cells() const { return rows * size; }
};

/// Writes the state at time 0.
template <sumac::Backend B>
void start(sumac::Reducer<B>& reducer, Slab slab, double* state);

/// Writes the state's rate of change. `halo` has four rows: for u and then for v, the one before the slab and the one
/// after it. Those beyond the square are not read.
template <sumac::Backend B>
void find_rates(sumac::Reducer<B>& reducer, Slab slab, const double* state, const double* halo, double* rates);

}  // namespace reaction_diffusion
