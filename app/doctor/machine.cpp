#include <fstream>

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <tactus/app/doctor/machine.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/dpdk_module.hpp>
#include <tactus/shard/cpus.hpp>

namespace tactus::detail::doctor {
namespace {

using Path = std::filesystem::path;

// A file that is missing or may not be read counts as empty, and so does a folder.

std::string word_in(const Path& file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
}

/// The value for `name`, in a file of names, each followed by its value.
std::string word_after(const std::string& name, const Path& file) {
    std::ifstream in(file);
    std::string word;
    while (in >> word && word != name) {
    }
    return in >> word ? word : "";
}

std::vector<Path> entries_of(const Path& folder) {
    std::error_code error;
    std::vector<Path> entries(std::filesystem::directory_iterator(folder, error), {});
    std::ranges::sort(entries);
    return entries;
}

std::string link_name(const Path& link) {
    std::error_code error;
    return std::filesystem::read_symlink(link, error).filename();
}

/// The folder holds one for each page size, named as "hugepages-2048kB".
std::uint64_t free_hugepage_bytes_in(const Path& folder) {
    std::uint64_t bytes = 0;
    for (const Path& size : entries_of(folder)) {
        const std::string name = size.filename();
        const std::uint64_t kibibytes = std::strtoull(&name[name.find('-') + 1], nullptr, 10);
        bytes += kibibytes * 1024 * parse_unsigned(word_in(size / "free_hugepages")).value_or(0);
    }
    return bytes;
}

/// A PCI id, which is written as "0x8086".
std::uint64_t id_in(const Path& file) {
    return std::strtoull(word_in(file).c_str(), nullptr, 16);
}

std::vector<Card> ethernet_cards(const Path& root) {
    std::vector<Card> cards;
    for (const Path& device : entries_of(root / "sys/bus/pci/devices")) {
        if (!word_in(device / "class").starts_with("0x02")) {
            continue;
        }
        Card card{.address = device.filename(),
                  .driver = link_name(device / "driver"),
                  .iommu_group = link_name(device / "iommu_group"),
                  .vendor = id_in(device / "vendor"),
                  .model = id_in(device / "device")};
        for (const Path& interface : entries_of(device / "net")) {
            card.interface = interface.filename();
        }
        const auto may_open = [&](const Path& name) {
            return access((root / "dev" / name).c_str(), R_OK | W_OK) == 0;
        };
        card.may_open_group =
            !card.iommu_group.empty() &&
            (may_open("vfio/" + card.iommu_group) || may_open("vfio/noiommu-" + card.iommu_group));
        for (const Path& verbs : entries_of(device / "infiniband_verbs")) {
            card.may_open_verbs = may_open("infiniband" / verbs.filename());
        }
        if (const auto node = parse_unsigned(word_in(device / "numa_node"))) {
            card.node = static_cast<int>(*node);
        }
        cards.push_back(card);
    }
    return cards;
}

/// The common package or one card's own. Debian's DPDK cannot read one that is compressed.
bool has_ice_package_under(const Path& root) {
    for (const char* folder : {"lib/firmware/updates", "lib/firmware"}) {
        for (const Path& file : entries_of(root / folder / "intel/ice/ddp")) {
            const std::string name = file.filename();
            const bool is_by_serial = name.starts_with("ice-") && name.ends_with(".pkg") &&
                                      parse_unsigned(name.substr(4, 16), 16);
            if ((name == "ice.pkg" || is_by_serial) && access(file.c_str(), R_OK) == 0) {
                return true;
            }
        }
    }
    return false;
}

/// They count only outside a user namespace, where all 2^32 - 1 users are mapped.
std::uint64_t own_capabilities(const Path& root) {
    std::uint64_t users = 0;
    std::ifstream(root / "proc/self/uid_map") >> users >> users >> users;
    return users == 0 || users == 0xffffffff
               ? parse_unsigned(word_after("CapEff:", root / "proc/self/status"), 16).value_or(0)
               : 0;
}

std::string refusal_of(FunctionRef<void()> attempt) {
    try {
        attempt();
        return {};
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

/// The kernel reports twice what it granted.
int granted_buffer(int descriptor, int option) {
    int bytes = 0;
    socklen_t size = sizeof bytes;
    getsockopt(descriptor, SOL_SOCKET, option, &bytes, &size);
    return bytes / 2;
}

/// Opens sockets as a server would, on a spare port.
void try_sockets(Machine& machine) {
    const Address spare = Address::ipv4({}, 0);
    const SocketGroup sockets(spare, 1, false);
    machine.receive_buffer_bytes = granted_buffer(sockets.descriptor(0), SO_RCVBUF);
    machine.send_buffer_bytes = granted_buffer(sockets.descriptor(0), SO_SNDBUF);
    machine.uring_refusal = refusal_of([&] {
        TransportCounters counters;
        make_transport(sockets.descriptor(0), {Backend::uring, ZeroCopy::off}, counters);
    });
    machine.steering_refusal = refusal_of([&] { const SocketGroup steered(spare, 2, true); });
    machine.has_ipv6 = refusal_of([] { const SocketGroup any(Address{}, 1, false); }).empty();
}

std::optional<std::uint64_t> locked_memory_limit(const Machine& machine) {
    const bool exempt = machine.has_capability(CAP_IPC_LOCK);
    rlimit limit{};
    if (exempt || getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return std::nullopt;
    }
    return limit.rlim_cur;
}

}  // namespace

Machine Machine::read_files(const Path& root) {
    Machine machine;
    machine.kernel = word_in(root / "proc/sys/kernel/osrelease");
    machine.quota = tightest_cpu_quota(root);
    machine.governor = word_in(root / "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    machine.free_hugepage_bytes = free_hugepage_bytes_in(root / "sys/kernel/mm/hugepages");
    for (const Path& node : entries_of(root / "sys/devices/system/node")) {
        const std::string name = node.filename();
        if (const auto number =
                name.starts_with("node") ? parse_unsigned(name.substr(4)) : std::nullopt) {
            machine.free_hugepage_bytes_by_node[static_cast<int>(*number)] =
                free_hugepage_bytes_in(node / "hugepages");
        }
    }
    machine.cards = ethernet_cards(root);
    machine.has_ice_package = has_ice_package_under(root);
    machine.capabilities = own_capabilities(root);
    return machine;
}

Machine Machine::examine() {
    Machine machine = read_files("/");
    machine.cores = static_cast<int>(allowed_cpus().size());
    machine.has_aes = fastest_cipher() == Cipher::aes_gcm;
    try_sockets(machine);
    machine.locked_memory_bytes = locked_memory_limit(machine);
    machine.dpdk_refusal = refusal_of([&] { machine.dpdk_module = load_dpdk_module(); });
    return machine;
}

}  // namespace tactus::detail::doctor
