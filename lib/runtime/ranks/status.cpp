// Records the first cause for which the ranks are lost.
#include "runtime/ranks/status.hpp"

#include <string_view>
#include <utility>

#include "base/silence.hpp"
#include "runtime/ranks/fingerprint.hpp"

namespace sumac::detail {
namespace {

/// With no memory for a cause, the ranks are lost all the same.
template <class Make>
std::string if_possible(const Make& make) noexcept {
    try {
        return make();
    } catch (...) {
        return "unknown";
    }
}

}  // namespace

void RankStatus::lose(std::string cause) noexcept {
    const std::scoped_lock lock{mutex_};
    if (is_lost()) return;
    cause_ = std::move(cause);
    lost_at_ = Clock::now();
    lost_.store(true, std::memory_order_release);
}

void RankStatus::lose_to_exception() noexcept {
    lose(if_possible([] {
        try {
            throw;
        } catch (const std::exception& error) {
            constexpr std::string_view prefix = "sumac::";
            const std::string_view words = error.what();
            return std::string{words.substr(words.starts_with(prefix) ? prefix.size() : 0)};
        }
    }));
}

void RankStatus::lose_to_silence(std::chrono::duration<double> deadline) noexcept {
    lose(if_possible([&] { return describe_silence(deadline); }));
}

void RankStatus::watch(Alarm* alarm) noexcept {
    const std::scoped_lock lock{mutex_};
    alarm_ = alarm;
}

void RankStatus::check_alarm() noexcept {
    const std::scoped_lock lock{mutex_};
    if (is_lost() || alarm_ == nullptr || MappedWord{alarm_->lost}.load(cuda::memory_order_acquire) == 0) return;
    lose(if_possible([&] { return describe_loss(alarm_->own, alarm_->total); }));
}

std::string RankStatus::cause() {
    check_alarm();
    const std::scoped_lock lock{mutex_};
    return cause_;
}

void RankStatus::note_device_fault(const std::exception_ptr& fault) noexcept {
    const std::scoped_lock lock{mutex_};
    if (has_device_fault()) return;
    device_fault_ = fault;
    has_device_fault_.store(true, std::memory_order_release);
}

}  // namespace sumac::detail
