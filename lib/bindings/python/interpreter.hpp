// What the binding needs of the Python process: its global lock, and whether it has forked.
#pragma once

#include <exception>

#include <nanobind/nanobind.h>
#include <pthread.h>
#include <unistd.h>

namespace sumac::python {

namespace nb = nanobind;

/// Runs `body` with the GIL released.
template <class Body>
void without_gil(const Body& body) {
    PyThreadState* const thread = PyEval_SaveThread();
    std::exception_ptr failure;
    try {
        body();
    } catch (...) {
        failure = std::current_exception();
    }
    try {
        PyEval_RestoreThread(thread);
    } catch (...) {
        // At exit, Python before 3.14 ends a daemon thread by unwinding its stack, which C++ would turn into an abort.
        for (;;) pause();
    }
    if (failure) std::rethrow_exception(failure);
}

/// A number that is higher in a forked child than in its parent.
inline int fork_depth() {
    static int depth = 0;
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++depth; });
    return depth;
}

}  // namespace sumac::python
