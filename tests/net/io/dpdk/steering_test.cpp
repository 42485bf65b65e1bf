// The rte_flow rules, given to a stand-in for a driver: no virtual device here takes them.
#include <gtest/gtest.h>
#include <rte_flow.h>

#include <tactus/net/io/dpdk/steering.hpp>

#include "core/hex.hpp"

namespace {

std::vector<std::string> rules;
std::size_t room_for_rules = 0;
rte_flow_item_type refused_item = RTE_FLOW_ITEM_TYPE_END;

std::string describe(const rte_flow_item& item) {
    switch (item.type) {
        case RTE_FLOW_ITEM_TYPE_ETH: return "eth";
        case RTE_FLOW_ITEM_TYPE_VLAN: return "vlan";
        case RTE_FLOW_ITEM_TYPE_IPV4: return "ipv4";
        case RTE_FLOW_ITEM_TYPE_IPV6: return "ipv6";
        case RTE_FLOW_ITEM_TYPE_UDP: {
            const rte_udp_hdr& udp = static_cast<const rte_flow_item_udp*>(item.spec)->hdr;
            const rte_udp_hdr& mask = static_cast<const rte_flow_item_udp*>(item.mask)->hdr;
            EXPECT_EQ(mask.src_port, 0);
            return "udp " + std::to_string(rte_be_to_cpu_16(udp.dst_port & mask.dst_port));
        }
        case RTE_FLOW_ITEM_TYPE_RAW: {
            const auto& raw = *static_cast<const rte_flow_item_raw*>(item.spec);
            const auto& mask = *static_cast<const rte_flow_item_raw*>(item.mask);
            EXPECT_TRUE(raw.relative && raw.offset == 0);
            return tactus::detail::to_hex({raw.pattern, raw.length}) + "/" +
                   tactus::detail::to_hex({mask.pattern, raw.length});
        }
        default: return "?";
    }
}

}  // namespace

rte_flow* rte_flow_create(std::uint16_t /*port*/, const rte_flow_attr* attr,
                          const rte_flow_item* pattern, const rte_flow_action* actions,
                          rte_flow_error* error) {
    if (rules.size() == room_for_rules) {
        error->message = "table full";
        return nullptr;
    }
    if (pattern[1].type == refused_item) {
        error->message = "not supported";
        return nullptr;
    }
    EXPECT_TRUE(attr->ingress && actions[0].type == RTE_FLOW_ACTION_TYPE_QUEUE &&
                actions[1].type == RTE_FLOW_ACTION_TYPE_END);
    std::string& rule = rules.emplace_back();
    for (; pattern->type != RTE_FLOW_ITEM_TYPE_END; ++pattern) {
        rule += describe(*pattern) + " ";
    }
    rule += "-> " + std::to_string(static_cast<const rte_flow_action_queue*>(actions->conf)->index);
    return reinterpret_cast<rte_flow*>(&rules);
}

namespace tactus::detail {
namespace {

using Rules = std::vector<std::string>;

std::string steer_two(const Steering& steering, std::uint16_t vlan = 0, std::size_t room = 100,
                      rte_flow_item_type refused = RTE_FLOW_ITEM_TYPE_END) {
    refused_item = refused;
    rules.clear();
    room_for_rules = room;
    return dpdk::steer(0, {.queues = 2, .vlan = vlan, .steering = steering});
}

TEST(FlowRules, MatchTheSteeringByteInEachFamily) {
    EXPECT_EQ(steer_two({Steering::By::payload_byte, 7777, true, true}), "");
    EXPECT_EQ(rules,
              (Rules{"eth ipv4 udp 7777 0000/00ff -> 0", "eth ipv4 udp 7777 0001/00ff -> 1",
                     "eth ipv6 udp 7777 0000/00ff -> 0", "eth ipv6 udp 7777 0001/00ff -> 1"}));
}

TEST(FlowRules, MatchAPortForEachShardUnderAVlan) {
    EXPECT_EQ(steer_two({Steering::By::udp_port, 7777, true, false}, 5), "");
    EXPECT_EQ(rules, (Rules{"eth vlan ipv4 udp 7777 -> 0", "eth vlan ipv4 udp 7778 -> 1"}));
}

TEST(FlowRules, OfOneFamilyStayIfTheOthersAreRefused) {
    const Steering both{Steering::By::udp_port, 7777, true, true};
    EXPECT_EQ(steer_two(both, 0, 100, RTE_FLOW_ITEM_TYPE_IPV6),
              "the card cannot steer IPv6 by UDP port (not supported)");
    EXPECT_EQ(rules, (Rules{"eth ipv4 udp 7777 -> 0", "eth ipv4 udp 7778 -> 1"}));
    EXPECT_EQ(steer_two(both, 0, 100, RTE_FLOW_ITEM_TYPE_IPV4),
              "the card cannot steer IPv4 by UDP port (not supported)");
    EXPECT_EQ(rules, (Rules{"eth ipv6 udp 7777 -> 0", "eth ipv6 udp 7778 -> 1"}));
}

TEST(FlowRules, ThatFitStayIfTheTableFills) {
    EXPECT_EQ(steer_two({Steering::By::udp_port, 7777, true, true}, 0, 1),
              "the card cannot steer by UDP port (table full)");
    EXPECT_EQ(rules, Rules{"eth ipv4 udp 7777 -> 0"});
}

}  // namespace
}  // namespace tactus::detail
