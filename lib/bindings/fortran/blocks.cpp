// The procedures on lists of vectors, which are arrays whose last dimension counts the vectors.
#include <algorithm>
#include <complex>

#include <sumac/blas/updates.hpp>
#include <sumac/block_dot.hpp>

#include "algorithms/sections/entries.hpp"
#include "base/grid.hpp"
#include "base/section.hpp"
#include "bindings/c/status.hpp"
#include "bindings/fortran/request.hpp"

namespace sumac::fortran {

using c::refuse;
using namespace detail;

namespace {

/// The xs and the ys of a call. `ys` may be one vector, which has no dimension to count it.
class Lists {
public:
    Lists(const Argument& x, const Argument& y) : xs{x.view()}, ys{y.view()}, vector_shape{x.shape()} {
        if (x.rank() == 0) refuse("xs is a scalar; its last dimension must count its vectors");
        vector_shape.pop_back();
        matrix_shape = {xs.extent(0)};
        Shape wanted = vector_shape;
        if (y.rank() == x.rank()) {
            wanted.push_back(ys.extent(0));
            matrix_shape.push_back(ys.extent(0));
        } else {
            std::ranges::copy(axes_of(y.view()), ys.byte_axes.begin() + 1);
            ys.byte_axes[0] = {1, 0};
            ++ys.rank;
        }
        if (y.shape() != wanted)
            refuse("each of the xs has ", describe(vector_shape), ", and ys has ", describe(y.shape()));
        for (const ArrayView* const list : {&xs, &ys}) require_list_length("", list->origin.name, list->extent(0));
    }

    ArrayView xs;
    ArrayView ys;
    Shape vector_shape;
    Shape matrix_shape;

    [[nodiscard]] bool are_plain() const {
        return xs.origin.type == ys.origin.type && is_dense(slice_of(xs, 0)) && is_dense(slice_of(ys, 0));
    }

    /// For lists that are plain.
    static ListView plain(const ArrayView& list) {
        ListView vectors{list.origin.name, list.origin.type};
        const std::int64_t size = count_elements("", slice_of(list, 0));
        for (std::int64_t k = 0; k < list.extent(0); ++k)
            vectors.vectors.emplace_back(slice_of(list, k).origin).size = size;
        return vectors;
    }
};

/// The entry gives a matrix row after row.
std::vector<std::byte> by_columns(Bytes by_rows, std::int64_t rows, std::int64_t columns) {
    const std::size_t bytes = by_rows.size() / (rows * columns);
    std::vector<std::byte> matrix(by_rows.size());
    for (std::int64_t k = 0; k < rows * columns; ++k)
        std::ranges::copy(by_rows.subspan(k * bytes, bytes), &matrix[((k % columns * rows) + (k / columns)) * bytes]);
    return matrix;
}

template <bool IsGram>
FutureHandle block_dot(Request& request) {
    const Argument x = request.array("xs", floats);
    const Argument y = IsGram ? x : request.array("ys", floats);
    if (x.is_complex() != y.is_complex()) refuse("xs and ys must both be real, or both be complex");
    const Lists lists{x, y};
    const Argument mask = request.mask(lists.vector_shape);
    Results results{wide_type(x.is_complex()), lists.matrix_shape};
    if (lists.matrix_shape.size() == 2) {
        results.convert = [shape = lists.matrix_shape](Bytes bytes) { return by_columns(bytes, shape[0], shape[1]); };
    }
    request.expect(std::move(results));
    if (mask.is_present() || !lists.are_plain())
        return entry::section_block_dot(request.call, lists.xs, IsGram ? nullptr : &lists.ys, mask.view_if_present());
    const ListView ys = Lists::plain(lists.ys);
    return entry::block_dot(request.call, Lists::plain(lists.xs), IsGram ? nullptr : &ys);
}

FutureHandle block_axpy(Request& request) {
    const Argument a = request.value("a", numbers);
    const Argument x = request.array("xs", floats);
    const Argument y = request.array("ys", floats);
    const Lists lists{x, y};
    a.require_shape(lists.matrix_shape);
    if (!y.is_complex() && (a.is_complex() || x.is_complex())) refuse("ys is real, so a and xs must be real too");
    const std::int64_t xs = lists.xs.extent(0);
    const std::int64_t ys = lists.ys.extent(0);
    const std::vector<std::complex<double>> matrix = a.number_values();
    std::vector<Parts<double>> by_rows(matrix.size());
    for (std::int64_t k = 0; k < xs * ys; ++k) by_rows[(k % xs * ys) + (k / xs)] = {matrix[k].real(), matrix[k].imag()};
    const Call& call = request.call;
    if (lists.are_plain()) {
        entry::block_axpy(call, by_rows, Lists::plain(lists.xs), Lists::plain(lists.ys));
        return {};
    }

    run_call(call.context, call.name, [&] {
        for (const ArrayView* const list : {&lists.xs, &lists.ys})
            call.context.require_readable(call.name, spanning_any(call.name, *list));
    });
    require_apart(call.name, lists.ys, lists.xs);
    const auto vector = [size = count_elements("", slice_of(lists.xs, 0))](const ArrayView& section) {
        Operand operand{section.origin};
        operand.size = size;
        operand.section = &section;
        return operand;
    };
    for (std::int64_t j = 0; j < ys; ++j) {
        for (std::int64_t i = 0; i < xs; ++i)
            entry::axpby(call, Factor{by_rows[(i * ys) + j]}, vector(slice_of(lists.xs, i)), {},
                         vector(slice_of(lists.ys, j)));
    }
    return {};
}

constexpr Procedure procedures[] = {
    {"block_dot", block_dot<false>}, {"gram", block_dot<true>}, {"block_axpy", block_axpy, true}};

}  // namespace

std::span<const Procedure> block_procedures() {
    return procedures;
}

}  // namespace sumac::fortran
