#include <cerrno>
#include <stdexcept>
#include <system_error>

#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netpacket/packet.h>
#include <sys/ioctl.h>

#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/descriptor.hpp>
#include <tactus/net/io/ethernet/interface.hpp>
#include <tactus/net/io/kernel_interfaces.hpp>
#include <tactus/net/io/socket_address.hpp>

namespace tactus::detail {
namespace {

/// A driver that does not answer has one queue each way.
void count_queues(KernelInterface& interface) {
    const Descriptor asker(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    ethtool_channels channels{.cmd = ETHTOOL_GCHANNELS};
    ifreq request{};
    interface.name.copy(request.ifr_name, IFNAMSIZ - 1);
    request.ifr_data = reinterpret_cast<char*>(&channels);
    ioctl(asker.number(), SIOCETHTOOL, &request);
    interface.receive_queues =
        std::max(1, static_cast<int>(channels.combined_count + channels.rx_count));
    interface.send_queues =
        std::max(1, static_cast<int>(channels.combined_count + channels.tx_count));
}

void add_address(std::vector<KernelInterface>& all, const ifaddrs& entry) {
    // An IPv4 address may go by a label, as "eth0:1".
    const std::string_view label = entry.ifa_name;
    const auto owner =
        std::ranges::find(all, label.substr(0, label.find(':')), &KernelInterface::name);
    SocketAddress stored;
    std::memcpy(stored.data(), entry.ifa_addr,
                entry.ifa_addr->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6));
    if (owner != all.end() && !Ip::of(stored.address()).is_link_local()) {
        owner->addresses.push_back(stored.address());
    }
}

bool is_served_by(const Address& udp, const Address& own) {
    return udp.is_wildcard() ? own.is_ipv4() || !udp.is_ipv4() : own.ip == udp.ip;
}

std::string names_of(const std::vector<KernelInterface>& interfaces) {
    std::string names;
    for (const KernelInterface& interface : interfaces) {
        names += (names.empty() ? "" : ", ") + interface.name;
    }
    return names.empty() ? "none" : names;
}

KernelInterface named_interface(const std::vector<KernelInterface>& all, const std::string& name,
                                const Address& udp) {
    const auto found = std::ranges::find(all, name, &KernelInterface::name);
    if (found == all.end()) {
        throw std::runtime_error("there is no Ethernet interface called " + name +
                                 ". Set xdp.interface to one that this host has: " + names_of(all));
    }
    if (!found->is_up) {
        throw std::runtime_error(name + " is down. Run `ip link set " + name + " up`");
    }
    if (found->addresses.empty()) {
        throw std::runtime_error(name + " has no address that udp = \"" + to_string(udp) +
                                 "\" listens on. Give `udp` one that `ip address show " + name +
                                 "` lists, or [::] for all of them");
    }
    return *found;
}

}  // namespace

std::vector<KernelInterface> ethernet_interfaces() {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) {
        throw std::runtime_error("cannot list the network interfaces (" +
                                 std::generic_category().message(errno) +
                                 "). Let the process open AF_NETLINK sockets");
    }
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);
    std::vector<KernelInterface> all;
    // The list has every link before any address.
    for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
        const int family = entry->ifa_addr == nullptr ? AF_UNSPEC : entry->ifa_addr->sa_family;
        if (family == AF_INET || family == AF_INET6) {
            add_address(all, *entry);
        } else if (family == AF_PACKET) {
            const auto link = load<sockaddr_ll>(entry->ifa_addr);
            if (link.sll_hatype == ARPHRD_ETHER) {
                all.push_back({entry->ifa_name, link.sll_ifindex, load<MacAddress>(link.sll_addr),
                               (entry->ifa_flags & IFF_UP) != 0});
                count_queues(all.back());
            }
        }
    }
    return all;
}

KernelInterface choose_interface(std::vector<KernelInterface> all, const std::string& name,
                                 const Address& udp) {
    for (KernelInterface& interface : all) {
        std::erase_if(interface.addresses,
                      [&](const Address& own) { return !is_served_by(udp, own); });
    }
    if (!name.empty()) {
        return named_interface(all, name, udp);
    }
    std::erase_if(all, [](const KernelInterface& interface) {
        return !interface.is_up || interface.addresses.empty();
    });
    if (all.empty()) {
        throw std::runtime_error("no Ethernet interface is up with an address that udp = \"" +
                                 to_string(udp) +
                                 "\" listens on. Give `udp` the address of the players' interface, "
                                 "or use --backend auto");
    }
    if (all.size() > 1) {
        throw std::runtime_error(
            "players could come by several interfaces. Set xdp.interface to one of: " +
            names_of(all));
    }
    return all.front();
}

}  // namespace tactus::detail
