// A `Device` made of host threads, on which the real protocol runs under ThreadSanitizer.
#pragma once

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <new>
#include <thread>
#include <utility>
#include <vector>

#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/rounding.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/device.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/detail/runtime/mailbox.hpp>
#include <sumac/detail/runtime/pack_step.hpp>
#include <sumac/error.hpp>

/// To `into` alone, or to the host if that is null.
inline sumac::detail::Delivery delivery_to(void* into) {
    return {.address = into, .to_host = into == nullptr};
}

/// The protocol's `Block`, with one thread to a warp.
class ThreadBlock {
public:
    static constexpr unsigned warp_size = 1;

    struct Shared {
        explicit Shared(unsigned threads) : barrier{threads}, posts(threads) {}

        std::barrier<> barrier;
        std::vector<const void*> posts;
        alignas(16) std::byte stage[1024] = {};
    };

    ThreadBlock(Shared& shared, unsigned thread, unsigned place, unsigned places)
        : shared_{shared}, thread_{thread}, place_{place}, places_{places} {}

    [[nodiscard]] unsigned thread() const { return thread_; }
    [[nodiscard]] unsigned threads() const { return shared_.posts.size(); }
    [[nodiscard]] std::uint64_t place() const { return place_; }
    [[nodiscard]] std::uint64_t places() const { return places_; }

    void wait() const { shared_.barrier.arrive_and_wait(); }

    [[nodiscard]] unsigned count(bool flag) const {
        unsigned total = 0;
        exchange(flag, threads(), [&](bool other) { total += other ? 1 : 0; });
        return total;
    }

    template <class Op>
    void reduce(const Op& op, sumac::ValueOf<Op>& value, unsigned active) const {
        auto total = op.identity();
        exchange(value, active, [&](const auto& other) { total = op.join(total, other); });
        if (thread_ == 0) value = total;
    }

    /// As on the GPU, this one is no barrier.
    static void reduce(sumac::detail::Nothing /*op*/, sumac::detail::Nothing& /*value*/, unsigned /*active*/) {}

    template <class Op>
    void reduce_across(const Op& op, sumac::ValueOf<Op>& value, unsigned columns, unsigned rows) const {
        auto total = op.identity();
        unsigned thread = 0;
        exchange(value, columns * rows, [&](const auto& other) {
            if (thread++ % columns == thread_) total = op.join(total, other);
        });
        if (thread_ < columns) value = total;
    }

    template <class Read>
    static void round(const Read& limb, double& result) {
        result = sumac::detail::round_limbs(limb);
    }

    template <class Result>
    [[nodiscard]] Result& stage() const {
        return *reinterpret_cast<Result*>(shared_.stage);
    }

private:
    template <class T, class Visit>
    void exchange(const T& mine, unsigned active, const Visit& visit) const {
        shared_.posts[thread_] = &mine;
        shared_.barrier.arrive_and_wait();
        for (unsigned i = 0; i < active; ++i) visit(*static_cast<const T*>(shared_.posts[i]));
        shared_.barrier.arrive_and_wait();
    }

    Shared& shared_;
    unsigned thread_;
    unsigned place_;
    unsigned places_;
};

/// One thread is the stream. It runs a kernel's blocks on a few teams of threads, so not all are resident at once.
class ThreadDevice final : public sumac::detail::Device {
public:
    ThreadDevice() = default;
    ThreadDevice(const ThreadDevice&) = delete;
    ThreadDevice& operator=(const ThreadDevice&) = delete;

    ~ThreadDevice() override { queue({}); }

    /// `kernel` must hold copies, as on a GPU: a small result is posted relaxed, so it orders no read of the stack.
    void launch(unsigned blocks, unsigned threads, std::function<void(const ThreadBlock&)> kernel) {
        queue([blocks, threads, kernel = std::move(kernel)] {
            const unsigned teams = std::min(blocks, 3U);
            std::deque<ThreadBlock::Shared> shared;
            std::vector<std::jthread> workers;
            for (unsigned team = 0; team < teams; ++team) {
                auto* const memory = &shared.emplace_back(threads);
                for (unsigned thread = 0; thread < threads; ++thread) {
                    workers.emplace_back([=, &kernel] {
                        for (unsigned place = team; place < blocks; place += teams)
                            kernel({*memory, thread, place, blocks});
                    });
                }
            }
        });
    }

    /// Holds the stream up until `resume`.
    void pause() {
        paused_ = true;
        queue([this] { paused_.wait(true); });
    }

    void resume() {
        paused_ = false;
        paused_.notify_all();
    }

    /// From this place in the stream on, nothing runs and every query throws.
    void fault() {
        queue([this] { faulted_ = true; });
    }

    void* allocate(sumac::detail::Memory /*kind*/, std::size_t bytes) override {
        acquire();
        ++allocations;
        // Fresh memory holds the worst that it could: the highest tag.
        return std::memset(operator new(bytes, alignment), 0xff, bytes);
    }

    void release(sumac::detail::Memory /*kind*/, void* memory) noexcept override {
        drain();
        operator delete(memory, alignment);
        --live;
    }

    [[nodiscard]] bool is_usable() const noexcept override { return !gone; }
    [[noreturn]] void refuse(const char* call) const override {
        throw sumac::CudaError{call, "the device was reset", 2};
    }

    void clear(void* memory, std::size_t bytes) override {
        cleared += bytes;
        queue([=] { std::memset(memory, 0, bytes); });
    }

    Event create_event() override {
        acquire();
        return new long{0};
    }

    void destroy_event(Event event) noexcept override {
        delete static_cast<long*>(event);
        --live;
    }

    void record(Event event) override { *static_cast<long*>(event) = queued_; }

    bool passed(Event event) override {
        const bool over = done_ >= *static_cast<long*>(event);
        if (faulted_) throw sumac::CudaError{"test", "the device faulted", 1};
        return over;
    }

    struct Graph {
        std::vector<std::function<void()>> work;
        std::vector<std::shared_ptr<void>> tokens;
    };

    void begin_capture() {
        capturing_ = true;
        ++captures_;
    }

    Graph end_capture() {
        capturing_ = false;
        return std::exchange(captured_, {});
    }

    /// `graph` must last until its replay has ended.
    void replay(const Graph& graph) {
        for (const auto& work : graph.work) queue(work);
    }

    std::optional<std::uint64_t> capture(const char* /*call*/) override {
        return capturing_ ? std::optional{captures_} : std::nullopt;
    }

    void give_to_graph(std::shared_ptr<void> token) override { captured_.tokens.push_back(std::move(token)); }

    void count_replay(sumac::detail::Word* replays, sumac::detail::Word* announced) override {
        queue([=] { sumac::detail::begin_replay(*replays, *announced); });
    }

    void pack_records(const sumac::detail::PackStep& step, std::int64_t blocks) override {
        launch(blocks, 2, [step](const ThreadBlock& block) { sumac::detail::pack_records(block, step); });
    }

    void agree(const sumac::detail::Agreement& agreement) override {
        launch(1, 2, [agreement](const ThreadBlock& block) { sumac::detail::agree(block, agreement); });
    }

    void wait_until_idle() noexcept override { drain(); }

    void write_now(void* memory, std::span<const std::byte> bytes) override {
        std::memcpy(memory, bytes.data(), bytes.size());
    }

    void queue(std::function<void()> work) {
        if (capturing_) {
            captured_.work.push_back(std::move(work));
            return;
        }
        const std::scoped_lock lock{mutex_};
        work_.push_back(std::move(work));
        ++queued_;
        changed_.notify_one();
    }

    void drain() const {
        while (done_ < queued_) std::this_thread::yield();
    }

    std::size_t cleared = 0;  // bytes
    int allocations = 0;      // ever
    int live = 0;             // allocations and events
    int acquired = 0;         // ever
    bool gone = false;
    int failing = -1;  // the value of `acquired` at which memory runs out, once

private:
    static constexpr std::align_val_t alignment{sumac::detail::storage_alignment};

    void acquire() {
        if (acquired++ == failing) throw sumac::OutOfMemory{"test", "memory ran out"};
        ++live;
    }

    void serve() {
        for (;; ++done_) {
            std::unique_lock lock{mutex_};
            changed_.wait(lock, [&] { return !work_.empty(); });
            const auto work = std::move(work_.front());
            work_.pop_front();
            lock.unlock();
            if (!work) return;
            if (!faulted_) work();
        }
    }

    bool capturing_ = false;
    std::uint64_t captures_ = 0;
    Graph captured_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> work_;
    long queued_ = 0;
    std::atomic<long> done_ = 0;
    std::atomic<bool> paused_ = false;
    std::atomic<bool> faulted_ = false;
    std::jthread stream_{[this] { serve(); }};
};
