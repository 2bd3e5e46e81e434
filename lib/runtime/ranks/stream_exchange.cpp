// Exchanges records by collectives on the reducer's stream, with no step on the host.
//
// A call is this rank's kernel, one that packs its records, the first message, and a kernel that finishes them. Sumac's
// own scalar kernels need no packing, and write straight into the message. The records of a wide call follow the first
// message in collectives of their own, and a second message confirms that no rank aborted those. All calls share their
// memory, since the stream orders them.
#include <algorithm>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include <sumac/detail/runtime/pack_step.hpp>
#include <sumac/detail/runtime/stream_channel.hpp>
#include <sumac/error.hpp>

#include "runtime/ranks/exchanges.hpp"
#include "runtime/ranks/fingerprint.hpp"
#include "runtime/ranks/stream_plan.hpp"
#include "runtime/ranks/watchdog.hpp"
#include "runtime/slot_pool.hpp"

namespace sumac::detail {
namespace {

using namespace std::chrono_literals;

class StreamExchange final : public Exchange {
public:
    StreamExchange(std::unique_ptr<Channel> channel, Seconds deadline) : Exchange{std::move(channel), deadline} {}
    StreamExchange(const StreamExchange&) = delete;
    StreamExchange& operator=(const StreamExchange&) = delete;

    ~StreamExchange() override {
        if (!watchdog_) return;
        queue().lock()->wait_and_lock();
        std::optional<Poller::AllRunning> threads;
        if (device_->is_usable()) threads.emplace();
        if (graphs_.any_alive()) device_->wait_until_idle();
        while (check_device() && !watchdog_->is_idle() && !watchdog_->has_aborted()) std::this_thread::sleep_for(50us);
        if (device_->is_usable()) status().check_alarm();
        const Clock::time_point begun = Clock::now();
        // CUDA lets go of a graph some time after it has been destroyed.
        while ((graphs_.any_alive() || (status().is_lost() && !watchdog_->has_aborted())) && Clock::now() - begun < 1s)
            std::this_thread::sleep_for(1ms);
        watchdog_.reset();
        status().watch(nullptr);
        if (status().is_lost() || status().has_device_fault()) stream().abandon();
        if (graphs_.any_alive()) stream().leave_to_graphs();
        queue().lock()->unlock();
    }

    /// Keeps the replays that follow a call which this rank has missed from matching the wrong ones.
    void flush() override {
        if (!status().is_lost() || status().has_device_fault()) return;
        try {
            write(&state_->lost, Word{1});
        } catch (const Error&) {
            static_cast<void>(check_device());
        }
    }

private:
    /// One call, and the sink of its kernel.
    struct Transfer final : RecordSink {
        StreamExchange& exchange;
        const ErasedOp& op;
        StreamPlan plan;
        MessageHeader header;
        DirectLaunch* direct_launch = nullptr;  // null if the records are packed
        LaunchRequest local{.call = "", .count = 0};
        std::uint32_t tag = 0;

        Transfer(StreamExchange& owner, const ErasedOp& erased)
            : exchange{owner},
              op{erased},
              plan{erased, static_cast<std::size_t>(owner.ranks())},
              header{fingerprint_of(erased)} {
            if (plan.is_wide) header.counts += MessageHeader::one(MessageHeader::committed);
        }

        [[nodiscard]] std::byte* sums() const {
            return static_cast<std::byte*>(plan.is_wide ? exchange.payload_.memory : exchange.message_->payload());
        }

        [[nodiscard]] std::byte* rests() const { return sums() + plan.sum_bytes; }

        [[nodiscard]] std::byte* own_rests() const {
            return rests() + (plan.rests == StreamPlan::Rests::gathered ? exchange.rank() * plan.own_rest_bytes : 0);
        }

        [[nodiscard]] MergedRecords merged() const {
            return {
                .count = op.records,
                .sums = reinterpret_cast<ExactSum*>(sums()),
                .rests = rests(),
                .ranks = static_cast<std::uint32_t>(plan.rests == StreamPlan::Rests::gathered ? exchange.ranks() : 1),
                .stride = op.records};
        }

        void direct(const LaunchRequest& request, LaunchParams& params) override {
            params.to_host = ToHost::no;
            params.completion = Completion::atomic;
            // A block adds at most 2^30 to a limb.
            const bool has_room = request.blocks * exchange.ranks() <= std::int64_t{1} << 31;
            if (request.always_delivers && !request.is_wide && !plan.is_wide && can_be_direct(op.record) && has_room) {
                direct_launch = exchange.direct_launch_for(*this);
                params.destination = op.record.sums != 0 ? sums() : own_rests();
                params.mailbox = direct_launch;
                params.captured = true;
            } else {
                exchange.records_.fit(request.count * request.entry_bytes, exchange.memory());
                exchange.fit_mailbox(request.count);
                params.destination = exchange.records_.memory;
                params.mailbox = exchange.mailbox_.memory;
            }
            local = request;
            tag = params.tag;
        }
    };

    [[nodiscard]] StreamChannel& stream() const { return static_cast<StreamChannel&>(channel()); }
    [[nodiscard]] Arena& memory() { return *memory_; }         // NOLINT(bugprone-unchecked-optional-access)
    [[nodiscard]] Watchdog& watchdog() { return *watchdog_; }  // NOLINT(bugprone-unchecked-optional-access)

    void start(const AnyBackend& backend) override {
        stream().attach(backend);
        device_ = queue().slots().device;
        memory_.emplace(device_, Memory::device);
        Arena& mapped = mapped_.emplace(device_, Memory::mapped);
        alarm_ = new (mapped.take(storage_alignment)) Alarm;
        progress_ = new (mapped.take(storage_alignment)) Word{};
        const std::vector<Word> zeros(StreamMessage::words(ranks()));
        message_ = static_cast<StreamMessage*>(memory().take(rounded_size(zeros.size() * sizeof(Word))));
        device_->write_now(message_, std::as_bytes(std::span{zeros}));
        write(&message_->signature, StreamMessage{}.signature);
        state_ = static_cast<StreamState*>(memory().take(rounded_size(sizeof(StreamState))));
        write(state_, StreamState{});
        fit_mailbox(1);
        watchdog_.emplace(stream(), status(), graphs_, *alarm_, *progress_, deadline());
        status().watch(alarm_);
    }

    template <class T>
    void write(T* place, const T& value) const {
        device_->write_now(place, std::as_bytes(std::span{&value, 1}));
    }

    void fit_mailbox(std::int64_t entries) {
        GrowingBuffer grown = mailbox_;
        if (grown.fit(entry_offset(0, entries) * sizeof(Word), memory()))
            device_->write_now(grown.memory, std::vector<std::byte>(grown.bytes));
        mailbox_ = grown;
    }

    /// All calls of one kind share it.
    DirectLaunch* direct_launch_for(const Transfer& transfer) {
        const MessageHeader& header = transfer.header;
        if (const auto found = direct_launches_.find(header.checksum); found != direct_launches_.end())
            return found->second;
        auto* const direct = static_cast<DirectLaunch*>(memory().take(rounded_size(sizeof(DirectLaunch))));
        write(direct, {.launch = {.log = {direct->faults, &message_->header.failures},
                                  .replays = &direct->replay,
                                  .mark = MessageHeader::failure_of(rank())},
                       .message = message_,
                       .halves = transfer.plan.added_words() == 0,
                       .header = header});
        return direct_launches_[header.checksum] = direct;
    }

    /// Counts a call. The kernel that checks its last message must take what this returns.
    Agreement count_call(const char* call) {
        Agreement agreement{.message = message_,
                            .state = state_,
                            .own = &state_->own,
                            .alarm = alarm_,
                            .ranks = static_cast<std::uint32_t>(ranks())};
        if (GraphStorage* const graph = queue().slots().graph(call)) {
            std::tie(agreement.progress, agreement.stamp) = graphs_.add_call(*graph);
            agreement.replays = graph->replays();
        } else {
            agreement.progress = progress_;
            agreement.stamp = watchdog().count_call();
        }
        return agreement;
    }

    /// For a kernel that follows the one that checked the message.
    [[nodiscard]] Agreement last_verdict() const { return {.doorbell = &state_->last}; }

    FutureHandle run(const GlobalReduction& reduction) override {
        Transfer transfer{*this, reduction.op};
        const StreamPlan& plan = transfer.plan;
        if (plan.is_wide) payload_.fit(plan.sum_bytes + plan.rest_bytes, memory());
        if (plan.rests == StreamPlan::Rests::transposed) pieces_.fit(plan.rest_bytes, memory());
        Agreement agreement = count_call(reduction.op.call);

        enter();
        std::exception_ptr failure;
        try {
            reduction.start({.array = reduction.delivery.array, .records = true, .sink = &transfer});
        } catch (...) {
            failure = std::current_exception();
        }
        try {
            if (failure) give_up_local_part(transfer);
            queue_exchange(reduction, transfer, agreement);
            const bool is_apart = failure || plan.is_wide;
            if (is_apart) device_->agree(agreement);
            transfer.local.count = std::max<std::int64_t>(transfer.local.count, 1);
            try {
                if (!failure)
                    return launch_finish(reduction, transfer.local, transfer.merged(),
                                         is_apart ? last_verdict() : agreement);
            } catch (...) {
                failure = std::current_exception();
                if (!is_apart) device_->agree(agreement);
            }
        } catch (...) {
            if (!failure) failure = std::current_exception();
            drop_out();
        }
        std::rethrow_exception(failure);
    }

    void give_up_local_part(Transfer& transfer) {
        // The caller may have launched a kernel before throwing, and on any stream.
        if (transfer.local.count != 0 && !transfer.local.always_delivers) {
            records_ = {};
            mailbox_ = {};
            fit_mailbox(1);
        }
        transfer.local.count = 0;
        transfer.direct_launch = nullptr;
        transfer.header.failures = MessageHeader::failure_of(rank());
    }

    /// Queues all that lies between this rank's kernel and the check of the last message, and completes `agreement`.
    void queue_exchange(const GlobalReduction& reduction, const Transfer& transfer, Agreement& agreement) {
        agreement.used_words = transfer.plan.used_words();
        agreement.added_words = transfer.plan.added_words();
        if (transfer.direct_launch != nullptr) {
            agreement.own = &transfer.direct_launch->header;
            agreement.faults = transfer.direct_launch->faults;
        } else {
            agreement.faults = static_cast<Word*>(mailbox_.memory);
            pack(transfer);
        }
        const Watchdog::InChannel in_channel{watchdog()};
        send_message();
        if (!transfer.plan.is_wide) return;

        // If the ranks disagree, the next collective may never end. This kernel raises the alarm ahead of it.
        Agreement first = agreement;
        first.faults = nullptr;
        first.progress = nullptr;
        device_->agree(first);
        send_wide_records(reduction, transfer);
        PackStep confirmation = header_alone(transfer.header);
        confirmation.aborted = &alarm_->aborted;
        device_->pack_records(confirmation, 1);
        send_message();
    }

    void send_message() const { stream().add(&message_->signature, StreamMessage::words(ranks())); }

    [[nodiscard]] PackStep header_alone(const MessageHeader& header) const {
        PackStep step{};
        step.message = message_;
        step.state = state_;
        step.header = header;
        step.failure = MessageHeader::failure_of(rank());
        step.mailbox = static_cast<Word*>(mailbox_.memory);
        return step;
    }

    void pack(const Transfer& transfer) const {
        const ErasedOp& op = transfer.op;
        const StreamPlan& plan = transfer.plan;
        PackStep step = header_alone(transfer.header);
        step.entries = transfer.local.count;
        step.tag = transfer.tag;
        step.records = static_cast<const std::byte*>(records_.memory);
        step.shape = op.record;
        step.first = op.first;
        step.count = static_cast<std::int64_t>(transfer.local.count * transfer.local.entry_bytes / op.record.bytes());
        step.total = op.records;
        step.sums = reinterpret_cast<Limb*>(transfer.sums());
        step.rests = transfer.own_rests();
        step.used_words = plan.used_words();
        step.added_words = plan.added_words();
        const std::size_t items = plan.is_wide ? (plan.sum_bytes / sizeof(Limb)) + plan.own_rest_bytes : 0;
        device_->pack_records(step, std::clamp<std::int64_t>(items / (std::size_t{4} * PackStep::threads), 1, 1024));
    }

    void send_wide_records(const GlobalReduction& reduction, const Transfer& transfer) const {
        const StreamPlan& plan = transfer.plan;
        const std::size_t added = plan.sum_bytes + (plan.rests == StreamPlan::Rests::added ? plan.rest_bytes : 0);
        if (added != 0) stream().add(reinterpret_cast<Word*>(transfer.sums()), added / sizeof(Word));
        if (plan.rests == StreamPlan::Rests::gathered) stream().gather(transfer.rests(), plan.own_rest_bytes);
        if (plan.rests != StreamPlan::Rests::transposed) return;

        const std::size_t piece_bytes = plan.rest_bytes / ranks();
        const auto piece = static_cast<std::int64_t>(plan.piece_records);
        const MergedRecords own_piece{
            .count = std::clamp<std::int64_t>(reduction.op.records - (rank() * piece), 0, piece),
            .rests = static_cast<const std::byte*>(pieces_.memory),
            .ranks = static_cast<std::uint32_t>(ranks()),
            .stride = piece,
            .joined = transfer.rests() + (rank() * piece_bytes)};
        stream().transpose(transfer.rests(), static_cast<std::byte*>(pieces_.memory), piece_bytes);
        reduction.finish({{}, own_piece, last_verdict()}, finishing_blocks(reduction.op, own_piece.count));
        stream().gather(transfer.rests(), piece_bytes);
    }

    void send_failure(const char* call, const MessageHeader& header) override {
        Agreement agreement = count_call(call);
        // The others' payload, of whatever length, must be cleared.
        agreement.used_words = StreamMessage::payload_words(ranks());
        device_->pack_records(header_alone(header), 1);
        const Watchdog::InChannel in_channel{watchdog()};
        send_message();
        device_->agree(agreement);
    }

    Device* device_ = nullptr;
    std::optional<Arena> memory_;
    std::optional<Arena> mapped_;
    Alarm* alarm_ = nullptr;
    Word* progress_ = nullptr;

    StreamMessage* message_ = nullptr;
    StreamState* state_ = nullptr;
    std::unordered_map<Word, DirectLaunch*> direct_launches_;  // by checksum
    GrowingBuffer mailbox_;  // of a kernel whose records are packed; it is zero between calls
    GrowingBuffer records_;
    GrowingBuffer payload_;  // of a wide call
    GrowingBuffer pieces_;

    GlobalGraphs graphs_;
    std::optional<Watchdog> watchdog_;
};

}  // namespace

std::unique_ptr<Exchange> make_stream_exchange(std::unique_ptr<Channel> channel, Exchange::Seconds deadline) {
    return std::make_unique<StreamExchange>(std::move(channel), deadline);
}

}  // namespace sumac::detail
