// The way out for a wide result, whose elements are finished by different threads and blocks.
//
// A few elements each travel as a tagged entry of their own. More, records, or results that stay on the device are
// written to one array, and the last of the blocks that write to it releases one flag.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/ops/record.hpp>
#include <sumac/detail/runtime/counter.hpp>
#include <sumac/detail/runtime/exact_launch_params.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/detail/runtime/mailbox.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The first of a wide launch's counters is the outlet's.
inline constexpr std::uint32_t writer_counters = 1;

/// Up to here, tagged words arrive sooner than a flag does.
inline constexpr std::size_t most_bytes_apart = 2 * largest_tagged_result;

template <class Result>
class ResultWriter {
public:
    /// What a launch needs for `results` elements, beside `storage`. With `record_bytes`, it leaves them unfinished.
    static LaunchRequest request_for(const char* call, std::int64_t results, void* destination, ScratchSizes storage,
                                     std::size_t record_bytes = 0) {
        const bool writes_records = record_bytes != 0;
        const std::size_t each = writes_records ? record_bytes : sizeof(Result);
        const bool apart = travel_apart(results, destination, writes_records);
        storage.counters += writer_counters;
        return {.call = call,
                .blocks = 1,
                .count = apart ? results : 1,
                .partial_bytes = 0,
                .result_bytes = (apart ? 1 : results) * each,
                .destination = destination,
                .exact_sums = 0,
                .storage = storage,
                .writes_records = writes_records,
                .has_side_effects = destination != nullptr};
    }

    /// `writers` blocks will call `close`.
    ResultWriter(const ExactLaunchParams& given, std::int64_t results, std::int64_t writers)
        : params{given},
          writers_{static_cast<std::uint32_t>(writers)},
          apart_{travel_apart(results, given.destination, given.writes_records)} {}

    /// Whether the host can have every result before `close`.
    [[nodiscard]] SUMAC_HOST_DEVICE bool is_flagless() const { return apart_; }

    SUMAC_HOST_DEVICE void operator()(std::int64_t index, const Result& result) const {
        if (params.destination != nullptr) {
            static_cast<Result*>(params.destination)[index] = result;
            return;
        }
        const MailboxWriter mailbox = mailbox_of(params);
        if (mailbox.words == nullptr) return;
        Word* const payload = mailbox.words + entry_offset(0, 1);
        if (apart_) {
            release_writes(params);
            if constexpr (sizeof(Result) <= most_bytes_apart) mail(mailbox, static_cast<std::uint32_t>(index), result);
        } else {
            store_element(payload, index, result);
        }
    }

    /// Where the records start, from number `first` on, if the route is unfinished.
    [[nodiscard]] SUMAC_HOST_DEVICE std::byte* records(RecordShape shape, std::int64_t first) const {
        Word* const payload = static_cast<Word*>(params.mailbox) + entry_offset(0, 1);
        return reinterpret_cast<std::byte*>(payload) + (first * shape.bytes());
    }

    /// All threads of a writing block call it, after the block's last element.
    template <class Block>
    SUMAC_HOST_DEVICE void close(const Block& block) const {
        if (apart_) return;
        // The last block has acquired what the others wrote, so its release covers that too.
        if (is_last_block(block, params.counters[0], params.tag, writers_) && block.thread() == 0) {
            release_flag(mailbox_of(params), 0, 0);
        }
    }

    ExactLaunchParams params;

private:
    static bool travel_apart(std::int64_t results, const void* destination, bool writes_records) {
        return destination == nullptr && !writes_records && results * sizeof(Result) <= most_bytes_apart;
    }

    std::uint32_t writers_;
    bool apart_;
};

}  // namespace sumac::detail
