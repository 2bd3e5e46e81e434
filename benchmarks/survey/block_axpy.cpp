// The family `block_axpy`: 1 to 64 xs and ys, or to 32 if complex, log-uniform. Each list is the columns of a matrix.
//
// The peer is gemm with no transposes, or gemv for one y. Each side has the coefficients ahead, in its own type and
// order. For `sumac` and the peer they lie in the back end's memory. For `sumac_host` and `cublas_host` they lie in
// pageable host memory, so cuBLAS needs a copy first. On the GPU, every call ends with `cudaStreamSynchronize`.
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include <sumac/block_dot.hpp>

#include "benchmarks/survey/block_shapes.hpp"

namespace {

using namespace sumac;

/// A case's data, and its check.
template <class T>
struct Operands {
    using Part = RealOf<T>;
    static constexpr int parts = Complex<T> ? 2 : 1;

    Survey& survey;
    int n;
    int xs;
    int ys;
    std::vector<T> by_rows{};
    std::vector<T> by_columns{};
    Buffer<Wide<T>> resident_by_rows{};
    Buffer<T> resident_by_columns{};

    template <class B>
    void draw_coefficients(B backend, Draws& draws) {
        by_rows.resize(static_cast<std::size_t>(xs) * ys);
        for (Part& part : std::span{reinterpret_cast<Part*>(by_rows.data()), by_rows.size() * parts}) {
            part = static_cast<Part>(program::uniform(draws.below(INT64_MAX), 0));
        }
        for (int k = 0; k < xs * ys; ++k) by_columns.push_back(by_rows[(k % xs * ys) + (k / xs)]);
        resident_by_rows = {backend, std::vector<Wide<T>>{by_rows.begin(), by_rows.end()}};
        resident_by_columns = {backend, by_columns};
    }

    [[nodiscard]] T* matrix(Survey::Pool pool, int columns) const {
        return reinterpret_cast<T*>(survey.normal_values<Part>(pool, std::int64_t{n} * columns * parts));
    }

    [[nodiscard]] const T* x() const { return matrix(Survey::Pool::inputs, xs); }
    [[nodiscard]] T* y() const { return matrix(Survey::Pool::outputs, ys); }

    /// Rows that are spread from the first to the last, one after another.
    [[nodiscard]] std::vector<T> sampled_rows(const T* values, int columns) const {
        const std::int64_t rows = std::min(n, 131);
        std::vector<std::int64_t> places;
        for (std::int64_t k = 0; k < rows * columns * parts; ++k) {
            const std::int64_t row = k / parts / columns * (n - 1) / std::max<std::int64_t>(rows - 1, 1);
            places.push_back((((k / parts % columns * n) + row) * parts) + (k % parts));
        }
        const std::vector<Part> found = survey.sample(reinterpret_cast<const Part*>(values), places);
        const T* const first = reinterpret_cast<const T*>(found.data());
        return {first, first + (rows * columns)};
    }

    static T serial_axpy(T a, T x, T y) {
        if constexpr (Complex<T>) {
            return {std::fma(a.real(), x.real(), std::fma(-a.imag(), x.imag(), y.real())),
                    std::fma(a.real(), x.imag(), std::fma(a.imag(), x.real(), y.imag()))};
        } else {
            return std::fma(a, x, y);
        }
    }

    /// Whether `call` gives what a serial loop does: exactly, or within the rounding of another order.
    [[nodiscard]] bool is_right(const std::function<void()>& call, bool exactly) const {
        const std::vector<T> from = sampled_rows(x(), xs);
        const std::vector<T> before = sampled_rows(y(), ys);
        call();
        const std::vector<T> after = sampled_rows(y(), ys);
        const Part slack = exactly ? 0 : 4 * (xs + 1) * std::numeric_limits<Part>::epsilon();
        for (std::size_t k = 0; k < before.size(); ++k) {
            T sum = before[k];
            Part magnitude = std::abs(sum);
            for (std::int64_t i = 0; i < xs; ++i) {
                const T term = from[(k / ys * xs) + i];
                sum = serial_axpy(by_rows[(i * ys) + (k % ys)], term, sum);
                magnitude += std::abs(std::real(term)) + std::abs(std::imag(term));
            }
            if (!(std::abs(after[k] - sum) <= slack * magnitude)) return false;
        }
        return true;
    }
};

template <class T, class B>
void add_shape(Survey& survey, Reducer<B>& reducer, const Blas<B>& blas, Draws& draws, std::int64_t elements,
               const char* type) {
    const auto xs = static_cast<int>(draws.log_uniform(1, Complex<T> ? 32 : 64));
    const auto ys = static_cast<int>(draws.log_uniform(1, Complex<T> ? 32 : 64));
    const auto n = static_cast<int>(draws.mostly_odd(elements / (xs + ys)));
    const auto data = std::make_shared<Operands<T>>(Operands<T>{survey, n, xs, ys});
    data->draw_coefficients(reducer.backend(), draws);

    const std::string name =
        survey.name_of("block_axpy_", type, '_', std::to_string(xs), 'x', std::to_string(ys), '_', std::to_string(n));
    const auto add = [&](const std::string& library, const char* suffix, const auto& start) {
        const auto call = [data, start, backend = reducer.backend()] {
            start(*data);
            await(backend);
        };
        const bool exactly = library == "sumac";
        survey.add(name, elements * sizeof(T), {library + suffix, call, [=] { return data->is_right(call, exactly); }});
    };
    const auto with_sumac = [&reducer](const Operands<T>& of, const auto& a) {
        block_axpy(reducer, a, columns_of(of.x(), of.n, of.xs, of.n), columns_of(of.y(), of.n, of.ys, of.n));
    };
    const auto with_peer = [blas](const Operands<T>& of) {
        blas.update(MatrixUpdate<T>{of.n, of.xs, of.ys, of.x(), of.resident_by_columns.data(), of.y()});
    };
    add("sumac", "", [=](const Operands<T>& of) { with_sumac(of, Resident{of.resident_by_rows}); });
    add("sumac", "_host", [=](const Operands<T>& of) { with_sumac(of, of.by_rows); });
    add(blas.name, "", with_peer);
#ifdef SUMAC_WITH_CUDA
    if constexpr (std::same_as<B, Cuda>) {
        add(blas.name, "_host", [=, stream = reducer.backend().stream](Operands<T>& of) {
            if (cudaMemcpyAsync(of.resident_by_columns.data(), of.by_columns.data(), of.by_columns.size() * sizeof(T),
                                cudaMemcpyHostToDevice, stream) != cudaSuccess)
                throw std::runtime_error{"cannot copy the coefficients"};
            with_peer(of);
        });
    }
#endif
}

}  // namespace

void add_block_axpy_cases(Survey& survey) {
    for_each_block_shape(survey, [&]<class T>(T, auto&... shape) { add_shape<T>(survey, shape...); });
}
