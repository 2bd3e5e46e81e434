// The family `block_dot`: 1 to 64 xs and ys, or to 32 if complex, log-uniform. Each list is the columns of a matrix.
//
// The peer is gemm with the longer list transposed, or gemv if the other has one vector. It works in double, as Sumac
// does, so for floats it has vectors of doubles; `_float` is the same call on the floats. On the GPU it ends with
// `cudaStreamSynchronize`.
#include <complex>
#include <memory>
#include <vector>

#include <sumac/block_dot.hpp>

#include "benchmarks/survey/block_shapes.hpp"
#include "benchmarks/survey/serial_sum.hpp"

namespace {

using namespace sumac;

/// The two matrices of a case in one type, one behind the other, and the check of their dots.
template <class T>
struct Operands {
    using Part = RealOf<T>;
    static constexpr int parts = Complex<T> ? 2 : 1;

    Survey& survey;
    int n;
    int xs;
    int ys;
    std::vector<SerialSum> truths{};

    [[nodiscard]] const T* vector(int k) const {
        const Part* const all = survey.normal_values<Part>(Survey::Pool::inputs, std::int64_t{n} * (xs + ys) * parts);
        return reinterpret_cast<const T*>(all) + (std::int64_t{n} * k);
    }

    template <class Result>
    [[nodiscard]] Result* results() const {
        return reinterpret_cast<Result*>(survey.normal_values<RealOf<Result>>(Survey::Pool::outputs, xs * ys * parts));
    }

    [[nodiscard]] std::int64_t bytes() const {
        return (std::int64_t{n} * (xs + ys) * sizeof(T)) + (sizeof(Wide<T>) * xs * ys);
    }

    /// The dots that are checked, which are spread from the first to the last.
    [[nodiscard]] int samples() const { return std::min(xs * ys, std::clamp((1 << 21) / n, 2, 67)); }
    [[nodiscard]] int sample(int k) const { return k * ((xs * ys) - 1) / std::max(samples() - 1, 1); }

    void sum_serially() {
        static_cast<void>(vector(0));
        const T* const host = reinterpret_cast<const T*>(survey.inputs_on_host<Part>());
        truths.resize(static_cast<std::size_t>(samples()) * parts);
        for (int k = 0; k < samples(); ++k) {
            const T* const x = host + (std::int64_t{n} * (sample(k) / ys));
            const T* const y = host + (std::int64_t{n} * (xs + (sample(k) % ys)));
            SerialSum* const truth = &truths[std::int64_t{k} * parts];
            for (int i = 0; i < n; ++i) {
                truth[0].add_product(std::real(x[i]), std::real(y[i]));
                if constexpr (Complex<T>) {
                    truth[0].add_product(x[i].imag(), y[i].imag());
                    truth[1].add_product(x[i].real(), y[i].imag());
                    truth[1].add_product(-x[i].imag(), y[i].real());
                }
            }
        }
    }

    /// Whether `call` leaves the dots row after row, within `slack` times the error bound of a plain sum, or rounded
    /// correctly if that is 0. A call may leave the conjugates of the transpose instead.
    template <class Result>
    bool is_right(const std::function<void()>& call, double slack, bool by_columns, bool conjugated) {
        if (truths.empty()) sum_serially();
        std::vector<std::int64_t> places;
        for (int k = 0; k < samples() * parts; ++k) {
            const int dot = sample(k / parts);
            places.push_back(((by_columns ? (dot % ys * xs) + (dot / ys) : dot) * parts) + (k % parts));
        }
        auto* const reals = reinterpret_cast<RealOf<Result>*>(results<Result>());
        if constexpr (std::same_as<Result, Wide<T>>) survey.spoil(reals, places);
        call();
        const auto found = survey.sample(reals, places);
        for (std::size_t k = 0; k < found.size(); ++k) {
            if (!truths[k].agrees_with(conjugated && k % parts == 1 ? -found[k] : found[k], slack == 0, slack))
                return false;
        }
        return true;
    }
};

template <class T, class B>
void add_peer(Survey& survey, B backend, const Blas<B>& blas, const std::string& name, const std::string& who,
              const Operands<T>& shape) {
    const auto data = std::make_shared<Operands<T>>(shape);
    const bool swaps = shape.ys > shape.xs;
    const auto call = [=] {
        MatrixDots<T> dots{
            data->n, data->xs, data->ys, data->vector(0), data->vector(data->xs), data->template results<T>()};
        if (swaps) dots = {dots.n, dots.ys, dots.xs, dots.y, dots.x, dots.c};
        blas.dots(dots);
        await(backend);
    };
    const double slack = std::same_as<T, Wide<T>> ? 1 : 0x1p29;
    survey.add(name, shape.bytes(), {who, call, [=] { return data->template is_right<T>(call, slack, !swaps, swaps); }},
               2);
}

template <class T, class B>
void add_shape(Survey& survey, Reducer<B>& reducer, const Blas<B>& blas, Draws& draws, std::int64_t elements,
               const char* type) {
    const auto xs = static_cast<int>(draws.log_uniform(1, Complex<T> ? 32 : 64));
    const auto ys = static_cast<int>(draws.log_uniform(1, Complex<T> ? 32 : 64));
    const auto n = static_cast<int>(draws.mostly_odd(elements / (xs + ys)));
    const auto data = std::make_shared<Operands<T>>(Operands<T>{survey, n, xs, ys});
    const std::string name =
        survey.name_of("block_dot_", type, '_', std::to_string(xs), 'x', std::to_string(ys), '_', std::to_string(n));

    const auto add = [&](const char* who, Accuracy accuracy) {
        const auto call = [=, &reducer] {
            const std::span results{data->template results<Wide<T>>(), static_cast<std::size_t>(xs) * ys};
            block_dot(reducer, columns_of(data->vector(0), n, xs, n), columns_of(data->vector(xs), n, ys, n), accuracy,
                      Into{results})
                .get();
        };
        const double slack = accuracy == Accuracy::exact ? 0 : 1;
        const auto is_right = [=] { return data->template is_right<Wide<T>>(call, slack, false, false); };
        survey.add(name, data->bytes(), {who, call, is_right, renewal_of(reducer)}, 2);
    };
    add("sumac", Accuracy::double_precision);
    if (survey.on_gpu()) add("sumac_exact", Accuracy::exact);
    add_peer(survey, reducer.backend(), blas, name, blas.name, Operands<Wide<T>>{survey, n, xs, ys});
    if constexpr (!std::same_as<T, Wide<T>>)
        add_peer(survey, reducer.backend(), blas, name, std::string{blas.name} + "_float", *data);
}

}  // namespace

void add_block_dot_cases(Survey& survey) {
    for_each_block_shape(survey, [&]<class T>(T, auto&... shape) { add_shape<T>(survey, shape...); });
}
