// The plain threaded loop for a sum over axes. It accumulates in double, and reads x in the order of its memory.
#include <omp.h>

#include <algorithm>
#include <complex>
#include <cstdlib>
#include <span>

#include "benchmarks/survey/axes.hpp"

namespace {

template <class Sum, class T>
Sum term(const T* x, const T* y, std::int64_t i, std::int64_t j) {
    const Sum left = x[i];
    if (y == nullptr) return left;
    const Sum right = y[j];
    if constexpr (std::is_same_v<Sum, double>) {
        return left * right;
    } else {
        return {(left.real() * right.real()) + (left.imag() * right.imag()),
                (left.real() * right.imag()) - (left.imag() * right.real())};
    }
}

template <class T, class Sum>
void run_innermost(const DrawnAxis& axis, const T* __restrict x, const T* __restrict y, Sum* __restrict results) {
    if (axis.is_summed) {
        Sum sum{};
        for (std::int64_t i = 0; i < axis.extent; ++i) sum += term<Sum>(x, y, i * axis.x, i * axis.y);
        *results += sum;
    } else if (axis.x == 1 && axis.result == 1 && (y == nullptr || axis.y == 1)) {
        for (std::int64_t i = 0; i < axis.extent; ++i) results[i] += term<Sum>(x, y, i, i);
    } else {
        for (std::int64_t i = 0; i < axis.extent; ++i)
            results[i * axis.result] += term<Sum>(x, y, i * axis.x, i * axis.y);
    }
}

// NOLINTBEGIN(misc-no-recursion): there are at most five axes.
template <class T, class Sum>
void run_loops(std::span<const DrawnAxis> axes, const T* x, const T* y, Sum* results) {
    const DrawnAxis outer = axes.front();
    const DrawnAxis inner = axes.back();
    if (axes.size() == 1) return run_innermost(inner, x, y, results);
    for (std::int64_t i = 0; i < outer.extent; ++i) {
        const T* const other = y == nullptr ? y : y + (i * outer.y);
        if (axes.size() == 2) {
            run_innermost(inner, x + (i * outer.x), other, results + (i * outer.result));
        } else {
            run_loops(axes.subspan(1), x + (i * outer.x), other, results + (i * outer.result));
        }
    }
}
// NOLINTEND(misc-no-recursion)

/// The threads divide the outermost axis that is long enough. If it is summed each needs results of its own, so that
/// is only for long sums.
std::size_t axis_to_divide(const std::vector<DrawnAxis>& axes, std::int64_t threads) {
    std::int64_t terms = 1;
    for (const DrawnAxis& axis : axes) terms *= axis.is_summed ? axis.extent : 1;
    const auto suits = [&](const DrawnAxis& axis) {
        return axis.extent >= 4 * threads && (!axis.is_summed || terms >= 16 * threads);
    };
    const auto found = std::ranges::find_if(axes, suits);
    return (found != axes.end() ? found : std::ranges::max_element(axes, {}, &DrawnAxis::extent)) - axes.begin();
}

}  // namespace

std::vector<DrawnAxis> in_memory_order(std::vector<DrawnAxis> axes) {
    std::erase_if(axes, [](const DrawnAxis& axis) { return axis.extent == 1; });
    std::ranges::sort(axes, std::greater{}, [](const DrawnAxis& axis) { return std::abs(axis.x); });
    std::vector<DrawnAxis> merged{{1}};
    for (const DrawnAxis& axis : axes) {
        const DrawnAxis outer = merged.back();
        const bool continues = outer.x == axis.x * axis.extent && outer.y == axis.y * axis.extent &&
                               outer.result == axis.result * axis.extent;
        if (continues || outer.extent == 1) merged.pop_back();
        merged.push_back(axis);
        merged.back().extent *= continues ? outer.extent : 1;
    }
    return merged;
}

template <class T, class Sum>
void sum_by_loop(const std::vector<DrawnAxis>& axes, const T* x, const T* y, Sum* results, std::int64_t count) {
    static std::vector<Sum> own_results;
    const std::int64_t threads = omp_get_max_threads();
    const std::size_t divided = axis_to_divide(axes, threads);
    const DrawnAxis axis = axes[divided];
    const std::int64_t pitch = count + 16;
    if (axis.is_summed && std::ssize(own_results) < threads * pitch) own_results.resize(threads * pitch);
    Sum* const all_own = own_results.data();
#pragma omp parallel default(none) shared(axes) \
    firstprivate(x, y, results, count, threads, divided, axis, pitch, all_own)
    {
        const std::int64_t thread = omp_get_thread_num();
        const std::int64_t first = axis.extent * thread / threads;
        const std::int64_t low = count * thread / threads;
        const std::int64_t high = count * (thread + 1) / threads;
        DrawnAxis mine[5];
        std::copy_n(axes.data(), axes.size(), mine);
        mine[divided].extent = (axis.extent * (thread + 1) / threads) - first;
        Sum* const to = axis.is_summed ? all_own + (thread * pitch) : results;
        std::fill(to + (axis.is_summed ? 0 : low), to + (axis.is_summed ? count : high), Sum{});
        if (!axis.is_summed) {
#pragma omp barrier
        }
        run_loops(std::span<const DrawnAxis>{mine, axes.size()}, x + (first * axis.x),
                  y == nullptr ? y : y + (first * axis.y), to + (first * axis.result));
        if (axis.is_summed) {
#pragma omp barrier
            std::fill(results + low, results + high, Sum{});
            for (std::int64_t other = 0; other < threads; ++other) {
                for (std::int64_t k = low; k < high; ++k) results[k] += all_own[(other * pitch) + k];
            }
        }
    }
}

using Z = std::complex<double>;
template void sum_by_loop(const std::vector<DrawnAxis>&, const float*, const float*, double*, std::int64_t);
template void sum_by_loop(const std::vector<DrawnAxis>&, const double*, const double*, double*, std::int64_t);
template void sum_by_loop(const std::vector<DrawnAxis>&, const std::complex<float>*, const std::complex<float>*, Z*,
                          std::int64_t);
template void sum_by_loop(const std::vector<DrawnAxis>&, const Z*, const Z*, Z*, std::int64_t);
