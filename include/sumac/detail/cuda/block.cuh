// Joins the values of a thread block of any shape and size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include <cub/warp/warp_reduce.cuh>
#include <cuda/cmath>

#include <sumac/detail/cuda/module.cuh>
#include <sumac/detail/cuda/warp_round.cuh>
#include <sumac/detail/ops/combine.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>

namespace sumac::detail {

inline constexpr std::size_t largest_value_in_registers = 128;

/// A value's bytes as 32-bit words.
template <class Value>
struct Words {
    static constexpr std::size_t count = cuda::ceil_div(sizeof(Value), sizeof(std::uint32_t));
    std::uint32_t word[count];

    __device__ explicit Words(const Value& value) {
        word[count - 1] = 0;
        std::memcpy(word, &value, sizeof(Value));
    }

    __device__ void copy_to(Value& value) const { std::memcpy(static_cast<void*>(&value), word, sizeof(Value)); }
};

/// Joins the values of a warp's first `lanes` lanes into lane 0's.
template <class Op>
struct WarpJoin {
    using Value = ValueOf<Op>;

    __device__ static void apply(const Op& op, Value& value, unsigned lane, unsigned lanes) {
        if constexpr (sizeof(Value) <= largest_value_in_registers) {
            // CUB sees plain words, since it asks more of a type than being trivially copyable.
            using Raw = cuda::std::array<std::uint32_t, Words<Value>::count>;
            const auto join = [&](const Raw& a, const Raw& b) {
                Value left = value;
                Value right = value;
                detail::bit_cast<Words<Value>>(a).copy_to(left);
                detail::bit_cast<Words<Value>>(b).copy_to(right);
                return detail::bit_cast<Raw>(Words<Value>{op.join(left, right)});
            };
            typename cub::WarpReduce<Raw>::TempStorage unused;  // empty for a whole warp
            const Raw mine = detail::bit_cast<Raw>(Words<Value>{value});
            const Raw total = cub::WarpReduce<Raw>{unused}.Reduce(mine, join, static_cast<int>(lanes));
            detail::bit_cast<Words<Value>>(total).copy_to(value);
        } else {
            through_memory(op, value, lane, lanes);
        }
    }

    /// The same tree as CUB's, in loops that stay rolled, which keeps the value in local memory.
    __device__ __noinline__ static void through_memory(const Op& op, Value& value, unsigned lane, unsigned lanes) {
#pragma unroll 1
        for (unsigned distance = 1; distance < lanes; distance *= 2) {
            Words<Value> words{value};
#pragma unroll 4
            for (std::uint32_t& word : words.word) word = __shfl_down_sync(~0U, word, distance);
            if (lane % (2 * distance) != 0 || lane + distance >= lanes) continue;
            Value other = value;
            words.copy_to(other);
            value = op.join(value, other);
        }
    }
};

template <>
struct WarpJoin<Nothing> {
    __device__ static void apply(Nothing /*op*/, Nothing /*value*/, unsigned /*lane*/, unsigned /*lanes*/) {}
};

template <class Op, std::size_t Width>
struct WarpJoin<Array<Op, Width>> {
    __device__ static void apply(const Array<Op, Width>& array, ValueOf<Array<Op, Width>>& values, unsigned lane,
                                 unsigned lanes) {
        // Left rolled, a short loop would move the values out of registers.
        if constexpr (sizeof(values) <= largest_value_in_registers) {
#pragma unroll
            for (std::size_t i = 0; i < Width; ++i) WarpJoin<Op>::apply(array.op, values[i], lane, lanes);
        } else {
            for (auto& value : values) WarpJoin<Op>::apply(array.op, value, lane, lanes);
        }
    }
};

template <class... Ops>
struct WarpJoin<All<Ops...>> {
    __device__ static void apply(const All<Ops...>& all, ValueOf<All<Ops...>>& values, unsigned lane, unsigned lanes) {
        apply(all, values, lane, lanes, std::index_sequence_for<Ops...>{});
    }

    // No lambda, in which nvcc 12.9 expands the two packs out of step.
    template <std::size_t... Nth>
    __device__ static void apply(const All<Ops...>& all, ValueOf<All<Ops...>>& values, unsigned lane, unsigned lanes,
                                 std::index_sequence<Nth...> /*indices*/) {
        (WarpJoin<Ops>::apply(get<Nth>(all.ops), get<Nth>(values), lane, lanes), ...);
    }
};

template <class Op, class Term>
struct WarpJoin<WithInitial<Op, Term>> {
    __device__ static void apply(const WithInitial<Op, Term>& with, ValueOf<Op>& value, unsigned lane, unsigned lanes) {
        WarpJoin<Op>::apply(with.op, value, lane, lanes);
    }
};

inline constexpr unsigned most_warps = 32;
inline constexpr std::size_t warp_partial_words = 16;

/// Passes values between warps. All operations in a kernel share it, so its size does not grow with theirs.
__device__ inline std::uint32_t& warp_partial(std::size_t word, unsigned warp) {
    alignas(16) __shared__ std::uint32_t words[warp_partial_words][most_warps];
    return words[word][warp];
}

/// The `Block` of the last-block step, on the GPU: of any shape, or one-dimensional with `Threads` threads in whole
/// warps.
template <unsigned Threads = 0>
struct CudaBlock {
    static constexpr unsigned warp_size = 32;
    static_assert(Threads % warp_size == 0);

    __device__ static unsigned thread() {
        return Threads != 0 ? threadIdx.x : threadIdx.x + (blockDim.x * (threadIdx.y + (blockDim.y * threadIdx.z)));
    }

    __device__ static unsigned threads() { return Threads != 0 ? Threads : blockDim.x * blockDim.y * blockDim.z; }

    __device__ static std::uint64_t place() {
        return blockIdx.x + (std::uint64_t{gridDim.x} * (blockIdx.y + (gridDim.y * blockIdx.z)));
    }

    __device__ static std::uint64_t places() { return std::uint64_t{gridDim.x} * gridDim.y * gridDim.z; }
    __device__ static void wait() { __syncthreads(); }
    __device__ static unsigned count(bool flag) { return __syncthreads_count(static_cast<int>(flag)); }

    template <class Op>
    __device__ static void reduce(const Op& op, ValueOf<Op>& value, unsigned active) {
        const unsigned lane = thread() % warp_size;
        const unsigned warp = thread() / warp_size;
        const unsigned warps = cuda::ceil_div(active, unsigned{warp_size});
        // `active` is the whole block or whole warps, so only a block's own last warp can be partial.
        const unsigned lanes = Threads != 0 ? warp_size : ::min(threads() - (warp * warp_size), warp_size);
        if (active == threads() || warp < warps) WarpJoin<Op>::apply(op, value, lane, lanes);
        if (warps == 1) {
            // Shuffles order no memory, and the first thread goes on to release what the others have written.
            if (warp == 0) __syncwarp(~0U >> (warp_size - lanes));
            return;
        }
        if constexpr (Threads != 0 && sizeof(value) <= sizeof(double)) {
            // One thread joins a few small values sooner than shuffles do.
            const Words<ValueOf<Op>> words{warp < warps ? value : op.identity()};
            for (std::size_t i = 0; i < words.count && lane == 0; ++i) warp_partial(i, warp) = words.word[i];
            __syncthreads();
            if (thread() == 0) value = join_warp_partials<0, Threads / warp_size>(op);
        } else {
            gather(value, lane, warp, warps);
            if (warp == 0) WarpJoin<Op>::apply(op, value, lane, warps);
        }
    }

    __device__ static void reduce(Nothing /*op*/, Nothing& /*value*/, unsigned /*active*/) {}

    template <class Op>
    __device__ static void reduce_across(const Op& op, ValueOf<Op>& value, unsigned columns, unsigned rows) {
        static_assert(Threads != 0);
#pragma unroll 1
        while (rows > 1) {
            const unsigned kept = (rows + 1) / 2;
            const unsigned pairs = (rows - kept) * columns;
            Words<ValueOf<Op>> words{value};
            exchange_words<Threads / 2>(words, thread() - (kept * columns), thread(), pairs);
            ValueOf<Op> other = value;
            words.copy_to(other);
            if (thread() < pairs) value = op.join(value, other);
            rows = kept;
        }
    }

    __device__ static void reduce_across(Nothing /*op*/, Nothing& /*value*/, unsigned /*columns*/, unsigned /*rows*/) {}

    /// Gives every thread the `value` of thread 0. It is a barrier.
    template <class Value>
    __device__ static void broadcast(Value& value) {
        Words<Value> words{value};
        exchange_words<1>(words, thread(), 0, 1);
        words.copy_to(value);
    }

    template <class Read>
    __device__ static void round(const Read& limb, double& result) {
        if (threads() >= warp_size) [[likely]] {
            round_by_warp(limb, thread() % warp_size, result);
        } else if (thread() == 0) {
            result = round_limbs(limb);
        }
    }

    template <class Result>
    __device__ static Result& stage() {
        alignas(Result) __shared__ std::byte bytes[sizeof(Result)];
        return *reinterpret_cast<Result*>(bytes);
    }

private:
    /// Threads put their words in place `from`, and then take those in place `to`. Places from `places` on are unused.
    /// `warp_partial` must be free, and is again afterwards.
    template <unsigned MostPlaces, class Value>
    __device__ static void exchange_words(Words<Value>& words, unsigned from, unsigned to, unsigned places) {
        constexpr unsigned count = Words<Value>::count;
        constexpr unsigned at_once = warp_partial_words * most_warps / MostPlaces;
        const auto cell = [](unsigned i, unsigned place) -> std::uint32_t& {
            return warp_partial(((i * MostPlaces) + place) / most_warps, ((i * MostPlaces) + place) % most_warps);
        };
        [[maybe_unused]] constexpr unsigned unrolled = count <= 32 ? count : 1;
#pragma unroll unrolled
        for (unsigned first = 0; first < count; first += at_once) {
            const unsigned length = count - first < at_once ? count - first : at_once;
            if (from < places) {
                for (unsigned i = 0; i < length; ++i) cell(i, from) = words.word[first + i];
            }
            __syncthreads();
            if (to < places) {
                for (unsigned i = 0; i < length; ++i) words.word[first + i] = cell(i, to);
            }
            __syncthreads();
        }
    }

    template <unsigned First, unsigned Count, class Op>
    __device__ static ValueOf<Op> join_warp_partials(const Op& op) {
        if constexpr (Count > 1) {
            return op.join(join_warp_partials<First, Count / 2>(op),
                           join_warp_partials<First + (Count / 2), Count - (Count / 2)>(op));
        } else {
            ValueOf<Op> value = op.identity();
            Words<ValueOf<Op>> words{value};
            for (std::size_t i = 0; i < words.count; ++i) words.word[i] = warp_partial(i, First);
            words.copy_to(value);
            return value;
        }
    }

    /// Moves the value of each warp's lane 0 to the lane of that number in warp 0, through `warp_partial`.
    template <class Value>
    __device__ static void gather(Value& value, unsigned lane, unsigned warp, unsigned warps) {
        Words<Value> words{value};
        for (std::size_t first = 0; first < words.count; first += warp_partial_words) {
            const std::size_t length =
                words.count - first < warp_partial_words ? words.count - first : warp_partial_words;
            if (first != 0) __syncthreads();
            if (lane == 0) {
                for (std::size_t i = 0; i < length; ++i) warp_partial(i, warp) = words.word[first + i];
            }
            __syncthreads();
            if (warp == 0 && lane < warps) {
                for (std::size_t i = 0; i < length; ++i) words.word[first + i] = warp_partial(i, lane);
            }
        }
        words.copy_to(value);
    }
};

}  // namespace sumac::detail
