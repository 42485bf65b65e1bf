// Reading a host's limits, on trees of files that stand in for /proc and /sys, and placing by them.
#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/host/matches/memory_budget.hpp>
#include <tactus/shard/cpus.hpp>

#include "control/failure.hpp"
#include "support/work_folder.hpp"

namespace tactus::detail {
namespace {

constexpr std::int64_t mib = 1 << 20;

TEST(Cgroups, AnAncestorsLimitsBindInVersion2) {
    const WorkFolder root;
    root.write("proc/self/cgroup", "0::/pods/game\n");
    root.write("sys/fs/cgroup/pods/game/cpu.max", "max 100000\n");
    root.write("sys/fs/cgroup/pods/game/memory.max", "max\n");
    root.write("sys/fs/cgroup/pods/cpu.max", "150000 100000\n");
    root.write("sys/fs/cgroup/pods/memory.max", std::to_string(512 * mib));
    root.write("sys/fs/cgroup/pods/memory.current", std::to_string(300 * mib));
    root.write("sys/fs/cgroup/pods/memory.stat", "inactive_file " + std::to_string(200 * mib));
    EXPECT_EQ(usable_cpu_count(root.path()), 1);
    EXPECT_EQ(MemoryBudget(MemoryLimits(0, root.path())).room().bytes, (512 - 100 - 32) * mib);
}

TEST(Cgroups, AContainerOfVersion1SeesOnlyItsOwnPartOfTheTree) {
    const WorkFolder root;
    root.write("proc/self/cgroup", "3:cpu,memory:/docker/a/game\n");
    root.write("proc/self/mountinfo",
               "3 2 0:3 /docker/a /groups rw - cgroup cgroup rw,cpu,memory\n");
    root.write("groups/game/cpu.cfs_quota_us", "100000\n");
    root.write("groups/game/cpu.cfs_period_us", "100000\n");
    root.write("groups/game/memory.limit_in_bytes", "9223372036854771712\n");
    root.write("groups/memory.limit_in_bytes", std::to_string(256 * mib));
    EXPECT_EQ(usable_cpu_count(root.path()), 1);
    EXPECT_EQ(MemoryBudget(MemoryLimits(0, root.path())).room().limit.bytes, 256 * mib);
}

TEST(MemoryBudget, CountsWhatIsNotYetTouchedAndReusesWhatTheAllocatorKeeps) {
    MemoryLimit limit{MemoryLimit::Kind::cgroup, 532 * mib, 100 * mib};
    MemoryBudget budget([&] { return std::vector{limit}; });
    EXPECT_EQ(budget.room().bytes, 400 * mib);
    std::shared_ptr<void> charge = budget.charge({1}, 300 * mib, 0);
    EXPECT_EQ(budget.room().bytes, 100 * mib);
    limit.used_here = 450 * mib;
    EXPECT_EQ(budget.room().bytes, 50 * mib);
    charge.reset();
    EXPECT_EQ(budget.room().bytes, 350 * mib);
}

TEST(PlacementByMemory, CountsEachMatchAgainstTheRoomInTheLease) {
    HostLease host{.id = "a",
                   .addresses = {Address{}},
                   .maps = {{.name = "realm", .match_bytes = 40 * mib}},
                   .max_matches = 100};
    EXPECT_FALSE(HostLease::from_text(host.to_text()).value().memory);
    host.memory = {.limit = 500 * mib, .room = 50 * mib};
    std::vector hosts{HostLease::from_text(host.to_text()).value()};
    EXPECT_NE(place(hosts, {.map = "realm"}), nullptr);
    EXPECT_EQ(place(hosts, {.map = "realm"}), nullptr);
    EXPECT_TRUE(mentions(explain_refusal(hosts, {.map = "realm"}), "1 out of memory"));
}

}  // namespace
}  // namespace tactus::detail
