// Tracks each global call: it waits for this rank's part, is posted in launch order, settles, and is reused.
#include <sumac/detail/runtime/exchange.hpp>

#include <list>
#include <optional>
#include <utility>
#include <vector>

#include <sumac/error.hpp>

#include "base/default_modes.hpp"
#include "runtime/message.hpp"
#include "runtime/reducer_lock.hpp"
#include "runtime/state_pool.hpp"

namespace sumac::detail {
namespace {

struct Collective final : PooledState<Collective> {
    FutureHandle local;  // empty if this rank failed before it had one
    Message message;
    std::optional<std::size_t> request;

    bool try_settle() override;
    bool poll(Clock::time_point /*now*/) override { return try_settle(); }
    void drop() noexcept override;

    /// A failed local part is kept until the call's future is gone. Its error counts as read only if the call's was.
    void release_local() noexcept {
        if (!local.valid()) return;
        local.state().error_read = error_read.load();
        local = {};
    }
};

}  // namespace

struct CollectivePool : StatePool<Collective> {
    std::unique_ptr<Channel> channel;
    std::shared_ptr<LaunchQueue> launches;
    std::vector<ExactSum> sums;
    bool is_launching = false;
    std::list<Collective*> waiting;  // for this rank's part, in launch order
    std::list<Collective*> posted;

    /// Settles the posted collectives that have ended, up to the first that has not.
    void test_posted() noexcept {
        while (!posted.empty() && test(*posted.front())) {
        }
    }

    /// This rank's own error says more than any that follows from it.
    template <class Step>
    static bool attempt(Collective& collective, const Step& step) noexcept {
        try {
            const DefaultModes modes;
            const ReducerLock::Sealed sealed{*collective.lock};
            allocating("Future", step);
            return true;
        } catch (...) {
            if (!collective.error) collective.error = std::current_exception();
            return false;
        }
    }

    void post(Collective& collective) noexcept {
        if (collective.error ||
            !attempt(collective, [&] { collective.message.pack(collective.local.own_results()); })) {
            collective.message.pack_failure(channel->rank());
        }
        if (!collective.error || !collective.held) collective.release_local();
        if (attempt(collective, [&] { collective.request = channel->post(collective.message.allreduce()); })) {
            collective.move_to(posted);
        } else {
            collective.settle();
        }
    }

    /// Posts in launch order, up to the first call whose part on this rank does not end within `limit`.
    void post_within(std::chrono::duration<double> limit) {
        while (!waiting.empty() && (waiting.front()->error || waiting.front()->local.state().wait(limit))) {
            post(*waiting.front());
        }
    }

    bool test(Collective& collective) noexcept {
        if (!collective.request) return collective.settled;
        bool ended = true;
        attempt(collective, [&, request = *collective.request] {
            ended = channel->test(request);
            if (ended && collective.held) collective.message.unpack(collective.results.data(), sums.data());
        });
        if (ended) {
            collective.request.reset();
            collective.settle();
        }
        return ended;
    }
};

bool Collective::try_settle() {
    if (settled) return true;
    auto& owner = static_cast<CollectivePool&>(*pool);
    owner.post_within({});
    // Other ranks may be waiting for earlier collectives, which a channel need not drive unasked.
    owner.test_posted();
    return settled || (!owner.posted.empty() && owner.posted.front() != this && owner.test(*this));
}

void Collective::drop() noexcept {
    if (request || settled) release_local();
    PooledState::drop();
}

std::unique_ptr<Exchange> Exchange::open(const Communicator* communicator) {
    std::unique_ptr<Channel> channel = communicator != nullptr ? communicator->open() : nullptr;
    return channel && channel->ranks() > 1 ? std::make_unique<Exchange>(std::move(channel)) : nullptr;
}

Exchange::Exchange(std::unique_ptr<Channel> channel) : pool_{std::make_unique<CollectivePool>()} {
    pool_->channel = std::move(channel);
}

Exchange::~Exchange() {
    CollectivePool& owner = *pool_;
    if (!owner.launches) return;
    ReducerLock& lock = *owner.lock;
    lock.wait_and_lock();
    while (!owner.waiting.empty()) owner.post(*owner.waiting.front());
    while (!owner.posted.empty()) owner.test(*owner.posted.front());
    owner.close([](const Collective& /*collective*/) {});
    lock.unlock();
}

void Exchange::attach(std::shared_ptr<LaunchQueue> queue) {
    pool_->lock = queue->lock();
    pool_->unread = queue->unread_errors();
    pool_->launches = std::move(queue);
}

const Channel& Exchange::channel() const {
    return *pool_->channel;
}

FutureHandle Exchange::merge(const ErasedOp& op, FunctionRef<FutureHandle()> work) {
    CollectivePool& owner = *pool_;
    // A rank on which the outer call failed early could not know of the inner one, and would fall out of step.
    if (owner.is_launching) {
        throw InvalidArgument{op.call,
                              "a global reduction cannot start within another; combine them with All, or make this one "
                              "on reducer.local()"};
    }
    // Nobody else tests the collectives whose handles were dropped.
    owner.test_posted();
    Collective& collective = owner.take();
    FutureHandle handle{&collective};
    collective.message.prepare(op);
    collective.results.resize(op.merged_bytes);
    if (owner.sums.size() < op.record.sums) owner.sums.resize(op.record.sums);

    std::exception_ptr failure;
    owner.is_launching = true;
    try {
        collective.local = work();
        collective.serial = collective.local.state().serial;
    } catch (...) {
        collective.error = failure = std::current_exception();
    }
    owner.is_launching = false;
    collective.begin_wait(owner.waiting);
    if (failure) {
        // A caller who has no future will not poll.
        flush();
        std::rethrow_exception(failure);
    }
    owner.post_within({});
    return handle;
}

void Exchange::agree(const char* call, const std::exception_ptr& failure) {
    Channel& channel = *pool_->channel;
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
    pool_->post_within(std::chrono::duration<double>::max());
}

}  // namespace sumac::detail
