#include <fmt/format.h>
#include <linux/capability.h>

#include <tactus/app/doctor/findings.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail::doctor {
namespace {

constexpr std::uint64_t hugepage_bytes = 2 << 20;

Verdict failure_under_dpdk(const ShardPoolSettings& settings) {
    return settings.transport.backend == Backend::dpdk ? Verdict::failure : Verdict::note;
}

/// A PCI address may leave out its domain.
const Card* named_card(const Machine& machine, const NicOptions& nic) {
    const std::string name = lower_case(nic.name());
    const auto found = std::ranges::find_if(machine.cards, [&](const Card& card) {
        return card.address == name || card.address == "0000:" + name;
    });
    return found == machine.cards.end() ? nullptr : &*found;
}

std::string describe(const Card& card) {
    return fmt::format("{} ({}{})", card.address,
                       card.interface.empty() ? "" : card.interface + ", ",
                       card.driver.empty() ? "no driver" : card.driver);
}

std::string list_cards(const Machine& machine) {
    std::string list;
    for (const Card& card : machine.cards) {
        list += (list.empty() ? "this host has " : ", ") + describe(card);
    }
    return list.empty() ? "this host has no PCI network card" : list;
}

Finding judge_module(const Machine& machine, const ShardPoolSettings& settings) {
    if (machine.dpdk_refusal.empty()) {
        return {"dpdk_module", Verdict::ok, machine.dpdk_module};
    }
    // The refusal is a cause, then a sentence of advice.
    const std::string& refusal = machine.dpdk_refusal;
    const std::size_t stop = refusal.find(". ");
    return {"dpdk_module", failure_under_dpdk(settings), refusal.substr(0, stop),
            stop == std::string::npos ? refusal : refusal.substr(stop + 2)};
}

Finding judge_hugepages(const Machine& machine, const ShardPoolSettings& settings) {
    const NicOptions& nic = settings.transport.dpdk.nic;
    if (!nic.uses_hugepages()) {
        return {"hugepages", Verdict::ok, "these settings run DPDK without them"};
    }
    // Buffers must come from the card's own node.
    const Card* card = named_card(machine, nic);
    const auto& by_node = machine.free_hugepage_bytes_by_node;
    const bool on_node = card != nullptr && by_node.contains(card->node);
    const std::uint64_t free = on_node ? by_node.at(card->node) : machine.free_hugepage_bytes;
    const std::uint64_t needed = nic.memory_bytes(settings.shards);
    const std::string detail = fmt::format(
        "{} free{}, and DPDK needs {} for {} shard(s)", size_text(free),
        on_node ? fmt::format(" on node {}", card->node) : "", size_text(needed), settings.shards);
    if (free >= needed) {
        return {"hugepages", Verdict::ok, detail};
    }
    const std::string folder =
        on_node ? fmt::format("/sys/devices/system/node/node{}", card->node) : "/sys/kernel/mm";
    return {"hugepages", failure_under_dpdk(settings), detail,
            fmt::format("add {} to the number in {}/hugepages/hugepages-2048kB/nr_hugepages",
                        (needed - free + hugepage_bytes - 1) / hugepage_bytes, folder)};
}

/// DPDK drives NVIDIA's cards through their own drivers.
bool keeps_its_driver(const Card& card) {
    constexpr std::uint64_t mellanox = 0x15b3;
    return card.vendor == mellanox;
}

/// Intel's 800 series. Once a card is bound to vfio-pci, only its ids tell.
bool needs_ice_package(const Card& card) {
    constexpr std::uint64_t intel = 0x8086;
    constexpr std::array<std::pair<std::uint64_t, std::uint64_t>, 8> models{{{0x124c, 0x124f},
                                                                             {0x12d1, 0x12de},
                                                                             {0x151d, 0x151d},
                                                                             {0x1591, 0x1593},
                                                                             {0x1599, 0x159b},
                                                                             {0x1888, 0x1888},
                                                                             {0x188a, 0x189a},
                                                                             {0x579c, 0x579f}}};
    return card.vendor == intel && std::ranges::any_of(models, [&](const auto& range) {
               return card.model >= range.first && card.model <= range.second;
           });
}

Finding judge_verbs(const Machine& machine, const Card& card, Verdict if_amiss) {
    if (card.driver != "mlx5_core" && card.driver != "mlx4_core") {
        return {"nic", if_amiss, describe(card) + " must keep its own kernel driver",
                "dpdk-devbind.py --bind mlx5_core " + card.address + " (mlx4_core for ConnectX-3)"};
    }
    if (!card.may_open_verbs) {
        return {"nic", if_amiss,
                describe(card) + " has no file in /dev/infiniband that this user may open",
                fmt::format("apt install rdma-core && modprobe -a ib_uverbs {}_ib",
                            card.driver.substr(0, 4))};
    }
    if (!machine.has_capability(CAP_NET_RAW) || !machine.has_capability(CAP_NET_ADMIN)) {
        return {"nic", if_amiss, describe(card) + " needs CAP_NET_RAW and CAP_NET_ADMIN",
                "grant both, outside any user namespace, as /usr/share/tactus/dpdk/mlx5.conf does "
                "for the systemd unit"};
    }
    return {"nic", Verdict::ok, describe(card) + " needs no other driver"};
}

Finding judge_ice_package(const Machine& machine, const ShardPoolSettings& settings) {
    if (machine.has_ice_package) {
        return {"nic_firmware", Verdict::ok, "the card's DDP package is installed"};
    }
    const bool may_go_without =
        settings.transport.dpdk.nic.device.find(",safe-mode-support=1") != std::string::npos;
    return {"nic_firmware",
            std::min(failure_under_dpdk(settings),
                     may_go_without ? Verdict::warning : Verdict::failure),
            "the card's DDP package is missing",
            "put it, uncompressed, at /lib/firmware/intel/ice/ddp/ice.pkg; Debian has it among its "
            "non-free firmware"};
}

Finding judge_binding(const Card& card, Verdict if_amiss) {
    if (card.driver == "igb_uio" || card.driver == "uio_pci_generic") {
        return {"nic", std::min(if_amiss, Verdict::warning),
                describe(card) + " needs root, and can write anywhere in memory",
                "modprobe vfio-pci && dpdk-devbind.py --bind vfio-pci " + card.address};
    }
    if (card.iommu_group.empty()) {
        return {"nic", if_amiss, describe(card) + " is behind no IOMMU, which vfio-pci needs",
                "turn on VT-d or AMD-Vi in the firmware, and boot with intel_iommu=on iommu=pt"};
    }
    if (card.driver != "vfio-pci") {
        const std::string down =
            card.interface.empty() ? "" : "ip link set " + card.interface + " down && ";
        return {"nic", if_amiss, describe(card) + " is not bound to vfio-pci",
                fmt::format("modprobe vfio-pci && {}dpdk-devbind.py --bind vfio-pci {} (the script "
                            "is in Debian's dpdk package; the kernel "
                            "loses the card, so log in by another)",
                            down, card.address)};
    }
    if (!card.may_open_group) {
        return {"nic", if_amiss, describe(card) + " is in a group that this user may not open",
                "add the server's user to the group tactus-dpdk, which that package makes, or "
                "chown /dev/vfio/" +
                    card.iommu_group + " to the user"};
    }
    return {"nic", Verdict::ok, describe(card)};
}

Finding judge_card(const Machine& machine, const ShardPoolSettings& settings) {
    const NicOptions& nic = settings.transport.dpdk.nic;
    if (nic.is_virtual()) {
        return {"nic", Verdict::ok, excerpt(nic.name()) + " is virtual, and needs no binding"};
    }
    if (const Card* card = named_card(machine, nic)) {
        return keeps_its_driver(*card) ? judge_verbs(machine, *card, failure_under_dpdk(settings))
                                       : judge_binding(*card, failure_under_dpdk(settings));
    }
    const std::string problem = nic.device.empty() ? "no card is chosen for DPDK"
                                                   : excerpt(nic.name()) + " is not a network card";
    return {"nic", failure_under_dpdk(settings), problem + "; " + list_cards(machine),
            "give a card's PCI address as dpdk.device, and run this again with --config"};
}

}  // namespace

std::vector<Finding> judge_dpdk(const Machine& machine, const ShardPoolSettings& settings) {
    std::vector findings{judge_module(machine, settings), judge_hugepages(machine, settings),
                         judge_card(machine, settings)};
    if (const Card* card = named_card(machine, settings.transport.dpdk.nic);
        card != nullptr && needs_ice_package(*card)) {
        findings.push_back(judge_ice_package(machine, settings));
    }
    return findings;
}

}  // namespace tactus::detail::doctor
