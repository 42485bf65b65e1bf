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

std::vector<Card> ethernet_cards(const Path& root) {
    std::vector<Card> cards;
    for (const Path& device : entries_of(root / "sys/bus/pci/devices")) {
        if (!word_in(device / "class").starts_with("0x02")) {
            continue;
        }
        Card card{.address = device.filename(),
                  .driver = link_name(device / "driver"),
                  .iommu_group = link_name(device / "iommu_group")};
        for (const Path& interface : entries_of(device / "net")) {
            card.interface = interface.filename();
        }
        const auto may_open = [&](const std::string& name) {
            return access((root / "dev/vfio" / name).c_str(), R_OK | W_OK) == 0;
        };
        card.may_open_group =
            !card.iommu_group.empty() &&
            (may_open(card.iommu_group) || may_open("noiommu-" + card.iommu_group));
        if (const auto node = parse_unsigned(word_in(device / "numa_node"))) {
            card.node = static_cast<int>(*node);
        }
        cards.push_back(card);
    }
    return cards;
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

std::optional<std::uint64_t> locked_memory_limit() {
    // The capability counts only outside a user namespace, where all 2^32 - 1 users are mapped.
    const std::uint64_t capabilities =
        parse_unsigned(word_after("CapEff:", "/proc/self/status"), 16).value_or(0);
    std::uint64_t users = 0;
    std::ifstream("/proc/self/uid_map") >> users >> users >> users;
    const bool exempt =
        (capabilities >> CAP_IPC_LOCK & 1) != 0 && (users == 0 || users == 0xffffffff);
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
    return machine;
}

Machine Machine::examine() {
    Machine machine = read_files("/");
    machine.cores = static_cast<int>(allowed_cpus().size());
    machine.has_aes = fastest_cipher() == Cipher::aes_gcm;
    try_sockets(machine);
    machine.locked_memory_bytes = locked_memory_limit();
    machine.dpdk_refusal = refusal_of([&] { machine.dpdk_module = load_dpdk_module(); });
    return machine;
}

}  // namespace tactus::detail::doctor
