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

struct Collective;
using Collectives = std::list<std::unique_ptr<Collective>>;

struct Collective final : SharedState {
    Exchange::State* owner = nullptr;  // null once the exchange is gone, and the ticket owns the merge
    Collectives::iterator entry;       // its node, which moves between the queue's lists without allocating
    FutureHandle local;                // empty if this rank failed before it had one
    Message message;
    std::optional<std::size_t> request;

    bool look() override;
    bool poll(Clock::time_point /*now*/) override { return look(); }
    void drop() noexcept override;

    /// A part that has failed is kept until its future is gone, and its error counts as read only if that one's was.
    void release_local() noexcept {
        if (!local.valid()) return;
        local.state().error_read = error_read.load();
        local = {};
    }
};

}  // namespace

struct Exchange::State {
    std::unique_ptr<Channel> channel;
    std::shared_ptr<LaunchQueue> launches{};
    std::vector<ExactLanes> sums{};
    bool is_launching = false;

    // Every merge is in one of these.
    Collectives idle{};
    Collectives waiting{};  // in launch order
    Collectives posted{};
    Collectives held{};  // being launched, or settled and still claimed by a ticket

    Collective& take() {
        // Nobody else tests the collectives whose tickets were dropped.
        while (!posted.empty() && test(*posted.front())) {
        }
        if (idle.empty()) {
            idle.push_front(std::make_unique<Collective>());
            idle.front()->owner = this;
            idle.front()->entry = idle.begin();
            idle.front()->lock = launches->lock();
            idle.front()->unread = launches->unread_errors();
        }
        Collective& merge = *idle.front();
        held.splice(held.end(), idle, merge.entry);
        merge.held = true;
        merge.settled = true;
        merge.error = nullptr;
        merge.error_read = false;
        return merge;
    }

    void settle(Collective& merge, Collectives& from) noexcept {
        merge.request.reset();
        merge.settled = true;
        Collectives& to = merge.held ? held : idle;
        to.splice(to.begin(), from, merge.entry);
    }

    /// This rank's own error says more than any that follows from it.
    template <class Step>
    static bool attempt(Collective& merge, const Step& step) noexcept {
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

    void post(Collective& merge) noexcept {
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

    /// Posts in launch order, up to the first call whose part on this rank does not end within `limit`.
    void post_within(std::chrono::duration<double> limit) {
        while (!waiting.empty() && (waiting.front()->error || waiting.front()->local.state().wait(limit))) {
            post(*waiting.front());
        }
    }

    bool test(Collective& merge) noexcept {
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

bool Collective::look() {
    if (settled) return true;
    owner->post_within({});
    // Other ranks may be waiting for earlier collectives, which a channel need not drive unasked.
    while (!owner->posted.empty() && owner->test(*owner->posted.front())) {
    }
    return settled || (!owner->posted.empty() && owner->posted.front().get() != this && owner->test(*this));
}

void Collective::drop() noexcept {
    held = false;
    if (request || settled) release_local();
    if (owner == nullptr) {
        delete this;
    } else if (settled) {
        owner->settle(*this, owner->held);
    }
}

std::unique_ptr<Exchange> Exchange::open(const Communicator* communicator) {
    std::unique_ptr<Channel> channel = communicator != nullptr ? communicator->open() : nullptr;
    return channel && channel->ranks() > 1 ? std::make_unique<Exchange>(std::move(channel)) : nullptr;
}

Exchange::Exchange(std::unique_ptr<Channel> channel) : state_{new State{std::move(channel)}} {}

Exchange::~Exchange() {
    State& owner = *state_;
    if (!owner.launches) return;
    ReducerLock& lock = *owner.launches->lock();
    lock.wait_and_lock();
    while (!owner.waiting.empty()) owner.post(*owner.waiting.front());
    while (!owner.posted.empty()) owner.test(*owner.posted.front());
    for (auto& merge : owner.held) merge.release()->owner = nullptr;
    lock.unlock();
}

void Exchange::attach(std::shared_ptr<LaunchQueue> launches) {
    state_->launches = std::move(launches);
}

const Channel& Exchange::channel() const {
    return *state_->channel;
}

FutureHandle Exchange::merge(const ErasedOp& erased, FunctionRef<FutureHandle()> work) {
    State& owner = *state_;
    // A rank on which the outer call failed early could not know of the inner one, and would fall out of step.
    if (owner.is_launching) {
        throw InvalidArgument{erased.call,
                              "a global reduction cannot start within another; combine them with All, or make this one "
                              "on reducer.local()"};
    }
    Collective& merge = owner.take();
    FutureHandle handle{&merge};
    merge.message.prepare(erased);
    merge.results.resize(erased.result_bytes);
    if (owner.sums.size() < erased.record.sums) owner.sums.resize(erased.record.sums);

    std::exception_ptr failure;
    owner.is_launching = true;
    try {
        merge.local = work();
        merge.serial = merge.local.state().serial;
    } catch (...) {
        merge.error = failure = std::current_exception();
    }
    owner.is_launching = false;
    merge.settled = false;
    owner.waiting.splice(owner.waiting.end(), owner.held, merge.entry);
    if (failure) {
        // A caller who has no future will not poll.
        flush();
        std::rethrow_exception(failure);
    }
    owner.post_within({});
    return handle;
}

void Exchange::agree(const char* call, const std::exception_ptr& failure) {
    Channel& channel = *state_->channel;
    ErasedOp status_alone{};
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
    state_->post_within(std::chrono::duration<double>::max());
}

}  // namespace sumac::detail
