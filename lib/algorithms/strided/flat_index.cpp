// Joins loops, and prepares the divisions of an index that runs through them.
#include "algorithms/strided/flat_index.hpp"

namespace sumac::detail {

void Loops::add(const Loop& loop) {
    if (size_ != 0) {
        Loop& last = loops_[size_ - 1];
        if (last.is_summed == loop.is_summed && last.stride * last.extent == loop.stride) {
            last.extent *= loop.extent;
            return;
        }
    }
    append(loop);
}

std::int64_t Loops::indices() const {
    std::int64_t product = 1;
    for (const Loop& loop : *this) product *= loop.extent;
    return product;
}

Loops Loops::in_order_of_results() const {
    Loops sorted;
    sorted.size_ = size_;
    std::ranges::copy(*this, sorted.begin());
    sorted.sort_by([](const Loop& loop) { return size_of(loop.stride.result); });
    return sorted;
}

FlatIndex::FlatIndex(const Loops& loops, Digit* digits, int first_digit)
    : count{loops.indices()}, first{first_digit}, end{first_digit + std::max(loops.size(), 1)} {
    digits[first] = {loops.size() == 0 ? Offsets{} : loops.begin()->stride, {}, 0};
    for (int k = 1; k < loops.size(); ++k) {
        const Loop& inner = loops.begin()[k - 1];
        digits[first + k] = {loops.begin()[k].stride + (inner.stride * -inner.extent), Divisor{inner.extent},
                             static_cast<std::uint64_t>(inner.extent)};
    }
}

}  // namespace sumac::detail
