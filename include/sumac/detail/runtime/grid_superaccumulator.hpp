// The superaccumulators in device memory, to which all blocks add with integer atomics, in any order.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/ops/limbs.hpp>
#include <sumac/detail/ops/rounding.hpp>
#include <sumac/detail/runtime/atomics.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// Consecutive superaccumulators, and a sink for the first. Every atomic is relaxed: the launch's counter orders them.
class GridSuperaccumulator {
public:
    SUMAC_HOST_DEVICE explicit GridSuperaccumulator(Limb* limbs) : limbs_{limbs} {}

    [[nodiscard]] SUMAC_HOST_DEVICE GridSuperaccumulator skip(std::size_t sums) const {
        return GridSuperaccumulator{limbs_ + (sums * limb_count)};
    }

    /// Adds `amount` to limb `k`, which counts on through the sums that follow.
    SUMAC_HOST_DEVICE void operator()(std::uint32_t k, Limb amount) const {
        if (amount != 0) add_to(limb(k), amount);
    }

    /// Adds a block's total for limb `k`. No limb gets more than 2^30 from it, so 2^31 blocks cannot overflow one.
    SUMAC_HOST_DEVICE void add_total(std::uint32_t k, Limb total) const {
        constexpr Limb largest = Limb{1} << 29;
        // Nothing that lands in the last limb is a finite double, and it takes 2^150 terms to put much there.
        if ((total > largest || total < -largest) && k % limb_count != limb_count - 1) {
            (*this)(k + 1, carry_of(total));
            total = digit_of(total);
        }
        (*this)(k, total);
    }

    /// Adds up to 2^36 to limb `k`, any number of times from any threads: one that finds it nearly full carries it.
    SUMAC_HOST_DEVICE void add_carrying(int k, Limb amount) const {
        constexpr Limb fullest = Limb{1} << 60;
        if (const Limb before = add_to(limb(k), amount); before > fullest || before < -fullest) [[unlikely]] {
            add_total(k, take(k));
        }
    }

    SUMAC_HOST_DEVICE void add(double x) const { LimbSplitter{*this}.add(x); }
    SUMAC_HOST_DEVICE void add_product(double a, double b) const { LimbSplitter{*this}.add_product(a, b); }

    SUMAC_HOST_DEVICE void add(const ExactSum& terms) const {
        balance([&](int k) { return limbs_of(terms)[k]; }, *this);
    }

    /// Reads limb `k`, and leaves it zero for the next launch.
    [[nodiscard]] SUMAC_HOST_DEVICE Limb take(int k) const { return take_from(limb(k)); }

    /// One warp rounds a sum that no other thread touches, and leaves it zero. Each lane clears the limbs that it read,
    /// but only afterwards: a store that closely follows a load of the same word is slow.
    template <class Block>
    SUMAC_HOST_DEVICE void round_alone(const Block& block, double& result) const {
        block.round([*this](int k) { return peek(k); }, result);
        for (unsigned k = 0; k < limb_count; k += Block::warp_size) limbs_[k + (block.thread() % Block::warp_size)] = 0;
    }

    /// Leaves `count` sums zero. All threads of the block call it.
    template <class Block>
    SUMAC_HOST_DEVICE void discard(const Block& block, std::uint32_t count) const {
        SUMAC_ROLLED
        for (std::uint32_t k = block.thread(); k < count * limb_count; k += block.threads()) take_from(limbs_[k]);
    }

    /// Reads limb `k` when no other thread touches the sum.
    [[nodiscard]] SUMAC_HOST_DEVICE Limb peek(int k) const { return limb(k); }

private:
    /// Limbs are stored transposed, so that the loads of the warp that rounds them, a group to a lane, coalesce.
    [[nodiscard]] SUMAC_HOST_DEVICE Limb& limb(std::uint32_t k) const {
        const std::uint32_t in_sum = k % limb_count;
        return limbs_[k - in_sum + (in_sum % group_limbs * group_count) + (in_sum / group_limbs)];
    }

    Limb* limbs_;
};

}  // namespace sumac::detail
