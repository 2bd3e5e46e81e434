// A vector or batch whose storage and layout are chosen at run time, beside a host copy that a test updates itself.
#pragma once

#include <complex>
#include <cstdint>
#include <cstring>
#include <random>
#include <span>
#include <variant>
#include <vector>

#include <sumac/buffer.hpp>
#include <sumac/fuse.hpp>

#include "reference/narrow.hpp"
#include "support/backends.hpp"

using Number = std::complex<double>;

enum class Precision : std::uint8_t { binary16, bfloat16, single, twice };
enum class Layout : std::uint8_t { vector, separate, columns, interleaved };

struct StoredShape {
    Precision precision;
    int parts;
    Layout layout;
    std::int64_t n;
    int members;
    int offset;   // of the first real, within the allocation
    int padding;  // elements between columns, or between rows
};

class Stored {
public:
    /// Every real of the allocation is `draw()`, rounded.
    template <class B, class Draw>
    Stored(B backend, StoredShape how, const Draw& draw)
        : shape{how}, image_(real_bytes() * (place(shape.members, shape.n) + 9)) {
        for (std::size_t k = 0; k < image_.size() / real_bytes(); ++k) set_real(k, draw());
        buffer_ = {backend, std::span<const std::byte>{image_}};
    }

    [[nodiscard]] Number get(int member, std::int64_t i) const {
        return {real(image_, place(member, i)), shape.parts == 2 ? real(image_, place(member, i) + 1) : 0};
    }

    void set(int member, std::int64_t i, Number value) {
        set_real(place(member, i), value.real());
        if (shape.parts == 2) set_real(place(member, i) + 1, value.imag());
    }

    /// The first real of the allocation that has not the bits of the host's copy, or -1. All NaNs are alike.
    [[nodiscard]] std::int64_t first_difference() const {
        const std::vector<std::byte> found = buffer_.to_vector();
        for (std::size_t k = 0; k < found.size() / real_bytes(); ++k) {
            const double ours = real(image_, k);
            if (std::isnan(ours) ? !std::isnan(real(found, k)) : bits(ours) != bits(real(found, k)))
                return static_cast<std::int64_t>(k);
        }
        return -1;
    }

    [[nodiscard]] std::variant<sumac::Symbol<double>, sumac::Symbol<Number>> symbol() {
        using sumac::BFloat16, sumac::Half, sumac::Parts;
        const bool is_real = shape.parts == 1;
        switch (shape.precision) {
            case Precision::binary16: return is_real ? symbol_of<Half>() : symbol_of<Parts<Half>>();
            case Precision::bfloat16: return is_real ? symbol_of<BFloat16>() : symbol_of<Parts<BFloat16>>();
            case Precision::single: return is_real ? symbol_of<float>() : symbol_of<std::complex<float>>();
            default: return is_real ? symbol_of<double>() : symbol_of<Number>();
        }
    }

    StoredShape shape;

private:
    [[nodiscard]] std::size_t real_bytes() const { return 2U << std::max(static_cast<int>(shape.precision) - 1, 0); }

    [[nodiscard]] std::int64_t place(std::int64_t member, std::int64_t i) const {
        std::int64_t element = i;
        if (shape.layout == Layout::separate)
            element += (member * shape.n) + (member * (member + 1) / 2 * shape.padding);
        if (shape.layout == Layout::columns) element += member * (shape.n + shape.padding);
        if (shape.layout == Layout::interleaved) element = (i * (shape.members + shape.padding)) + member;
        return shape.offset + (element * shape.parts);
    }

    [[nodiscard]] reference::Narrow narrow() const {
        return shape.precision == Precision::binary16 ? reference::half : reference::bfloat16;
    }

    [[nodiscard]] double real(const std::vector<std::byte>& bytes, std::size_t k) const {
        const auto load = [&](auto value) {
            std::memcpy(&value, &bytes[k * sizeof(value)], sizeof(value));
            return value;
        };
        if (shape.precision == Precision::twice) return load(0.0);
        return shape.precision == Precision::single ? load(0.0F) : narrow().value(load(std::uint16_t{}));
    }

    void set_real(std::size_t k, double x) {
        const auto store = [&](auto value) { std::memcpy(&image_[k * sizeof(value)], &value, sizeof(value)); };
        if (shape.precision == Precision::twice) {
            store(x);
        } else {
            shape.precision == Precision::single ? store(static_cast<float>(x)) : store(narrow().bits(x));
        }
    }

    template <class T>
    std::variant<sumac::Symbol<double>, sumac::Symbol<Number>> symbol_of() {
        using namespace sumac;
        const auto at = [&](int member) {
            return reinterpret_cast<T*>(buffer_.data() + (place(member, 0) * real_bytes()));
        };
        if (shape.layout == Layout::vector) return Symbol{std::span{at(0), static_cast<std::size_t>(shape.n)}};
        if (shape.layout == Layout::columns)
            return Symbol{batch_of(columns_of(at(0), shape.n, shape.members, shape.n + shape.padding))};
        if (shape.layout == Layout::interleaved)
            return Symbol{batch_of(pitched(at(0), shape.n, shape.members, shape.members + shape.padding))};
        std::vector<T*> pointers(shape.members);
        for (int m = 0; m < shape.members; ++m) pointers[m] = at(m);
        return Symbol{batch_of(list_of(pointers, shape.n))};
    }

    std::vector<std::byte> image_;
    sumac::Buffer<std::byte> buffer_;
};
