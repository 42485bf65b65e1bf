// What the doctor reads from a machine's files, and what it makes of a machine.
#include <linux/capability.h>

#include <tactus/app/doctor/findings.hpp>

#include "cli/child.hpp"
#include "control/failure.hpp"

namespace tactus::detail::doctor {
namespace {

TEST(DoctorReading, FindsTheTightestQuotaInEitherKindOfControlGroup) {
    const WorkFolder root;
    root.write("proc/self/cgroup", "4:cpuset:/\n3:cpu,cpuacct:/game\n0::/pods/game\n");
    root.write("sys/fs/cgroup/pods/game/cpu.max", "max 100000\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/game/cpu.cfs_quota_us", "-1\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/game/cpu.cfs_period_us", "100000\n");
    EXPECT_FALSE(Machine::read_files(root.path()).quota);

    root.write("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
    root.write("sys/fs/cgroup/pods/cpu.stat", "nr_periods 90\nnr_throttled 7\n");
    const CpuQuota quota = Machine::read_files(root.path()).quota.value();
    EXPECT_EQ(quota.cores, 2.5);
    EXPECT_EQ(quota.throttled_periods, 7U);

    root.write("sys/fs/cgroup/cpu,cpuacct/game/cpu.cfs_quota_us", "50000\n");
    EXPECT_EQ(Machine::read_files(root.path()).quota.value().cores, 0.5);
}

TEST(DoctorReading, FindsHugepagesAndNetworkCards) {
    const WorkFolder root;
    root.write("sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages", "10\n");
    root.write("sys/kernel/mm/hugepages/hugepages-1048576kB/free_hugepages", "1\n");
    root.write("sys/devices/system/node/node1/hugepages/hugepages-2048kB/free_hugepages", "3\n");
    root.write("sys/bus/pci/devices/0000:00:17.0/class", "0x010601\n");
    const std::string card = "sys/bus/pci/devices/0000:3b:00.0/";
    root.write(card + "class", "0x020000\n");
    root.write(card + "numa_node", "1\n");
    root.write(card + "net/ens1/mtu", "1500\n");
    root.write("dev/vfio/42", "");
    std::filesystem::create_symlink("../drivers/ice", root.path() / card / "driver");
    std::filesystem::create_symlink("../iommu_groups/42", root.path() / card / "iommu_group");

    const Machine machine = Machine::read_files(root.path());
    EXPECT_EQ(machine.free_hugepage_bytes, 1044U << 20);
    EXPECT_EQ(machine.free_hugepage_bytes_by_node.at(1), 6U << 20);
    ASSERT_EQ(machine.cards.size(), 1U);
    EXPECT_EQ(machine.cards[0].driver, "ice");
    EXPECT_EQ(machine.cards[0].interface, "ens1");
    EXPECT_EQ(machine.cards[0].node, 1);
    EXPECT_TRUE(machine.cards[0].may_open_group);
}

TEST(DoctorReading, FindsWhatNvidiasAndIntelsCardsNeed) {
    const WorkFolder root;
    const std::string card = "sys/bus/pci/devices/0000:3b:00.0/";
    root.write(card + "class", "0x020000\n");
    root.write(card + "vendor", "0x15b3\n");
    root.write(card + "device", "0x101d\n");
    root.write(card + "infiniband_verbs/uverbs1/dev", "231:193\n");
    root.write("dev/infiniband/uverbs0", "");
    root.write("proc/self/status", "CapPrm:\t0000000000000000\nCapEff:\t0000000000002000\n");
    root.write("proc/self/uid_map", "0 0 1\n");
    root.write("lib/firmware/intel/ice/ddp/ice.pkg.xz", "");
    root.write("lib/firmware/intel/ice/ddp/ice-1.3.30.0.pkg", "");
    Machine machine = Machine::read_files(root.path());
    EXPECT_EQ(machine.cards.at(0).vendor, 0x15b3U);
    EXPECT_EQ(machine.cards.at(0).model, 0x101dU);
    EXPECT_FALSE(machine.cards.at(0).may_open_verbs);
    EXPECT_FALSE(machine.has_capability(CAP_NET_RAW));
    EXPECT_FALSE(machine.has_ice_package);

    root.write("dev/infiniband/uverbs1", "");
    root.write("proc/self/uid_map", "0 0 4294967295\n");
    root.write("lib/firmware/updates/intel/ice/ddp/ice.pkg", "");
    machine = Machine::read_files(root.path());
    EXPECT_TRUE(machine.cards.at(0).may_open_verbs);
    EXPECT_TRUE(machine.has_capability(CAP_NET_RAW));
    EXPECT_FALSE(machine.has_capability(CAP_NET_ADMIN));
    EXPECT_TRUE(machine.has_ice_package);
}

class Doctor : public testing::Test {
protected:
    void use_dpdk() {
        settings.transport.backend = Backend::dpdk;
        settings.transport.dpdk.nic.device = "3B:00.0,some=argument";
    }

    std::vector<Finding> complaints() const {
        std::vector<Finding> all = judge_system(machine, settings);
        std::ranges::copy(judge_dpdk(machine, settings), std::back_inserter(all));
        std::erase_if(all, [](const Finding& finding) { return finding.verdict == Verdict::ok; });
        return all;
    }

    void expect(const std::string& check, Verdict verdict, const std::string& fix) const {
        const std::vector<Finding> all = complaints();
        const auto found = std::ranges::find(all, check, &Finding::check);
        ASSERT_TRUE(found != all.end()) << check;
        EXPECT_EQ(found->verdict, verdict) << found->detail;
        EXPECT_TRUE(mentions(found->fix, fix));
    }

    Machine machine{.free_hugepage_bytes = 1 << 30,
                    .cards = {{"0000:3b:00.0", "vfio-pci", "", "42", true, 1}},
                    .cores = 8,
                    .has_aes = true,
                    .has_ipv6 = true,
                    .receive_buffer_bytes = 4 << 20,
                    .send_buffer_bytes = 4 << 20};
    ShardPoolSettings settings{.shards = 4};
};

TEST_F(Doctor, FindsNothingAmissOnASoundMachine) {
    use_dpdk();
    EXPECT_TRUE(complaints().empty());
    machine.cards.clear();
    machine.free_hugepage_bytes = 0;
    machine.locked_memory_bytes = 0;
    settings.transport.dpdk.nic.device = "net_memif0";
    EXPECT_TRUE(complaints().empty());
}

TEST_F(Doctor, WeighsAMissingKernelFeatureByWhetherItIsNeeded) {
    machine.uring_refusal = machine.steering_refusal = "permission denied";
    machine.has_ipv6 = false;
    expect("io_uring", Verdict::warning, "seccomp");
    expect("steering", Verdict::failure, "shards.steer = false");
    expect("ipv6", Verdict::note, "ipv6.disable");
    settings.transport.backend = Backend::uring;
    settings.udp = {};
    settings.steer = false;
    expect("io_uring", Verdict::failure, "seccomp");
    expect("steering", Verdict::note, "");
    expect("ipv6", Verdict::failure, "");
}

TEST_F(Doctor, GivesTheFixForEachLimit) {
    machine.receive_buffer_bytes = 212'992;
    machine.quota = {2, 0};
    machine.cores = 3;
    machine.governor = "powersave";
    machine.has_aes = false;
    expect("socket_buffers", Verdict::warning, "net.core.rmem_max=4194304");
    expect("cpu_quota", Verdict::warning, "raise it to 5");
    expect("cores", Verdict::warning, "--shards 3");
    expect("cpu_governor", Verdict::warning, "performance");
    expect("aes", Verdict::warning, "pclmulqdq");
    machine.quota = {8, 1};
    expect("cpu_quota", Verdict::warning, "raise it to 9");
}

TEST_F(Doctor, SaysWhenShardsAreNotPinnedBecauseTheCoresMayBeShared) {
    use_dpdk();
    machine.quota = {8, 0};
    EXPECT_TRUE(complaints().empty());
    machine.quota = {7.5, 0};
    expect("pinning", Verdict::note, "shards.cpus");
    machine.quota.reset();
    machine.cores = 9;
    expect("pinning", Verdict::note, "static CPU manager");
    machine.quota = {5, 0};
    settings.cpus = {4, 5, 6, 7};
    EXPECT_TRUE(complaints().empty());
}

TEST_F(Doctor, JudgesLockedMemoryByWhatTheShardsWillLock) {
    machine.locked_memory_bytes = 8 << 20;
    settings.shards = 13;
    expect("locked_memory", Verdict::warning, "LimitMEMLOCK");
    settings.transport.zero_copy = ZeroCopy::on;
    expect("locked_memory", Verdict::failure, "LimitMEMLOCK");
    settings.shards = 12;
    EXPECT_EQ(std::ranges::count(complaints(), "locked_memory", &Finding::check), 0);
    use_dpdk();
    expect("locked_memory", Verdict::failure, "LimitMEMLOCK");
}

TEST_F(Doctor, WantsHugepagesOnTheCardsOwnNodeAndOnlyForDpdk) {
    machine.free_hugepage_bytes_by_node = {{0, 1 << 30}, {1, 80 << 20}};
    machine.dpdk_refusal = "it is not installed. Run this";
    expect("dpdk_module", Verdict::note, "Run this");
    use_dpdk();
    expect("dpdk_module", Verdict::failure, "Run this");
    expect("hugepages", Verdict::failure,
           "add 100 to the number in /sys/devices/system/node/node1/");
}

TEST_F(Doctor, LeadsThroughSettingUpAnNvidiaCard) {
    use_dpdk();
    Card& card = machine.cards[0];
    card.vendor = 0x15b3;
    expect("nic", Verdict::failure, "--bind mlx5_core 0000:3b:00.0");
    card.driver = "mlx5_core";
    expect("nic", Verdict::failure, "ib_uverbs mlx5_ib");
    card.may_open_verbs = true;
    machine.capabilities = 1 << CAP_NET_RAW;
    expect("nic", Verdict::failure, "mlx5.conf");
    machine.capabilities |= 1 << CAP_NET_ADMIN;
    EXPECT_TRUE(complaints().empty());
}

TEST_F(Doctor, WantsTheDdpPackageOnlyForACardThatLoadsIt) {
    use_dpdk();
    machine.cards[0].vendor = 0x8086;
    machine.cards[0].model = 0x1572;  // X710.
    EXPECT_TRUE(complaints().empty());
    machine.cards[0].model = 0x159b;  // E810.
    expect("nic_firmware", Verdict::failure, "ddp/ice.pkg");
    settings.transport.dpdk.nic.device += ",safe-mode-support=1";
    expect("nic_firmware", Verdict::warning, "ddp/ice.pkg");
    machine.has_ice_package = true;
    EXPECT_TRUE(complaints().empty());
}

TEST_F(Doctor, LeadsThroughBindingACard) {
    use_dpdk();
    Card& card = machine.cards[0] = {"0000:3b:00.0", "ice", "ens1"};
    expect("nic", Verdict::failure, "intel_iommu=on");
    card.iommu_group = "42";
    expect("nic", Verdict::failure, "ens1 down && dpdk-devbind.py --bind vfio-pci 0000:3b:00.0");
    card.driver = "vfio-pci";
    expect("nic", Verdict::failure, "chown /dev/vfio/42");
    card.address = "0000:3b:00.1";
    expect("nic", Verdict::failure, "dpdk.device");
}

}  // namespace
}  // namespace tactus::detail::doctor
