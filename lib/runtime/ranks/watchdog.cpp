// Looks at the progress of the global calls, and aborts their channel.
#include "runtime/ranks/watchdog.hpp"

namespace sumac::detail {
namespace {

using namespace std::chrono_literals;

constexpr auto period = 20ms;

// The header that showed this rank a disagreement may still be on its way to the others.
constexpr auto grace = 250ms;

Word read(Word& word) {
    return MappedWord{word}.load(cuda::memory_order_relaxed);
}

}  // namespace

Watchdog::Watchdog(StreamChannel& channel, RankStatus& status, GlobalGraphs& graphs, Alarm& alarm, Word& progress,
                   std::chrono::duration<double> deadline)
    : channel_{channel}, status_{status}, graphs_{graphs}, alarm_{alarm}, progress_{progress}, deadline_{deadline} {}

bool Watchdog::is_idle() const {
    return read(progress_) == queued_;
}

void Watchdog::raise_alarm() const {
    // Sequential consistency: a kernel that sees the abort must find this already set.
    if (!status_.has_device_fault()) MappedWord{alarm_.lost}.store(1, cuda::memory_order_seq_cst);
}

void Watchdog::check() {
    // An idle reducer's mapped memory is left alone, since a reset of the device may have taken it away.
    const std::uint32_t queued = queued_;
    const bool has_calls = ended_ != queued;
    if (has_calls) ended_ = static_cast<std::uint32_t>(read(progress_));
    bool is_waiting = ended_ != queued || channel_uses_ % 2 != 0;
    bool has_graphs = false;
    Word state = ended_;
    graphs_.each_alive([&](const GlobalGraphs::Graph& graph) {
        const auto begun = static_cast<std::uint32_t>(read(*graph.announced));
        const Word progress = read(*graph.progress);
        has_graphs = true;
        is_waiting = is_waiting || (begun != 0 && progress != tagged(begun, graph.calls));
        state += progress;
    });
    if (has_calls || has_graphs) status_.check_alarm();

    const Clock::time_point now = Clock::now();
    if (std::exchange(state_, state) != state || !is_waiting) changed_at_ = now;
    if (status_.has_device_fault()) status_.lose("this rank's GPU has failed");
    if (!is_waiting) return;
    if (const auto failure = channel_.failure()) status_.lose(*failure);
    if (now - changed_at_ > deadline_ + period) status_.lose_to_silence(deadline_);
}

Poller::Rest Watchdog::step() noexcept {
    if (has_aborted_) return Poller::until_woken;
    try {
        if (!status_.is_lost()) check();
    } catch (...) {
        status_.lose_to_exception();
    }
    if (!status_.is_lost()) return period;
    raise_alarm();
    if (!status_.is_lost_for(grace)) return period;
    channel_.abandon();
    has_aborted_ = true;
    return Poller::until_woken;
}

}  // namespace sumac::detail
