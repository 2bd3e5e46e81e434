// Whether a reducer's ranks are lost, and why. Its threads and its futures share this.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <string>

#include <sumac/detail/runtime/agreement.hpp>

#include "runtime/shared_state.hpp"

namespace sumac::detail {

/// Any thread may call any member.
class RankStatus {
public:
    [[nodiscard]] bool is_lost() const { return lost_.load(std::memory_order_acquire); }
    [[nodiscard]] bool is_lost_for(Clock::duration time) const { return is_lost() && Clock::now() - lost_at_ >= time; }

    /// Only the first cause counts.
    void lose(std::string cause) noexcept;

    /// The same for the exception that is being handled.
    void lose_to_exception() noexcept;

    void lose_to_silence(std::chrono::duration<double> deadline) noexcept;

    /// Names the memory in which a kernel may find the ranks lost, or null once that is gone.
    void watch(Alarm* alarm) noexcept;

    void check_alarm() noexcept;

    [[nodiscard]] std::string cause();

    /// This rank can queue nothing more on its GPU, so the exchange must tell the others.
    void note_device_fault(const std::exception_ptr& fault) noexcept;

    [[nodiscard]] bool has_device_fault() const { return has_device_fault_.load(std::memory_order_acquire); }
    [[nodiscard]] const std::exception_ptr& device_fault() const { return device_fault_; }

private:
    std::recursive_mutex mutex_;
    std::atomic<bool> lost_ = false;  // which publishes the next two
    Clock::time_point lost_at_;
    std::string cause_;
    std::atomic<bool> has_device_fault_ = false;  // which publishes the next
    std::exception_ptr device_fault_;
    Alarm* alarm_ = nullptr;
};

}  // namespace sumac::detail
