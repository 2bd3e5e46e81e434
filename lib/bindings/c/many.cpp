// The C calls that give many sums, and the block updates.
#include <sumac/c/many.h>

#include <optional>
#include <vector>

#include <sumac/block_dot.hpp>
#include <sumac/image.hpp>
#include <sumac/slices.hpp>

#include "bindings/c/call.hpp"

using namespace sumac;
using namespace sumac::c;
using namespace sumac::detail;

static_assert(sizeof(sumac_image_sums_result) == sizeof(ImageSums));

namespace {

/// Two lists of one type.
struct Lists {
    List xs{"xs"};
    List ys{"ys"};
    sumac_type type = 0;

    Lists(const sumac_vector* x, std::int64_t x_count, const sumac_vector* y, std::int64_t y_count) {
        fill(xs, "x_count", x, x_count);
        fill(ys, "y_count", y, y_count);
        // Empty lists have no type. This one goes with any coefficients.
        if (type == 0) type = SUMAC_COMPLEX_DOUBLE;
    }

private:
    void fill(List& list, const char* count_name, const sumac_vector* vectors, std::int64_t count) {
        require_within("", count_name, count, 0, longest_list);
        CpuContext::require_accessible("", view_of(list.name, vectors, count));
        list.vectors.reserve(count);
        for (std::int64_t i = 0; i < count; ++i) {
            const Types allowed = type == 0 ? scalar_types : only(type);
            if (!contains(allowed, vectors[i].type))
                facts_of(text(list.name, '[', i, ']').c_str(), vectors[i].type, allowed);
            list.vectors.push_back(to_operand(list.name, vectors[i], allowed));
            type = vectors[i].type;
        }
    }
};

std::vector<Parts<double>> host_coefficients(const sumac_vector& a, const Lists& lists) {
    const VectorView matrix = to_operand("a", a, contains(real_types, lists.type) ? only(SUMAC_DOUBLE) : double_types);
    require_coefficients(matrix.size, std::nullopt, lists.xs, lists.ys);
    CpuContext::require_accessible("", matrix);
    const auto* const parts = static_cast<const double*>(a.data);
    std::vector<Parts<double>> coefficients(a.size);
    for (std::int64_t i = 0; i < a.size; ++i) {
        coefficients[i] =
            a.type == SUMAC_DOUBLE ? Parts<double>{parts[i], 0} : Parts<double>{parts[2 * i], parts[(2 * i) + 1]};
    }
    return coefficients;
}

sumac_status start_slices(const Reduction& reduction, const sumac_grid* field, int axis, std::optional<Slab> slab) {
    return reduction.start([&](auto untyped) {
        const CheckedGrid grid = to_grid("field", field, scalar_types, 2, SUMAC_MOST_AXES);
        require_lattice_axis("", axis, field->axes);
        return untyped.typed("field", field->type, [&]<class B, class T>(Call<B, T> call) {
            return CompiledSlices<B, T>::slice_sums(call.reducer, grid.origin, grid.axes(), axis,
                                                    slab.value_or(Slab{0, field->extents[axis]}),
                                                    call.request(sizeof(Wide<T>)));
        });
    });
}

Indices to_indices(const char* name, const sumac_vector& vector) {
    return {to_operand(name, vector, index_types), !facts_of(name, vector.type).is_unsigned};
}

}  // namespace

sumac_status sumac_block_dot(sumac_reducer* reducer, const sumac_vector* xs, int64_t x_count, const sumac_vector* ys,
                             int64_t y_count, const sumac_call_options* options, sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start([&](auto untyped) {
        const Lists lists{xs, x_count, ys, y_count};
        return untyped.typed("xs", lists.type, [&]<class B, class T>(Call<B, T> call) {
            return CompiledBlockDot<B, T>::run(call.reducer, "block_dot", lists.xs, &lists.ys,
                                               call.request(sizeof(Wide<T>)));
        });
    });
}

sumac_status sumac_gram(sumac_reducer* reducer, const sumac_vector* xs, int64_t x_count,
                        const sumac_call_options* options, sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start([&](auto untyped) {
        const Lists lists{xs, x_count, nullptr, 0};
        return untyped.typed("xs", lists.type, [&]<class B, class T>(Call<B, T> call) {
            return CompiledBlockDot<B, T>::run(call.reducer, "gram", lists.xs, nullptr, call.request(sizeof(Wide<T>)));
        });
    });
}

sumac_status sumac_block_axpy(sumac_reducer* reducer, sumac_vector a, const sumac_vector* xs, int64_t x_count,
                              const sumac_vector* ys, int64_t y_count) {
    return run(__func__, reducer, [&](auto untyped) {
        const Lists lists{xs, x_count, ys, y_count};
        const std::vector<Parts<double>> coefficients = host_coefficients(a, lists);
        untyped.typed("xs", lists.type, [&]<class B, class T>(Call<B, T> call) {
            CompiledBlockAxpy<B, T>::run(call.reducer, coefficients, lists.xs, lists.ys);
        });
    });
}

sumac_status sumac_block_axpy_resident(sumac_reducer* reducer, sumac_coefficient a, const sumac_vector* xs,
                                       int64_t x_count, const sumac_vector* ys, int64_t y_count) {
    return run(__func__, reducer, [&](auto untyped) {
        const Lists lists{xs, x_count, ys, y_count};
        const Factor first = to_factor("a", a, !contains(real_types, lists.type), x_count * y_count);
        if (first.numerator_parts == 0 || first.denominator_parts != 0)
            refuse("a must be a resident matrix, with no denominator");
        untyped.typed("xs", lists.type, [&]<class B, class T>(Call<B, T> call) {
            CompiledBlockAxpy<B, T>::run(call.reducer, first, a.numerator.size, lists.xs, lists.ys);
        });
    });
}

sumac_status sumac_slice_sums(sumac_reducer* reducer, const sumac_grid* field, int32_t axis,
                              const sumac_call_options* options, sumac_future** future) {
    return start_slices({__func__, reducer, options, future}, field, axis, std::nullopt);
}

sumac_status sumac_slice_sums_slab(sumac_reducer* reducer, const sumac_grid* field, int32_t axis, int64_t first,
                                   int64_t whole, const sumac_call_options* options, sumac_future** future) {
    return start_slices({__func__, reducer, options, future}, field, axis, Slab{first, whole});
}

sumac_status sumac_segmented_sums(sumac_reducer* reducer, sumac_vector values, sumac_vector offsets,
                                  const sumac_call_options* options, sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start(
        "values", values.type, [&]<class B, class T>(Call<B, T> call) {
            return CompiledSlices<B, T>::segmented_sums(call.reducer, call.vector("values", values),
                                                        to_indices("offsets", offsets), call.request(sizeof(Wide<T>)));
        });
}

sumac_status sumac_keyed_sums(sumac_reducer* reducer, sumac_vector values, sumac_vector keys, int64_t count,
                              const sumac_call_options* options, sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start(
        "values", values.type, [&]<class B, class T>(Call<B, T> call) {
            return CompiledSlices<B, T>::keyed_sums(call.reducer, call.vector("values", values),
                                                    to_indices("keys", keys), count, call.request(sizeof(Wide<T>)));
        });
}

sumac_status sumac_image_sums(sumac_reducer* reducer, const sumac_grid* image, const sumac_call_options* options,
                              sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start([&]<class B>(Call<B> call) {
        const CheckedGrid grid = to_grid("image", image, word_types, 2, 2);
        return CompiledImageSums<B>::run(call.reducer, "image_sums", grid.origin, grid.axes()[0], grid.axes()[1],
                                         std::nullopt, call.request(sizeof(ImageSums)));
    });
}
