// The family `axes`: `sum_over` or `dot_over` of 1 to 5 axes, of which any are summed.
//
// An array may be permuted, padded and reversed. A dot's y lies as x does, or in another way, or is weights that some
// axes do not move along. A case's name has each axis from the first on: its extent, `s` if it is summed or `k` if it
// is kept, and its strides in x and y.
#include "benchmarks/survey/axes.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <ranges>
#include <span>

#include <sumac/axes.hpp>

#include "benchmarks/survey/floor.hpp"
#include "benchmarks/survey/serial_sum.hpp"
#include "benchmarks/survey/survey.hpp"

namespace {

using namespace sumac;
using Stride = std::int64_t DrawnAxis::*;

struct Shape {
    std::vector<DrawnAxis> axes;
    bool is_dot = false;
    std::int64_t results = 1;
    std::int64_t terms = 1;

    void count() {
        for (DrawnAxis& axis : std::views::reverse(axes)) {
            axis.result = axis.is_summed ? 0 : results;
            (axis.is_summed ? terms : results) *= axis.extent;
        }
    }

    /// The elements before the one whose indices are all 0, and those from the lowest to the highest.
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> reach(Stride stride) const {
        std::pair<std::int64_t, std::int64_t> elements{0, 1};
        for (const DrawnAxis& axis : axes) {
            elements.first += std::max<std::int64_t>(-(axis.*stride), 0) * (axis.extent - 1);
            elements.second += std::abs(axis.*stride) * (axis.extent - 1);
        }
        return elements;
    }

    /// The bytes of the 32-byte sectors that hold an array's elements, on average over its alignments.
    [[nodiscard]] std::int64_t sector_bytes(Stride stride, std::int64_t size) const {
        std::vector<DrawnAxis> sorted = axes;
        std::ranges::sort(sorted, {}, [&](const DrawnAxis& axis) { return std::abs(axis.*stride); });
        std::int64_t run = size;
        std::int64_t runs = 1;
        for (const DrawnAxis& axis : sorted) {
            const std::int64_t step = std::abs(axis.*stride) * size;
            const bool leaves_no_sector = runs == 1 && step < run + 32;
            run += leaves_no_sector ? step * (axis.extent - 1) : 0;
            runs *= leaves_no_sector ? 1 : axis.extent;
        }
        return runs * (run + 32 - size);
    }

    [[nodiscard]] std::string name() const {
        std::string text;
        for (const DrawnAxis& axis : axes) {
            text += '_' + std::to_string(axis.extent) + (axis.is_summed ? 's' : 'k') + std::to_string(axis.x);
            if (is_dot) text += ':' + std::to_string(axis.y);
        }
        return text;
    }
};

/// Padding adds up to 8 to an axis, for as long as the whole array grows to less than twice its size.
void draw_strides(Draws& draws, std::vector<DrawnAxis>& axes, Stride stride, bool is_weights) {
    std::vector<std::size_t> order(axes.size());
    std::iota(order.rbegin(), order.rend(), 0);
    const bool is_permuted = draws.below(2) == 0;
    const bool is_padded = draws.below(3) == 0;
    const bool is_reversed = draws.below(3) == 0;
    for (std::size_t k = 1; is_permuted && k < order.size(); ++k)
        std::swap(order[k], order[draws.below(static_cast<std::int64_t>(k) + 1)]);
    std::int64_t step = 1;
    std::int64_t unpadded = 1;
    for (const std::size_t k : order) {
        DrawnAxis& axis = axes[k];
        axis.*stride = 0;
        if (is_weights && draws.below(2) == 0) continue;
        axis.*stride = is_reversed && draws.below(2) == 0 ? -step : step;
        const std::int64_t padded = step * (axis.extent + (is_padded ? draws.below(9) : 0));
        unpadded *= axis.extent;
        step = padded < 2 * unpadded ? padded : step * axis.extent;
    }
}

Shape draw_shape(Draws& draws, std::int64_t elements) {
    Shape shape{.axes = {}, .is_dot = draws.below(2) == 0};
    // The axes share the logarithm of the size at random.
    constexpr std::int64_t whole = 1 << 20;
    std::vector<std::int64_t> cuts(draws.below(5));
    for (std::int64_t& cut : cuts) cut = draws.below(whole);
    cuts.push_back(whole);
    std::ranges::sort(cuts);
    std::int64_t product = 1;
    for (const std::int64_t cut : cuts) {
        const double wanted =
            std::pow(static_cast<double>(elements) / (shape.is_dot ? 2 : 1), static_cast<double>(cut) / whole);
        const std::int64_t extent =
            draws.mostly_odd(std::max<std::int64_t>(static_cast<std::int64_t>(wanted) / product, 1));
        shape.axes.push_back({extent, draws.below(2) == 0});
        product *= extent;
    }
    draw_strides(draws, shape.axes, &DrawnAxis::x, false);
    const std::int64_t way = shape.is_dot ? draws.below(4) : 0;
    for (DrawnAxis& axis : shape.axes) axis.y = shape.is_dot ? axis.x : 0;
    if (way >= 2) draw_strides(draws, shape.axes, &DrawnAxis::y, way == 3);
    shape.count();
    return shape;
}

/// A case's data, and its check.
template <class T>
class Operands {
    using Part = RealOf<T>;
    static constexpr int parts = Complex<T> ? 2 : 1;

public:
    Operands(Survey& survey, Shape shape) : survey_{survey}, shape_{std::move(shape)} {
        for (const DrawnAxis& axis : shape_.axes) {
            if (axis.is_summed) summed_.push_back(std::ssize(extents_));
            extents_.push_back(axis.extent);
            x_strides_.push_back(axis.x);
            y_strides_.push_back(axis.y);
        }
    }

    template <class B>
    void by_sumac(Reducer<B>& reducer, Accuracy accuracy) const {
        const Strided x{inputs() + x_start_, extents_, x_strides_};
        const Into into{results(), shape_.results};
        if (shape_.is_dot) {
            dot_over(reducer, x, Strided{inputs() + y_start_, extents_, y_strides_}, Axes{summed_}, into, accuracy)
                .get();
        } else {
            sum_over(reducer, x, Axes{summed_}, into, accuracy).get();
        }
    }

    void by_loop() const {
        sum_by_loop(ordered_, inputs() + x_start_, shape_.is_dot ? inputs() + y_start_ : nullptr, results(),
                    shape_.results);
    }

    void by_floor(Floor& floor) const {
        floor.move(inputs(), read_bytes_, results(), shape_.results * sizeof(Wide<T>));
    }

    [[nodiscard]] std::int64_t bytes() const { return read_bytes_ + (shape_.results * sizeof(Wide<T>)); }

    [[nodiscard]] bool is_right(Accuracy accuracy, const std::function<void()>& call) {
        if (check_.places.empty()) sum_serially();
        return check_.passes(survey_, reinterpret_cast<double*>(results()), accuracy == Accuracy::exact, call);
    }

private:
    [[nodiscard]] const T* inputs() const {
        return reinterpret_cast<const T*>(survey_.normal_values<Part>(Survey::Pool::inputs, pool_size_ * parts));
    }

    [[nodiscard]] Wide<T>* results() const {
        return reinterpret_cast<Wide<T>*>(
            survey_.normal_values<double>(Survey::Pool::outputs, (shape_.results + 2) * parts));
    }

    /// It takes results that are spread from the last to the first.
    void sum_serially() {
        static_cast<void>(inputs());
        const T* const host = reinterpret_cast<const T*>(survey_.inputs_on_host<Part>());
        const std::int64_t count =
            std::clamp<std::int64_t>((1 << 20) / shape_.terms, 1, std::min<std::int64_t>(shape_.results, 131));
        for (std::int64_t k = 0; k < count; ++k) {
            const std::int64_t index =
                (shape_.results - 1) - (k * (shape_.results - 1) / std::max<std::int64_t>(count - 1, 1));
            const T* x = host + x_start_;
            const T* y = host + y_start_;
            for (const DrawnAxis& axis : shape_.axes) {
                x += axis.is_summed ? 0 : index / axis.result % axis.extent * axis.x;
                y += axis.is_summed ? 0 : index / axis.result % axis.extent * axis.y;
            }
            SerialSum sums[2];
            add_terms(ordered_, x, y, sums);
            for (int part = 0; part < parts; ++part) check_.add((index * parts) + part) = sums[part];
        }
    }

    // NOLINTNEXTLINE(misc-no-recursion): there are at most five axes.
    void add_terms(std::span<const DrawnAxis> axes, const T* x, const T* y, SerialSum* sums) const {
        if (!axes.empty()) {
            for (std::int64_t i = 0; i < (axes[0].is_summed ? axes[0].extent : 1); ++i)
                add_terms(axes.subspan(1), x + (i * axes[0].x), y + (i * axes[0].y), sums);
            return;
        }
        shape_.is_dot ? sums[0].add_product(std::real(*x), std::real(*y)) : sums[0].add(std::real(*x));
        if constexpr (Complex<T>) {
            if (!shape_.is_dot) return sums[1].add(x->imag());
            sums[0].add_product(x->imag(), y->imag());
            sums[1].add_product(x->real(), y->imag());
            sums[1].add_product(-x->imag(), y->real());
        }
    }

    Survey& survey_;
    Shape shape_;
    std::vector<DrawnAxis> ordered_ = in_memory_order(shape_.axes);
    std::int64_t x_start_ = shape_.reach(&DrawnAxis::x).first;
    std::int64_t y_start_ = shape_.reach(&DrawnAxis::x).second + shape_.reach(&DrawnAxis::y).first;
    std::int64_t pool_size_ = shape_.reach(&DrawnAxis::x).second + shape_.reach(&DrawnAxis::y).second + 32;
    std::int64_t read_bytes_ = shape_.sector_bytes(&DrawnAxis::x, sizeof(T)) +
                               (shape_.is_dot ? shape_.sector_bytes(&DrawnAxis::y, sizeof(T)) : 0);
    std::vector<std::int64_t> extents_;
    std::vector<std::int64_t> x_strides_;
    std::vector<std::int64_t> y_strides_;
    std::vector<std::int64_t> summed_;
    SampledSums check_;
};

template <class T, class B>
void add_shape(Survey& survey, Reducer<B>& reducer, const std::string& name, const Shape& shape) {
    const auto data = std::make_shared<Operands<T>>(survey, shape);
    for (const Accuracy accuracy : {Accuracy::double_precision, Accuracy::exact}) {
        const auto call = [data, &reducer, accuracy] { data->by_sumac(reducer, accuracy); };
        survey.add(name, data->bytes(),
                   {accuracy == Accuracy::exact ? "sumac_exact" : "sumac", call,
                    [=] { return data->is_right(accuracy, call); }, renewal_of(reducer)});
    }
    if constexpr (std::same_as<B, Cpu>) {
        const auto call = [data] { data->by_loop(); };
        survey.add(name, data->bytes(),
                   {"loop", call, [=] { return data->is_right(Accuracy::double_precision, call); }});
    } else {
        survey.add(name, data->bytes(), {"floor", [data, &survey] { data->by_floor(survey.floor()); }, {}});
    }
}

}  // namespace

void add_axes_cases(Survey& survey) {
    survey.with_reducer([&]<class B>(Reducer<B>& reducer) {
        survey.for_each_shape([&](Draws& draws, std::int64_t elements) {
            const Shape shape = draw_shape(draws, elements);
            draws.with_scalar([&]<class T>(T, const char* type) {
                add_shape<T>(survey, reducer,
                             survey.name_of("axes_", shape.is_dot ? "dot_" : "sum_", type, shape.name()), shape);
            });
        });
        const auto add_matrix = [&](const char* name, std::int64_t rows, std::int64_t columns, bool sums_rows) {
            Shape shape{{{rows, !sums_rows, columns}, {columns, sums_rows, 1}}};
            shape.count();
            add_shape<double>(survey, reducer, (survey.on_gpu() ? "" : "cpu_") + std::string{name}, shape);
        };
        add_matrix("row_sums_2p21x16", 1 << 21, 16, true);
        add_matrix("column_sums_4096x8192", 4096, 8192, false);
    });
}
