// The C calls that give many sums, and the block updates.
#include <sumac/c/many.h>

#include <optional>
#include <vector>

#include <sumac/block_dot.hpp>
#include <sumac/image.hpp>
#include <sumac/slices.hpp>

#include "bindings/c/arguments.hpp"

using namespace sumac;
using namespace sumac::c;
using namespace sumac::detail;

static_assert(sizeof(sumac_image_sums_result) == sizeof(ImageSums));

namespace {

/// Two lists, with the type of their first vector.
struct Lists {
    ListView xs{"xs", Type::complex128};  // which goes with any coefficients, if there is no vector
    ListView ys{"ys", Type::complex128};

    Lists(const sumac_vector* x, std::int64_t x_count, const sumac_vector* y, std::int64_t y_count) {
        fill(xs, "x_count", x, x_count);
        fill(ys, "y_count", y, y_count);
        if (x_count + y_count != 0) xs.type = ys.type = (x_count != 0 ? xs : ys).vectors[0].type;
    }

private:
    static void fill(ListView& list, const char* count_name, const sumac_vector* vectors, std::int64_t count) {
        require_within("", count_name, count, 0, longest_list);
        require_on_host("", view_of(list.name, vectors, count));
        list.vectors.reserve(count);
        for (std::int64_t i = 0; i < count; ++i) {
            if (const Type type{vectors[i].type}; !scalar_types.contains(type))
                require_type("", text(list.name, '[', i, ']').c_str(), type, scalar_types);
            list.vectors.push_back(VectorArgument{list.name, vectors[i]});
        }
    }
};

std::vector<Parts<double>> host_coefficients(const VectorView& a, const Lists& lists) {
    const int parts =
        require_type("", a, real_types.contains(lists.xs.type) ? only(Type::float64) : double_types).parts;
    require_coefficients(a.size, std::nullopt, lists.xs, lists.ys);
    require_on_host("", a);
    const auto* const reals = static_cast<const double*>(a.data);
    std::vector<Parts<double>> coefficients(a.size);
    for (std::int64_t i = 0; i < a.size; ++i) coefficients[i] = {reals[parts * i], parts == 2 ? reals[(2 * i) + 1] : 0};
    return coefficients;
}

}  // namespace

sumac_status sumac_block_dot(sumac_reducer* reducer, const sumac_vector* xs, int64_t x_count, const sumac_vector* ys,
                             int64_t y_count, const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION([&](const Call& call) {
        const Lists lists{xs, x_count, ys, y_count};
        return entry::block_dot(call, lists.xs, &lists.ys);
    });
}

sumac_status sumac_gram(sumac_reducer* reducer, const sumac_vector* xs, int64_t x_count,
                        const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(
        [&](const Call& call) { return entry::block_dot(call, Lists{xs, x_count, nullptr, 0}.xs, nullptr); });
}

sumac_status sumac_block_axpy(sumac_reducer* reducer, sumac_vector a, const sumac_vector* xs, int64_t x_count,
                              const sumac_vector* ys, int64_t y_count) {
    return update(__func__, reducer, [&](const Call& call) {
        const Lists lists{xs, x_count, ys, y_count};
        entry::block_axpy(call, host_coefficients(SUMAC_VECTOR(a), lists), lists.xs, lists.ys);
    });
}

sumac_status sumac_block_axpy_resident(sumac_reducer* reducer, sumac_coefficient a, const sumac_vector* xs,
                                       int64_t x_count, const sumac_vector* ys, int64_t y_count) {
    return update(__func__, reducer, [&](const Call& call) {
        const Lists lists{xs, x_count, ys, y_count};
        const Formula formula = SUMAC_FACTOR(a);
        const Factor& first = formula.factor();
        if (formula.size() != 1 || formula[0].on_host || formula[0].numerators.stride != 1 ||
            first.numerator_parts == 0 || first.denominator_parts != 0)
            refuse("a must be a resident matrix, with no denominator");
        entry::block_axpy_resident(call, first, formula[0].numerators.size, lists.xs, lists.ys);
    });
}

sumac_status sumac_slice_sums(sumac_reducer* reducer, const sumac_grid* field, int32_t axis,
                              const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::slice_sums, SUMAC_GRID(field), axis, std::nullopt);
}

sumac_status sumac_slice_sums_slab(sumac_reducer* reducer, const sumac_grid* field, int32_t axis, int64_t first,
                                   int64_t whole, const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION.as("slice_sums")(entry::slice_sums, SUMAC_GRID(field), axis, Slab{first, whole});
}

sumac_status sumac_segmented_sums(sumac_reducer* reducer, sumac_vector values, sumac_vector offsets,
                                  const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::segmented_sums, SUMAC_VECTOR(values), SUMAC_VECTOR(offsets));
}

sumac_status sumac_keyed_sums(sumac_reducer* reducer, sumac_vector values, sumac_vector keys, int64_t count,
                              const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::keyed_sums, SUMAC_VECTOR(values), SUMAC_VECTOR(keys), count);
}

sumac_status sumac_image_sums(sumac_reducer* reducer, const sumac_grid* image, const sumac_call_options* options,
                              sumac_future** future) {
    return SUMAC_REDUCTION(entry::image_sums, SUMAC_GRID(image), std::nullopt);
}
