#include <rte_flow.h>

#include <tactus/net/io/dpdk/steering.hpp>

namespace tactus::detail::dpdk {
namespace {

bool add_rule(std::uint16_t port, std::uint16_t queue, rte_flow_item_type family,
              const NicOptions& options, rte_flow_error& error) {
    const Steering& steering = options.steering;
    const bool by_port = steering.by == Steering::By::udp_port;
    rte_flow_item_udp udp{};
    rte_flow_item_udp udp_mask{};
    udp.hdr.dst_port =
        rte_cpu_to_be_16(static_cast<std::uint16_t>(steering.udp_port + (by_port ? queue : 0)));
    udp_mask.hdr.dst_port = 0xffff;

    // Cards match a payload in 16-bit words, so the packet's type is taken in and masked out.
    const std::array<std::uint8_t, 2> word{0, static_cast<std::uint8_t>(queue)};
    const std::array<std::uint8_t, 2> word_mask{0, 0xff};
    const rte_flow_item_raw payload{.relative = 1, .length = 2, .pattern = word.data()};
    const rte_flow_item_raw payload_mask{.relative = 1,
                                         .search = 1,
                                         .reserved = 0x3fffffff,
                                         .offset = -1,
                                         .limit = 0xffff,
                                         .length = 0xffff,
                                         .pattern = word_mask.data()};

    std::vector<rte_flow_item> pattern{{.type = RTE_FLOW_ITEM_TYPE_ETH}};
    if (options.vlan != 0) {
        pattern.push_back({.type = RTE_FLOW_ITEM_TYPE_VLAN});
    }
    pattern.push_back({.type = family});
    pattern.push_back({.type = RTE_FLOW_ITEM_TYPE_UDP, .spec = &udp, .mask = &udp_mask});
    if (!by_port) {
        pattern.push_back(
            {.type = RTE_FLOW_ITEM_TYPE_RAW, .spec = &payload, .mask = &payload_mask});
    }
    pattern.push_back({.type = RTE_FLOW_ITEM_TYPE_END});

    const rte_flow_attr attributes{.ingress = 1};
    const rte_flow_action_queue target{.index = queue};
    const std::array<rte_flow_action, 2> actions{
        {{.type = RTE_FLOW_ACTION_TYPE_QUEUE, .conf = &target},
         {.type = RTE_FLOW_ACTION_TYPE_END}}};
    return rte_flow_create(port, &attributes, pattern.data(), actions.data(), &error) != nullptr;
}

/// Returns the driver's reason for the first rule that it refuses, or nothing.
std::string add_rules(std::uint16_t port, rte_flow_item_type family, const NicOptions& options) {
    for (int queue = 0; queue < options.queues; ++queue) {
        if (rte_flow_error error{};
            !add_rule(port, static_cast<std::uint16_t>(queue), family, options, error)) {
            return error.message != nullptr && *error.message != 0 ? error.message
                                                                   : "no reason given";
        }
    }
    return {};
}

}  // namespace

std::string steer(std::uint16_t port, const NicOptions& options) {
    const Steering& steering = options.steering;
    if (steering.by == Steering::By::nothing) {
        return {};
    }
    const std::string v4 = steering.ipv4 ? add_rules(port, RTE_FLOW_ITEM_TYPE_IPV4, options) : "";
    const std::string v6 = steering.ipv6 ? add_rules(port, RTE_FLOW_ITEM_TYPE_IPV6, options) : "";
    if (v4.empty() && v6.empty()) {
        return {};
    }
    std::string refusal = "the card cannot steer ";
    if (steering.ipv4 && steering.ipv6 && v4.empty() != v6.empty()) {
        refusal += v4.empty() ? "IPv6 " : "IPv4 ";
    }
    refusal += steering.by == Steering::By::udp_port ? "by UDP port" : "by a byte of the payload";
    return refusal + " (" + (v4.empty() ? v6 : v4) + ")";
}

}  // namespace tactus::detail::dpdk
