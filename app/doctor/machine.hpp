// What `tactus doctor` finds out about a host. Looking is kept apart from judging, so that every
// verdict can be tested on any machine.
#pragma once

#include <filesystem>
#include <map>

#include <tactus/shard/cgroups.hpp>
#include <tactus/shard/shard_pool.hpp>

namespace tactus::detail::doctor {

struct Card {
    std::string address;  ///< As "0000:3b:00.0".
    std::string driver;   ///< Empty: none is bound.
    std::string interface;
    std::string iommu_group;      ///< Empty: there is no IOMMU.
    bool may_open_group = false;  ///< This user may open the group's file in /dev/vfio.
    int node = -1;                ///< -1: the host has no NUMA nodes to speak of.
    std::uint64_t vendor = 0;     ///< Its PCI ids.
    std::uint64_t model = 0;
    bool may_open_verbs = false;  ///< This user may open its file in /dev/infiniband.
};

struct Machine {
    // Read from /proc, /sys and /dev.
    std::string kernel;
    std::optional<CpuQuota> quota;  ///< The tightest of those on this process's control groups.
    std::string governor;           ///< Empty where the CPUs' speed is not ours to set.
    std::uint64_t free_hugepage_bytes = 0;
    std::map<int, std::uint64_t> free_hugepage_bytes_by_node;
    std::vector<Card> cards;
    bool has_ice_package = false;    ///< The DDP package, where DPDK's driver looks for it.
    std::uint64_t capabilities = 0;  ///< This process's, a bit for each. None in a user namespace.

    // Found by trying each feature. A refusal is the error's text, and is empty if it worked.
    int cores = 1;
    bool has_aes = false;
    std::string uring_refusal;
    std::string steering_refusal;
    bool has_ipv6 = false;
    int receive_buffer_bytes = 0;
    int send_buffer_bytes = 0;
    std::optional<std::uint64_t> locked_memory_bytes;  ///< None: no limit applies.
    std::string dpdk_module;
    std::string dpdk_refusal;

    bool has_capability(int number) const { return (capabilities >> number & 1) != 0; }

    /// Changes nothing, sends nothing and takes no card, so it is safe beside a running server.
    static Machine examine();

    /// Only the part that comes from /proc, /sys and /dev, which are looked for under `root`.
    static Machine read_files(const std::filesystem::path& root);
};

}  // namespace tactus::detail::doctor
