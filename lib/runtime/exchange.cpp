// The life of a global call: it waits for this rank's part, is posted in its turn, settles, and is reused.
#include <sumac/detail/runtime/exchange.hpp>

#include <list>
#include <optional>
#include <utility>
#include <vector>

#include <sumac/error.hpp>

#include "base/default_modes.hpp"
#include "runtime/message.hpp"
#include "runtime/reducer_lock.hpp"
#include "runtime/shared_state.hpp"

namespace sumac::detail {
namespace {

struct Merge;
using Merges = std::list<std::unique_ptr<Merge>>;

struct Merge final : Claim {
    Exchange::Queue* queue = nullptr;  // null once the exchange is gone, and the ticket owns the merge
    Merges::iterator entry;            // its node, which moves between the queue's lists without allocating
    Ticket local;                      // empty if this rank failed before it had one
    Message message;
    std::optional<std::size_t> request;

    bool look() override;
    bool poll(Clock::time_point /*now*/) override { return look(); }
    void drop() noexcept override;

    /// A part that has failed is kept until its future is gone, and its error counts as read only if that one's was.
    void release_local() noexcept {
        if (!local.valid()) return;
        local.claim().error_read = error_read.load();
        local = {};
    }
};

}  // namespace

struct Exchange::Queue {
    std::unique_ptr<Channel> channel;
    std::shared_ptr<Ledger> ledger{};
    std::vector<ExactLanes> sums{};
    bool is_launching = false;

    // Every merge is in one of these.
    Merges idle{};
    Merges waiting{};  // in launch order
    Merges posted{};
    Merges held{};  // being launched, or settled and still claimed by a ticket

    Merge& take() {
        // Nobody else tests the collectives whose tickets were dropped.
        while (!posted.empty() && test(*posted.front())) {
        }
        if (idle.empty()) {
            idle.push_front(std::make_unique<Merge>());
            idle.front()->queue = this;
            idle.front()->entry = idle.begin();
            idle.front()->lock = ledger->lock();
            idle.front()->unread = ledger->unread_errors();
        }
        Merge& merge = *idle.front();
        held.splice(held.end(), idle, merge.entry);
        merge.held = true;
        merge.settled = true;
        merge.error = nullptr;
        merge.error_read = false;
        return merge;
    }

    void settle(Merge& merge, Merges& from) noexcept {
        merge.request.reset();
        merge.settled = true;
        Merges& to = merge.held ? held : idle;
        to.splice(to.begin(), from, merge.entry);
    }

    /// This rank's own error says more than any that follows from it.
    template <class Step>
    static bool attempt(Merge& merge, const Step& step) noexcept {
        try {
            const DefaultModes modes;
            const ReducerLock::Sealed sealed{*merge.lock};
            allocating("Future", step);
            return true;
        } catch (...) {
            if (!merge.error) merge.error = std::current_exception();
            return false;
        }
    }

    void post(Merge& merge) noexcept {
        if (merge.error || !attempt(merge, [&] { merge.message.pack(merge.local.own_results()); })) {
            merge.message.pack_failure(channel->rank());
        }
        if (!merge.error || !merge.held) merge.release_local();
        if (attempt(merge, [&] { merge.request = channel->post(merge.message.allreduce()); })) {
            posted.splice(posted.end(), waiting, merge.entry);
        } else {
            settle(merge, waiting);
        }
    }

    /// Posts in launch order, up to the first call whose part on this rank does not end within `patience`.
    void post_within(std::chrono::duration<double> patience) {
        while (!waiting.empty() && (waiting.front()->error || waiting.front()->local.claim().wait(patience))) {
            post(*waiting.front());
        }
    }

    bool test(Merge& merge) noexcept {
        if (!merge.request) return merge.settled;
        bool ended = true;
        attempt(merge, [&, request = *merge.request] {
            ended = channel->test(request);
            if (ended && merge.held) merge.message.unpack(merge.results.data(), sums.data());
        });
        if (ended) settle(merge, posted);
        return ended;
    }
};

bool Merge::look() {
    if (settled) return true;
    queue->post_within({});
    // Other ranks may be waiting for earlier collectives, which a channel need not drive unasked.
    while (!queue->posted.empty() && queue->test(*queue->posted.front())) {
    }
    return settled || (!queue->posted.empty() && queue->posted.front().get() != this && queue->test(*this));
}

void Merge::drop() noexcept {
    held = false;
    if (request || settled) release_local();
    if (queue == nullptr) {
        delete this;
    } else if (settled) {
        queue->settle(*this, queue->held);
    }
}

std::unique_ptr<Exchange> Exchange::open(const Communicator* communicator) {
    std::unique_ptr<Channel> channel = communicator != nullptr ? communicator->open() : nullptr;
    return channel && channel->ranks() > 1 ? std::make_unique<Exchange>(std::move(channel)) : nullptr;
}

Exchange::Exchange(std::unique_ptr<Channel> channel) : queue_{new Queue{std::move(channel)}} {}

Exchange::~Exchange() {
    Queue& queue = *queue_;
    if (!queue.ledger) return;
    ReducerLock& lock = *queue.ledger->lock();
    lock.wait_and_lock();
    while (!queue.waiting.empty()) queue.post(*queue.waiting.front());
    while (!queue.posted.empty()) queue.test(*queue.posted.front());
    for (auto& merge : queue.held) merge.release()->queue = nullptr;
    lock.unlock();
}

void Exchange::attach(std::shared_ptr<Ledger> ledger) {
    queue_->ledger = std::move(ledger);
}

const Channel& Exchange::channel() const {
    return *queue_->channel;
}

Ticket Exchange::merge(const Recipe& recipe, FunctionRef<Ticket()> work) {
    Queue& queue = *queue_;
    // A rank on which the outer call failed early could not know of the inner one, and would fall out of step.
    if (queue.is_launching) {
        throw InvalidArgument{recipe.call,
                              "a global reduction cannot start within another; combine them with All, or make this one "
                              "on reducer.local()"};
    }
    Merge& merge = queue.take();
    Ticket ticket{&merge};
    merge.message.prepare(recipe);
    merge.results.resize(recipe.result_bytes);
    if (queue.sums.size() < recipe.record.sums) queue.sums.resize(recipe.record.sums);

    std::exception_ptr failure;
    queue.is_launching = true;
    try {
        merge.local = work();
        merge.serial = merge.local.claim().serial;
    } catch (...) {
        merge.error = failure = std::current_exception();
    }
    queue.is_launching = false;
    merge.settled = false;
    queue.waiting.splice(queue.waiting.end(), queue.held, merge.entry);
    if (failure) {
        // A caller who has no future will not poll.
        flush();
        std::rethrow_exception(failure);
    }
    queue.post_within({});
    return ticket;
}

void Exchange::agree(const char* call, const std::exception_ptr& failure) {
    Channel& channel = *queue_->channel;
    Recipe status_alone{};
    status_alone.call = call;
    status_alone.fold = Fold::add_integers;
    Message message;
    message.prepare(status_alone);
    if (failure) message.pack_failure(channel.rank());
    for (const std::size_t request = channel.post(message.allreduce()); !channel.test(request);) {
    }
    if (failure) std::rethrow_exception(failure);
    message.unpack(nullptr, nullptr);
}

void Exchange::flush() {
    queue_->post_within(std::chrono::duration<double>::max());
}

}  // namespace sumac::detail
