// Reads the limits on memory from Linux's files. Batch systems and containers set theirs through control groups.
#include "common/host_memory.hpp"

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>

namespace program {
namespace {

namespace fs = std::filesystem;

/// The number after the word `key`, or else the first word, if that is a number.
std::optional<std::int64_t> number_in(const fs::path& path, const std::string& key = "") {
    std::ifstream file{path};
    for (std::string word; word != key && file >> word;) {
    }
    std::int64_t number = 0;
    return file >> number ? std::optional{number} : std::nullopt;
}

/// The names that one version of control groups uses.
struct Hierarchy {
    const char* controller;
    const char* mount;
    const char* limit;
    const char* usage;
    const char* cached;  // within the usage, and given up on demand
};

constexpr Hierarchy hierarchies[] = {
    {"::/", "sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"},
    {":memory:/", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"}};

/// The least that `group` and those above it have left.
std::int64_t left_in(const fs::path& root, const Hierarchy& names, fs::path group) {
    for (std::int64_t least = INT64_MAX;; group = group.parent_path()) {
        const fs::path folder = root / names.mount / group;
        const std::int64_t used =
            number_in(folder / names.usage).value_or(0) - number_in(folder / "memory.stat", names.cached).value_or(0);
        if (const auto limit = number_in(folder / names.limit))
            least = std::min(least, *limit - std::max<std::int64_t>(used, 0));
        if (group.empty()) return least;
    }
}

}  // namespace

std::int64_t available_memory(const fs::path& root) {
    const auto kibibytes = number_in(root / "proc/meminfo", "MemAvailable:");
    std::int64_t least = kibibytes ? *kibibytes * 1024 : INT64_MAX;
    std::ifstream groups{root / "proc/self/cgroup"};
    for (std::string line; std::getline(groups, line);) {
        for (const Hierarchy& names : hierarchies) {
            const std::size_t at = line.find(names.controller);
            if (at == std::string::npos) continue;
            least = std::min(least, left_in(root, names, fs::path{line.substr(line.find('/', at))}.relative_path()));
        }
    }
    return std::max<std::int64_t>(least, 0);
}

}  // namespace program
