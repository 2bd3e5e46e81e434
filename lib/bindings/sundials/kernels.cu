// The kernels of SUNDIALS's operations.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <sumac/detail/ops/elementwise.hpp>

#include "algorithms/block/lists.hpp"
#include "algorithms/elements.hpp"
#include "algorithms/vectors.hpp"
#include "bindings/sundials/kernels.hpp"

namespace sumac::detail::nvector {

struct LinearSumTerm : LinearSum {
    SUMAC_HOST_DEVICE Nothing operator()(double x, double y, double& z) const {
        z = scale * fused(a, x, b * y);
        return {};
    }
};

struct BinaryTerm {
    bool divides;

    SUMAC_HOST_DEVICE Nothing operator()(double x, double y, double& z) const {
        z = divides ? x / y : x * y;
        return {};
    }
};

/// It is apart from `UnaryTerm`, since a CPU does not vectorise that switch, and GMRES scales often.
struct ScaleTerm {
    double c;

    SUMAC_HOST_DEVICE Nothing operator()(double x, double& z) const {
        z = c * x;
        return {};
    }
};

struct UnaryTerm {
    Pointwise kind;
    double c;

    SUMAC_HOST_DEVICE Nothing operator()(double x, double& z) const {
        switch (kind) {
            case Pointwise::absolute: z = ::fabs(x); break;
            case Pointwise::inverse: z = 1 / x; break;
            case Pointwise::shift: z = x + c; break;
            default: z = ::fabs(x) >= c ? 1 : 0;
        }
        return {};
    }
};

/// An index takes `Width` consecutive elements through all the rows. A CPU's vectors lie along the run.
template <int Width>
struct CombineRun {
    Addresses vectors;
    InlineArray<double, 64> factors;
    std::int64_t n;
    std::int64_t rows;
    int terms;
    double scale;

    SUMAC_HOST_DEVICE void operator()(std::int64_t index) const {
        const std::int64_t begin = index * Width;
        const int length = Width == 1 || n - begin >= Width ? Width : static_cast<int>(n - begin);
        const void* const* row = vectors.data();
        const double* row_factors = factors.data();
        for (std::int64_t done = 0; done < rows; ++done, row += terms + 1, row_factors += terms) {
            double sums[Width];
            // Adding to -0 changes nothing, not even a zero.
            for (int e = 0; e < length; ++e) sums[e] = terms == 0 ? 1.0 : -0.0;
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
            for (int k = 0; k < terms; ++k) {
                const double* const x = static_cast<const double*>(row[k]) + begin;
                const double factor = row_factors[k];
                for (int e = 0; e < length; ++e) sums[e] = fused(factor, x[e], sums[e]);
            }
            double* const z = const_cast<double*>(static_cast<const double*>(row[terms])) + begin;
            for (int e = 0; e < length; ++e) z[e] = scale * sums[e];
        }
    }
};

struct LeastFunctor {
    LeastTerm kind;
    const double* x;
    const double* y;
    double* z;

    SUMAC_HOST_DEVICE double operator()(std::int64_t i) const {
        if (kind == LeastTerm::invert) return invert(x[i], z[i]) ? 1 : 0;
        if (kind == LeastTerm::constrain) return constrain(x[i], y[i], z[i]) ? 1 : 0;
        return y[i] != 0 ? x[i] / y[i] : Min<double>::identity();
    }

private:
    SUMAC_HOST_DEVICE static bool invert(double value, double& inverse) {
        if (value != 0) inverse = 1 / value;
        return value != 0;
    }

    /// A constraint of ±1 asks for that sign or zero, ±2 for that sign, and 0 for nothing.
    SUMAC_HOST_DEVICE static bool constrain(double value, double constraint, double& broken) {
        const double toward = constraint < 0 ? -value : value;
        const bool met = ::fabs(constraint) > 1.5 ? toward > 0 : ::fabs(constraint) <= 0.5 || toward >= 0;
        broken = met ? 0 : 1;
        return met;
    }
};

/// The terms of `weighted_norm_squared`, for pair k.
struct WeightedSquares {
    Addresses pairs;
    const double* mask;  // any of the vectors, if there is none
    bool masked;
    double scale;

    SUMAC_HOST_DEVICE Product<double, double> operator()(std::int64_t i, int k) const {
        const void* const* const pair = pairs.data() + (std::ptrdiff_t{2} * k);
        const double weighted = static_cast<const double*>(pair[0])[i] * static_cast<const double*>(pair[1])[i];
        const bool chosen = mask[i] > 0;
        return square(chosen || !masked ? weighted * scale : 0);
    }
};

}  // namespace sumac::detail::nvector

template <int Width>
inline constexpr std::int64_t sumac::detail::granule_of<sumac::detail::nvector::CombineRun<Width>> = 16;

namespace sumac::detail::nvector {

void kernels::linear_sum(const detail::Call& call, std::int64_t n, LinearSum sum, const double* x, const double* y,
                         double* z) {
    update_elements(call, [] {}, n, elementwise<1>(LinearSumTerm{sum}, x, y, z));
}

void kernels::pointwise(const detail::Call& call, std::int64_t n, Pointwise kind, double c, const double* x,
                        const double* y, double* z) {
    if (kind == Pointwise::product || kind == Pointwise::quotient) {
        update_elements(call, [] {}, n, elementwise<1>(BinaryTerm{kind == Pointwise::quotient}, x, y, z));
    } else if (kind == Pointwise::scale) {
        update_elements(call, [] {}, n, elementwise<1>(ScaleTerm{c}, x, z));
    } else {
        update_elements(call, [] {}, n, elementwise<1>(UnaryTerm{kind, c}, x, z));
    }
}

template <class Context>
void combine_on(Context& context, const char* call, std::int64_t n, const Combinations& rows) {
    constexpr int run = std::same_as<Context, CudaContext> ? 1 : 256;
    CombineRun<run> functor{{}, {}, n, std::ssize(rows.vectors) / (rows.terms + 1), rows.terms, rows.scale};
    const auto addresses = std::as_bytes(std::span{rows.vectors});
    const auto factors = std::as_bytes(std::span{rows.factors});
    run_call(context, call, [&] {
        const std::byte* copy = nullptr;
        if (!Addresses::fits(rows.vectors) || !functor.factors.fits(rows.factors)) {
            std::vector<std::byte> both(addresses.size() + factors.size());
            std::ranges::copy(factors, std::ranges::copy(addresses, both.begin()).out);
            copy = context.workspace(call, both, 0);
        }
        functor.vectors.take(rows.vectors, copy);
        functor.factors.take(rows.factors, copy != nullptr ? copy + addresses.size() : nullptr);
        for_each_index(context, call, pieces_of(n, run), functor);
    });
}

void kernels::combine(const detail::Call& call, std::int64_t n, const Combinations& rows) {
    if (n != 0) with_backend(call, [&](auto& context) { combine_on(context, call.name, n, rows); });
}

double kernels::least(const detail::Call& call, std::int64_t n, LeastTerm kind, const double* x, const double* y,
                      double* z) {
    const auto check = [&] {
        require_count(call.name, "the length", n);
        call.context.queue().expect_host_visible_writes();
    };
    return Future<double>{reduce_terms(call, check, n, Min<double>{}, LeastFunctor{kind, x, y, z})}.get();
}

std::vector<double> kernels::weighted_squares(const detail::Call& call, std::int64_t n,
                                              std::span<const void* const> pairs, const double* mask, double scale) {
    WeightedSquares terms{{}, mask != nullptr ? mask : static_cast<const double*>(pairs[0]), mask != nullptr, scale};
    const TableShape shape{.width = std::ssize(pairs) / 2, .n = n, .side_by_side = 4};
    const auto reduce_in = [&](auto accuracy) {
        const Sum<double, decltype(accuracy)::value> sum;
        const auto start = [&](const Delivery& delivery) {
            require_count(call.name, "the length", n);
            // The copy can fail on this rank alone, so it is among the checks.
            terms.pairs.take(
                pairs, Addresses::fits(pairs) ? nullptr : call.context.workspace(call.name, std::as_bytes(pairs), 0));
            const FunctorTable<WeightedSquares> table{terms, n};
            return with_backend(
                call, [&](auto& context) { return reduce_table(context, call.name, shape, sum, table, delivery); });
        };
        return run_reduction(call, sum, start, InOrder{shape.width});
    };
    return Future<std::vector<double>>{with_accuracy(call.accuracy, reduce_in)}.get();
}

}  // namespace sumac::detail::nvector
