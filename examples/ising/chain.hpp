// A Markov chain of the Ising model on a square torus, by the cluster updates of Swendsen and Wang.
#pragma once

#include <cstdint>

#include <cuda/std/array>

#include <sumac/buffer.hpp>
#include <sumac/reducer.hpp>

namespace ising {

/// The sums over all sites of the energy and of the spin.
using Totals = cuda::std::array<std::int64_t, 2>;

/// Every random number is a function of the seed, the sweep and a site or label. So a seed gives one chain, on either
/// back end. It starts with all spins down.
template <sumac::Backend B>
class Chain {
public:
    /// `beta` lies from 0 to 100.
    Chain(sumac::Reducer<B>& reducer, int size, double beta, std::uint64_t seed);

    /// Queues one update, and returns the totals of the spins that it starts from.
    sumac::Future<Totals> sweep();

    /// 1 for up and 0 for down, row after row.
    [[nodiscard]] const sumac::Buffer<std::uint8_t>& spins() const { return spins_; }

    /// The clusters of the last sweep.
    [[nodiscard]] const sumac::Buffer<std::int32_t>& labels() const { return labels_; }

private:
    sumac::Reducer<B>& reducer_;
    int size_;
    std::uint64_t bond_odds_;  // out of 2^32
    std::uint64_t key_;
    std::uint64_t streams_used_ = 0;
    sumac::Buffer<std::uint8_t> spins_;
    sumac::Buffer<std::uint8_t> bonds_;
    sumac::Buffer<std::int32_t> labels_;
};

}  // namespace ising
