#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

#include <tactus/shard/cgroups.hpp>

namespace tactus::detail {
namespace {

/// Version 1 says "no limit" with a number just under 2^63.
constexpr std::int64_t no_memory_limit = std::int64_t{1} << 62;

bool lists_controller(const std::string& list, std::string_view controller) {
    return ("," + list + ",").find("," + std::string(controller) + ",") != std::string::npos;
}

struct CgroupPlace {
    std::filesystem::path mount;
    std::filesystem::path below;  ///< From there down to the process's group.
};

/// `controllers` is empty for version 2. A container may have only its own part of the tree
/// mounted.
CgroupPlace find_cgroup(const std::filesystem::path& root, const std::string& controllers,
                        std::string_view controller, const std::filesystem::path& group) {
    std::ifstream mounts(root / "proc/self/mountinfo");
    for (std::string line; std::getline(mounts, line);) {
        std::string skipped;
        std::string top;
        std::string mount;
        std::string type;
        std::string options;
        std::istringstream(line) >> skipped >> skipped >> skipped >> top >> mount;
        std::istringstream(line.substr(std::min(line.find(" - "), line.size()))) >> skipped >>
            type >> skipped >> options;
        const bool is_ours = controllers.empty()
                                 ? type == "cgroup2"
                                 : type == "cgroup" && lists_controller(options, controller);
        const std::filesystem::path below = group.lexically_relative(top);
        if (is_ours && !below.empty() && *below.begin() != "..") {
            return {root / std::filesystem::path(mount).relative_path(), below};
        }
    }
    return {root / "sys/fs/cgroup" / controllers, group.relative_path()};
}

std::optional<CpuQuota> cpu_quota_in(const std::filesystem::path& folder) {
    // Without a quota, version 1 has -1 and version 2 "max", which does not read as a number.
    std::int64_t quota = kernel_figure(folder / "cpu.cfs_quota_us").value_or(0);
    std::int64_t period = kernel_figure(folder / "cpu.cfs_period_us").value_or(0);
    std::ifstream(folder / "cpu.max") >> quota >> period;
    if (quota <= 0 || period <= 0) {
        return {};
    }
    const std::int64_t throttled = kernel_figure(folder / "cpu.stat", "nr_throttled").value_or(0);
    return CpuQuota{static_cast<double>(quota) / static_cast<double>(period),
                    static_cast<std::uint64_t>(throttled)};
}

}  // namespace

std::optional<std::int64_t> kernel_figure(const std::filesystem::path& file,
                                          std::string_view name) {
    std::ifstream words(file);
    for (std::string word; word != name && words >> word;) {
    }
    std::int64_t figure = 0;
    return words >> figure && figure >= 0 ? std::optional(figure) : std::nullopt;
}

std::vector<std::filesystem::path> cgroup_folders(std::string_view controller,
                                                  const std::filesystem::path& root) {
    std::vector<std::filesystem::path> folders;
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                             std::getline(groups, controllers, ':') &&
                                             std::getline(groups, group);) {
        if (!controllers.empty() && !lists_controller(controllers, controller)) {
            continue;
        }
        const CgroupPlace place = find_cgroup(root, controllers, controller, group);
        folders.push_back(place.mount);
        for (const std::filesystem::path& part : place.below) {
            if (part != ".") {
                folders.push_back(folders.back() / part);
            }
        }
    }
    return folders;
}

std::optional<CpuQuota> tightest_cpu_quota(const std::filesystem::path& root) {
    std::optional<CpuQuota> tightest;
    for (const std::filesystem::path& folder : cgroup_folders("cpu", root)) {
        const std::optional<CpuQuota> quota = cpu_quota_in(folder);
        if (quota && (!tightest || quota->cores < tightest->cores)) {
            tightest = quota;
        }
    }
    return tightest;
}

std::optional<CgroupMemory> cgroup_memory(const std::filesystem::path& folder) {
    // Past memory.high the kernel stalls the process, which no match survives either.
    std::int64_t limit = no_memory_limit;
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
        limit = std::min(limit, kernel_figure(folder / file).value_or(limit));
    }
    if (limit == no_memory_limit) {
        return {};
    }
    const std::optional<std::int64_t> old_usage = kernel_figure(folder / "memory.usage_in_bytes");
    std::int64_t used =
        old_usage ? *old_usage : kernel_figure(folder / "memory.current").value_or(0);
    const std::string prefix = old_usage ? "total_" : "";
    for (const char* cache : {"active_file", "inactive_file"}) {
        used -= kernel_figure(folder / "memory.stat", prefix + cache).value_or(0);
    }
    return CgroupMemory{limit, std::max<std::int64_t>(used, 0)};
}

}  // namespace tactus::detail
