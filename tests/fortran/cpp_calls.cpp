// What the Fortran tests need of C++: its calls on packed copies of their sections, and memory on either back end.
#include <algorithm>
#include <complex>
#include <list>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include <sumac/sumac.hpp>

#ifdef SUMAC_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

using namespace sumac;
using Number = std::complex<double>;
using Numbers = std::vector<Number>;

Reducer<Cpu>& exact() {
    static Reducer reducer{Cpu{1}, {.accuracy = Accuracy::exact}};
    return reducer;
}

/// `all` has four vectors.
template <class T>
Numbers run(std::string_view name, std::span<T> all) {
    const std::size_t n = all.size() / 4;
    const std::span a = all.first(n);
    const std::span b = all.subspan(n, n);
    const std::span c = all.subspan(2 * n, n);
    const std::span d = all.last(n);
    Reducer<Cpu>& on = exact();
    if (name == "reductions") {
        return {sum(on, a).get(),
                dot(on, a, b).get(),
                unconjugated_dot(on, a, b).get(),
                norm_squared(on, a).get(),
                norm(on, a).get(),
                norm1(on, a).get(),
                max_abs(on, a).get(),
                max_deviation(on, a, b).get(),
                static_cast<double>(argmax_abs(on, a).get().index)};
    }
    // The same steps as solvers.inc.
    Numbers found;
    const auto keep = [&](auto... numbers) { found.insert(found.end(), {Number{numbers}...}); };
    axpy(on, 0.3, a, b);
    axpby(on, -1.7, b, 0.1, c);
    scale(on, 3, d);
    cg_direction(on, 0.7, -0.2, a, b, c);
    keep(axpy_norm_squared(on, 0.9, c, d).get());
    keep(axpby_norm_squared(on, 1.1, d, -0.6, a).get());
    keep(subtract_norm_squared(on, a, b, c).get());
    keep(axpy_dot(on, -0.4, a, b, d).get());
    const auto [squared, change] = cg_step(on, 0.35, a, b, c, d).get();
    const auto [product, left, right] = dot_with_norms(on, c, d).get();
    const auto [rr, apap, pap] = cg_three_sums(on, a, b, c).get();
    const auto four = cg_four_sums(on, d, c, b).get();
    keep(squared, change, product, left, right, rr, apap, pap);
    keep(four.r_norm_squared, four.ap_norm_squared, four.p_dot_ap, four.p_norm_squared);
    keep(heavy_quark_residual(on, a, d, n % 3 == 0 ? 3 : 1).get());
    block_axpy(on, std::vector{0.1, 0.2, 0.3, 0.4}, list_of(a, b), list_of(c, d));
    return found;
}

}  // namespace

extern "C" {

/// The elements have so many `bytes`, and 1 or 2 `parts`.
void cpp_calls(const char* name, void* vectors, int size, int bytes, int parts, Number* results) {
    const auto run_as = [&]<class T>(T /*type*/) {
        std::ranges::copy(run(name, std::span{static_cast<T*>(vectors), static_cast<std::size_t>(size)}), results);
    };
    if (parts == 1) bytes == sizeof(float) ? run_as(float{}) : run_as(double{});
    if (parts == 2) bytes == sizeof(Number) ? run_as(Number{}) : run_as(std::complex<float>{});
}

/// An address within 256 MiB that the host and the back end both reach.
void* test_pool([[maybe_unused]] int is_managed, std::int64_t offset) {
    static const auto pool = [&]() -> std::shared_ptr<void> {
        constexpr std::size_t bytes = std::size_t{1} << 28U;
#ifdef SUMAC_WITH_CUDA
        if (void* managed = nullptr; is_managed != 0) {
            if (cudaMallocManaged(&managed, bytes) != cudaSuccess) throw std::runtime_error{"no managed memory"};
            return {managed, [](void* memory) { cudaFree(memory); }};
        }
#endif
        return {::operator new(bytes), [](void* memory) { ::operator delete(memory); }};
    }();
    return static_cast<std::byte*>(pool.get()) + offset;
}

/// Doubles in the back end's own memory, which last until the program ends.
void* test_buffer(int is_on_gpu, std::int64_t doubles) {
    static std::list<Buffer<double>> buffers;
    return (is_on_gpu != 0 ? buffers.emplace_back(Cuda{}, doubles) : buffers.emplace_back(Cpu{}, doubles)).data();
}

}  // extern "C"
