// The mapped memory through which a kernel asks the reducer's thread for a collective, and gets the answer.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda/atomic>

#include <sumac/detail/runtime/mailbox.hpp>
#include <sumac/detail/runtime/message_header.hpp>
#include <sumac/host_device.hpp>

#ifndef __CUDA_ARCH__
#include <thread>
#endif

namespace sumac::detail {

/// A kernel stores a request, and the host replaces it. An answer has this bit, which a host address lacks.
inline constexpr Word answered = Word{1} << 63U;

/// A record that is short enough to come with its verdict, which saves a second trip across the bus.
struct alignas(16) ShortRecord {
    static constexpr int count = 4;

    std::uint32_t pieces[count] = {};
};

struct Doorbell {
    Word word = answered;  // the address of a transfer, or its `Verdict`
    Word pieces[ShortRecord::count] = {};

    SUMAC_HOST_DEVICE void ring(Word request) {
        for (Word& piece : pieces) piece = 0;
        // Release lets the host read the mailboxes of all earlier kernels, and write what those have read.
        MappedWord{word}.store(request, cuda::memory_order_release);
    }

    /// Waits for the answer. It fills `record` too, unless that is null.
    SUMAC_HOST_DEVICE Verdict wait(ShortRecord* record) {
        for (;;) {
            // Each piece proves its own freshness, so all these loads can be in flight together.
            Word seen[ShortRecord::count] = {};
            for (int i = 0; i < ShortRecord::count; ++i) seen[i] = record != nullptr ? load(pieces[i]) : answered;
            // Acquire lets the kernel read longer records.
            const Word answer = MappedWord{word}.load(cuda::memory_order_acquire);
            Word all = answer;
            for (const Word piece : seen) all &= piece;
            for (int i = 0; i < ShortRecord::count && record != nullptr; ++i)
                record->pieces[i] = static_cast<std::uint32_t>(seen[i]);
            if (all >= answered) return {answer - answered};
#ifndef __CUDA_ARCH__
            std::this_thread::yield();
#endif
        }
    }

    void answer(Verdict verdict, const ShortRecord& record) {
        for (int i = 0; i < ShortRecord::count; ++i)
            MappedWord{pieces[i]}.store(answered + record.pieces[i], cuda::memory_order_relaxed);
        MappedWord{word}.store(answered + verdict.word, cuda::memory_order_release);
    }

private:
    /// A relaxed load that, unlike `cuda::atomic_ref`'s on the GPU, does not wait for the last one.
    SUMAC_HOST_DEVICE static Word load(Word& piece) {
#ifdef __CUDA_ARCH__
        return *static_cast<volatile Word*>(&piece);
#else
        return MappedWord{piece}.load(cuda::memory_order_relaxed);
#endif
    }
};

}  // namespace sumac::detail
