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

/// An answer also brings a short record, of one word. Loads across the bus take a microsecond each, one after another,
/// so the kernel reads it all with one.
struct alignas(16) Doorbell {
    Word word = answered;  // the address of a transfer; or its `Verdict`, and above that the record's last byte
    Word rest = 0;         // the record's other bytes

    SUMAC_HOST_DEVICE void ring(Word request) {
        rest = 0;
        // Release lets the host read the mailboxes of all earlier kernels, and write what those have read.
        MappedWord{word}.store(request, cuda::memory_order_release);
    }

    /// Waits for the answer, in which each word proves its own freshness. Acquire lets the kernel read longer records.
    SUMAC_HOST_DEVICE Verdict wait(Word& record) {
        Word first = 0;
        Word second = 0;
        while ((first & second) < answered) {
#ifdef __CUDA_ARCH__
            asm volatile("ld.acquire.sys.v2.b64 {%0, %1}, [%2];" : "=l"(first), "=l"(second) : "l"(this) : "memory");
#else
            std::this_thread::yield();
            first = MappedWord{word}.load(cuda::memory_order_acquire);
            second = MappedWord{rest}.load(cuda::memory_order_acquire);
#endif
        }
        record = (first >> verdict_bits << rest_bits) + (second - answered);
        return {first % (Word{1} << verdict_bits)};
    }

    SUMAC_HOST_DEVICE void answer(Verdict verdict, Word record = 0) {
        MappedWord{rest}.store(answered + (record % (Word{1} << rest_bits)), cuda::memory_order_relaxed);
        MappedWord{word}.store(answered + (record >> rest_bits << verdict_bits) + verdict.word,
                               cuda::memory_order_release);
    }

private:
    static constexpr unsigned verdict_bits = 40;
    static constexpr unsigned rest_bits = 56;
};

}  // namespace sumac::detail
