// Waits for a call without the GIL, and with an eye on Ctrl-C.
#include "bindings/python/future.hpp"

#include <algorithm>
#include <limits>
#include <list>
#include <thread>

namespace sumac::python {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;

/// A wait spins for so long, and then sleeps between polls, which leaves the reducer and the core to other threads.
constexpr Seconds spin = 5ms;
constexpr auto nap = 50us;

/// It is never destroyed, since that would happen after Python has shut down.
std::list<std::unique_ptr<CallState>>& dropped_calls() {
    static auto& calls = *new std::list<std::unique_ptr<CallState>>;
    return calls;
}

/// It keeps the GIL, and so does not wait for the reducer.
bool has_ended_now(CallState& call) noexcept {
    if (call.has_ended) return true;
    if (call.reducer->is_inherited()) return false;
    try {
        const std::unique_lock lock{call.reducer->mutex, std::try_to_lock};
        return lock && call.poll({});
    } catch (...) {
        return false;
    }
}

}  // namespace

bool CallState::poll(Seconds limit) {
    if (has_ended) return true;
    if (handle.valid() && !handle.wait_for(limit)) return false;
    // Reading an error at once also keeps it from being thrown by another call's future.
    try {
        if (handle.valid()) results = handle.results();
    } catch (...) {
        error = std::current_exception();
    }
    has_ended = true;
    return true;
}

Future::~Future() {
    if (state_ && !has_ended_now(*state_)) dropped_calls().push_back(std::move(state_));
}

bool Future::wait_for(double seconds) const {
    CallState& call = *state_;
    if (call.has_ended) return true;
    const Clock::time_point start = Clock::now();
    call.reducer->use([&] { call.poll(seconds > 0 ? std::min(spin, Seconds{seconds}) : Seconds{}); }, false);
    while (!call.has_ended && Clock::now() - start < Seconds{seconds}) {
        if (PyErr_CheckSignals() != 0) throw nb::python_error{};
        without_gil([] { std::this_thread::sleep_for(nap); });
        call.reducer->use([&] { call.poll({}); }, false);
    }
    return call.has_ended;
}

std::span<const std::byte> Future::results() const {
    static_cast<void>(wait_for(std::numeric_limits<double>::infinity()));
    if (state_->error) std::rethrow_exception(state_->error);
    return state_->results;
}

void collect_dropped_calls(bool all) {
    auto& calls = dropped_calls();
    for (std::size_t left = calls.size(); left != 0 && !calls.empty(); --left) {
        if (!has_ended_now(*calls.front())) {
            calls.splice(calls.end(), calls, calls.begin());
            if (all) continue;
            return;
        }
        // Its destruction can run any Python code, so it leaves the list first.
        const std::unique_ptr ended = std::move(calls.front());
        calls.pop_front();
    }
}

void bind_futures(nb::module_& module) {
    nb::class_<Future>(module, "Future")
        .def("wait_for", &Future::wait_for)
        .def("wait", [](const Future& future) { static_cast<void>(future.results()); })
        .def("float64", &Future::first<double>)
        .def("int64", &Future::first<std::int64_t>)
        .def("data", [](const Future& future) {
            const std::span<const std::byte> bytes = future.results();
            return nb::bytearray{bytes.data(), bytes.size()};
        });
}

}  // namespace sumac::python
