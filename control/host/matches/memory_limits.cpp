#include <algorithm>
#include <array>

#include <sys/resource.h>

#include <tactus/control/host/matches/memory_limits.hpp>
#include <tactus/shard/cgroups.hpp>

namespace tactus::detail {

std::string_view MemoryLimit::name() const {
    constexpr std::array<std::string_view, 5> names{
        "its address-space limit (ulimit -v)", "its data limit (ulimit -d)",
        "its control group's memory limit", "the machine's memory",
        "its configured limit (memory.limit_mib)"};
    return names[static_cast<std::size_t>(kind)];
}

MemoryLimits::MemoryLimits(std::int64_t configured_bytes, std::filesystem::path root)
    : configured_bytes_(configured_bytes),
      root_(std::move(root)),
      cgroups_(cgroup_folders("memory", root_)) {}

std::vector<MemoryLimit> MemoryLimits::operator()() const {
    using LimitKind = MemoryLimit::Kind;
    const auto from_kib = [&](const char* file, std::string_view name) {
        return kernel_figure(root_ / file, name).value_or(0) * 1024;
    };
    const auto own = [&](std::string_view name) { return from_kib("proc/self/status", name); };
    std::vector<MemoryLimit> limits;
    if (rlimit space{}; ::getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur < INT64_MAX) {
        limits.push_back(
            {LimitKind::address_space, static_cast<std::int64_t>(space.rlim_cur), own("VmSize:")});
    }
    if (rlimit data{}; ::getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur < INT64_MAX) {
        limits.push_back(
            {LimitKind::data, static_cast<std::int64_t>(data.rlim_cur), own("VmData:")});
    }

    const std::int64_t resident = own("RssAnon:");
    const auto add_shared = [&](LimitKind kind, std::int64_t bytes, std::int64_t used) {
        limits.push_back({kind, bytes, resident, std::max<std::int64_t>(used - resident, 0)});
    };
    for (const std::filesystem::path& folder : cgroups_) {
        if (const std::optional<CgroupMemory> group = cgroup_memory(folder)) {
            add_shared(LimitKind::cgroup, group->limit, group->used);
        }
    }
    if (const std::int64_t total = from_kib("proc/meminfo", "MemTotal:"); total > 0) {
        add_shared(LimitKind::machine, total, total - from_kib("proc/meminfo", "MemAvailable:"));
    }
    if (configured_bytes_ > 0) {
        limits.push_back({LimitKind::configured, configured_bytes_, own("VmRSS:")});
    }
    return limits;
}

}  // namespace tactus::detail
