// The limits that control groups, of version 1 or 2, put on this process. A limit on any group
// above its own binds it too. /proc and /sys are looked for under `root`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace tactus::detail {

struct CpuQuota {
    double cores = 0;
    std::uint64_t throttled_periods = 0;
};

struct CgroupMemory {
    std::int64_t limit = 0;
    std::int64_t used = 0;  ///< By all its processes, less the cached files that can be evicted.
};

/// The folders of the process's groups that have the controller, and of all their ancestors.
std::vector<std::filesystem::path> cgroup_folders(std::string_view controller,
                                                  const std::filesystem::path& root = "/");

std::optional<CpuQuota> tightest_cpu_quota(const std::filesystem::path& root = "/");

/// None if that group has no limit.
std::optional<CgroupMemory> cgroup_memory(const std::filesystem::path& folder);

/// The number after `name` in a file of names and numbers, such as memory.stat or /proc/meminfo.
/// With an empty name, the file's first word. None if it is missing, negative or not a number.
std::optional<std::int64_t> kernel_figure(const std::filesystem::path& file,
                                          std::string_view name = {});

}  // namespace tactus::detail
