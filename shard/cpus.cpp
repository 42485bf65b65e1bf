#include <algorithm>
#include <stdexcept>
#include <string>

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <tactus/shard/cpus.hpp>

namespace tactus::detail {

std::vector<int> allowed_cpus() {
    cpu_set_t set;
    std::vector<int> cpus;
    if (sched_getaffinity(0, sizeof set, &set) == 0) {
        for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
            if (CPU_ISSET(cpu, &set)) {
                cpus.push_back(cpu);
            }
        }
    }
    return cpus;
}

int usable_cpu_count(const std::filesystem::path& root) {
    auto count = static_cast<long>(allowed_cpus().size());
    if (const std::optional<CpuQuota> quota = tightest_cpu_quota(root)) {
        count = std::min(count, static_cast<long>(quota->cores));
    }
    return static_cast<int>(std::max(count, 1L));
}

std::string why_cores_are_shared(int allowed, int shards, const std::optional<CpuQuota>& quota) {
    const std::string cores = " the " + std::to_string(allowed) + " cores that it may run on";
    // A container that has cores of its own is allowed only those, and any quota covers them.
    if (quota && quota->cores < allowed) {
        return "the process's CPU quota is less than" + cores;
    }
    // So it is in a container that has a CPU request and no limit.
    if (2 * shards < allowed) {
        return "the process's shards need under half of" + cores;
    }
    return {};
}

void pin_this_thread(int cpu) {
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (sched_setaffinity(0, sizeof set, &set) != 0) {
        throw std::runtime_error("cannot pin a shard to CPU " + std::to_string(cpu) +
                                 "; correct shards.cpus, or set shards.pin = false");
    }
}

void favour_this_thread() {
    // Each other thread still gets 3% of a core that the shard fills, so leases are renewed.
    constexpr int niceness = -15;
    setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), niceness);
}

void make_this_thread_realtime() {
    // The lowest, so that the kernel's own real-time threads still go first.
    const sched_param lowest{.sched_priority = 1};
    if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &lowest) != 0) {
        throw std::runtime_error(
            "cannot schedule a shard in real time; give the process CAP_SYS_NICE or "
            "`ulimit -r 1`, or set shards.realtime = false");
    }
}

}  // namespace tactus::detail
