// A sum in a few doubles that knows how far it can be from the true one, and so can usually be rounded correctly.
#pragma once

#include <cmath>

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/ops/double_double.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// A number that is within twice `radius` of `head + tail`. The factor leaves room for the rounding of the radius.
struct Estimate {
    double head;
    double tail = 0;
    double radius = 0;

    /// With this added to the tail or taken from it, and that rounded, the two ends still enclose the number.
    [[nodiscard]] SUMAC_HOST_DEVICE double margin() const {
        return radius == 0 ? 0 : (4 * radius) + (0x1p-51 * ::fabs(tail));
    }

    /// The quotient by a whole number up to 2^53. The remainder of a rounded division is exact, even if it underflows.
    [[nodiscard]] SUMAC_HOST_DEVICE Estimate divided_by(double count) const {
        const DoubleDouble sum = two_sum(head, tail);
        const double first = sum.high / count;
        const DoubleDouble rest = two_sum(fused(-first, count, sum.high), sum.low);
        const double second = rest.high / count;
        const double lost = radius + ::fabs(rest.low) + ::fabs(fused(-second, count, rest.high));
        return {first, second, lost == 0 ? 0 : (lost / count) + 0x1p-1074};
    }
};

/// The sum of a head's rounding errors. While no bit of it is lost the radius is 0, which settles ties and zeros.
class Tail {
public:
#ifdef __CUDA_ARCH__
    // The two members are the sum rounded down and the sum rounded up.
    __device__ void add(double x) { merge({x, x}); }
    __device__ void merge(const Tail& other) {
        *this = {__dadd_rd(first_, other.first_), __dadd_ru(second_, other.second_)};
    }
    [[nodiscard]] __device__ Estimate behind(double head) const {
        return {head, first_ + ((second_ - first_) / 2), second_ - first_};
    }
#else
    // With no directed rounding, they are the nearest sum and the total size of what its roundings lost.
    SUMAC_HOST_DEVICE void add(double x) {
        const DoubleDouble sum = two_sum(first_, x);
        *this = {sum.high, second_ + ::fabs(sum.low)};
    }
    SUMAC_HOST_DEVICE void merge(const Tail& other) {
        add(other.first_);
        second_ += other.second_;
    }
    [[nodiscard]] SUMAC_HOST_DEVICE Estimate behind(double head) const { return {head, first_, second_}; }
#endif

    Tail() = default;

private:
    SUMAC_HOST_DEVICE Tail(double first, double second) : first_{first}, second_{second} {}

    double first_ = 0;
    double second_ = 0;
};

class Bracket {
public:
    SUMAC_HOST_DEVICE void add(double x) {
        add_to_head(x);
        witness_ = fused(x, 0x1p-70, witness_);
    }

    SUMAC_HOST_DEVICE void add_product(double a, double b) {
        const double product = a * b;
        add(product);
        tail_.add(fused(a, b, -product));
    }

    SUMAC_HOST_DEVICE void merge(const Bracket& other) {
        tail_.merge(other.tail_);
        add_to_head(other.head_);
        witness_ += other.witness_;
    }

    /// The radius is not finite after an overflow on the way. It is 0 if a term is not finite, since that decides.
    [[nodiscard]] SUMAC_HOST_DEVICE Estimate estimate() const {
        const Estimate finite = tail_.behind(head_);
        const bool decided = !is_finite(witness_);
        return {decided ? witness_ : finite.head, decided ? 0 : finite.tail, decided ? 0 : finite.radius};
    }

private:
    SUMAC_HOST_DEVICE void add_to_head(double x) {
        const DoubleDouble sum = two_sum(head_, x);
        head_ = sum.high;
        tail_.add(sum.low);
    }

    double head_ = 0;
    Tail tail_;
    /// The sum at a scale that cannot overflow, so it is finite just if the terms are. The 1 keeps it from being
    /// subnormal, which is slow on a CPU.
    double witness_ = 1;
};

}  // namespace sumac::detail
