#include <cctype>

#include <fmt/format.h>

#include <tactus/control/host/config/dpdk_config.hpp>
#include <tactus/control/host/config/ring_size.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// With or without its domain.
bool is_pci_address(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char letter) { return std::isxdigit(letter) != 0; }, '0');
    return text == "0000:00:00.0" || text == "00:00.0";
}

std::optional<Subnet> read_subnet(const ConfigTable& table, bool v4) {
    const std::string key = v4 ? "ipv4" : "ipv6";
    const std::string gateway_key = key + "_gateway";
    const std::string text = table.text(key, "");
    const std::string gateway = table.text(gateway_key, "");
    const std::string_view example = v4 ? "203.0.113.7/24" : "2001:db8::7/64";
    if (text.empty()) {
        if (!gateway.empty()) {
            table.fail(gateway_key, fmt::format("a gateway needs an address of our own; add {} = "
                                                "\"{}\"",
                                                key, example));
        }
        return std::nullopt;
    }
    std::optional<Subnet> subnet = Subnet::parse(text);
    if (!subnet || subnet->ip.is_ipv4() != v4 || !subnet->ip.is_unicast()) {
        table.fail(key, fmt::format("\"{}\" is not a host's address and prefix; write it as {}",
                                    excerpt(text), example));
    }
    if (!gateway.empty()) {
        const std::optional<Ip> ip = parse_bare_ip(gateway);
        if (!ip || ip->is_ipv4() != v4 || !ip->is_unicast() || *ip == subnet->ip) {
            table.fail(gateway_key, fmt::format("\"{}\" is not a router's address; write it as {}",
                                                excerpt(gateway), v4 ? "203.0.113.1" : "fe80::1"));
        }
        subnet->gateway = ip;
    }
    return subnet;
}

}  // namespace

DpdkOptions read_dpdk_config(const ConfigTable& table) {
    DpdkOptions options;
    NicOptions& nic = options.nic;
    nic.device = table.text("device", "");
    if (!nic.device.empty() && !nic.is_virtual() && !is_pci_address(nic.name())) {
        table.fail("device",
                   fmt::format("\"{}\" is not a PCI address or a virtual device; write it as "
                               "0000:3b:00.0 (`tactus doctor` lists this host's cards), or as "
                               "net_af_packet0,iface=eth0",
                               excerpt(nic.device)));
    }
    options.interface.ipv4 = read_subnet(table, true);
    options.interface.ipv6 = read_subnet(table, false);
    options.interface.vlan = static_cast<std::uint16_t>(table.integer("vlan", 0, 0, 4094));
    options.port_per_shard = table.boolean("port_per_shard", options.port_per_shard);
    nic.ring = read_ring_size(table, nic.ring);
    nic.checksum_offload = table.boolean("checksum_offload", nic.checksum_offload);
    nic.hugepages = static_cast<Hugepages>(table.choice("hugepages", {"auto", "on", "off"}, 0));
    nic.eal = table.texts("eal");
    return options;
}

std::optional<std::string> dpdk_fault_in(const ShardPoolSettings& host) {
    const DpdkOptions& dpdk = host.transport.dpdk;
    if (host.transport.backend != Backend::dpdk) {
        return std::nullopt;
    }
    if (dpdk.nic.device.empty()) {
        return "the DPDK back end needs a device; in the config's [dpdk] table, add one such as "
               "device = \"0000:3b:00.0\" (see docs/bare-metal.md)";
    }
    if (!dpdk.interface.ipv4 && !dpdk.interface.ipv6) {
        return "the DPDK back end needs an address; in the config's [dpdk] table, add one such as "
               "ipv4 = \"203.0.113.7/24\"";
    }
    if (!host.udp.is_wildcard() && !dpdk.interface.owns(Ip::of(host.udp))) {
        return "under DPDK the addresses are dpdk.ipv4 and dpdk.ipv6, and `udp` names another; "
               "write it as 0.0.0.0:PORT";
    }
    if (host.udp.port == 0) {
        return "under DPDK there is no kernel to choose a port; give `udp` one other than 0";
    }
    if (dpdk.port_per_shard && host.shards > Route::no_shard) {
        return fmt::format("dpdk.port_per_shard allows {} shards; use fewer", Route::no_shard);
    }
    if (dpdk.port_per_shard && host.udp.port + host.shards - 1 > 0xffff) {
        return fmt::format("{} shards need as many ports from {} up; give `udp` a lower one",
                           host.shards, host.udp.port);
    }
    return std::nullopt;
}

}  // namespace tactus::detail
