// An array that owns its memory on either back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

#include <sumac/backend.hpp>
#include <sumac/detail/cuda/driver_context.hpp>
#include <sumac/error.hpp>

namespace sumac {
namespace detail {

/// The untyped part of a `Buffer`.
class Allocation {
public:
    static constexpr std::size_t alignment = 256;

    Allocation() = default;
    Allocation(AnyBackend backend, std::int64_t size, std::size_t element_bytes);

    [[nodiscard]] void* data() const noexcept { return memory_.get(); }
    [[nodiscard]] std::int64_t size() const noexcept { return memory_ ? size_ : 0; }
    void write(const void* from, std::int64_t count, std::int64_t offset);
    void read(void* to, std::int64_t count, std::int64_t offset) const;

private:
    struct Release {
        DriverContext driver_context;  // unknown for host memory
        void operator()(std::byte* memory) const noexcept;
    };

    [[nodiscard]] std::byte* locate(const char* call, std::int64_t count, std::int64_t offset) const;
    void copy(const char* call, void* to, const void* from, std::int64_t count) const;

    AnyBackend backend_;
    std::int64_t size_ = 0;
    std::size_t element_bytes_ = 0;
    std::unique_ptr<std::byte, Release> memory_;
};

}  // namespace detail

/// A move-only array in a back end's memory. On `Cuda` its pointers are device pointers, and its copies wait for
/// the work that is queued on the back end's stream.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= detail::Allocation::alignment,
                  "sumac: a Buffer holds a trivially copyable type that is aligned to at most 256 bytes");

public:
    using value_type = T;  // NOLINT(readability-identifier-naming)

    Buffer() = default;

    /// `size` elements of zero bytes. Throws `OutOfMemory` if they do not fit.
    template <Backend B>
    Buffer(B backend, std::int64_t size) : allocation_{backend, size, sizeof(T)} {}

    /// A copy of `values`.
    template <Backend B>
    Buffer(B backend, std::span<const T> values) : Buffer{backend, std::ssize(values)} {
        copy_from(values);
    }

    template <Backend B>
    Buffer(B backend, std::initializer_list<T> values) : Buffer{backend, std::span<const T>{values}} {}

    [[nodiscard]] T* data() noexcept { return static_cast<T*>(allocation_.data()); }
    [[nodiscard]] const T* data() const noexcept { return static_cast<const T*>(allocation_.data()); }
    [[nodiscard]] std::int64_t size() const noexcept { return allocation_.size(); }
    [[nodiscard]] T* begin() noexcept { return data(); }
    [[nodiscard]] T* end() noexcept { return data() + size(); }
    [[nodiscard]] const T* begin() const noexcept { return data(); }
    [[nodiscard]] const T* end() const noexcept { return data() + size(); }

    /// Overwrites the elements from `offset` on with `values`.
    void copy_from(std::span<const T> values, std::int64_t offset = 0) {
        allocation_.write(values.data(), std::ssize(values), offset);
    }

    /// Fills `values` with the elements from `offset` on.
    void copy_to(std::span<T> values, std::int64_t offset = 0) const {
        allocation_.read(values.data(), std::ssize(values), offset);
    }

    /// A host copy of every element.
    [[nodiscard]] std::vector<T> to_vector() const {
        return detail::allocating("Buffer::to_vector", [&]() -> std::vector<T> {
            // The elements of a `std::vector<bool>` are no array.
            std::vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>> values(size());
            allocation_.read(values.data(), size(), 0);
            if constexpr (std::is_same_v<T, bool>) {
                return {values.begin(), values.end()};
            } else {
                return values;
            }
        });
    }

private:
    detail::Allocation allocation_;
};

template <Backend B, std::ranges::contiguous_range R>
Buffer(B, R&&) -> Buffer<std::ranges::range_value_t<R>>;

}  // namespace sumac
