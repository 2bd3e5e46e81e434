// Decides where a call's results go: to the host, to the caller's memory, to both, or first to the other ranks.
#include <sumac/detail/runtime/call.hpp>

#include <sumac/error.hpp>

#include "base/profile.hpp"
#include "base/text.hpp"
#include "runtime/pointer.hpp"

namespace sumac::detail {
namespace {

struct CurrentContext {
    const Context& context;
    bool pushed = context.push_current();

    ~CurrentContext() {
        if (pushed) context.pop_current();
    }
};

FutureHandle merge_ranks(const Call& call, const ErasedOp& op, StartReduction start, StartFinish finish) {
    Delivery delivery;
    try {
        delivery = call.delivery(op.results, op.result_bytes());
    } catch (const InvalidArgument&) {
        // This rank knows the call's size, and so can take part in all its collectives.
        const auto refuse = [failure = std::current_exception()](const Delivery& /*delivery*/) -> FutureHandle {
            std::rethrow_exception(failure);
        };
        return call.exchange->merge({op, {}, refuse, finish});
    }
    return call.exchange->merge({op, delivery, start, finish});
}

}  // namespace

void require_on_host(const char* call, const VectorView& array) {
    require_addressable(call, array);
    if (array.size != 0 && locate(array.data).kind == PointerAttributes::Kind::device) {
        throw InvalidArgument{call, text(array.name, " is in device memory, which the CPU cannot read")};
    }
}

Delivery Call::delivery(std::int64_t count, std::size_t bytes) const {
    const auto refuse = [&](const auto&... cause) { throw InvalidArgument{name, text(cause...)}; };
    if (unrounded) refuse("only sum, norm_squared and the dots of two vectors can be unrounded");
    if (!into) return {};
    VectorView array = static_cast<const VectorView&>(*into);
    if (array.element_bytes == 1) {
        if (array.size < 0 || array.size % bytes != 0)
            refuse(array.name, "_bytes is ", array.size, ", and each result has ", bytes);
        array.size /= static_cast<std::int64_t>(bytes);
        array.element_bytes = bytes;
    }
    if (array.size != count) refuse(array.name, " has ", array.size, " elements, for a result count of ", count);
    context.require_accessible(name, array);
    return {.array = array, .address = const_cast<void*>(array.data), .to_host = into->also_to_host};
}

void run_call(Context& context, const char* name, FunctionRef<void()> body) {
    allocating(name, [&] {
        const ProfiledCall profiled{name};
        const LaunchQueue::Use use{context.queue(), name};
        const CurrentContext current{context};
        body();
    });
}

void GlobalScope::refuse() const noexcept {
    try {
        run_call(context_, name_, [&] { exchange_->refuse(name_); });
    } catch (...) {  // NOLINT(bugprone-empty-catch): a reducer that cannot be used has no place in the ranks' order.
    }
}

FutureHandle run_erased_reduction(const Call& call, const ErasedOp& op, StartReduction start, StartFinish finish) {
    const GlobalScope scope{call};
    FutureHandle handle;
    run_call(call.context, call.name, [&] {
        // `start` refuses a count that is out of range.
        if (call.exchange == nullptr || op.records < 0 || op.records > INT32_MAX) {
            handle = start(call.delivery(op.results, op.result_bytes()));
        } else {
            handle = merge_ranks(call, op, start, finish);
        }
    });
    return handle;
}

}  // namespace sumac::detail
