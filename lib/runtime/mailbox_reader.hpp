// The host's side of one launch's mailbox.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string_view>

#include <sumac/detail/runtime/launch_queue.hpp>

namespace sumac::detail {

class RankStatus;

struct FaultReport {
    Fault fault;
    std::uint32_t figure;
};

class MailboxReader {
public:
    MailboxReader() = default;
    MailboxReader(Word* words, std::uint32_t tag, const LaunchRequest& request)
        : words_{words},
          tag_{tag},
          tagged_{!request.shares_entry && fits_tagged_words(request.host_bytes())},
          count_{static_cast<std::size_t>(request.count)},
          result_bytes_{request.host_bytes()} {}

    /// The size of the mailbox that `request` needs.
    static std::size_t bytes_for(const LaunchRequest& request) {
        return (entry_offset(request.host_bytes(), request.count) + (request.shares_entry ? 1 : 0)) * sizeof(Word);
    }

    /// Wipes the words that the launch will write: an old payload, or a tag of 2^32 launches ago, could match its tag.
    void wipe() const;

    /// Copies the results that have come to `results`, and says whether all have. It resumes where it stopped.
    bool collect(std::byte* results);

    /// The first kind of fault that a block has reported, or else the first result that `collect` has not found.
    [[nodiscard]] std::optional<FaultReport> fault() const;

private:
    [[nodiscard]] std::optional<std::uint32_t> read(std::size_t offset) const;
    bool collect_entry(std::size_t offset, std::byte* result) const;
    void prefetch() const;

    Word* words_ = nullptr;
    std::uint32_t tag_ = 0;
    bool tagged_ = false;
    std::size_t count_ = 0;
    std::size_t result_bytes_ = 0;
    std::size_t collected_ = 0;
};

/// The exception for a fault that a kernel has reported. Its message ends with `remark`. `ranks` is null on one rank.
std::exception_ptr diagnose(const LaunchRequest& request, FaultReport report, RankStatus* ranks,
                            std::string_view remark = {});

}  // namespace sumac::detail
