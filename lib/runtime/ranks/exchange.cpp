// What both kinds of exchange do: they meet the other ranks, refuse calls, and queue the kernel that finishes one.
#include <sumac/detail/runtime/exchange.hpp>

#include <algorithm>
#include <utility>

#include <unistd.h>

#include <sumac/detail/runtime/stream_channel.hpp>
#include <sumac/error.hpp>

#include "base/keep.hpp"
#include "base/silence.hpp"
#include "base/text.hpp"
#include "runtime/ranks/exchanges.hpp"
#include "runtime/ranks/fingerprint.hpp"
#include "runtime/ranks/message.hpp"
#include "runtime/ranks/status.hpp"
#include "runtime/slot_pool.hpp"

namespace sumac::detail {
namespace {

std::int64_t run_of(const ErasedOp& op) {
    return op.record.sums != 0 ? GlobalStep::exact_run : GlobalStep::threads;
}

}  // namespace

Exchange::Owner Exchange::open(const Communicator* communicator, bool even_alone, Seconds deadline) {
    std::unique_ptr<Channel> channel = communicator != nullptr ? communicator->open_within(deadline) : nullptr;
    if (!channel || (channel->ranks() == 1 && !even_alone)) return nullptr;
    require_within("Reducer", "the number of ranks", channel->ranks(), 1, MessageHeader::most_ranks);
    const bool is_on_stream = dynamic_cast<StreamChannel*>(channel.get()) != nullptr;
    return Owner{(is_on_stream ? make_stream_exchange : make_host_exchange)(std::move(channel), deadline).release()};
}

void Exchange::Close::operator()(Exchange* exchange) const noexcept {
    // A forked child has neither the threads nor the ranks.
    if (exchange->process_ == getpid()) delete exchange;
}

Exchange::Exchange(std::unique_ptr<Channel> channel, Seconds deadline)
    : status_{std::make_shared<RankStatus>()},
      channel_{std::move(channel)},
      deadline_{deadline},
      rank_{channel_->rank()},
      ranks_{channel_->ranks()},
      process_{getpid()} {}

Exchange::~Exchange() = default;

void Exchange::attach(std::shared_ptr<LaunchQueue> queue, const AnyBackend& backend) {
    queue_ = std::move(queue);
    SlotPool& slots = queue_->slots();
    if (slots.device != nullptr) {
        slots.unread->ranks = status_;
        if (slots.fault_probe == nullptr) slots.fault_probe = slots.device->create_event();
    }
    start(backend);
}

void Exchange::agree(const char* call, const std::exception_ptr& failure) {
    const auto failures = std::make_shared<Word>(failure ? MessageHeader::failure_of(rank_) : 0);
    const auto add = [](const void* /*closure*/, const std::byte* from, std::byte* into) noexcept {
        add_words(from, into, 1);
    };
    const std::size_t request = channel_->post({{failures.get(), 1}, Fold::add_integers, add, nullptr});
    const auto test = [&] {
        if (status_->is_lost()) throw RankError{call, status_->cause()};
        return channel_->test(request);
    };
    const auto give_up = [&] {
        status_->lose_to_exception();
        channel_->abandon();
        keep_for_ever(failures);
    };
    wait_for_ranks(deadline_, test, give_up);
    if (failure) std::rethrow_exception(failure);
    if (const Verdict verdict = MessageHeader{.failures = *failures}.verdict(ranks_); verdict.failed())
        std::rethrow_exception(diagnose({.call = call}, {verdict.fault(), verdict.figure()}, nullptr));
}

FutureHandle Exchange::merge(const GlobalReduction& reduction) {
    const char* const call = reduction.op.call;
    // A rank on which the outer call failed early could not know of the inner one, and would fall out of step.
    if (is_launching_) {
        throw InvalidArgument{call,
                              "a global reduction cannot start within another; combine them with All, or make this one "
                              "on reducer.local()"};
    }
    if (status_->has_device_fault()) {
        flush();
        std::rethrow_exception(status_->device_fault());
    }
    if (status_->is_lost()) throw RankError{call, text("the ranks were lost earlier: ", status_->cause())};
    require_exchangeable(reduction.op);
    is_launching_ = true;
    try {
        FutureHandle handle = run(reduction);
        is_launching_ = false;
        return handle;
    } catch (...) {
        is_launching_ = false;
        throw;
    }
}

void Exchange::refuse(const char* call) noexcept {
    fail(call, 0);
}

void Exchange::discard_graph() noexcept {
    fail("Graph", MessageHeader::one(MessageHeader::stopped));
}

void Exchange::fail(const char* call, Word counts) noexcept {
    if (is_launching_ || status_->is_lost() || status_->has_device_fault()) return;
    enter();
    try {
        send_failure(call, {.failures = MessageHeader::failure_of(rank_), .counts = counts});
    } catch (...) {
        drop_out();
    }
}

void Exchange::drop_out() noexcept {
    try {
        throw;
    } catch (const CudaError& error) {
        // Nothing of a capture that has failed will ever run.
        constexpr int capture_invalidated = 901;  // cudaErrorStreamCaptureInvalidated
        if (error.code() != capture_invalidated && check_device()) status_->lose_to_exception();
    } catch (...) {
        status_->lose_to_exception();
    }
    flush();
}

bool Exchange::check_device() const noexcept {
    const SlotPool& slots = queue_->slots();
    if (slots.device == nullptr) return true;
    try {
        if (!slots.device->is_usable()) slots.device->refuse("Reducer");
        slots.device->passed(slots.fault_probe);
    } catch (...) {
        status_->note_device_fault(std::current_exception());
    }
    return !status_->has_device_fault();
}

std::int64_t Exchange::finishing_blocks(const ErasedOp& op, std::int64_t records) {
    constexpr std::int64_t most_blocks = 1024;
    if (op.results * op.result_bytes() <= most_unshared_bytes) return 1;
    return std::clamp<std::int64_t>(cuda::ceil_div(records, run_of(op)), 1, most_blocks);
}

FutureHandle Exchange::launch_finish(const GlobalReduction& reduction, const LaunchRequest& local,
                                     const MergedRecords& records, const Agreement& agreement) {
    const ErasedOp& op = reduction.op;
    const std::int64_t blocks = agreement.message != nullptr ? 1 : finishing_blocks(op, records.count);
    ScratchSizes scratch;
    if (op.record.sums != 0 && !fits_tagged_words(op.stage_bytes))
        scratch.stage_bytes = std::min(records.count, blocks * run_of(op)) * op.stage_bytes;
    LaunchRequest request = wide_request(op.call, op.results * op.parts, op.part_bytes, reduction.delivery, scratch);
    // It reports the faults of this rank's own kernel too.
    request.local_blocks = local.blocks;
    request.local_count = local.count;
    request.input_error = local.input_error;
    request.fences = local.fences || op.has_side_effects;
    request.has_side_effects =
        !reduction.delivery.is_staged && (request.has_side_effects || local.has_side_effects || op.has_side_effects);
    return queue_->launch_wide(
        request, blocks, [&](const WideWriter& writer) { reduction.finish({writer, records, agreement}, blocks); });
}

}  // namespace sumac::detail
