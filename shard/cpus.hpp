// Which cores this process may use, and tying a thread to one.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <tactus/shard/cgroups.hpp>

namespace tactus::detail {

/// Those in the affinity mask.
std::vector<int> allowed_cpus();

/// As many as are allowed, or fewer if a control group's CPU quota is smaller. At least one. /proc
/// and /sys are looked for under `root`.
int usable_cpu_count(const std::filesystem::path& root = "/");

/// Why the allowed cores cannot be taken for this host's own, or empty if they can. Hosts that
/// share cores would all pin their shards to the first few.
std::string why_cores_are_shared(int allowed, int shards, const std::optional<CpuQuota>& quota);

/// Throws std::runtime_error if the core cannot be had.
void pin_this_thread(int cpu);

/// Puts the thread ahead of others on its core, such as the one that writes history. It does
/// nothing without CAP_SYS_NICE or a limit that allows it.
void favour_this_thread();

/// Lets no ordinary thread run on the core while this one can. Throws std::runtime_error if that
/// is not allowed.
void make_this_thread_realtime();

}  // namespace tactus::detail
