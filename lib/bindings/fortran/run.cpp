// The calls by which the module starts a procedure, and gets its results or its error.
#include <algorithm>
#include <cfenv>
#include <chrono>
#include <string_view>

#include "bindings/c/arguments.hpp"
#include "bindings/fortran/handles.hpp"
#include "bindings/fortran/request.hpp"

namespace sumac::fortran {

using c::refuse;
using namespace detail;

namespace {

/// Fortran programs trap floating-point exceptions, and print their flags at `stop`. Sumac's own are no news to them.
class HiddenExceptions {
public:
    HiddenExceptions() noexcept { std::feholdexcept(&callers_); }
    HiddenExceptions(const HiddenExceptions&) = delete;
    HiddenExceptions& operator=(const HiddenExceptions&) = delete;
    ~HiddenExceptions() { std::fesetenv(&callers_); }

private:
    std::fenv_t callers_{};
};

template <class Body>
sumac_status guarded(const Body& body) {
    const HiddenExceptions hidden;
    return c::guarded("", body);
}

const Procedure& find_procedure(std::string_view name) {
    for (const auto list : {sum_procedures, norm_procedures, solver_procedures, block_procedures, label_procedures}) {
        const std::span<const Procedure> procedures = list();
        const auto found = std::ranges::find(procedures, name, &Procedure::name);
        if (found != procedures.end()) return *found;
    }
    refuse("this library has no such call, so the module belongs to another version of Sumac");
}

struct Options {
    const Handle* reducer;
    sumac_accuracy accuracy;
    Handle* future;
    bool has_results;
};

void run(const Procedure& procedure, std::span<const sumac_fortran_view> arguments, const sumac_fortran_view& variable,
         const Options& options) {
    if (options.future != nullptr) release(options.future);
    const auto shared = options.reducer != nullptr ? reducer_of(*options.reducer) : SharedReducer::of_this_thread();
    const auto lock = shared->lock();
    AnyReducer& reducer = procedure.is_local ? shared->get().any_local() : shared->get();
    Call call = reducer.call(procedure.name.data());  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal
    const GlobalScope scope{call};
    call.accuracy = c::to_accuracy(options.accuracy, call.accuracy);
    const Argument result{"result", variable, any_category};
    if (result.is_present() && options.future != nullptr) refuse("it takes a result or a future, and not both");
    if (options.has_results && !result.is_present() && options.future == nullptr)
        refuse("it needs a result or a future; a variable that is not allocated counts as none");

    Request request{*shared, call, arguments, result};
    FutureHandle handle = procedure.start(request);
    std::optional<Results>& results = request.results();
    if (!results) {
        // Only a caller who has named the stream can queue work behind an update.
        if (call.context.is_gpu() && (!shared->has_stream() || request.may_use_a_temporary())) reducer.synchronize();
    } else if (options.future == nullptr) {
        const Bytes bytes = handle.results();
        if (!request.call.into) results->store(bytes, result);
    } else {
        if (request.may_use_a_temporary()) static_cast<void>(handle.wait_for(std::chrono::duration<double>::max()));
        hold(options.future, std::make_shared<SharedFuture>(shared, std::move(handle), *std::move(results)));
    }
}

}  // namespace

extern "C" {

/// `name` ends in a null character. `reducer`, `accuracy` and `future` may be null.
sumac_status sumac_fortran_run(const char* name, const sumac_fortran_view* arguments, std::int32_t count,
                               const sumac_fortran_view* result, bool has_results, const Handle* reducer,
                               sumac_accuracy accuracy, Handle* future) {
    return guarded([&] {
        run(find_procedure(name), {arguments, static_cast<std::size_t>(count)}, *result,
            {reducer, accuracy, future, has_results});
    });
}

sumac_status sumac_fortran_get(Handle handle, const sumac_fortran_view* variable) {
    return guarded([&] {
        const auto future = future_of(handle);
        const Argument result{"result", *variable, any_category};
        if (result.is_present()) future->results.require_fit(result);
        if (result.size() != 0) require_on_host("", {"result", result.view().origin.data, 1, 1, 1});
        const auto lock = future->reducer->lock();
        future->results.store(future->handle.results(), result);
    });
}

sumac_status sumac_fortran_ready(Handle handle, bool* ready) {
    return guarded([&] {
        *ready = false;
        const auto future = future_of(handle);
        const auto lock = future->reducer->lock();
        *ready = future->handle.ready();
    });
}

sumac_status sumac_fortran_synchronize(Handle handle) {
    return guarded([&] {
        const auto shared = reducer_of(handle);
        const auto lock = shared->lock();
        shared->get().synchronize();
    });
}

/// Fills `text` with the cause of this thread's latest failure, and then with blanks.
void sumac_fortran_cause(char* text, std::int32_t length) {
    std::string_view cause = sumac_last_error();
    cause.remove_prefix(std::min(cause.find(": ") + 2, cause.size()));
    std::fill(text + cause.copy(text, length), text + length, ' ');
}

}  // extern "C"
}  // namespace sumac::fortran
