// Writes every result and record: to the caller's memory on the back end, to the host, or to both.
//
// `ScalarWriter`, `WideWriter` and `HostWriter` have the members that a `Finisher` calls:
//   takes_records()                      whether the reductions are left unfinished, for the ranks to merge
//   write(index, result)                 one thread delivers a result
//   write_record(index, value)           the same for the record of an operation with no exact sums
//   overflow<Result>(index)              one thread reports that there is no result
//   targets(index, bytes)                where a whole block stores a result or record that is too long to be tagged
//   hand_over(offset, value)             a piece of a record is on its way, which a `DirectLaunch` must be told
//   commit(block, first, count, bytes)   all its threads have stored those
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <sumac/detail/runtime/counter.hpp>
#include <sumac/detail/runtime/direct_launch.hpp>
#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/detail/runtime/mailbox.hpp>
#include <sumac/error.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// Stores `value` at an address that is aligned as its type or as a word, whichever is less.
template <class T>
SUMAC_HOST_DEVICE void store_at(std::byte* address, const T& value) {
#ifdef __CUDA_ARCH__
    if constexpr (alignof(T) <= alignof(Word)) {
        *reinterpret_cast<T*>(address) = value;
    } else {
        Word words[sizeof(T) / sizeof(Word)];
        std::memcpy(words, &value, sizeof(T));
        for (std::size_t i = 0; i < sizeof(T) / sizeof(Word); ++i) reinterpret_cast<Word*>(address)[i] = words[i];
    }
#else
    std::memcpy(address, &value, sizeof(T));
#endif
}

/// Word `i` of an object of another type. A host compiler may move a plain load above the stores to that object.
SUMAC_HOST_DEVICE inline Word load_word(const void* object, std::size_t i) {
    using AnyWord [[gnu::may_alias]] = Word;
    return static_cast<const AnyWord*>(object)[i];
}

/// The places of one result in the caller's memory and in the host's. Either may be null.
struct Targets {
    std::byte* destination;
    std::byte* host;

    SUMAC_HOST_DEVICE static std::byte* element(void* array, std::int64_t index, std::size_t bytes) {
        return array == nullptr ? nullptr : static_cast<std::byte*>(array) + (index * bytes);
    }

    template <class T>
    SUMAC_HOST_DEVICE void store(std::size_t offset, const T& value) const {
        if (destination != nullptr) store_at(destination + offset, value);
        if (host != nullptr) store_at(host + offset, value);
    }
};

/// The first of a wide launch's counters is its writer's.
inline constexpr std::uint32_t writer_counters = 1;

/// A kernel's writer. Each result of a scalar launch has a mailbox entry of its own, and so has each of a wide launch
/// with only a few. Otherwise they share one, whose flag is released by the last of the blocks that write to it.
template <bool Wide>
struct ResultWriter {
    std::conditional_t<Wide, ExactLaunchParams, const LaunchParams&> params;
    std::uint32_t sharing_blocks = 0;  // 0 if each result has its own entry

    /// If not, the host can have every result before `close`.
    [[nodiscard]] SUMAC_HOST_DEVICE bool shares_entry() const { return Wide && sharing_blocks != 0; }

    [[nodiscard]] SUMAC_HOST_DEVICE bool takes_records() const { return params.writes_records; }
    [[nodiscard]] SUMAC_HOST_DEVICE bool to_host() const { return params.to_host != ToHost::no; }

    template <class Result>
    SUMAC_HOST_DEVICE void write(std::int64_t index, const Result& result) const {
        if (shares_entry()) return targets(index, sizeof(Result)).store(0, result);
        if (params.destination != nullptr) [[unlikely]]
            store_at(Targets::element(params.destination, index, sizeof(Result)), result);
        release_writes(params);
        const MailboxWriter mailbox = mailbox_of(params);
        if (!Wide && !to_host()) [[unlikely]] {
            mailbox.release_flag(0, index);
        } else if constexpr (!Wide || sizeof(Result) <= most_unshared_bytes) {
            mailbox.write(index, result);
        }
    }

    template <class Value>
    SUMAC_HOST_DEVICE void write_record(std::int64_t index, const Value& value) const {
        if constexpr (Wide) {
            targets(index, sizeof(Value)).store(0, value);
        } else {
            // In this order, the fence of a ring has no store across the bus to wait for.
            if constexpr (sizeof(Value) <= largest_direct_value) hand_over(0, value);
            write(index, value);
        }
    }

    template <class T>
    SUMAC_HOST_DEVICE void hand_over(std::size_t offset, const T& value) const {
        if (Wide || !params.captured) return;
        static_cast<const DirectLaunch*>(params.mailbox)->hand_over(params.destination, offset, value);
    }

    /// After a fault has been reported, stands in for `write`, since the host waits for the result's entry even so.
    template <class Result>
    SUMAC_HOST_DEVICE void skip(std::int64_t index) const {
        if (!shares_entry()) mailbox_of(params).write_blank(to_host() ? sizeof(Result) : 0, index);
    }

    template <class Result>
    SUMAC_HOST_DEVICE void overflow(std::int64_t index) const {
        report(params, Fault::no_total, figure_of(NoTotal::overflow));
        skip<Result>(index);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Targets targets(std::int64_t index, std::size_t bytes) const {
        Word* const words = to_host() ? mailbox_of(params).words : nullptr;
        Word* const payload = words == nullptr ? nullptr : words + entry_offset(bytes, shares_entry() ? 0 : index) + 1;
        return {Targets::element(params.destination, index, bytes),
                Targets::element(payload, shares_entry() ? index : 0, bytes)};
    }

    template <class Block>
    SUMAC_HOST_DEVICE void commit(const Block& block, std::int64_t first, std::uint32_t count,
                                  std::size_t bytes) const {
        if (shares_entry()) return;
        // The barrier orders every thread's stores before the release.
        block.wait();
        if (block.thread() < count) mailbox_of(params).release_flag(to_host() ? bytes : 0, first + block.thread());
    }

    /// In a wide launch, all threads of a block that writes call it after the block's last result.
    template <class Block>
    SUMAC_HOST_DEVICE void close(const Block& block) const {
        if (!shares_entry()) return;
        // The last block has acquired what the others wrote, so its release covers that too.
        if (is_last_block(block, params.counters[0], params.tag, sharing_blocks) && block.thread() == 0) {
            mailbox_of(params).release_flag(0, 0);
        }
    }
};

using ScalarWriter = ResultWriter<false>;
using WideWriter = ResultWriter<true>;

/// The writer of the CPU back end and of the ranks' merge. It is marked for the GPU only because a `Finisher` is.
struct HostWriter {
    const char* call;
    void* destination;
    std::byte* host;
    bool records = false;

    [[nodiscard]] SUMAC_HOST_DEVICE bool takes_records() const { return records; }

    template <class Result>
    SUMAC_HOST_DEVICE void write(std::int64_t index, const Result& result) const {
        targets(index, sizeof(Result)).store(0, result);
    }

    template <class Value>
    SUMAC_HOST_DEVICE void write_record(std::int64_t index, const Value& value) const {
        write(index, value);
    }

    template <class Result>
    SUMAC_HOST_DEVICE void overflow(std::int64_t /*index*/) const {
#ifndef __CUDA_ARCH__
        throw OverflowError{call, overflow_cause};
#endif
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Targets targets(std::int64_t index, std::size_t bytes) const {
        return {Targets::element(destination, index, bytes), Targets::element(host, index, bytes)};
    }

    template <class T>
    SUMAC_HOST_DEVICE static void hand_over(std::size_t /*offset*/, const T& /*value*/) {}

    template <class Block>
    SUMAC_HOST_DEVICE static void commit(const Block& /*block*/, std::int64_t /*first*/, std::uint32_t /*count*/,
                                         std::size_t /*bytes*/) {}
};

}  // namespace sumac::detail
