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

FutureHandle merge_ranks(const Call& call, const ErasedOp& op, StartReduction start, const StartEpilogue* epilogue) {
    if (call.context.is_captured()) {
        throw InvalidArgument{call.name,
                              "a reduction over several ranks cannot be captured in a graph, since its result goes by "
                              "way of the host; a call on reducer.local() can"};
    }
    Delivery delivery;
    FutureHandle merged = call.exchange->merge(op, [&] {
        delivery = call.delivery(op.results, op.result_bytes);
        return start({.array = delivery.array, .records = true});
    });
    if (!call.into && !op.has_side_effects && epilogue == nullptr) return merged;

    // Later work on the stream may read the destination, or what an epilogue writes, so these calls wait here.
    const std::span<const std::byte> results = merged.own_results();
    if (epilogue != nullptr) return (*epilogue)(results, delivery);
    if (call.into) call.context.copy(call.name, delivery.address, results.data(), results.size());
    if (delivery.to_host) return merged;
    return call.context.queue().finished(0).first;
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
    VectorView array = *into;
    if (array.element_bytes == 1) {
        if (array.size < 0 || array.size % bytes != 0)
            refuse(array.name, "_bytes is ", array.size, ", and each result has ", bytes);
        array.size /= static_cast<std::int64_t>(bytes);
        array.element_bytes = bytes;
    }
    if (array.size != count) refuse(array.name, " has ", array.size, " elements, for a result count of ", count);
    context.require_accessible(name, array);
    return {.array = array, .address = const_cast<void*>(array.data), .to_host = also_to_host};
}

void run_call(Context& context, const char* name, FunctionRef<void()> body) {
    allocating(name, [&] {
        const ProfiledCall profiled{name};
        const LaunchQueue::Use use{context.queue(), name};
        const CurrentContext current{context};
        body();
    });
}

FutureHandle run_erased_reduction(const Call& call, const ErasedOp& op, StartReduction start,
                                  const StartEpilogue* epilogue) {
    FutureHandle handle;
    run_call(call.context, call.name, [&] {
        // `start` refuses a count that is out of range, on all ranks alike.
        const bool is_local = call.exchange == nullptr || op.records < 1 || op.records > INT32_MAX;
        handle = is_local ? start(call.delivery(op.results, op.result_bytes)) : merge_ranks(call, op, start, epilogue);
    });
    return handle;
}

}  // namespace sumac::detail
