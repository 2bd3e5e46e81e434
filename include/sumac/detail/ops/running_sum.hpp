// The state of a real sum for each accuracy, starting with the plain double.
#pragma once

#include <sumac/accuracy.hpp>
#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// A real sum in progress. It starts at zero, takes values, products and other sums, and is rounded once.
template <Accuracy A>
struct RunningSum;

template <>
struct RunningSum<Accuracy::double_precision> {
    double total = 0;

    SUMAC_HOST_DEVICE void add(double x) { total = plus(total, x); }
    SUMAC_HOST_DEVICE void add_product(double a, double b) { total = fused(a, b, total); }
    SUMAC_HOST_DEVICE void merge(const RunningSum& other) { add(other.total); }
    [[nodiscard]] SUMAC_HOST_DEVICE double rounded() const { return canonical(total); }
};

/// With no reducer to take an accuracy from, it is a plain double.
template <>
struct RunningSum<unnamed_accuracy> : RunningSum<Accuracy::double_precision> {};

}  // namespace sumac::detail
