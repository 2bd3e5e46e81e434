// Exchanges records by collectives on the reducer's stream, with no step on the host.
//
// A call is this rank's kernel, one that packs its records, the collectives, and one that finishes them. Sumac's own
// scalar kernels need no packing: each kind of call has a message that already holds its header, and they write
// straight into that. All calls share their memory, since the stream orders them.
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

/// In device memory.
struct StreamMessage {
    Word words[stream_message_words] = {};
    MessageHeader own;

    // For a kernel that writes straight into it. A fault of that kernel's marks the header.
    CapturedLaunch launch;
    Word faults[fault_words] = {};
    Word replay = 1;

    [[nodiscard]] std::byte* payload() { return reinterpret_cast<std::byte*>(words + stream_payload_word); }
};

class StreamExchange final : public Exchange {
public:
    StreamExchange(std::unique_ptr<Channel> channel, Seconds deadline) : Exchange{std::move(channel), deadline} {}
    StreamExchange(const StreamExchange&) = delete;
    StreamExchange& operator=(const StreamExchange&) = delete;

    ~StreamExchange() override {
        if (!watchdog_) return;
        queue().lock()->wait_and_lock();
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

    void flush() override {
        if (status().is_lost()) watchdog().raise_alarm();
    }

private:
    /// One call, and the sink of its kernel.
    struct Transfer final : RecordSink {
        StreamExchange& exchange;
        const ErasedOp& op;
        StreamPlan plan;
        MessageHeader header;
        StreamMessage* message;
        LaunchRequest local{.call = "", .count = 0};
        std::uint32_t tag = 0;

        Transfer(StreamExchange& owner, const ErasedOp& erased)
            : exchange{owner},
              op{erased},
              plan{erased, static_cast<std::size_t>(owner.ranks())},
              header{fingerprint_of(erased)},
              message{owner.shared_} {
            if (!plan.is_one_collective()) header.counts += MessageHeader::one(MessageHeader::committed);
        }

        [[nodiscard]] bool is_packed() const { return message == exchange.shared_; }

        [[nodiscard]] std::byte* sums() const {
            return plan.sums_in_message ? message->payload() : static_cast<std::byte*>(exchange.sums_.memory);
        }

        [[nodiscard]] std::byte* rests() const {
            return plan.rests_in_message ? message->payload() + plan.message_sum_bytes()
                                         : static_cast<std::byte*>(exchange.rests_.memory);
        }

        [[nodiscard]] std::byte* own_rests() const {
            return rests() + (plan.rests == StreamPlan::Rests::gathered ? exchange.rank() * plan.own_rest_bytes : 0);
        }

        void direct(const LaunchRequest& request, LaunchParams& params) override {
            params.to_host = ToHost::no;
            params.completion = Completion::atomic;
            // A block adds at most 2^30 to a limb.
            const bool has_room = request.blocks * exchange.ranks() <= std::int64_t{1} << 31;
            const bool is_one_piece = op.record.sums == 0 || op.record.rest_bytes == 0;
            if (request.always_delivers && !request.is_wide && plan.is_one_collective() && is_one_piece && has_room) {
                message = exchange.prepared_message(header);
                params.destination = op.record.sums != 0 ? sums() : own_rests();
                params.mailbox = &message->launch;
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
        shared_ = static_cast<StreamMessage*>(memory().take(rounded_size(sizeof(StreamMessage))));
        fit_mailbox(1);
        watchdog_.emplace(stream(), status(), graphs_, *alarm_, *progress_, deadline());
        status().watch(alarm_);
    }

    void fit_mailbox(std::int64_t entries) {
        GrowingBuffer grown = mailbox_;
        if (grown.fit(entry_offset(0, entries) * sizeof(Word), memory()))
            device_->write_now(grown.memory, std::vector<std::byte>(grown.bytes));
        mailbox_ = grown;
    }

    /// The message of the calls with `header`. The kernel that finishes one leaves it as it was.
    StreamMessage* prepared_message(const MessageHeader& header) {
        if (const auto found = prepared_.find(header.checksum); found != prepared_.end()) return found->second;
        auto* const message = static_cast<StreamMessage*>(memory().take(rounded_size(sizeof(StreamMessage))));
        StreamMessage contents{.own = header,
                               .launch = {.log = {message->faults, message->words},
                                          .replays = &message->replay,
                                          .mark = MessageHeader::failure_of(rank())}};
        static_assert(offsetof(MessageHeader, failures) == 0);
        std::memcpy(contents.words, &header, sizeof(header));
        device_->write_now(message, std::as_bytes(std::span{&contents, 1}));
        return prepared_[header.checksum] = message;
    }

    /// Counts a call, whose last kernel must take what this returns.
    Agreement count_call(const char* call) {
        Agreement agreement{.alarm = alarm_, .ranks = static_cast<std::uint32_t>(ranks())};
        if (GraphStorage* const graph = queue().slots().graph(call)) {
            std::tie(agreement.progress, agreement.stamp) = graphs_.add_call(*graph);
            agreement.replays = graph->replays();
        } else {
            agreement.progress = progress_;
            agreement.stamp = watchdog().count_call();
        }
        return agreement;
    }

    FutureHandle run(const GlobalReduction& reduction) override {
        Transfer transfer{*this, reduction.op};
        const StreamPlan& plan = transfer.plan;
        if (!plan.sums_in_message) sums_.fit(plan.sum_bytes, memory());
        if (!plan.rests_in_message) rests_.fit(plan.rest_bytes, memory());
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
            agreement.message = transfer.message->words;
            if (transfer.is_packed()) {
                pack(transfer);
                agreement.faults = static_cast<Word*>(mailbox_.memory);
            } else {
                agreement.faults = transfer.message->faults;
                agreement.restored_words =
                    stream_payload_word + cuda::ceil_div(plan.sum_bytes + plan.rest_bytes, sizeof(Word));
            }
            const MergedRecords records = queue_collectives(reduction, transfer, agreement);
            transfer.local.count = std::max<std::int64_t>(transfer.local.count, 1);
            try {
                if (!failure) return launch_finish(reduction, transfer.local, records, agreement);
            } catch (...) {
                failure = std::current_exception();
            }
            device_->agree(agreement);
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
        transfer.message = shared_;
        transfer.header.failures = MessageHeader::failure_of(rank());
    }

    [[nodiscard]] PackStep header_alone(const MessageHeader& header) const {
        PackStep step{};
        step.message = shared_->words;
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
        step.sums_in_message = plan.sums_in_message;
        step.rests_in_message = plan.rests_in_message;
        const std::size_t items = (plan.sum_bytes / sizeof(Limb)) + plan.own_rest_bytes;
        device_->pack_records(step, std::clamp<std::int64_t>(items / (4 * PackStep::threads), 1, 1024));
    }

    MergedRecords queue_collectives(const GlobalReduction& reduction, const Transfer& transfer, Agreement agreement) {
        const StreamPlan& plan = transfer.plan;
        const std::int64_t count = reduction.op.records;
        const bool is_gathered = plan.rests == StreamPlan::Rests::gathered;
        const MergedRecords records{.count = count,
                                    .sums = reinterpret_cast<ExactSum*>(transfer.sums()),
                                    .rests = transfer.rests(),
                                    .ranks = is_gathered ? agreement.ranks : 1,
                                    .stride = count};
        const Watchdog::InChannel in_channel{watchdog()};
        stream().add(agreement.message, stream_message_words);
        if (plan.is_one_collective()) return records;

        // If the ranks disagree, the next collective may never end. This kernel raises the alarm ahead of it.
        agreement.faults = nullptr;
        agreement.progress = nullptr;
        device_->agree(agreement);
        const auto add = [&](std::byte* words, std::size_t bytes) {
            stream().add(reinterpret_cast<Word*>(words), bytes / sizeof(Word));
        };
        if (!plan.sums_in_message) add(transfer.sums(), plan.sum_bytes);
        if (plan.rests_in_message) return records;
        if (plan.rests == StreamPlan::Rests::added) add(transfer.rests(), plan.rest_bytes);
        if (is_gathered) stream().gather(transfer.rests(), plan.own_rest_bytes);
        if (plan.rests != StreamPlan::Rests::transposed) return records;

        const std::size_t piece_bytes = plan.rest_bytes / ranks();
        const auto piece = static_cast<std::int64_t>(plan.piece_records);
        const MergedRecords own_piece{.count = std::clamp<std::int64_t>(count - (rank() * piece), 0, piece),
                                      .rests = static_cast<const std::byte*>(pieces_.memory),
                                      .ranks = agreement.ranks,
                                      .stride = piece,
                                      .joined = transfer.rests() + (rank() * piece_bytes)};
        stream().transpose(transfer.rests(), static_cast<std::byte*>(pieces_.memory), piece_bytes);
        reduction.finish({{}, own_piece, agreement}, finishing_blocks(reduction.op, own_piece.count));
        stream().gather(transfer.rests(), piece_bytes);
        return records;
    }

    void send_failure(const char* call, const MessageHeader& header) override {
        Agreement agreement = count_call(call);
        agreement.message = shared_->words;
        device_->pack_records(header_alone(header), 1);
        const Watchdog::InChannel in_channel{watchdog()};
        stream().add(agreement.message, stream_message_words);
        device_->agree(agreement);
    }

    Device* device_ = nullptr;
    std::optional<Arena> memory_;
    std::optional<Arena> mapped_;
    Alarm* alarm_ = nullptr;
    Word* progress_ = nullptr;

    std::unordered_map<Word, StreamMessage*> prepared_;  // by checksum
    StreamMessage* shared_ = nullptr;                    // for the calls that are packed
    GrowingBuffer mailbox_;                              // their kernel's, which is zero between calls
    GrowingBuffer records_;
    GrowingBuffer sums_;
    GrowingBuffer rests_;
    GrowingBuffer pieces_;

    GlobalGraphs graphs_;
    std::optional<Watchdog> watchdog_;
};

}  // namespace

std::unique_ptr<Exchange> make_stream_exchange(std::unique_ptr<Channel> channel, Exchange::Seconds deadline) {
    return std::make_unique<StreamExchange>(std::move(channel), deadline);
}

}  // namespace sumac::detail
