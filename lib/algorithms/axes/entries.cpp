// Checks a sum over axes, and turns it, or each piece of it, into a nest of loops.
#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>

#include <sumac/axes.hpp>
#include <sumac/slices.hpp>

#include "algorithms/axes/loops.hpp"
#include "algorithms/dispatch.hpp"
#include "base/grid.hpp"
#include "base/text.hpp"

namespace sumac {

void Axes::add(std::int64_t axis) noexcept {
    const bool is_new = axis >= 0 && axis < std::int64_t{detail::ArrayView::most_axes} && (bits_ >> axis & 1U) == 0;
    if (is_new) bits_ |= std::uint64_t{1} << axis;
    if (!is_new && !bad_) bad_ = axis;
}

std::uint64_t Axes::bits(const char* call, std::size_t rank) const {
    const std::int64_t axis = bad_.value_or(static_cast<std::int64_t>(std::bit_width(bits_)) - 1);
    const bool exists = axis >= 0 && std::cmp_less(axis, rank);
    if (bad_ && exists) throw InvalidArgument{call, detail::text("axis ", axis, " is named twice")};
    if (exists || (!bad_ && bits_ == 0)) return bits_;
    throw InvalidArgument{call, detail::text("there is no axis ", axis, " in an array of rank ", rank)};
}

namespace detail {
namespace {

class AxisCall {
public:
    /// With a `slab`, the first axis that is kept has more results than this rank has indices.
    AxisCall(const Call& call, const OverAxes& over, std::optional<Slab> slab = {})
        : call_{call}, arrays_{&over.x, over.y, over.mask}, slab_{slab} {
        choose_types(over);
        const std::array extents = broadcast_extents(call.name, arrays_);
        const std::uint64_t summed = over.axes.bits(call.name, over.x.rank);
        for (std::size_t k = 0; k < over.x.rank; ++k) {
            const Offsets stride{stride_of(0, k), stride_of(1, k), stride_of(2, k)};
            axes_[rank_++] = {extents[k], stride, (summed >> k & 1U) != 0};
        }
        if (many_.parts == 2)
            axes_[rank_++] = {2, {part_stride(over.x), over.y != nullptr ? part_stride(*over.y) : 0}, false};
        first_kept_ = std::ranges::find(axes(), false, &Loop::is_summed) - axes().begin();
        count_results();
        if (call_.into) call_.into->alignment = many_.format.bytes;
    }

    FutureHandle run() {
        return run_many_sums(call_, many_,
                             {[&](const Delivery& delivery) { check(delivery); },
                              [&](std::int64_t first, std::int64_t most) { return cut(first, most); },
                              [&](const Piece& piece, const Delivery& delivery) { return start(piece, delivery); }});
    }

private:
    [[nodiscard]] std::span<Loop> axes() { return std::span{axes_}.first(rank_); }

    void choose_types(const OverAxes& over) {
        const char* const name = call_.name;
        const TypeFacts& x = require_type(name, over.x.origin);
        many_.has_integers = integer_types.contains(over.x.origin.type) && !over.rounds_integers;
        const TypeSet like_x = many_.has_integers ? integer_types : storable_types;
        const TypeFacts& y =
            over.y != nullptr ? require_type(name, over.y->origin, over.rounds_integers ? any_type : like_x) : x;
        if (over.mask != nullptr) require_type(name, over.mask->origin, integer_types);
        many_.parts = std::max(x.parts, y.parts);

        const Type wide_integer = x.is_signed || y.is_signed ? Type::int64 : Type::uint64;
        const Type wide_float = many_.parts == 2 ? Type::complex128 : Type::float64;
        const Type usual = many_.has_integers && !over.is_mean ? wide_integer : wide_float;
        const Type result = over.result == Type::other ? usual : over.result;
        const TypeSet floats = many_.parts == 2 ? storable_complex_types : storable_real_types;
        const bool is_integer = usual == wide_integer && (result == Type::int64 || result == Type::uint64);
        const TypeFacts& facts = require_type(name, "the results", result, is_integer ? any_type : floats);
        many_.format = {part_type(result), static_cast<std::uint32_t>(facts.bytes / facts.parts), over.is_mean};

        summands_ = {.x = source_of(name, &over.x, over.x_storage),
                     .y = source_of(name, over.y, over.y_storage),
                     .mask = source_of(name, over.mask),
                     .format = many_.format};
        if (over.y == nullptr) return;
        summands_.terms = x.parts + y.parts == 4 ? Terms::complex_products : Terms::products;
        summands_.conjugates_x = x.parts == 2;
        summands_.negates_x_imag = x.parts == 2 && !over.conjugates;
        summands_.x.scaling = summands_.y.scaling = over.scaling;
        const auto is_short = [](const Source& factor) {
            return factor.bytes <= (factor.holds_integers() ? 2 : 4) && factor.scaling == 0;
        };
        summands_.has_short_factors = is_short(summands_.x) && is_short(summands_.y);
    }

    /// The memory from the lowest element of `array` to the highest.
    [[nodiscard]] VectorView memory_of(const ArrayView& array, Storage storage) const {
        if (storage != Storage::unaligned && storage != Storage::swapped) return spanning_any(call_.name, array);
        if (call_.context.is_gpu())
            throw InvalidArgument{call_.name, text(array.origin.name, " is unaligned or byte-swapped, on a GPU")};
        ArrayView first_bytes = array;
        first_bytes.origin = view_of(array.origin.name, static_cast<const std::uint8_t*>(array.origin.data), 0);
        VectorView memory = spanning_any(call_.name, first_bytes);
        if (memory.size != 0) memory.size += static_cast<std::int64_t>(array.origin.element_bytes) - 1;
        return memory;
    }

    [[nodiscard]] std::uint64_t part_stride(const ArrayView& array) const {
        return array.origin.element_bytes - source_of(call_.name, &array).bytes;
    }

    [[nodiscard]] std::uint64_t stride_of(int array, std::size_t k) const {
        const ArrayView* const view = arrays_[array];
        return view == nullptr || view->extent(k) <= 1 ? 0 : view->byte_axes[k].stride;
    }

    /// The extent that an axis has in the results of all the ranks.
    [[nodiscard]] std::int64_t whole_extent(std::size_t k) const {
        return slab_ && k == first_kept_ ? slab_->whole : axes_[k].extent;
    }

    void count_results() {
        double results = 1;
        double terms = 1;
        for (std::size_t k = 0; k < rank_; ++k) {
            double& product = axes_[k].is_summed ? terms : results;
            product = std::min(product * static_cast<double>(whole_extent(k)), 0x1p60);
        }
        if (results * std::max(terms, 1.0) > static_cast<double>(most_terms))
            throw InvalidArgument{call_.name, "the extents multiply to more than 2^53"};
        many_.sums = results == 0 ? 0 : 1;
        many_.shape = (2 * static_cast<std::uint64_t>(many_.format.type)) + std::uint64_t{many_.format.is_mean};
        for (std::size_t k = rank_; k-- > 0;) {
            if (axes_[k].is_summed) continue;
            axes_[k].stride.result = many_.sums;
            many_.sums *= whole_extent(k);
            if (whole_extent(k) != 1) many_.shape = (many_.shape * 0x9e37'79b9'7f4a'7c15) + whole_extent(k);
        }
    }

    void check(const Delivery& delivery) const {
        if (slab_) {
            const std::int64_t slices = axes_[first_kept_].extent;
            const bool fits = slab_->first >= 0 && slab_->first <= slab_->whole - slices;
            if (!fits || (call_.exchange == nullptr && slices != slab_->whole)) {
                throw InvalidArgument{call_.name,
                                      text("a slab of ", slices, " slices from number ", slab_->first,
                                           fits ? " on the only rank is not all of " : " does not fit ", slab_->whole)};
            }
        }
        const std::array storages{summands_.x.storage, summands_.y.storage, Storage::native};
        for (std::size_t k = 0; k < arrays_.size(); ++k) {
            if (arrays_[k] == nullptr) continue;
            const VectorView memory = memory_of(*arrays_[k], storages[k]);
            call_.context.require_readable(call_.name, memory);
            delivery.require_apart_from(call_.name, memory);
        }
    }

    /// A piece is some whole indices of one axis, at one index of each axis before it.
    [[nodiscard]] Piece cut(std::int64_t first, std::int64_t most) const {
        Piece piece{first, std::min<std::int64_t>(many_.sums, 1)};
        for (std::size_t k = rank_; k-- > 0 && piece.sums != 0;) {
            if (axes_[k].is_summed) continue;
            const std::int64_t left = whole_extent(k) - (first / piece.sums % whole_extent(k));
            const std::int64_t taken = std::min(left, most / piece.sums);
            piece.sums *= taken;
            if (taken != whole_extent(k)) break;
        }
        if (slab_ && piece.sums != 0) {
            const auto row = static_cast<std::int64_t>(axes_[first_kept_].stride.result);
            piece.skipped = std::clamp<std::int64_t>(
                (std::clamp<std::int64_t>(slab_->first, 0, slab_->whole) * row) - first, 0, piece.sums);
        }
        return piece;
    }

    FutureHandle start(const Piece& piece, const Delivery& delivery) {
        if (piece.sums == 0) return call_.context.queue().nothing(call_.name);
        std::array<Loop, ArrayView::most_axes + 1> part;  // NOLINT(cppcoreguidelines-pro-type-member-init)
        Offsets origin;
        for (std::size_t k = 0; k < rank_; ++k) {
            Loop& axis = part[k] = axes_[k];
            if (axis.is_summed || (piece.sums == many_.sums && call_.exchange == nullptr)) continue;
            const auto step = static_cast<std::int64_t>(axis.stride.result);
            const std::int64_t own = slab_ && k == first_kept_ ? slab_->first : 0;
            const std::int64_t begin = std::max((piece.first / step % whole_extent(k)) - own, std::int64_t{0});
            const std::int64_t last = ((piece.first + piece.sums - 1) / step % whole_extent(k)) - own;
            axis.extent = std::min(last + 1, axis.extent) - begin;
            if (axis.extent <= 0) return call_.context.queue().nothing(call_.name);
            origin = origin + (axis.stride * begin);
        }
        origin.result = 0;
        const LoopNest nest{summands_, origin, std::span{part}.first(rank_)};
        return with_backend(call_, [&](auto& context) { return sum_loops(context, call_, many_, nest, delivery); });
    }

    Call call_;
    std::array<const ArrayView*, 3> arrays_;
    std::optional<Slab> slab_;
    Summands summands_;
    ManySums many_{.sums = 0, .has_counts = true};
    std::array<Loop, ArrayView::most_axes + 1> axes_;
    std::size_t rank_ = 0;
    std::size_t first_kept_ = 0;
};

}  // namespace

FutureHandle entry::sum_over(const Call& call, const OverAxes& over) {
    const GlobalScope scope{call};
    if (over.y == nullptr || over.conjugates || storable_complex_types.contains(over.y->origin.type))
        return AxisCall{call, over}.run();
    // A real factor is its own conjugate.
    return AxisCall{call,
                    {*over.y, &over.x, over.mask, over.axes, over.is_mean, over.result, over.y_storage, over.x_storage,
                     true, over.rounds_integers, over.scaling}}
        .run();
}

FutureHandle entry::slice_sums(const Call& call, const ArrayView& field, std::int64_t axis, std::optional<Slab> slab) {
    const GlobalScope scope{call};
    require_rank(call.name, field, 2, ArrayView::most_axes);
    require_type(call.name, field.origin, scalar_types);
    const auto last = static_cast<std::int64_t>(field.rank) - 1;
    if (axis < 0 || axis >= last) {
        throw InvalidArgument{call.name,
                              text("axis is ", axis, "; it must lie from 0 to ", last - 1,
                                   ", since the last axis holds the components of a site, even if there is only one")};
    }
    require_within(call.name, "the number of slices", slab ? slab->whole : field.extent(axis), 0, INT32_MAX);
    require_within(call.name, "the number of components", field.extent(last), 0, INT32_MAX);
    std::array<std::int64_t, ArrayView::most_axes> others{};
    for (std::int64_t k = 0; k + 1 < last; ++k) others[k] = k < axis ? k : k + 1;
    return AxisCall{call, {field, nullptr, nullptr, Axes{std::span{others}.first(last - 1)}, false, Type::other}, slab}
        .run();
}

}  // namespace detail
}  // namespace sumac
