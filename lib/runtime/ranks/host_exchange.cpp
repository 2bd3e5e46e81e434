// Exchanges records by collectives on the host.
//
// A result that only the host wants is finished there, and holds up nothing on the stream. One that later work on the
// stream may use is finished by a kernel. With a thread to answer it, that kernel is queued at once, and waits;
// otherwise the caller waits, and then queues it.
#include <algorithm>
#include <deque>
#include <list>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <sumac/error.hpp>

#include "base/default_modes.hpp"
#include "runtime/ranks/exchanges.hpp"
#include "runtime/ranks/fingerprint.hpp"
#include "runtime/ranks/global_graphs.hpp"
#include "runtime/ranks/poller.hpp"
#include "runtime/ranks/transfer_queue.hpp"
#include "runtime/slot_pool.hpp"

namespace sumac::detail {
namespace {

using namespace std::chrono_literals;

constexpr auto query_interval = 50us;

class HostExchange;

/// The future of a call that does not ring.
struct Collective final : PooledState<Collective> {
    HostExchange* exchange = nullptr;
    const char* call = nullptr;
    FutureHandle local;  // empty if this rank failed before it had one
    bool finishes = false;
    Clock::time_point asked_at;  // when a wait last asked the GPU
    Transfer transfer;

    bool try_settle() override;
    bool poll(Clock::time_point now) override;
    void drop() noexcept override;

    /// A failed local part is kept until the call's future is gone. Its error counts as read only if the call's was.
    void release_local() noexcept {
        if (!local.valid() || transfer.stage.load(std::memory_order_acquire) == Transfer::submitted) return;
        local.state().error_read = error_read.load();
        local = {};
    }
};

/// Sends the records of a launch to the mailbox that all the calls that ring share.
struct MailboxSink final : RecordSink {
    Transfer& transfer;
    GrowingBuffer& mailbox;
    Arena& memory;
    FunctionRef<void(const LaunchRequest&, LaunchParams&)> adjust;
    LaunchRequest request{.call = ""};

    MailboxSink(Transfer& to, GrowingBuffer& shared, Arena& arena, decltype(adjust) last_step)
        : transfer{to}, mailbox{shared}, memory{arena}, adjust{last_step} {}

    void direct(const LaunchRequest& local, LaunchParams& params) override {
        const std::size_t bytes = MailboxReader::bytes_for(local);
        transfer.records.resize(local.count * local.host_bytes());
        if (mailbox.fit(bytes, memory)) std::memset(mailbox.memory, 0, mailbox.bytes);
        auto* const words = static_cast<Word*>(mailbox.memory);
        request = local;
        params.mailbox = words;
        params.completion = Completion::atomic;
        transfer.source = {.mailbox = MailboxReader{words, params.tag, local}, .wiped = {words, bytes / sizeof(Word)}};
        adjust(local, params);
    }
};

class HostExchange final : public Exchange {
public:
    HostExchange(std::unique_ptr<Channel> channel, Seconds deadline) : Exchange{std::move(channel), deadline} {}
    HostExchange(const HostExchange&) = delete;
    HostExchange& operator=(const HostExchange&) = delete;

    ~HostExchange() override {
        if (!transfers_) return;
        channel().before_shutdown({});
        pool_.lock->wait_and_lock();
        shut_down("the reducer is gone");
        thread_.reset();
        settle_done();
        pool_.close([](Collective& collective) { collective.exchange = nullptr; });
        pool_.lock->unlock();
    }

    void flush() override {
        transfers_->progress(true);
        for (Collective* const collective : pending_) {
            if (!collective->held) collective->release_local();
        }
        settle_done();
    }

    /// A wait must learn that the GPU has failed, and must not read its mapped memory after a reset.
    void watch_device(Collective& collective, Clock::time_point now) const {
        if (device_ == nullptr) return;
        if (collective.asked_at == Clock::time_point{}) collective.asked_at = now;
        if (device_->is_usable() && now - collective.asked_at < query_interval) return;
        collective.asked_at = now;
        static_cast<void>(check_device());
    }

    void advance() noexcept {
        transfers_->progress();
        settle_done();
    }

private:
    void start(const AnyBackend& /*backend*/) override {
        device_ = queue().slots().device;
        pool_.lock = queue().lock();
        pool_.unread = queue().unread_errors();
        if (device_ != nullptr) {
            mapped_.emplace(device_, Memory::mapped);
            on_device_.emplace(device_, Memory::device);
            signals_ = {new (mapped_->take(storage_alignment)) Doorbell, new (mapped_->take(storage_alignment)) Word{}};
            marker_count_ = static_cast<Word*>(on_device_->take(storage_alignment));
            device_->write_now(marker_count_, std::as_bytes(std::span{&markers_, 1}));
        }
        transfers_ = std::make_unique<TransferQueue>(channel(), status(), deadline(), signals_);
        if (channel().allows_threads()) thread_.emplace([this] { return step(); });
        channel().before_shutdown([this] { shut_down("MPI_Finalize has been called"); });
    }

    FutureHandle run(const GlobalReduction& reduction) override {
        const ErasedOp& op = reduction.op;
        const Delivery& delivery = reduction.delivery;
        const bool stays = delivery.address != nullptr || !delivery.to_host || op.has_side_effects;
        const bool is_captured = device_ != nullptr && device_->capture(op.call);
        if (is_captured && !thread_) {
            throw InvalidArgument{op.call,
                                  "a global call can be captured in a graph only if a thread may run its collectives: "
                                  "ask MPI_Init_thread for MPI_THREAD_MULTIPLE, or use NCCL"};
        }
        if (device_ != nullptr && thread_ && (stays || is_captured)) return run_with_ring(reduction);

        const bool by_kernel = stays && device_ != nullptr;
        const MergedRecords records = by_kernel ? room_for(op) : MergedRecords{};
        LaunchRequest local{.call = op.call};
        FutureHandle handle = submit(reduction, !by_kernel, local);
        if (!stays) return handle;

        // Later work may read the destination, or what an epilogue writes, so these calls wait here.
        const std::span<const std::byte> results = handle.own_results();
        if (by_kernel) {
            // This call's own kernel has run since the last one that read this memory.
            static_cast<Collective&>(handle.state()).transfer.message->unpack(static_cast<std::byte*>(merged_.memory));
            return launch_finish(reduction, local, records, {});
        }
        if (delivery.address != nullptr) std::ranges::copy(results, static_cast<std::byte*>(delivery.address));
        return delivery.to_host ? std::move(handle) : queue().finished(0).first;
    }

    void send_failure(const char* call, const MessageHeader& header) override {
        if (device_ != nullptr && thread_ && device_->capture(call)) {
            Transfer& transfer = ringing_transfer(call);
            transfer.message->prepare(header);
            transfer.source.failed = true;
            ring_alone(transfer, ring_for(transfer));
            return;
        }
        const auto [dropped, collective] = take_collective(call);
        collective.transfer.message->prepare(header);
        collective.transfer.source.failed = true;
        hand_over(collective, false);
    }

    std::pair<FutureHandle, Collective&> take_collective(const char* call, std::size_t bytes = 0) {
        // Nobody else settles the collectives whose handles were dropped.
        if (!pending_.empty()) advance();
        Collective& collective = pool_.take(size_class_of(bytes));
        FutureHandle handle{&collective};
        collective.exchange = this;
        collective.call = call;
        collective.finishes = false;
        collective.asked_at = {};
        collective.transfer.clear();
        return {std::move(handle), collective};
    }

    /// Starts this rank's part of a call that does not ring, and sets `local` to the request of its kernel.
    FutureHandle submit(const GlobalReduction& reduction, bool finishes, LaunchRequest& local) {
        const ErasedOp& op = reduction.op;
        auto [handle, collective] = take_collective(op.call, op.records * op.record.bytes());
        Transfer& transfer = collective.transfer;
        transfer.message->prepare(op, fingerprint_of(op));
        collective.finishes = finishes;
        collective.results.resize(finishes ? op.results * op.result_bytes() : 0);
        if (sums_.size() < op.record.sums) sums_.resize(op.record.sums);

        enter();
        std::exception_ptr failure;
        bool shows_its_end = false;
        try {
            collective.local = reduction.start({.array = reduction.delivery.array, .records = true});
            const auto& slot = static_cast<const Slot&>(collective.local.state());
            collective.serial = slot.serial;
            if (slot.serial == 0) {
                transfer.message->pack(slot.results);
                transfer.source.is_packed = true;
            } else {
                local = slot.request;
                transfer.records.resize(slot.results.size());
                transfer.source.mailbox = slot.reader;
                transfer.source.reads_early = queue().slots().completion == Completion::atomic;
                shows_its_end = !slot.has_event;
            }
        } catch (...) {
            collective.error = failure = std::current_exception();
            transfer.source = {.failed = true};
        }
        hand_over(collective, shows_its_end);
        if (failure) std::rethrow_exception(failure);
        return std::move(handle);
    }

    /// Gives a collective its place in the stream's order. With no thread, it then waits until all of it is posted.
    void hand_over(Collective& collective, bool shows_its_end) noexcept {
        Transfer& transfer = collective.transfer;
        if (device_ != nullptr && !shows_its_end && (thread_ || !transfer.source.failed)) {
            try {
                device_->count_replay(marker_count_, signals_.markers);
            } catch (...) {
                drop_out();
            }
            transfer.source.marker = ++markers_;
        }
        collective.begin_wait(pending_);
        transfers_->submit(transfer);
        if (thread_) {
            thread_->wake(false);
        } else {
            wait_until([&] { return transfer.stage.load(std::memory_order_relaxed) >= Transfer::posted; });
        }
    }

    /// Makes progress until `is_over()`, or until the GPU has failed.
    template <class Predicate>
    void wait_until(const Predicate& is_over) noexcept {
        if (is_over()) return;
        for (Clock::time_point asked = Clock::now(); !is_over() && !status().has_device_fault();) {
            if (const Clock::time_point now = Clock::now(); now - asked > query_interval) {
                asked = now;
                static_cast<void>(check_device());
                std::this_thread::yield();
            }
            transfers_->progress();
        }
        if (status().has_device_fault()) transfers_->progress(true);
    }

    /// The mapped memory from which a kernel finishes the records of `op`.
    MergedRecords room_for(const ErasedOp& op) {
        const std::size_t sum_bytes = op.records * op.record.sums * sizeof(ExactSum);
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
        merged_.fit(std::max<std::size_t>(sum_bytes + (op.records * op.record.rest_bytes), 1), *mapped_);
        auto* const memory = static_cast<std::byte*>(merged_.memory);
        return {.count = op.records, .sums = reinterpret_cast<ExactSum*>(memory), .rests = memory + sum_bytes};
    }

    /// A transfer that lasts until its kernel has been answered, or if it is captured, for as long as its graph.
    Transfer& ringing_transfer(const char* call) {
        std::shared_ptr<Transfer> transfer;
        if (GraphStorage* const graph = queue().slots().graph(call)) {
            transfer = std::make_shared<Transfer>();
            transfer->is_captured = true;
            graphs_.add_call(*graph, transfer);
        } else {
            const bool can_reuse = !ringing_.empty() && ringing_.front()->stage == Transfer::done;
            ringing_.push_back(can_reuse ? ringing_.front() : std::make_shared<Transfer>());
            if (can_reuse) ringing_.pop_front();
            transfer = ringing_.back();
        }
        transfer->clear();
        transfer->rings = true;
        return *transfer;
    }

    /// Publishes `transfer` to the thread, ahead of the kernel that takes what this returns.
    Agreement ring_for(Transfer& transfer) {
        if (!transfer.is_captured) transfers_->expect_ring(transfer);
        ++rings_queued_;
        thread_->wake(true);  // NOLINT(bugprone-unchecked-optional-access)
        return {.doorbell = signals_.doorbell,
                .request = transfer.source.reads_early ? 0 : reinterpret_cast<Word>(&transfer),
                .has_short_record = transfer.has_short_record};
    }

    /// The collective then runs while the finishing kernel starts. It takes a copy to the device, so only graphs do it.
    void let_kernel_ring(Transfer& transfer, const LaunchRequest& local, LaunchParams& params) {
        auto* const place =
            static_cast<DirectLaunch*>(queue().slots().graph(local.call)->persistent(sizeof(DirectLaunch)));
        auto* const words = static_cast<Word*>(params.mailbox);
        const DirectLaunch direct{
            .launch = {.subscription = {&place->replay, words, 0}, .log = {}, .replays = &place->replay},
            .doorbell = signals_.doorbell,
            .request = reinterpret_cast<Word>(&transfer)};
        device_->write_now(place, std::as_bytes(std::span{&direct, 1}));
        params.mailbox = place;
        params.captured = true;
        transfer.source.mailbox = MailboxReader{words, replay_tag(direct.replay), local};
        transfer.source.reads_early = true;
    }

    /// Queues a kernel that rings, and finishes nothing.
    void ring_alone(Transfer& transfer, const Agreement& agreement) {
        try {
            device_->agree(agreement);
        } catch (...) {
            if (!transfer.is_captured) transfers_->cancel_ring(transfer);
            throw;
        }
    }

    FutureHandle run_with_ring(const GlobalReduction& reduction) {
        const ErasedOp& op = reduction.op;
        const MergedRecords records = room_for(op);
        Transfer& transfer = ringing_transfer(op.call);
        transfer.message->prepare(op, fingerprint_of(op));
        transfer.merged = static_cast<std::byte*>(merged_.memory);
        transfer.has_short_record = op.records == 1 && op.record.sums == 0 && op.record.rest_bytes <= sizeof(Word);

        enter();
        const auto ring_early = [&](const LaunchRequest& local, LaunchParams& params) {
            if (transfer.is_captured && local.always_delivers && !local.is_wide && can_be_direct(op.record))
                let_kernel_ring(transfer, local, params);
        };
        MailboxSink sink{transfer, mailbox_, *mapped_, ring_early};  // NOLINT(bugprone-unchecked-optional-access)
        std::exception_ptr failure;
        try {
            reduction.start({.array = reduction.delivery.array, .records = true, .sink = &sink});
        } catch (...) {
            failure = std::current_exception();
            // The caller may have launched a kernel before throwing, and on any stream.
            if (transfer.source.mailbox && !sink.request.always_delivers) mailbox_ = {};
            transfer.source = {.failed = true};
        }

        Agreement agreement = ring_for(transfer);
        try {
            const bool is_apart = failure || finishing_blocks(op, op.records) > 1;
            if (is_apart) {
                ring_alone(transfer, agreement);
                agreement.request = 0;
            }
            try {
                if (!failure) return launch_finish(reduction, sink.request, records, agreement);
            } catch (...) {
                failure = std::current_exception();
                if (!is_apart) ring_alone(transfer, agreement);
            }
        } catch (...) {
            if (!failure) failure = std::current_exception();
            drop_out();
        }
        std::rethrow_exception(failure);
    }

    /// The thread's work. It spins while a kernel waits for it, or did so lately. The caller's own polling serves a
    /// call that does not ring, so for those it only looks in now and then.
    Poller::Rest step() {
        constexpr auto longest_rest = 100us;
        const Clock::time_point now = Clock::now();
        if (const std::uint64_t rings = rings_queued_; std::exchange(rings_seen_, rings) != rings) rang_at_ = now;
        const bool is_busy = transfers_->is_busy();
        if (is_busy || calls_seen_ != calls()) worked_at_ = now;
        calls_seen_ = calls();

        const bool may_ring = !status().has_device_fault() && (transfers_->expects_ring() || graphs_.any_alive());
        const bool spins = may_ring && now - rang_at_ < 2ms;
        // Any ring from here on is that of a transfer which has been published.
        for (int polls = spins ? 1 << 14 : 1; may_ring && polls > 0; --polls) {
            if (!transfers_->has_rung()) continue;
            transfers_->progress();
            rang_at_ = now;
        }
        if (is_busy || status().has_device_fault()) transfers_->progress();
        if (now - rang_at_ < 2ms) return {};
        return may_ring || now - worked_at_ < 100ms ? longest_rest : Poller::until_woken;
    }

    /// Waits for every call, and ends the use of the channel. The thread goes on answering kernels, with an error.
    void shut_down(const char* cause) noexcept {
        std::optional<Poller::AllRunning> others;
        if (check_device() && device_ != nullptr) others.emplace();
        if (!status().has_device_fault() && thread_) thread_->keep_running();
        if (graphs_.any_alive()) device_->wait_until_idle();
        wait_until([&] { return !transfers_->is_busy() && !transfers_->expects_ring(); });
        transfers_->close(cause);
    }

    /// Settles the collectives that are done, which are the oldest.
    void settle_done() noexcept {
        while (!pending_.empty() &&
               pending_.front()->transfer.stage.load(std::memory_order_acquire) == Transfer::done) {
            Collective& collective = *pending_.front();
            try {
                if (collective.held && !collective.error) allocating("Future", [&] { deliver(collective); });
            } catch (...) {
                collective.error = std::current_exception();
            }
            if (!collective.error || !collective.held) collective.release_local();
            collective.settle();
        }
    }

    void deliver(Collective& collective) {
        const Verdict verdict = collective.transfer.verdict;
        if (verdict.is_lost() && status().has_device_fault()) std::rethrow_exception(status().device_fault());
        if (verdict.failed()) {
            // Its own kernel has the words for a fault of this rank's.
            if (!verdict.is_lost() && collective.local.valid()) static_cast<void>(collective.local.own_results());
            std::rethrow_exception(diagnose({.call = collective.call}, {verdict.fault(), verdict.figure()}, &status()));
        }
        if (!collective.finishes) return;
        const DefaultModes modes;
        const ReducerLock::Sealed sealed{*collective.lock};
        collective.transfer.message->finish(collective.results.data(), sums_.data());
    }

    Device* device_ = nullptr;
    std::optional<Arena> mapped_;
    std::optional<Arena> on_device_;
    TransferQueue::Signals signals_;
    Word* marker_count_ = nullptr;
    Word markers_ = 0;

    StatePool<Collective> pool_;
    std::list<Collective*> pending_;
    std::vector<ExactSum> sums_;

    // A kernel that rings holds up the stream until it has been answered, so all such calls can share these two.
    GrowingBuffer mailbox_;
    GrowingBuffer merged_;
    std::deque<std::shared_ptr<Transfer>> ringing_;  // those that are not captured, oldest first
    GlobalGraphs graphs_;
    std::atomic<std::uint64_t> rings_queued_ = 0;

    // The thread's own.
    std::uint64_t rings_seen_ = 0;
    std::uint64_t calls_seen_ = 0;
    Clock::time_point rang_at_;
    Clock::time_point worked_at_;

    std::unique_ptr<TransferQueue> transfers_;
    std::optional<Poller> thread_;
};

bool Collective::try_settle() {
    if (!settled) exchange->advance();
    return settled;
}

bool Collective::poll(Clock::time_point now) {
    if (!settled) exchange->watch_device(*this, now);
    return try_settle();
}

void Collective::drop() noexcept {
    release_local();
    PooledState::drop();
}

}  // namespace

std::unique_ptr<Exchange> make_host_exchange(std::unique_ptr<Channel> channel, Exchange::Seconds deadline) {
    return std::make_unique<HostExchange>(std::move(channel), deadline);
}

}  // namespace sumac::detail
