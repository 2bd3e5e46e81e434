// How much host memory a process can still take. Linux grants more than that, and kills the process that touches it.
#pragma once

#include <cstdint>
#include <filesystem>

namespace program {

/// The least that the machine, or a control group of this process, has left, in bytes. `root` holds proc and sys.
std::int64_t available_memory(const std::filesystem::path& root);

}  // namespace program
