// What the fuzzer's target and its seeds agree on.
#pragma once

#include <string_view>

/// In an input, this separates the two files of a partfile set.
inline constexpr std::string_view next_volume = "NEXT_VOLUME";
