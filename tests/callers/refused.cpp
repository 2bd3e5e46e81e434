// Calls that must not compile. Each test defines one of these macros, and looks for its message.
#include <complex.h>  // NOLINT(modernize-deprecated-headers): it makes `I` a macro, which must break nothing.

#include <sumac/sumac.hpp>

using namespace sumac;

struct Plus {
#ifndef NO_IDENTITY
    static double identity() { return 0; }
#endif
#ifdef WRONG_JOIN
    static float join(float a, float b) { return a + b; }
#else
    static double join(double a, double b) { return a + b; }
#endif
#ifdef CHANGING_ADD
    void add(double& value, double term) { value += term * term; }
#elif defined(RETURNING_ADD)
    static double add(double value, double term) { return value + (term * term); }
#elif defined(CHANGING_FINISH)
    double finish(double value) { return -value; }
#endif
};

struct Append {
    static std::string identity() { return {}; }
    static std::string join(const std::string& a, const std::string& b) { return a + b; }
};

void call(Reducer<Cpu>& reducer, [[maybe_unused]] const std::vector<int>& whole, [[maybe_unused]] float* single) {
    [[maybe_unused]] const auto half = [](std::int64_t /*i*/) { return 0.5; };
#ifdef FAST_MATH
    reduce(reducer, 1, Sum<double, Accuracy::double_double>{}, half);
#elif defined(INTEGER_ACCURACY)
    reduce(reducer, 1, Sum<int, Accuracy::double_double>{}, [](std::int64_t i) { return i; });
#elif defined(COMPILED_INTEGER_ACCURACY)
    sum(reducer, whole, Accuracy::double_double);
#elif defined(LONG_DOUBLE)
    Sum<long double>{};
#elif defined(UNROUNDED_DOUBLE)
    sum(reducer, single, 1, unrounded<Accuracy::double_precision>);
#elif defined(NARROWED_TERM)
    reduce(reducer, 1, Sum<int>{}, half);
#elif defined(NARROWED_EXACT_TERM)
    reduce(reducer, 1, Sum<double, Accuracy::exact>{}, [](std::int64_t /*i*/) { return 0.5L; });
#elif defined(ROUNDED_EXACT_SUM)
    reduce(reducer, 1, Sum<double>{}, [](std::int64_t /*i*/) { return ExactSum{}; });
#elif defined(NARROWED_RESULT)
    sum(reducer, single, 1, Into{single});
#elif defined(UNROUNDED_NORM)
    norm(reducer, single, 1, unrounded<Accuracy::exact>);
#elif defined(MATRIX_AS_LIST)
    gram(reducer, Matrix<double>{4, 2});
#elif defined(SHORT_TUPLE)
    reduce(reducer, 1, All{Sum<double>{}, Max<double>{}}, [](std::int64_t /*i*/) { return Tuple{0.5}; });
#elif defined(NO_INDEX)
    reduce(reducer, 1, ArgMax<double>{}, half);
#elif defined(INNER_EPILOGUE)
    Array<WithEpilogue<Sum<double>, std::negate<>>, 2>{};
#elif defined(DEFAULTED_INDEX)
    reduce(reducer, 1, WithEpilogue{Sum<double>{}, [](double total, double scale = 1) { return total * scale; }}, half);
#elif defined(VALUE_BY_COPY)
    const auto grid = pitched(single, 3, 3, 3);
    stencil<1>(reducer, grid, grid, {}, [](const auto& window, auto value) { value = window(0, 1); });
#elif defined(REAL_SITES)
    label(reducer, pitched(single, 1, 1, 1), pitched(static_cast<int*>(nullptr), 1, 1, 1));
#elif defined(NO_IDENTITY) || defined(WRONG_JOIN) || defined(CHANGING_ADD) || defined(RETURNING_ADD) || \
    defined(CHANGING_FINISH)
    reduce(reducer, 1, Plus{}, half).get();
#elif defined(OWNING_VALUE)
    reduce(reducer, 1, Append{}, half).get();
#elif defined(STENCIL_OPERATION)
    const auto grid = pitched(single, 3, 3, 3);
    stencil<1>(reducer, grid, grid, {}, std::plus<>{}, [](const auto& /*window*/, float& value) { return value; });
#elif defined(LAUNCH_OPERATION)
    Reducer<Cuda>{}.launch(std::plus<>{}, {.blocks = 1, .count = 2}, [](auto /*arg*/) {});
#elif defined(TWO_INDICES)
    reduce(reducer, 1, Sum<double>{}, [](int i, int k) { return i + k; }).get();
#elif defined(CHANGING_FUNCTOR)
    for_each(reducer, 1, [count = 0](std::int64_t /*i*/) mutable { ++count; });
#elif defined(NO_TERM)
    reduce(reducer, 1, Sum<double>{}, [](std::int64_t /*i*/) {}).get();
#elif defined(NO_COLUMN)
    reduce(reducer, 1, DynamicArray{Sum<double>{}, 2}, half).get();
#elif defined(NO_VALUE)
    const auto grid = pitched(single, 3, 3, 3);
    stencil<1>(reducer, grid, grid, {}, [](const auto& window) { return window(0, 1); });
#elif defined(NO_VECTOR)
    axpy(reducer, 2, whole, std::string{});
#elif defined(NO_SYMBOL)
    Symbol{whole};
#elif defined(TEMPORARY_SYMBOL)
    Symbol{std::vector<double>(3)};
#elif defined(COMPLEX_INTO_REAL)
    const Symbol x{std::span{single, 1}};
    assign(x, std::complex<double>{0, 1} * x);
#elif defined(NO_NVCC)
    Reducer<Cuda> gpu;
    reduce(gpu, 1, Sum<double>{}, half);
#else
    sum(reducer, whole);
#endif
}
