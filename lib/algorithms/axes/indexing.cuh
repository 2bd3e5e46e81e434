// A plan as a kernel's argument. Short sums spend most of their instructions on finding their place, so the usual
// calls have kernels for their type, with offsets of 32 bits. Any other call takes the general form.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "algorithms/axes/plan_cuda.hpp"

namespace sumac::detail {

/// In place of `float` or `double`, for inputs of any type and size, with or without a mask.
struct AnyStored {};

class GeneralIndexing {
public:
    using Index = std::uint64_t;
    using Place = Offsets;

    GeneralIndexing(const TilePlan& plan, const LoopNest& nest) : summands{nest.summands}, origin{nest.origin} {
        for (int k = 0; k < role_count; ++k) lists_[k] = digits_.add(plan.loops(static_cast<Role>(k)));
    }

    static Place place_of(const Offsets& offsets) { return offsets; }

    [[nodiscard]] __device__ Index count(Role role) const { return lists_[static_cast<int>(role)].count; }

    [[nodiscard]] __device__ Place locate(Role role, Index index) const {
        return lists_[static_cast<int>(role)].locate(digits_.list, index);
    }

    Summands summands;
    Place origin;

private:
    FlatIndex lists_[role_count];
    Digits digits_;
};

/// Its offsets count elements of `T`, from the lowest address of each input.
template <Real T>
class CompactIndexing {
    static constexpr int most_digits = 6;

public:
    using Index = std::uint32_t;

    struct Place {
        Index x = 0;
        Index y = 0;
        Index result = 0;

        __device__ friend Place operator+(const Place& a, const Place& b) {
            return {a.x + b.x, a.y + b.y, a.result + b.result};
        }
        __device__ friend Place operator*(const Place& a, Index n) { return {a.x * n, a.y * n, a.result * n}; }
    };

    static bool suits(const LoopNest& nest) {
        const Summands& of = nest.summands;
        const auto is_near = [&](std::uint64_t Offsets::* member) {
            return nest.reach(member).bytes / sizeof(T) < UINT32_MAX;
        };
        const auto summed = std::ranges::count(nest.loops, true, &Loop::is_summed);
        // Patches have a few more indices than there are results, and a plan cuts one summed loop in two.
        return of.x.type == type_of<T>() && (of.terms == Terms::values || of.y.type == of.x.type) && of.x.is_plain() &&
               of.mask.data == nullptr && is_near(&Offsets::x) && is_near(&Offsets::y) && nest.results < INT32_MAX &&
               nest.terms < INT32_MAX && summed < most_digits && nest.loops.size() - summed <= most_digits;
    }

    CompactIndexing(const TilePlan& plan, const LoopNest& nest) : summands{nest.summands}, terms{nest.terms} {
        const Offsets behind{.x = nest.reach(&Offsets::x).behind, .y = nest.reach(&Offsets::y).behind};
        origin = place_of({behind.x, behind.y, 0, nest.origin.result});
        if (terms != 0) summands.x.data = summands.x.at<std::byte>(nest.origin.x - behind.x);
        if (terms != 0 && summands.terms != Terms::values)
            summands.y.data = summands.y.at<std::byte>(nest.origin.y - behind.y);
        for (int k = 0; k < role_count; ++k) {
            const Loops& loops = plan.loops(static_cast<Role>(k));
            Digit digits[most_digits];
            const FlatIndex index{loops, digits, 0};
            lists_[k] = {static_cast<Index>(index.count), index.end};
            for (int d = 0; d < index.end; ++d) {
                const bool counts_bytes = static_cast<Role>(k) != Role::patches;
                lists_[k].strides[d] =
                    place_of(digits[d].stride * (counts_bytes ? 1 : sizeof(T)), digits[d].stride.result);
                lists_[k].by_inner[d] = digits[d].by_inner;
            }
        }
    }

    static Place place_of(const Offsets& offsets) { return place_of(offsets, offsets.result); }

    [[nodiscard]] __device__ Index count(Role role) const { return lists_[static_cast<int>(role)].count; }

    [[nodiscard]] __device__ Place locate(Role role, Index index) const {
        const CompactIndex& loops = lists_[static_cast<int>(role)];
        Place place = loops.strides[0] * index;
#pragma unroll
        for (int k = 1; k < most_digits; ++k) {
            if (k == loops.digits) break;
            index = loops.by_inner[k].into_word(index);
            place = place + (loops.strides[k] * index);
        }
        return place;
    }

    Summands summands;
    std::int64_t terms;
    Place origin;

private:
    static Place place_of(const Offsets& bytes, std::uint64_t result) {
        return {static_cast<Index>(bytes.x / sizeof(T)), static_cast<Index>(bytes.y / sizeof(T)),
                static_cast<Index>(result)};
    }

    struct CompactIndex {
        Index count = 1;
        int digits = 1;
        Place strides[most_digits] = {};
        Divisor by_inner[most_digits] = {};
    };

    CompactIndex lists_[role_count];
};

template <class Stored>
struct IndexingFor : std::type_identity<CompactIndexing<Stored>> {};

template <>
struct IndexingFor<AnyStored> : std::type_identity<GeneralIndexing> {};

template <class Stored>
struct TileArguments {
    using Indexing = typename IndexingFor<Stored>::type;
    using Index = typename Indexing::Index;
    using Place = typename Indexing::Place;

    TileShape shape;
    Index cut_extent;
    Index batches;
    Index places;
    Index tiles;
    std::uint64_t* doubles = nullptr;  // the caller's memory, if it alone gets results, and those are sums in double
    Place steps[TileShape::most_steps];
    Indexing indexing;

    TileArguments(const TilePlan& plan, const LoopNest& nest)
        : shape{plan.shape},
          cut_extent{static_cast<Index>(plan.cut_extent)},
          batches{static_cast<Index>(plan.batches)},
          places{static_cast<Index>(plan.places)},
          tiles{static_cast<Index>(plan.tiles)},
          indexing{plan, nest} {
        std::ranges::transform(plan.steps, steps, [](const Offsets& step) { return Indexing::place_of(step); });
    }
};

}  // namespace sumac::detail
