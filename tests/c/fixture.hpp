// A reducer of the C API on each back end, and the steps that its tests share.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include <sumac/sumac.h>

#include "support/backends.hpp"

using Wide = std::complex<double>;

template <class T>
inline constexpr sumac_type type_of = 0;
template <>
inline constexpr sumac_type type_of<float> = SUMAC_FLOAT;
template <>
inline constexpr sumac_type type_of<double> = SUMAC_DOUBLE;
template <>
inline constexpr sumac_type type_of<std::complex<float>> = SUMAC_COMPLEX_FLOAT;
template <>
inline constexpr sumac_type type_of<std::complex<double>> = SUMAC_COMPLEX_DOUBLE;
template <>
inline constexpr sumac_type type_of<std::int8_t> = SUMAC_INT8;
template <>
inline constexpr sumac_type type_of<std::uint8_t> = SUMAC_UINT8;
template <>
inline constexpr sumac_type type_of<std::int16_t> = SUMAC_INT16;
template <>
inline constexpr sumac_type type_of<std::uint16_t> = SUMAC_UINT16;
template <>
inline constexpr sumac_type type_of<std::int32_t> = SUMAC_INT32;
template <>
inline constexpr sumac_type type_of<std::uint32_t> = SUMAC_UINT32;
template <>
inline constexpr sumac_type type_of<std::int64_t> = SUMAC_INT64;
template <>
inline constexpr sumac_type type_of<std::uint64_t> = SUMAC_UINT64;

inline constexpr sumac_type scalar_types[] = {SUMAC_FLOAT, SUMAC_DOUBLE, SUMAC_COMPLEX_FLOAT, SUMAC_COMPLEX_DOUBLE};

inline bool is_complex(sumac_type type) {
    return type == SUMAC_COMPLEX_FLOAT || type == SUMAC_COMPLEX_DOUBLE;
}

inline bool is_single(sumac_type type) {
    return type == SUMAC_FLOAT || type == SUMAC_COMPLEX_FLOAT;
}

template <class T>
sumac_vector on_host(const std::vector<T>& values) {
    return sumac_vector_of(values.data(), std::ssize(values), type_of<T>);
}

inline void ok(sumac_status status) {
    EXPECT_EQ(status, SUMAC_SUCCESS) << sumac_last_error();
}

/// Whether the status is `SUMAC_INVALID_ARGUMENT`, with a message that contains `words`.
inline testing::AssertionResult refused(std::string_view words, sumac_status status) {
    if (status == SUMAC_INVALID_ARGUMENT && std::string_view{sumac_last_error()}.find(words) != std::string_view::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << sumac_status_name(status) << "; the last error is: " << sumac_last_error();
}

/// Small whole numbers, whose sums and products have no rounding error in any type.
inline std::vector<Wide> whole_numbers(sumac_type type, std::int64_t n, std::int64_t seed) {
    std::vector<Wide> values;
    for (std::int64_t i = 0; i < n; ++i) {
        const auto draw = [&](std::int64_t modulus) {
            return static_cast<double>((((i + seed) * (i + (3 * seed))) % modulus) - 9);
        };
        values.emplace_back(draw(23), is_complex(type) ? draw(19) : 0);
    }
    return values;
}

inline sumac_grid grid_of(sumac_vector elements, const std::vector<std::int64_t>& extents) {
    sumac_grid grid{elements.data, elements.type, static_cast<std::int32_t>(extents.size()), {}, {}};
    std::ranges::copy(extents, grid.extents);
    return grid;
}

enum class Place : std::uint8_t { cpu, gpu, gpu_with_events };

#ifdef SUMAC_WITH_CUDA
inline constexpr Place places[] = {Place::cpu, Place::gpu, Place::gpu_with_events};
#else
inline constexpr Place places[] = {Place::cpu};
#endif

class CApi : public testing::TestWithParam<Place> {
public:
    void SetUp() override {
        if (on_gpu()) {
            need_gpu();
            if (IsSkipped() || HasFatalFailure()) return;
            settings.backend = SUMAC_BACKEND_CUDA;
            settings.stream = stream_.emplace().backend().stream;
        }
        if (GetParam() == Place::gpu_with_events) settings.completion = SUMAC_COMPLETION_EVENT;
        ASSERT_EQ(sumac_reducer_create(&settings, &reducer), SUMAC_SUCCESS) << sumac_last_error();
    }

    ~CApi() override {
        ok(sumac_reducer_free(reducer));
        for (sumac_buffer* buffer : buffers_) ok(sumac_buffer_free(buffer));
    }

    static bool on_gpu() { return GetParam() != Place::cpu; }

    /// A copy in the back end's memory, which lasts as long as the test.
    template <class T>
    sumac_vector put(const std::vector<T>& values) {
        sumac_buffer*& buffer = buffers_.emplace_back();
        sumac_vector vector{};
        ok(sumac_buffer_create(reducer, std::ssize(values), type_of<T>, &buffer));
        ok(sumac_buffer_copy_from(buffer, on_host(values), 0));
        ok(sumac_buffer_vector(buffer, &vector));
        return vector;
    }

    /// The same, converted to a floating-point type.
    sumac_vector put(sumac_type type, const std::vector<Wide>& values) {
        std::vector<double> reals;
        reals.reserve(values.size());
        for (const Wide value : values) reals.push_back(value.real());
        if (type == SUMAC_FLOAT) return put(std::vector<float>(reals.begin(), reals.end()));
        if (type == SUMAC_COMPLEX_FLOAT) return put(std::vector<std::complex<float>>(values.begin(), values.end()));
        return type == SUMAC_DOUBLE ? put(reals) : put(values);
    }

    /// What a vector from `put` now holds.
    template <class T>
    std::vector<T> fetch(sumac_vector vector) {
        std::vector<T> values(vector.size);
        for (sumac_buffer* buffer : buffers_) {
            sumac_vector whole{};
            ok(sumac_buffer_vector(buffer, &whole));
            if (whole.data == vector.data) ok(sumac_buffer_copy_to(buffer, on_host(values), 0));
        }
        return values;
    }

    std::vector<Wide> fetch_wide(sumac_vector vector) {
        if (vector.type == SUMAC_FLOAT) return widened(fetch<float>(vector));
        if (vector.type == SUMAC_COMPLEX_FLOAT) return widened(fetch<std::complex<float>>(vector));
        return vector.type == SUMAC_DOUBLE ? widened(fetch<double>(vector)) : fetch<Wide>(vector);
    }

    /// The `count` results of the call that returned `started` and set `future`, which is then freed.
    template <class T>
    std::vector<T> results(sumac_status started, std::int64_t count) {
        std::vector<T> found(count);
        ok(started);
        ok(sumac_future_get(future, found.data(), count * sizeof(T)));
        ok(sumac_future_free(future));
        return found;
    }

    template <class T = double>
    T result(sumac_status started) {
        return results<T>(started, 1)[0];
    }

    /// The same for sums that are complex if `type` is.
    std::vector<Wide> wide_results(sumac_type type, sumac_status started, std::int64_t count) {
        return is_complex(type) ? results<Wide>(started, count) : widened(results<double>(started, count));
    }

    Wide wide_result(sumac_type type, sumac_status started) { return wide_results(type, started, 1)[0]; }

    /// The error of a call, whether it or its future reports it.
    [[nodiscard]] sumac_status outcome(sumac_status started) const {
        const sumac_status status = started != SUMAC_SUCCESS ? started : sumac_future_get(future, nullptr, 0);
        ok(sumac_future_free(future));
        return status;
    }

    sumac_reducer_options settings{};
    sumac_reducer* reducer = nullptr;
    sumac_future* future = nullptr;

private:
    template <class T>
    static std::vector<Wide> widened(const std::vector<T>& values) {
        return {values.begin(), values.end()};
    }

    std::optional<Stream> stream_;
    std::vector<sumac_buffer*> buffers_;
};

inline std::string name_of_place(const testing::TestParamInfo<Place>& place) {
    const char* const names[] = {"Cpu", "Gpu", "GpuWithEvents"};
    return names[static_cast<int>(place.param)];
}

/// Declares a suite whose tests run on each back end and completion mode.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SUMAC_C_SUITE(name) \
    using name = CApi;      \
    INSTANTIATE_TEST_SUITE_P(, name, testing::ValuesIn(places), name_of_place)
// NOLINTEND(bugprone-macro-parentheses)
