// Replaces the global `operator new` with one that counts.
#include "support/allocations.hpp"

#include <cstdlib>
#include <new>

namespace {
thread_local long count = 0;
}

long allocations() {
    return count;
}

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    ++count;
    return std::malloc(bytes == 0 ? 1 : bytes);
}

void* operator new(std::size_t bytes) {
    if (void* const memory = operator new(bytes, std::nothrow)) return memory;
    throw std::bad_alloc{};
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
    std::free(memory);
}
