// Collects this rank's records, posts their collectives, and passes on each verdict.
#include "runtime/ranks/transfer_queue.hpp"

#include <algorithm>
#include <utility>

#include "base/default_modes.hpp"
#include "base/keep.hpp"
#include "base/silence.hpp"
#include "runtime/ranks/fingerprint.hpp"

namespace sumac::detail {

void TransferQueue::List::push(Transfer& transfer) {
    transfer.next_ = nullptr;
    (front == nullptr ? front : back->next_) = &transfer;
    back = &transfer;
}

Transfer& TransferQueue::List::pop() {
    return *std::exchange(front, front->next_);
}

TransferQueue::TransferQueue(Channel& channel, RankStatus& status, std::chrono::duration<double> deadline,
                             Signals signals)
    : channel_{channel},
      status_{status},
      deadline_{deadline},
      signals_{signals},
      rank_{channel.rank()},
      ranks_{channel.ranks()} {
    stop_.message->prepare({.counts = MessageHeader::one(MessageHeader::stopped)});
    stop_.source.failed = true;
}

std::unique_lock<std::mutex> TransferQueue::lock() noexcept {
    // The holder soon lets go, and sleeping on the mutex would cost more than a collective.
    for (int tries = 0; tries < 4096; ++tries) {
        if (std::unique_lock held{mutex_, std::try_to_lock}) return held;
    }
    return std::unique_lock{mutex_};
}

void TransferQueue::submit(Transfer& transfer) noexcept {
    const auto held = lock();
    transfer.stage.store(Transfer::submitted, std::memory_order_relaxed);
    ++unfinished_;
    waiting_.push(transfer);
    advance();
}

void TransferQueue::progress(bool insist) noexcept {
    if (const auto held = insist ? lock() : std::unique_lock{mutex_, std::try_to_lock}) advance();
}

bool TransferQueue::has_rung() const {
    // Acquire: the kernel that rang follows all those whose mailboxes are read next.
    return signals_.doorbell != nullptr &&
           MappedWord{signals_.doorbell->word}.load(cuda::memory_order_acquire) < answered;
}

void TransferQueue::close(const char* cause) noexcept {
    const auto held = lock();
    // With nothing in flight and no rank lost, the channel can end in good order.
    is_done_with_channel_ = is_done_with_channel_ || (posted_.front == nullptr && !status_.is_lost());
    status_.lose(cause);
    has_stopped_ = true;
    end_all();
}

void TransferQueue::advance() noexcept {
    try {
        collect_in_order();
        do {
            post_collected();
        } while (test_front());
    } catch (...) {
        status_.lose_to_exception();
    }
    if (status_.is_lost()) [[unlikely]]
        end_all();
}

void TransferQueue::end_all() noexcept {
    if (!std::exchange(is_done_with_channel_, true)) channel_.abandon();
    for (List* list : {&posted_, &collected_, &waiting_}) finish_as_lost(*list);
}

void TransferQueue::collect_in_order() {
    // A kernel may ring a little ahead of its own record.
    const auto take = [&](Transfer& transfer) {
        if (!collect(transfer, !transfer.source.reads_early)) return false;
        ++unfinished_;
        collected_.push(transfer);
        return true;
    };
    if (status_.has_device_fault() && !std::exchange(has_stopped_, true)) [[unlikely]] {
        finish_as_lost(waiting_);
        take(stop_);
    }
    if (status_.has_device_fault()) return;

    // A kernel that rings holds the stream up. So of the transfers that wait, those ahead of it are just those that can
    // be collected once its ring has been seen.
    const bool is_asked = !is_answering_ && has_rung();
    while (waiting_.front != nullptr && !status_.is_lost()) {
        const Word marker = waiting_.front->source.marker;
        const bool has_ended = marker != 0 && MappedWord{*signals_.markers}.load(cuda::memory_order_acquire) >= marker;
        if (!collect(*waiting_.front, has_ended)) break;
        collected_.push(waiting_.pop());
    }
    if (!is_asked) return;
    const Word request = MappedWord{signals_.doorbell->word}.load(cuda::memory_order_relaxed);
    is_answering_ = take(*reinterpret_cast<Transfer*>(request));  // NOLINT(performance-no-int-to-ptr)
}

bool TransferQueue::collect(Transfer& transfer, bool has_ended) const {
    const Transfer::Source& source = transfer.source;
    transfer.verdict = {};
    if (status_.is_lost()) return true;
    if (!has_ended && source.marker != 0 && !source.reads_early) return false;
    if (source.mailbox) {
        MailboxReader reader = *source.mailbox;
        if (!reader.collect(transfer.records.data()) && !has_ended) return false;
        if (const auto found = reader.fault()) {
            transfer.verdict = found->fault == Fault::missing_result
                                   ? Verdict::of(NoTotal::missing_result, found->figure)
                                   : Verdict::of(found->fault, found->figure);
        }
        // Atomic, since a kernel that rings for itself posts its record after its release.
        for (Word& word : source.wiped) MappedWord{word}.store(0, cuda::memory_order_relaxed);
    }
    if (source.failed || transfer.verdict.failed()) {
        transfer.message->pack_failure(rank_);
    } else if (!source.is_packed) {
        transfer.message->pack(source.mailbox ? transfer.records : std::span<const std::byte>{});
    }
    transfer.awaits_agreement_ = transfer.message->is_wide() && !source.failed && !transfer.verdict.failed();
    transfer.is_second_ = false;
    transfer.stage.store(Transfer::collected, std::memory_order_release);
    return true;
}

void TransferQueue::post_collected() {
    // Ranks post in the same order only if nothing passes a second collective that is still to come.
    while (collected_.front != nullptr && !status_.is_lost() &&
           (posted_.front == nullptr || !posted_.back->awaits_agreement_)) {
        Transfer& transfer = *collected_.front;
        transfer.request_ = channel_.post(transfer.message->first());
        transfer.posted_at_ = Clock::now();
        posted_.push(collected_.pop());
        if (!transfer.awaits_agreement_) transfer.stage.store(Transfer::posted, std::memory_order_release);
    }
}

bool TransferQueue::test_front() {
    if (posted_.front == nullptr || status_.is_lost()) return false;
    Transfer& transfer = *posted_.front;
    // A transport may add doubles in any of its calls.
    const DefaultModes modes;
    const auto test = [&] { return channel_.test(transfer.request_); };
    const Answer answer = test_for_answer(test, transfer.posted_at_, deadline_);
    if (answer == Answer::overdue) status_.lose_to_silence(deadline_);
    if (answer != Answer::given) return false;
    const Message& message = *transfer.message;
    const Verdict verdict = transfer.is_second_ ? Verdict{} : message.total().verdict(ranks_);
    if (std::exchange(transfer.awaits_agreement_, false) && !verdict.failed()) {
        transfer.request_ = channel_.post(transfer.message->second());
        transfer.is_second_ = true;
        transfer.posted_at_ = Clock::now();
        transfer.stage.store(Transfer::posted, std::memory_order_release);
        return true;
    }
    if (verdict.is_lost() || &transfer == &stop_) status_.lose(describe_loss(message.own(), message.total()));
    if (!verdict.failed() && transfer.rings && transfer.merged != nullptr) message.unpack(transfer.merged);
    // This rank's own fault says more than what follows from it.
    finish(posted_.pop(), transfer.verdict.failed() ? transfer.verdict : verdict);
    return true;
}

void TransferQueue::finish(Transfer& transfer, Verdict verdict) noexcept {
    const bool rings = transfer.rings;
    if (rings && !transfer.is_captured) --expected_rings_;
    const Word record = transfer.has_short_record && !verdict.failed() ? from_bytes<Word>(transfer.merged) : 0;
    transfer.verdict = verdict;
    transfer.stage.store(Transfer::done, std::memory_order_release);
    --unfinished_;
    if (!rings) return;
    is_answering_ = false;
    signals_.doorbell->answer(verdict, record);
}

void TransferQueue::finish_as_lost(List& list) noexcept {
    while (list.front != nullptr) {
        Transfer& transfer = list.pop();
        if (&list == &posted_) keep_for_ever(std::move(transfer.message));
        finish(transfer, Verdict::of(NoTotal::ranks_lost));
    }
}

}  // namespace sumac::detail
