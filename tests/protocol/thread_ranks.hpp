// Ranks made of threads, each with a `ThreadDevice`, on which the real exchange runs under ThreadSanitizer.
#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include <gtest/gtest.h>

#include <sumac/detail/runtime/erased_op.hpp>
#include <sumac/detail/runtime/exchange.hpp>
#include <sumac/detail/runtime/last_block.hpp>
#include <sumac/detail/runtime/wide_step.hpp>
#include <sumac/replays.hpp>

#include "protocol/thread_channels.hpp"
#include "support/errors.hpp"

enum class Transport : std::uint8_t { caller, thread, stream };

/// What a rank's kernel does wrong.
enum class Mistake : std::uint8_t { none, throws, bad_input, absent_block };

struct Shape {
    const char* name = "test";
    int count = 1;
    bool is_wide = false;
    bool is_callers = false;  // a kernel that may fail to deliver
    void* into = nullptr;
    Mistake mistake = Mistake::none;
};

/// Limb 63 counts 2^6.
struct Units {
    sumac::detail::Limb units;

    [[nodiscard]] sumac::detail::Limb total(unsigned k) const {
        return k % sumac::detail::limb_count == 63 ? units : 0;
    }
};

class ThreadRank {
public:
    ThreadRank(Collectives& group, int number, Transport transport, sumac::Completion completion,
               std::chrono::duration<double> deadline)
        : rank{number}, queue{device, completion} {
        const Opener opener{[&]() -> std::unique_ptr<sumac::Channel> {
            if (transport == Transport::caller) return std::make_unique<PlainChannel<>>(group, rank);
            if (transport == Transport::thread) return std::make_unique<ThreadedChannel>(group, rank);
            return std::make_unique<ChannelOnStream>(group, rank, device);
        }};
        exchange = sumac::detail::Exchange::open(&opener, true, deadline);
        exchange->attach({std::shared_ptr<void>{}, &queue}, sumac::Cuda{});
        exchange->agree("test", nullptr);
    }

    /// This rank gives 64 (rank + 1) (r + 1) to each exact sum of result r, and `rest(r)` to all else in it.
    template <class Op, class Rest>
    sumac::Future<std::vector<sumac::ResultOf<Op>>> reduce(const Op& op, const Shape& shape, const Rest& rest) {
        using namespace sumac::detail;
        const InOrder layout{shape.count};
        const OpEraser<Op, InOrder> eraser{op, layout};
        const auto start = [&](const Delivery& delivery) {
            if (shape.mistake == Mistake::throws) throw sumac::InvalidArgument{shape.name, "its own refusal"};
            if (shape.count == 0) return queue.nothing(shape.name);
            return shape.is_wide ? start_wide(op, shape, rest, delivery) : start_scalar(op, shape, rest, delivery);
        };
        const auto finish = [&](const GlobalStep& step, std::int64_t blocks) {
            device.launch(blocks, shape.count > 100 ? 1 : 3,
                          [=](const ThreadBlock& block) { finish_global(block, op, layout, step); });
        };
        const LaunchQueue::Use use{queue, shape.name};
        return sumac::Future<std::vector<sumac::ResultOf<Op>>>{
            exchange->merge({eraser.erased(shape.name), delivery_to(shape.into), start, finish})};
    }

    void refuse() {
        const sumac::detail::LaunchQueue::Use use{queue, "test"};
        exchange->refuse("test");
    }

    void synchronize() {
        const sumac::detail::LaunchQueue::Use use{queue, "test"};
        device.drain();
        exchange->flush();
        queue.settle_all();
    }

    int rank;
    ThreadDevice device;
    sumac::detail::LaunchQueue queue;
    std::unique_ptr<sumac::detail::Exchange> exchange;

private:
    struct Opener final : sumac::Communicator {
        std::function<std::unique_ptr<sumac::Channel>()> make;

        explicit Opener(std::function<std::unique_ptr<sumac::Channel>()> maker) : make{std::move(maker)} {}
        [[nodiscard]] std::unique_ptr<sumac::Channel> open() const override { return make(); }
        [[nodiscard]] void* native_handle() override { return nullptr; }
    };

    static constexpr sumac::detail::InputError bad_key{
        [](std::uint32_t place, std::int64_t /*bound*/) { return "bad key " + std::to_string(place); }};

    /// The second of two blocks brings it all.
    template <class Op, class Rest>
    sumac::detail::FutureHandle start_scalar(const Op& op, const Shape& shape, const Rest& rest,
                                             const sumac::detail::Delivery& delivery) {
        using namespace sumac::detail;
        LaunchRequest request = scalar_request<Op>(shape.name, 2, shape.count, delivery);
        request.always_delivers = !shape.is_callers && shape.count == 1;
        request.input_error = bad_key;
        request.has_side_effects = request.has_side_effects || shape.mistake != Mistake::none;
        return queue.launch(request, [&](const ExactLaunchParams& params) {
            device.launch(2, 1, [=, units = rank + 1](const ThreadBlock& block) {
                if (shape.mistake == Mistake::absent_block && block.place() == 0) return;
                if (shape.mistake == Mistake::bad_input) report(params, Fault::bad_input, 7);
                for (int r = 0; r < shape.count; ++r) {
                    const bool brings = block.place() == 1;
                    finish_block(block, op, params, brings ? rest(r) : Split<Op>::rest(op).identity(), r,
                                 Units{brings ? units * (r + 1) : 0});
                }
            });
        });
    }

    template <class Op, class Rest>
    sumac::detail::FutureHandle start_wide(const Op& op, const Shape& shape, const Rest& rest,
                                           const sumac::detail::Delivery& delivery) {
        using namespace sumac::detail;
        LaunchRequest request = wide_request<Op>(shape.name, shape.count, shape.count, delivery, {}, 1);
        request.input_error = bad_key;
        return queue.launch_wide(request, 1, [&](const WideWriter& writer) {
            device.launch(1, 1, [=, units = rank + 1](const ThreadBlock& block) {
                if (shape.mistake == Mistake::bad_input) report(writer.params, Fault::bad_input, 7);
                for (int r = 0; r < shape.count; ++r) {
                    const auto limb = [&](unsigned /*e*/, unsigned k) { return Units{Limb{units} * (r + 1)}.total(k); };
                    finish_wide<1>(block, op, writer, {0, 1, 0, 2, 1}, {r, 1, 0}, rest(r), limb);
                }
                writer.close(block);
            });
        });
    }
};

class OnThreadRanks : public testing::TestWithParam<std::tuple<Transport, sumac::Completion>> {
public:
    static constexpr int ranks = 3;
    static constexpr int triangle = ranks * (ranks + 1) / 2;

    using Exact = sumac::Sum<double, sumac::Accuracy::exact>;
    using Mixed = sumac::All<sumac::WithInitial<Exact, double>, sumac::Sum<int>>;

    [[nodiscard]] static Transport transport() { return std::get<0>(GetParam()); }

    /// Runs `body` on a thread for each rank.
    void on_each_rank(const std::function<void(ThreadRank&)>& body, std::chrono::duration<double> deadline = patience) {
        Collectives group{ranks};
        collectives = &group;
        std::vector<std::thread> threads;
        threads.reserve(ranks);
        for (int rank = 0; rank < ranks; ++rank) {
            threads.emplace_back([&, rank] {
                ThreadRank own{group, rank, transport(), std::get<1>(GetParam()), deadline};
                EXPECT_NO_THROW(body(own)) << "rank " << rank;
            });
        }
        for (std::thread& thread : threads) thread.join();
        EXPECT_TRUE(transport() == Transport::stream || !group.was_garbled);
    }

    static auto exact(ThreadRank& own, const Shape& shape = {}) {
        return own.reduce(Exact{}, shape, [](int /*r*/) { return sumac::detail::Nothing{}; });
    }

    static std::vector<double> exact_totals(int count = 1) {
        std::vector<double> totals(count);
        for (int r = 0; r < count; ++r) totals[r] = 64.0 * triangle * (r + 1);
        return totals;
    }

    static auto mixed(ThreadRank& own, const Shape& shape = {}) {
        const auto rest = [rank = own.rank](int r) {
            sumac::detail::RestValue<Mixed> value{};
            get<1>(value).add(rank - r);
            return value;
        };
        return own.reduce(Mixed{{{}, 0.5}, {}}, shape, rest);
    }

    static std::vector<sumac::ResultOf<Mixed>> mixed_totals(int count = 1) {
        std::vector<sumac::ResultOf<Mixed>> totals(count);
        for (int r = 0; r < count; ++r)
            totals[r] = {(64.0 * triangle * (r + 1)) + 0.5, std::int64_t{triangle - ranks - (ranks * r)}};
        return totals;
    }

    Collectives* collectives = nullptr;

private:
    static constexpr std::chrono::seconds patience{100};
};

inline std::string name_of(const testing::TestParamInfo<OnThreadRanks::ParamType>& given) {
    constexpr const char* transports[] = {"Caller", "Thread", "Stream"};
    return std::string{transports[static_cast<int>(std::get<0>(given.param))]} +
           (std::get<1>(given.param) == sumac::Completion::atomic ? "Atomic" : "Event");
}

#define SUMAC_ON_THREAD_RANKS(suite, ...)                                                                            \
    using suite = OnThreadRanks;                                                                                     \
    INSTANTIATE_TEST_SUITE_P(Transports, suite,                                                                      \
                             testing::Combine(testing::Values(__VA_ARGS__),                                          \
                                              testing::Values(sumac::Completion::atomic, sumac::Completion::event)), \
                             name_of)
