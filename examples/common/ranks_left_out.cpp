// Stands in for MPI in a build without it.
#include <stdexcept>

#include "common/ranks.hpp"

namespace program {

int run_on_ranks(const char* name, const std::function<void(Ranks&)>& body,
                 std::chrono::seconds /*deadline*/) noexcept {
    return run(name, [&] {
        if (is_launched()) throw std::runtime_error{"this build has no MPI, so it cannot run on ranks"};
        body(Ranks::alone());
    });
}

}  // namespace program
