// What the families of block dots and block updates share: a peer, and a type of scalar for each shape.
#pragma once

#include <cstdint>

#include "benchmarks/survey/blas.hpp"
#include "benchmarks/survey/survey.hpp"

/// Calls `add(scalar, reducer, blas, draws, elements, type)` for each shape. Only the type of `scalar` matters.
template <class Add>
void for_each_block_shape(Survey& survey, const Add& add) {
    survey.with_reducer([&]<class B>(sumac::Reducer<B>& reducer) {
        const Blas<B> blas{reducer.backend()};
        survey.for_each_shape([&](Draws& draws, std::int64_t elements) {
            draws.with_scalar(
                [&](auto scalar, const char* type) { add(scalar, reducer, blas, draws, elements, type); });
        });
    });
}
