// The words that open the first collective of every global call, and what their sum over the ranks says.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// How a global call has gone: 0, or the fault that keeps it from having a result.
struct Verdict {
    Word word = 0;

    SUMAC_HOST_DEVICE static Verdict of(Fault fault, std::uint32_t figure) {
        return {tagged(static_cast<std::uint32_t>(fault) + 1, figure)};
    }

    SUMAC_HOST_DEVICE static Verdict of(NoTotal cause, std::uint32_t number = 0) {
        return of(Fault::no_total, figure_of(cause, number));
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool failed() const { return word != 0; }
    [[nodiscard]] SUMAC_HOST_DEVICE bool is_lost() const { return word == of(NoTotal::ranks_lost).word; }
    [[nodiscard]] SUMAC_HOST_DEVICE Fault fault() const { return static_cast<Fault>((word >> 32U) - 1); }
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t figure() const { return static_cast<std::uint32_t>(word); }
};

/// The ranks add their headers word by word.
struct MessageHeader {
    static constexpr int count_bits = 21;
    static constexpr int most_ranks = (1 << count_bits) - 1;
    static constexpr int fingerprint_bits = 2 * count_bits;
    static constexpr int fingerprint_words = 7;

    /// The fields of `counts`, each a number of ranks.
    enum Count : std::uint8_t {
        described,  // that know which call this is, and so give a fingerprint
        committed,  // that have queued more collectives for it
        stopped,    // that cannot make their later calls
    };

    Word failures = 0;  // the ranks on which the call failed, and from bit 32 on the sum of their numbers
    Word counts = 0;
    Word checksum = 0;  // of the fingerprint
    Word fingerprint[fingerprint_words] = {};

    SUMAC_HOST_DEVICE static constexpr Word one(Count field) { return Word{1} << (field * count_bits); }
    SUMAC_HOST_DEVICE static constexpr Word failure_of(int rank) { return tagged(rank, 1); }
    [[nodiscard]] SUMAC_HOST_DEVICE Word count(Count field) const { return (counts / one(field)) & most_ranks; }

    /// The checksum of the fingerprint's mean over so many `ranks`.
    [[nodiscard]] SUMAC_HOST_DEVICE Word hash(Word ranks = 1) const {
        Word mixed = 0;
        SUMAC_ROLLED
        for (const Word word : fingerprint) {
            mixed = (mixed + (ranks == 1 ? word : word / ranks) + 1) * 0x9e37'79b9'7f4a'7c15;
            mixed ^= mixed >> 29U;
        }
        return mixed;
    }

    /// Whether the ranks that gave a fingerprint all gave the same. Every rank can tell, even one that gave none.
    [[nodiscard]] SUMAC_HOST_DEVICE bool is_one_call() const {
        return count(described) == 0 || hash(count(described)) * count(described) == checksum;
    }

    /// For the sum of all `ranks` headers.
    [[nodiscard]] SUMAC_HOST_DEVICE Verdict verdict(Word ranks) const {
        if (!is_one_call() || count(committed) % ranks != 0 || count(stopped) % ranks != 0)
            return Verdict::of(NoTotal::ranks_lost);
        const auto failed = static_cast<std::uint32_t>(failures);
        if (failed == 1) return Verdict::of(NoTotal::failed_on_rank, failures >> 32U);
        return failed == 0 ? Verdict{} : Verdict::of(NoTotal::failed_on_ranks, failed);
    }
};

inline constexpr std::size_t header_words = sizeof(MessageHeader) / sizeof(Word);

}  // namespace sumac::detail
