// Chooses a number of blocks that keeps a GPU full.
#pragma once

#include <algorithm>
#include <cstdint>

namespace sumac::detail {

/// The blocks, up to `most`, for each of `tiles` tiles, so that they fill whole waves of `resident` fairly well.
inline std::int64_t blocks_for_each(std::int64_t tiles, std::int64_t resident, std::int64_t most) {
    std::int64_t waves = 1;
    for (; waves < 4; ++waves) {
        if (waves * resident % tiles * 10 <= waves * resident) break;
    }
    return std::clamp<std::int64_t>(waves * resident / tiles, 1, std::max<std::int64_t>(most, 1));
}

}  // namespace sumac::detail
