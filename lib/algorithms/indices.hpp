// Reads offsets and keys of any integer type, and builds the messages for bad ones.
#pragma once

#include <cstdint>
#include <string>

#include <sumac/host_device.hpp>
#include <sumac/slices.hpp>

#include "base/text.hpp"
#include "base/types.hpp"

namespace sumac::detail {

class IndexReader {
public:
    /// Throws `InvalidArgument` unless they are integers of 32 or 64 bits.
    IndexReader(const char* call, const VectorView& indices)
        : data_{indices.data},
          wide_{indices.element_bytes == sizeof(std::int64_t)},
          is_signed_{require_type(call, indices, index_types).is_signed} {}

    /// Calls `body` with a pointer to them. An unsigned one from 2^63 on comes out negative, and so is refused like one
    /// that is.
    template <class Body>
    SUMAC_HOST_DEVICE void visit(const Body& body) const {
        if (wide_) return body(static_cast<const std::int64_t*>(data_));
        is_signed_ ? body(static_cast<const std::int32_t*>(data_)) : body(static_cast<const std::uint32_t*>(data_));
    }

    SUMAC_HOST_DEVICE std::int64_t operator[](std::int64_t i) const {
        if (wide_) return static_cast<const std::int64_t*>(data_)[i];
        const std::int32_t narrow = static_cast<const std::int32_t*>(data_)[i];
        return is_signed_ ? std::int64_t{narrow} : std::int64_t{static_cast<std::uint32_t>(narrow)};
    }

    /// The same with no sign, so that a load has nothing to wait for. It is negative just if that is above `largest()`.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t bits(std::int64_t i) const {
        return wide_ ? static_cast<const std::uint64_t*>(data_)[i] : static_cast<const std::uint32_t*>(data_)[i];
    }

    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t largest() const {
        return wide_ || !is_signed_ ? INT64_MAX : INT32_MAX;
    }

private:
    const void* data_;
    bool wide_;
    bool is_signed_;
};

/// Throws `InvalidArgument` unless the back end can read both arrays, and the results lie apart from them.
inline void require_inputs(const Call& call, const VectorView& values, const VectorView& indices,
                           const Delivery& delivery) {
    for (const VectorView& array : {values, indices}) {
        call.context.require_readable(call.name, array);
        delivery.require_apart_from(call.name, array);
    }
}

/// A place as a fault reports it.
SUMAC_HOST_DEVICE inline std::uint32_t reported_place(std::int64_t place) {
    return place < UINT32_MAX ? static_cast<std::uint32_t>(place) : UINT32_MAX;
}

inline std::string bad_key(std::uint32_t place, std::int64_t count) {
    return text(place == UINT32_MAX ? "a key" : text("keys[", place, ']'),
                " is out of range; each must be at least 0 and below the count of ", count);
}

inline std::string bad_offset(std::uint32_t place, std::int64_t values) {
    return text("offsets[", place,
                "] is out of range; none may be negative or below the one before it, and each is at most the ", values,
                " values");
}

}  // namespace sumac::detail
