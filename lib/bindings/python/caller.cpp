// Starts a call on the reducer for its arrays' device and stream.
#include "bindings/python/caller.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "base/text.hpp"
#include "bindings/python/gpu.hpp"

namespace sumac::python {
namespace {

/// The runtime keeps a call's name as it would a literal.
const char* lasting(std::string_view name) {
    static auto& names = *new std::set<std::string, std::less<>>;
    const auto found = names.find(name);
    return (found != names.end() ? found : names.emplace(name).first)->c_str();
}

std::string device_of(Place place) {
    return place.is_gpu() ? detail::text("GPU ", place.device) : "the CPU";
}

/// What must outlive a call on `arrays`. Throws `InvalidArgument` unless they are on one device.
std::vector<nb::object> keepers_of(const char* call, std::span<const Array* const> arrays) {
    const Place first = arrays.front()->place;
    std::vector<nb::object> keepers;
    keepers.reserve(arrays.size() + 2);
    for (const Array* const array : arrays) {
        if (array == nullptr) continue;
        if (array->place.device != first.device) {
            throw InvalidArgument{
                call, detail::text("one array is on ", device_of(first), " and another on ", device_of(array->place))};
        }
        keepers.push_back(array->keeper);
        if (array->stream_owner.is_valid()) keepers.push_back(array->stream_owner);
    }
    return keepers;
}

/// Makes the reducer's stream wait for those of the arrays, or if it is `after` the call, the reverse.
void order_with(const detail::Call& call, Place own, std::span<const Array* const> arrays, bool after) {
    detail::run_call(call.context, call.name, [&] {
        if (!after) require_no_capture(call.name, own);
        for (const Array* const array : arrays) {
            if (array == nullptr || array->place == own) continue;
            if (!after) require_no_capture(call.name, array->place);
            order_streams(call.name, after ? array->place : own, after ? own : array->place);
        }
    });
}

}  // namespace

std::shared_ptr<SharedReducer> Caller::global_reducer(const char* name, Place place) {
    if (made_at_depth_ != fork_depth()) throw Error{name, "a forked process cannot use the ranks of its parent"};
    if (is_connecting_) throw InvalidArgument{name, "another thread is making this Reducer's first call"};
    if (global_ && global_->place.device != place.device) {
        throw InvalidArgument{name, detail::text("the arrays are on ", device_of(place), ", and this Reducer serves ",
                                                 device_of(global_->place), "; make one for each device")};
    }
    ++calls_;
    if (global_) return global_;
    is_connecting_ = true;
    try {
        global_ = SharedReducer::make(place, threads_, options_);
    } catch (...) {
        is_connecting_ = false;
        throw;
    }
    is_connecting_ = false;
    return global_;
}

Future Caller::start(std::string_view name, std::span<const Array* const> arrays, const Array* into, Entry entry) {
    const char* const call_name = lasting(name);
    const Place place = arrays.front()->place;
    collect_dropped_calls();

    auto state = std::make_unique<CallState>();
    state->keepers = keepers_of(call_name, arrays);
    if (into != nullptr) state->keepers.push_back(into->keeper);
    state->reducer = is_global() ? global_reducer(call_name, place) : local_reducer(place, threads_);
    if (is_global() && place == global_->place && !stream_owner_.is_valid())
        stream_owner_ = arrays.front()->stream_owner;
    if (is_global()) state->keepers.push_back(stream_owner_);

    CallState& started = *state;
    SharedReducer& shared = *state->reducer;
    Future future{std::move(state)};
    shared.use([&] {
        detail::Call call = shared.reducer.call(call_name);
        call.accuracy = options_.accuracy;
        if (into != nullptr) call.into = {into->vector("the result")};
        const detail::GlobalScope scope{call};
        if (place.is_gpu()) order_with(call, shared.place, arrays, false);
        started.handle = entry(call);
        if (place.is_gpu()) order_with(call, shared.place, arrays, true);
        if (!place.is_gpu()) started.poll({});
    });
    return future;
}

void Caller::refuse(std::string_view name) {
    const char* const call_name = lasting(name);
    if (is_connecting_ || made_at_depth_ != fork_depth()) return;
    if (global_) {
        global_->use([&] {
            const detail::Call call = global_->reducer.call(call_name);
            if (call.exchange != nullptr)
                detail::run_call(call.context, call_name, [&] { call.exchange->refuse(call_name); });
        });
        return;
    }
    // The others are making their reducers, and one that fails on this rank fails on them all.
    try {
        SharedReducer::make({}, -1, options_);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller has the error that matters.
    }
}

}  // namespace sumac::python
