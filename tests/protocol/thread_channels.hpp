// Transports between threads that each play a rank: one with collectives on the host, and one with them on the stream.
#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include <gtest/gtest.h>

#include "protocol/thread_device.hpp"
#include "support/gathering_channel.hpp"

/// What the ranks have brought to each collective.
class Collectives {
public:
    using Bytes = std::vector<std::byte>;

    explicit Collectives(int count) : ranks{count} {}

    void bring(std::size_t number, int rank, int kind, std::span<const std::byte> bytes) {
        const std::scoped_lock lock{mutex_};
        Collective& collective = all_.try_emplace(number, Collective{kind, bytes.size()}).first->second;
        collective.is_garbled = collective.is_garbled || kind != collective.kind || bytes.size() != collective.bytes;
        was_garbled = was_garbled || collective.is_garbled;
        collective.parts[rank].assign(bytes.begin(), bytes.end());
    }

    /// Every rank's part, once all have brought one of the same kind and length.
    std::optional<std::map<int, Bytes>> parts(std::size_t number) {
        const std::scoped_lock lock{mutex_};
        const Collective& collective = all_.at(number);
        if (collective.is_garbled || std::ssize(collective.parts) < ranks) return std::nullopt;
        return collective.parts;
    }

    /// A collective on the stream in which every rank gets these bytes of the one before.
    struct StaleBytes {
        std::size_t number = 0;
        std::size_t begin = 0;
        std::size_t end = 0;
    } stale_bytes;

    const int ranks;
    std::atomic<bool> was_garbled = false;  // which would crash MPI
    std::atomic<bool> has_dead_rank = false;
    std::atomic<int> slow_tests = 0;  // that still fail on the host once all ranks have come

private:
    struct Collective {
        int kind;
        std::size_t bytes;
        bool is_garbled = false;
        std::map<int, Bytes> parts{};
    };

    std::mutex mutex_;
    std::map<std::size_t, Collective> all_;
};

/// It has only the members that a `Channel` must have. Nothing guards them, so a sanitizer sees two threads in it.
template <class Base = sumac::Channel>
class PlainChannel : public Base {
public:
    PlainChannel(Collectives& group, int rank) : group_{group}, rank_{rank} {}

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int ranks() const override { return group_.ranks; }

    std::size_t post(const sumac::Allreduce& allreduce) override {
        group_.bring(next_, rank_, static_cast<int>(allreduce.fold), std::as_bytes(allreduce.words));
        posted_.emplace(next_, allreduce);
        return next_++;
    }

    bool test(std::size_t request) override {
        if (group_.has_dead_rank) throw sumac::RankError{"test", "a rank has died"};
        auto parts = group_.parts(request);
        if (!parts || tests_++ < group_.slow_tests) return false;
        tests_ = 0;
        const sumac::Allreduce allreduce = posted_.extract(request).mapped();
        for (int other = 1; other < ranks(); ++other)
            allreduce.join(allreduce.closure, parts->at(other).data(), parts->at(0).data());
        std::ranges::copy(parts->at(0), std::as_writable_bytes(allreduce.words).begin());
        return true;
    }

protected:
    Collectives& group_;
    int rank_;
    std::size_t next_ = 0;

private:
    std::map<std::size_t, sumac::Allreduce> posted_;
    int tests_ = 0;
};

struct ThreadedChannel final : PlainChannel<> {
    using PlainChannel::PlainChannel;

    [[nodiscard]] bool allows_threads() const override { return true; }
};

/// As with NCCL, a collective that is aborted leaves garbage, and its rank may pass old data on to the others.
class ChannelOnStream final : public PlainChannel<GatheringChannel> {
public:
    ChannelOnStream(Collectives& group, int rank, ThreadDevice& device) : PlainChannel{group, rank}, device_{device} {}

    void attach(const sumac::detail::AnyBackend& /*backend*/) override {}

    [[nodiscard]] std::optional<std::string> failure() override {
        return group_.has_dead_rank ? std::optional<std::string>{"a rank has died"} : std::nullopt;
    }

    void abandon() noexcept override { state_->is_aborted = true; }

private:
    struct State {
        std::atomic<bool> is_aborted = false;
        std::size_t next = 1;  // the first collective makes the reducer
        std::vector<std::byte> previous;

        void garble(const Collectives::StaleBytes& stale, std::size_t number, std::span<std::byte> out) {
            for (std::size_t at = stale.begin; number == stale.number && at < std::min(stale.end, out.size()); ++at)
                out[at] = previous.at(at);
            previous.assign(out.begin(), out.end());
        }
    };

    void queue(Kind kind, std::span<const std::byte> in, std::span<std::byte> out, Take take) override {
        device_.queue([=, &group = group_, own = rank_, state = state_] {
            const std::size_t number = state->next++;
            if (!state->is_aborted) group.bring(number, own, kind, in);
            while (!state->is_aborted) {
                if (const auto parts = group.parts(number)) {
                    for (const auto& [rank, part] : *parts) take(rank, part.data(), out.data());
                    state->garble(group.stale_bytes, number, out);
                    return;
                }
                std::this_thread::yield();
            }
        });
    }

    ThreadDevice& device_;
    std::shared_ptr<State> state_ = std::make_shared<State>();
};
