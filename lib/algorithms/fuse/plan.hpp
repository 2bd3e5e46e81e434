// A checked fusion, packed for the engines to interpret.
//
// Both engines see a vector as the array of its reals, so one code serves real and complex fusions. In a complex one, a
// real vector is staged with imaginary parts of zero.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda/std/bit>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/base/fusion.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/half.hpp>

namespace sumac::detail {

/// The storage of a real.
// NOLINTNEXTLINE(performance-enum-size): a kernel would mask a byte at each use.
enum class Format : unsigned { half, bfloat16, float32, float64 };

template <Real T>
inline constexpr Format format_of = sizeof(T) == sizeof(double) ? Format::float64 : Format::float32;

/// A real has 2 to this power of bytes.
SUMAC_HOST_DEVICE constexpr unsigned size_bits(Format format) {
    return format == Format::half ? 1 : static_cast<unsigned>(format);
}

/// Calls `body(S{})` with the type of a real, in a fusion that computes in `T`.
template <class T, class Body>
SUMAC_HOST_DEVICE void with_format(Format format, const Body& body) {
    if (format == format_of<T>) {
        body(T{});
    } else if (format == Format::half) {
        body(Half{});
    } else if (sizeof(T) == sizeof(float) || format == Format::bfloat16) {
        body(BFloat16{});
    } else {
        body(float{});
    }
}

/// A vector where an update or a sum uses it. It is one word, which a kernel loads and keeps whole.
class Use {
public:
    Use() = default;
    Use(unsigned vector, Format format, unsigned place)
        : bits_{place | static_cast<unsigned>(format) << 8U | vector << 16U} {}

    /// The bytes that one real of each earlier vector takes, which says where it is staged.
    [[nodiscard]] SUMAC_HOST_DEVICE unsigned place() const { return bits_ & 0xffU; }
    [[nodiscard]] SUMAC_HOST_DEVICE Format format() const { return Format{bits_ >> 8U & 0xffU}; }
    [[nodiscard]] SUMAC_HOST_DEVICE int vector() const { return static_cast<int>(bits_ >> 16U & 0xffU); }

    /// That of a term, or of a target that has no terms.
    [[nodiscard]] SUMAC_HOST_DEVICE unsigned coefficient() const { return bits_ >> 24U; }
    void set_coefficient(unsigned number) { bits_ |= number << 24U; }

private:
    unsigned bits_;
};

struct PlannedVector {
    std::byte* data;  // of member 0
    Use use;
    std::uint8_t parts;
    bool is_dense : 1;            // its reals are contiguous, and are all that the engines work on
    bool is_listed : 1;           // its members' addresses are in the pool, from `Plan::members` times `entry` on
    std::uint8_t outer_axes : 6;  // those of a section but the fastest, which are in the pool from `entry` on
    std::uint16_t entry;
    std::int64_t element_step;  // these two are in bytes
    std::int64_t member_step;
};

struct alignas(8) PlannedUpdate {
    Use target;
    unsigned count : 3;
    unsigned clears_imag : 1;  // it is a real target in a complex fusion
    unsigned is_usual : 1;     // it has two terms, and they and the target are all as the fusion computes
    unsigned is_final : 1;     // no later update has that target
    Use terms[most_terms];
};

/// A real sum of products, over the reals of a and b. Each kind says what becomes of b's pairs (re, im), or of a's.
enum class Factors : std::uint8_t {
    square,      // a itself, in place of b
    as_given,    // the real part of conj(a) b
    turned,      // (im, -re): its imaginary part
    conjugated,  // (re, -im): the real part of a b
    swapped,     // (im, re): its imaginary part
    change,      // a - b
    by_real,     // (re, 0), for a real a
    by_imag,     // (im, 0)
    by_minus_imag,
    ones,        // 1, in place of b
    real_parts,  // that, with a's real parts alone
    imag_parts,
};

struct PlannedSum {
    Use a;
    Use b;
    Factors factors;
    bool is_short;  // each product is a double
};

/// Where the results of the records go. Each member has `sums` records, and those in `padded` are followed by a zero.
struct FusionLayout {
    std::int64_t records = 0;
    std::int64_t first = 0;
    std::int64_t row = 0;  // stands for the kinds of the sums, so that ranks can compare them
    int parts = 1;
    std::uint32_t sums = 0;
    std::uint32_t padded = 0;

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t results_each() const { return sums + cuda::std::popcount(padded); }
    [[nodiscard]] std::int64_t results() const { return sums == 0 ? 0 : records / sums * results_each(); }

    template <class Writer, class Result>
    SUMAC_HOST_DEVICE void deliver(const Writer& writer, std::int64_t record, const Result& result) const {
        if (padded == 0) return writer.write(record, result);
        const std::uint32_t member = static_cast<std::uint32_t>(record) / sums;
        const std::uint32_t sum = static_cast<std::uint32_t>(record) - (member * sums);
        const std::uint32_t place = (member * results_each()) + sum + cuda::std::popcount(padded & ((1U << sum) - 1));
        writer.write(place, result);
        if ((padded >> sum & 1U) != 0) writer.write(place + 1, Result{});
    }
};

struct Plan {
    static constexpr unsigned most_real_sums = 2 * most_sums;

    /// The results of the members that a block or a thread works on together.
    static constexpr unsigned most_width = 64;

    std::int64_t n;
    std::uint32_t members;
    std::uint32_t lists;  // where the lists of addresses start in the pool, in words
    std::uint8_t parts;
    std::uint8_t vector_count;
    std::uint8_t update_count;
    std::uint8_t sum_count;
    std::uint8_t coefficient_count;
    std::uint8_t staged_bytes;  // for one real of every vector
    bool in_double;
    bool has_formulas;
    bool is_interleaved;     // some batch has its members closer together than its elements
    std::uint16_t loads;     // a bit for each vector that is read before it is written,
    std::uint16_t stores;    // for each that is written,
    std::uint16_t replaced;  // and for each that is read while its memory is written as another vector
    PlannedVector vectors[most_vectors];
    PlannedUpdate updates[most_updates];
    PlannedSum sums[most_real_sums];

    /// The coefficients, as coefficients.hpp reads them, and then the lists or axes. If they do not all fit, the first
    /// ones are here even so, and all are in the back end's memory.
    const Word* whole_pool;
    Word pool[160];

    /// A kernel reads its arguments sooner by name than through a pointer.
    [[nodiscard]] SUMAC_HOST_DEVICE Word word(std::uint32_t place) const {
        return place < sizeof(pool) / sizeof(Word) ? pool[place] : whole_pool[place];
    }

    [[nodiscard]] SUMAC_HOST_DEVICE std::byte* address(const PlannedVector& vector, std::uint32_t member) const {
        if (!vector.is_listed) return vector.data + (member * vector.member_step);
        return __builtin_bit_cast(std::byte*, word(lists + (vector.entry * members) + member));
    }

    /// The bytes by which element `i` lies further on than `element_step` alone would put it.
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t skipped(const PlannedVector& vector, std::uint64_t i) const {
        std::uint64_t bytes = 0;
        SUMAC_ROLLED
        for (std::uint32_t k = 0, place = vector.entry; k < vector.outer_axes; ++k, place += 3) {
            i = __builtin_bit_cast(Divisor, word(place + 1)).into_any(i, word(place));
            bytes += i * word(place + 2);
        }
        return static_cast<std::int64_t>(bytes);
    }

    /// The elements from number `i` to the end of its row, which are evenly spaced.
    [[nodiscard]] std::int64_t rest_of_row(const PlannedVector& vector, std::int64_t i) const {
        if (vector.outer_axes == 0) return n - i;
        const auto row = static_cast<std::int64_t>(word(vector.entry));
        return row - (i % row);
    }
};

}  // namespace sumac::detail
