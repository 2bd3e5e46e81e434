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

    const int ranks;
    std::atomic<bool> was_garbled = false;  // which would crash MPI
    std::atomic<bool> has_dead_rank = false;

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
        if (!parts) return false;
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
};

struct ThreadedChannel final : PlainChannel<> {
    using PlainChannel::PlainChannel;

    [[nodiscard]] bool allows_threads() const override { return true; }
};

/// As with NCCL, a collective that is aborted leaves garbage.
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
    };

    void queue(Kind kind, std::span<const std::byte> in, std::span<std::byte> out, Take take) override {
        device_.queue([=, &group = group_, own = rank_, state = state_] {
            const std::size_t number = state->next++;
            if (!state->is_aborted) group.bring(number, own, kind, in);
            while (!state->is_aborted) {
                if (const auto parts = group.parts(number)) {
                    for (const auto& [rank, part] : *parts) take(rank, part.data(), out.data());
                    return;
                }
                std::this_thread::yield();
            }
            // The worst garbage: a header that passes, ahead of this rank's own payload.
            auto* const words = reinterpret_cast<std::uint64_t*>(out.data());
            for (std::size_t i = 0; kind == adds && i < sumac::detail::header_words; ++i) words[i] *= group.ranks;
        });
    }

    ThreadDevice& device_;
    std::shared_ptr<State> state_ = std::make_shared<State>();
};
