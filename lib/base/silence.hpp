// Decides when a rank that has not answered is silent.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <thread>

#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::detail {

enum class Answer : std::uint8_t { given, awaited, overdue };

/// `test` makes progress, and returns whether the other ranks have answered.
template <class Test>
Answer test_for_answer(const Test& test, std::chrono::steady_clock::time_point asked_at,
                       std::chrono::duration<double> deadline) {
    if (test()) return Answer::given;
    const auto now = std::chrono::steady_clock::now();
    if (now - asked_at <= deadline) return Answer::awaited;
    // It may be this rank that was away, and a transport can need many tests to take in what came meanwhile.
    const auto grace = std::min(deadline / 4, std::chrono::duration<double>{1});
    for (bool is_last = false; !is_last; std::this_thread::yield()) {
        is_last = std::chrono::steady_clock::now() - now > grace;
        if (test()) return Answer::given;
    }
    return Answer::overdue;
}

inline std::string describe_silence(std::chrono::duration<double> deadline) {
    return text("some rank has been silent for ", deadline.count(), " s, which is the deadline");
}

/// For a step in the making of a reducer. If `test` throws or is overdue, it calls `give_up` and throws.
template <class Test, class GiveUp>
void wait_for_ranks(std::chrono::duration<double> deadline, const Test& test, const GiveUp& give_up) {
    const auto asked_at = std::chrono::steady_clock::now();
    try {
        for (;; std::this_thread::yield()) {
            const Answer answer = test_for_answer(test, asked_at, deadline);
            if (answer == Answer::given) return;
            if (answer == Answer::overdue) throw RankError{"Reducer", describe_silence(deadline)};
        }
    } catch (...) {
        give_up();
        throw;
    }
}

}  // namespace sumac::detail
