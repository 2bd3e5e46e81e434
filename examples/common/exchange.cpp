// The exchange of host memory, which MPI carries as it lies.
#include "common/exchange.hpp"

namespace program {
namespace {

/// MPI moves a long message only within its own calls, so an earlier start would hide nothing.
class HostExchange final : public Exchange {
public:
    explicit HostExchange(Ranks& ranks) : ranks_{&ranks} {}

    void start(std::span<const Shift> shifts) override { shifts_ = shifts; }
    void finish() override { ranks_->exchange(shifts_); }

private:
    Ranks* ranks_;
    std::span<const Shift> shifts_;
};

}  // namespace

std::unique_ptr<Exchange> make_exchange(sumac::Cpu /*backend*/, Ranks& ranks) {
    return std::make_unique<HostExchange>(ranks);
}

}  // namespace program
