// Reads an array whose type and strides are known only at run time, a number or a row at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <sumac/axes.hpp>

#include "algorithms/stored_reals.hpp"
#include "algorithms/strided/flat_index.hpp"

namespace sumac::detail {

/// One of the inputs.
struct Source {
    const std::byte* data = nullptr;  // null if the call has no such array, or no terms
    Type type = Type::other;          // of a part
    std::uint16_t bytes = 0;
    Storage storage = Storage::native;
    std::int8_t scaling = 0;  // see `OverAxes`

    template <class T>
    [[nodiscard]] SUMAC_HOST_DEVICE const T* at(std::uint64_t offset) const {
        return reinterpret_cast<const T*>(data + static_cast<std::int64_t>(offset));
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool holds_integers() const { return type >= Type::int8 && type <= Type::uint64; }

    /// Whether its numbers can be used just as they lie.
    [[nodiscard]] bool is_plain() const { return storage == Storage::native && scaling == 0; }

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_signed() const {
        return type == Type::int8 || type == Type::int16 || type == Type::int32 || type == Type::int64;
    }

    /// One of its signed integers, whose bits are the low ones of `bits`.
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t extended(std::uint64_t bits) const {
        const int spare = 64 - (8 * bytes);
        return static_cast<std::int64_t>(bits << spare) >> spare;
    }

    /// The double nearest to one of its integers, whose bits are the low ones of `bits`. The rest are 0.
    [[nodiscard]] SUMAC_HOST_DEVICE double rounded_integer(std::uint64_t bits) const {
        if (storage == Storage::boolean) return bits != 0 ? 1 : 0;
        return is_signed() ? static_cast<double>(extended(bits)) : static_cast<double>(bits);
    }

    /// The bits of the number at `offset`.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t bits_at(std::uint64_t offset) const {
        return with_unsigned(bytes, [&]<class Bits>(Bits) -> std::uint64_t {
#ifndef __CUDA_ARCH__
            if (storage == Storage::swapped) return load_swapped<Bits>(at<std::byte>(offset));
#endif
            return load_bits<Bits>(at<std::byte>(offset));
        });
    }

    /// The integer at `offset`, modulo 2^64.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t integer_at(std::uint64_t offset) const {
        return is_signed() ? extended(bits_at(offset)) : bits_at(offset);
    }

    /// The floating-point number at `offset`, before any scaling.
    [[nodiscard]] SUMAC_HOST_DEVICE double float_at(std::uint64_t offset) const {
#ifndef __CUDA_ARCH__
        if (storage == Storage::swapped) {
            double real = 0;
            with_stored<double>(type, [&]<class T>(T) { real = widened_value(from_low_bits<T>(bits_at(offset))); });
            return real;
        }
#endif
        return load_real(at<std::byte>(offset), type);
    }

    /// What its numbers are multiplied by, if `scaling` is not 0.
    [[nodiscard]] SUMAC_HOST_DEVICE double scale() const { return scaling > 0 ? 0x1p600 : 0x1p-600; }
};

/// Null gives the `Source` of no array.
Source source_of(const char* call, const ArrayView* array, Storage storage = Storage::native);

/// Has `gather(load)` fill `row` with doubles, or with integers modulo 2^64. `load(start, i)` gives number `i` of the
/// contiguous ones at `start`.
template <class Value, class Gather>
void widen_into(std::span<Value> row, const Source& source, const Gather& gather) {
    const auto gather_as = [&]<class T>(T, const auto& convert) {
        if (source.storage == Storage::swapped) {
            gather([=](const std::byte* start, int i) { return convert(load_swapped<T>(start + (i * sizeof(T)))); });
        } else {
            gather([=](const std::byte* start, int i) { return convert(load_bits<T>(start + (i * sizeof(T)))); });
        }
    };
    if constexpr (Integer<Value>) {
        if (source.storage == Storage::boolean)
            return gather([](const std::byte* start, int i) { return Value{start[i] != std::byte{0}}; });
    } else if (source.holds_integers()) {
        const auto rounded = [source](std::uint64_t bits) { return source.rounded_integer(bits); };
        return with_unsigned(source.bytes, [&](auto bits) { gather_as(bits, rounded); });
    }
    with_stored<Value>(source.type,
                       [&]<class T>(T type) { gather_as(type, [](T stored) { return widened_value(stored); }); });
    if constexpr (!Integer<Value>) {
        if (source.scaling == 0) return;
        for (double& number : row) number *= source.scale();
    }
}

/// Up to `most` consecutive values of a `FlatIndex`, which the CPU stages together.
class IndexBlock {
public:
    static constexpr int most = 512;

    /// Those from `begin` on, where index 0 lies at `origin`.
    IndexBlock(const FlatIndex& index, const Digit* digits, const Offsets& origin, std::int64_t begin, int size);

    [[nodiscard]] int size() const { return size_; }

    /// Gives the numbers of `source`, which is `member` of the offsets, from `ahead` bytes on in each element. It fills
    /// `row` with them, unless they lie in memory just as they would there. It is for `double` and `std::uint64_t`.
    template <class Value>
    const Value* stage(const Source& source, std::uint64_t Offsets::* member, Value* row,
                       std::uint64_t ahead = 0) const;

    /// The same for a mask, or null if there is none.
    const std::uint64_t* stage_mask(const Source& mask, std::uint64_t* row) const {
        return mask.data == nullptr ? nullptr : stage(mask, &Offsets::mask, row);
    }

    /// `stage`, with 0 wherever a staged `mask` is.
    const double* stage_where(const std::uint64_t* mask, const Source& source, std::uint64_t Offsets::* member,
                              double* row, std::uint64_t ahead) const;

    /// Fills `row` with the offsets of the results.
    void stage_results(std::uint64_t* row) const;

private:
    /// Calls `visit(offsets, done, count)` for each run of evenly spaced indices.
    template <class Visit>
    void each_run(const Visit& visit) const;

    /// Fills `row` with `keep(i, number)`.
    template <class Value, class Keep>
    void gather(const Source& source, std::uint64_t Offsets::* member, std::uint64_t ahead, Value* row,
                const Keep& keep) const;

    Offsets step_;
    int size_;
    int run_;
    int first_run_;
    union {
        Offsets starts_[(most / 2) + 1];
    };
};

}  // namespace sumac::detail
