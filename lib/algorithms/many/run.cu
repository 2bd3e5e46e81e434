// Cuts a global call with many sums into pieces, and puts their results together.
#include "algorithms/many/run.hpp"

#include <algorithm>
#include <exception>

#include <sumac/detail/base/divisor.hpp>

#include "algorithms/dispatch.hpp"
#include "runtime/slot_pool.hpp"

namespace sumac::detail {
namespace {

/// An exchange keeps about five copies of a piece's records.
constexpr std::size_t piece_bytes = std::size_t{8'000} << 10U;

template <class Body>
auto with_global_op(const ManySums& many, Accuracy accuracy, const Body& body) {
    if (!many.has_counts)
        return with_accuracy(accuracy, [&](auto chosen) { return body(Sum<double, decltype(chosen)::value>{}); });
    if (many.has_integers) return body(CountedSum<SignedTotal>{many.format});
    if (accuracy != Accuracy::exact) return body(CountedSum<PairSum>{many.format});
    return body(CountedExactSum{{}, {many.format}});
}

Delivery delivery_of(const Call& call, const ManySums& many) {
    return call.delivery(many.sums / many.parts, std::size_t{many.format.bytes} * many.parts);
}

/// The results of all the pieces, in the back end's memory. Nothing reaches the caller's unless every piece succeeds.
struct Staged {
    Word* failure;  // see `GlobalStep`
    std::uint64_t* results;
};

FutureHandle deliver_staged(CpuContext& context, const char* call, const ManySums& many, const Staged& staged,
                            const Delivery& delivery) {
    return context.deliver(call, delivery, many.sums * many.format.bytes, [&](const HostWriter& writer) {
        for (std::int64_t i = 0; i < many.sums; ++i) many.format.write(writer, i, {staged.results[i]});
    });
}

#ifdef __CUDACC__
constexpr unsigned threads = 256;

__global__ void __launch_bounds__(threads)
    staged_kernel(const __grid_constant__ WideWriter writer, const ResultFormat format, const std::int64_t sums,
                  const Staged staged) {
    const std::int64_t first = (blockIdx.x * threads) + threadIdx.x;
    const Word failure = *staged.failure;
    if (failure != 0 && first == 0)
        report(writer.params, static_cast<Fault>((failure >> 32U) - 1), static_cast<std::uint32_t>(failure));
    for (std::int64_t i = first; i < sums && failure == 0; i += std::int64_t{gridDim.x} * threads)
        format.write(writer, i, {staged.results[i]});
    writer.close(CudaBlock<threads>{});
}

FutureHandle deliver_staged(CudaContext& context, const char* call, const ManySums& many, const Staged& staged,
                            const Delivery& delivery) {
    const std::int64_t blocks = std::min(pieces_of(many.sums, threads), std::int64_t{8} * context.multiprocessors());
    LaunchRequest request = flagged_request(call, many.sums * many.format.bytes, delivery, {});
    request.input_error = many.input_error;
    request.local_blocks = request.local_count = 1;
    return context.queue().launch_wide(request, blocks, [&](const WideWriter& writer) {
        context.start(call, &staged_kernel, {blocks, threads}, writer, many.format, many.sums, staged);
    });
}
#endif

class GlobalSums {
public:
    GlobalSums(const Call& call, const ManySums& many, const PieceWork& work) : call_{call}, many_{many}, work_{work} {}

    FutureHandle run() {
        const bool is_staged = many_.sums > most_ || (many_.format.bytes != sizeof(std::uint64_t) && many_.sums != 0);
        Delivery delivery;
        try {
            delivery = delivery_of(call_, many_);
            work_.check(delivery);
            if (is_staged) make_room();
        } catch (...) {
            // This rank knows the call's size, and so can take part in all the collectives of its first piece.
            refusal_ = std::current_exception();
            return merge(work_.cut(0, most_), {});
        }
        if (!is_staged) return merge(work_.cut(0, most_), delivery);
        merge_pieces();
        return with_backend(
            call_, [&](auto& context) { return deliver_staged(context, call_.name, many_, staged_, delivery); });
    }

private:
    void make_room() {
        std::byte* const memory = call_.context.workspace(call_.name, {}, (many_.sums + 1) * sizeof(Word));
        staged_ = {reinterpret_cast<Word*>(memory), reinterpret_cast<std::uint64_t*>(memory) + 1};
        if (Device* const gpu = call_.context.queue().slots().device) gpu->clear(memory, sizeof(Word));
    }

    [[nodiscard]] FutureHandle merge(const Piece& piece, const Delivery& delivery) const {
        // Ranks that are at different pieces must find that they disagree.
        const std::uint64_t shape = (((many_.shape * 0x9e37'79b9) + many_.sums) * 0x9e37'79b9) + piece.first;
        const InOrder layout{piece.sums, piece.skipped, many_.parts, static_cast<std::int64_t>(shape)};
        const auto start = [&](const Delivery& records) {
            if (refusal_) std::rethrow_exception(refusal_);
            return work_.start(piece, records);
        };
        return with_global_op(many_, call_.accuracy, [&]<class Op>(const Op& op) {
            const OpEraser<Op, InOrder> eraser{op, layout};
            ErasedOp erased = eraser.erased(call_.name);
            if (!many_.has_integers) erased.accuracy = call_.accuracy;
            const auto finish = [&]([[maybe_unused]] GlobalStep step, [[maybe_unused]] std::int64_t blocks) {
                step.failure = staged_.failure;
#ifdef __CUDACC__
                start_global_kernel(static_cast<CudaContext&>(call_.context), call_.name, op, layout, step, blocks);
#endif
            };
            return call_.exchange->merge({erased, delivery, start, finish});
        });
    }

    /// All ranks stop if the first piece fails, since one that was refused early has no others. After that they take
    /// part in every piece, whatever fails. A piece in flight holds memory, so outside a capture it waits for each.
    void merge_pieces() const {
        const bool waits = many_.sums > most_ && !call_.context.is_captured();
        std::exception_ptr first_error;
        for (Piece piece{0, 0}; piece.first + piece.sums < many_.sums;) {
            piece = work_.cut(piece.first + piece.sums, most_);
            try {
                const FutureHandle handle =
                    merge(piece, {.address = staged_.results + piece.first, .to_host = false, .is_staged = true});
                if (waits) static_cast<void>(handle.own_results());
            } catch (...) {
                if (piece.first == 0) throw;
                if (!first_error) first_error = std::current_exception();
            }
        }
        if (first_error) std::rethrow_exception(first_error);
    }

    const Call& call_;
    const ManySums& many_;
    const PieceWork& work_;
    std::int64_t most_ =
        static_cast<std::int64_t>(piece_bytes / many_.bytes_each(call_.accuracy, {.records = true}) / 2 * 2);
    Staged staged_{};
    std::exception_ptr refusal_;
};

}  // namespace

std::size_t ManySums::bytes_each(Accuracy accuracy, const Delivery& delivery) const {
    if (!delivery.records) return format.bytes;
    return with_global_op(*this, accuracy, []<class Op>(const Op& /*op*/) { return record_of<Op>().bytes(); });
}

FutureHandle run_many_sums(const Call& call, const ManySums& many, const PieceWork& work) {
    const GlobalScope scope{call};
    FutureHandle handle;
    run_call(call.context, call.name, [&] {
        if (call.exchange != nullptr) {
            handle = GlobalSums{call, many, work}.run();
            return;
        }
        const Delivery delivery = delivery_of(call, many);
        work.check(delivery);
        handle = work.start({0, many.sums}, delivery);
    });
    return handle;
}

}  // namespace sumac::detail
