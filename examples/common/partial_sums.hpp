// One global sum whose terms come from several launches, such as those of an interior and a boundary.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <sumac/sumac.hpp>

namespace program {

template <class Partial>
struct ReadPartial {
    const Partial* partials;

    SUMAC_HOST_DEVICE const Partial& operator()(std::int64_t i) const { return partials[i]; }
};

/// Each launch is local, and leaves its sum unrounded in the back end's memory. So an exact total is rounded once, and
/// does not depend on where the launches or the ranks meet.
template <sumac::Accuracy A>
class PartialSums {
public:
    using Total = sumac::Sum<double, A>;

    /// The operation of each launch.
    using Op = std::conditional_t<A == sumac::Accuracy::double_precision, Total, sumac::UnroundedSum<double, A>>;

    /// A partial sum that no launch writes stays zero.
    template <sumac::Backend B>
    PartialSums(B backend, int count) : partials_{backend, count} {}

    [[nodiscard]] sumac::Into<sumac::ResultOf<Op>> into(int k) { return sumac::Into{partials_.data() + k}; }

    /// The global call. `op` is `Total`, with or without an epilogue.
    template <sumac::Backend B, std::derived_from<Total> Final>
    sumac::Future<sumac::ResultOf<Final>> total(sumac::Reducer<B>& reducer, const Final& op) const {
        return sumac::reduce(reducer, partials_.size(), op, ReadPartial<sumac::ResultOf<Op>>{partials_.data()});
    }

private:
    sumac::Buffer<sumac::ResultOf<Op>> partials_;
};

}  // namespace program
