// Setting a device up, and the module's entry.
#include <optional>
#include <stdexcept>
#include <type_traits>

#include <rte_ethdev.h>

#include <tactus/core/limits.hpp>
#include <tactus/net/io/dpdk/device.hpp>
#include <tactus/net/io/dpdk/eal.hpp>
#include <tactus/net/io/dpdk/monitor.hpp>
#include <tactus/net/io/dpdk/offload.hpp>
#include <tactus/net/io/dpdk/pool.hpp>
#include <tactus/net/io/dpdk/queue.hpp>
#include <tactus/net/io/dpdk/steering.hpp>

namespace tactus::detail::dpdk {
namespace {

constexpr std::uint64_t receive_checksums =
    RTE_ETH_RX_OFFLOAD_IPV4_CKSUM | RTE_ETH_RX_OFFLOAD_UDP_CKSUM;

/// Datagrams are never fragmented, so the longest must fit.
constexpr std::uint32_t least_mtu = max_datagram_bytes + sizeof(rte_udp_hdr) + sizeof(rte_ipv6_hdr);

/// Ethernet's usual MTU, or the card's most if that is less, as in some clouds.
std::uint32_t mtu_for(const rte_eth_dev_info& info) {
    const bool says = info.max_mtu != 0 && info.max_mtu != UINT16_MAX;
    const std::uint32_t most =
        says ? info.max_mtu : info.max_rx_pktlen - RTE_ETHER_HDR_LEN - RTE_ETHER_CRC_LEN;
    return std::min<std::uint32_t>(most, RTE_ETHER_MTU);
}

class Port final : public Nic {
public:
    explicit Port(const NicOptions& options) : name_(options.name()), device_(options) {
        configure(options);
        for (int index = 0; index < options.queues; ++index) {
            add_queue(static_cast<std::uint16_t>(index), options);
        }
        const std::uint16_t port = device_.port();
        check(device_.start(), "cannot start");

        join_groups(options.multicast);
        if (filters_vlan_) {
            check(rte_eth_dev_vlan_filter(port, options.vlan, 1), "cannot join the VLAN on");
        }
        rte_ether_addr mac{};
        check(rte_eth_macaddr_get(port, &mac), "cannot read the address of");
        facts_.mac = load<MacAddress>(&mac);
        facts_.steering_refusal = steer(port, options);
        probe_checksums(options);
        monitor_.emplace(device_);
    }

    const NicFacts& facts() const override { return facts_; }

    NicStatus status() const override { return monitor_->status(); }

    std::unique_ptr<NicQueue> open_queue(int index) override {
        return std::make_unique<Queue>(device_.port(), static_cast<std::uint16_t>(index),
                                       *pools_.at(index), monitor_->link_ups());
    }

private:
    void check(int result, const std::string& failure) const {
        if (result < 0) {
            fail("DPDK " + failure + " " + name_, -result);
        }
    }

    void configure(const NicOptions& options) {
        const rte_eth_dev_info& info = device_.info();
        const int most = std::min(info.max_rx_queues, info.max_tx_queues);
        if (options.queues > most) {
            throw std::runtime_error(
                name_ + " has " + std::to_string(most) + " queue pair(s), and each of " +
                std::to_string(options.queues) + " shards needs one. Use --shards " +
                std::to_string(most) + ", or give the device more");
        }
        // The kernel would spread packets over them all, whether or not they are read.
        if (name_.starts_with("net_af_packet") && most > options.queues) {
            throw std::runtime_error(
                name_ +
                " has more queue pairs than there are shards. Leave qpairs out of dpdk.device");
        }
        rte_eth_conf config{};
        config.rxmode.mtu = mtu_for(info);
        if (config.rxmode.mtu < least_mtu) {
            throw std::runtime_error(name_ + " has an MTU of at most " +
                                     std::to_string(config.rxmode.mtu) + ", and Tactus needs " +
                                     std::to_string(least_mtu) + ". Raise the network's MTU");
        }
        if (options.checksum_offload) {
            send_checksums_ = checksum_offloads(device_, options.queues);
            config.rxmode.offloads = info.rx_offload_capa & receive_checksums;
            config.txmode.offloads = send_checksums_;
        }
        // Each queue sends from one pool, and shares no buffer.
        config.txmode.offloads |= info.tx_offload_capa & RTE_ETH_TX_OFFLOAD_MBUF_FAST_FREE;
        filters_vlan_ =
            options.vlan != 0 && (info.rx_offload_capa & RTE_ETH_RX_OFFLOAD_VLAN_FILTER) != 0;
        config.rxmode.offloads |= filters_vlan_ ? RTE_ETH_RX_OFFLOAD_VLAN_FILTER : 0;

        // Packets that no rule steers are spread over the queues, so that no one shard does all the
        // handing off.
        const std::uint64_t hashed =
            info.flow_type_rss_offloads & (RTE_ETH_RSS_IP | RTE_ETH_RSS_UDP);
        if (options.queues > 1 && hashed != 0) {
            config.rxmode.mq_mode = RTE_ETH_MQ_RX_RSS;
            config.rx_adv_conf.rss_conf.rss_hf = hashed;
        }
        const auto queues = static_cast<std::uint16_t>(options.queues);
        check(rte_eth_dev_configure(device_.port(), queues, queues, &config), "cannot configure");
    }

    void add_queue(std::uint16_t index, const NicOptions& options) {
        const std::uint16_t port = device_.port();
        auto receive_ring = static_cast<std::uint16_t>(options.ring);
        auto send_ring = receive_ring;
        check(rte_eth_dev_adjust_nb_rx_tx_desc(port, &receive_ring, &send_ring),
              "cannot size the rings of");

        const int node = rte_eth_dev_socket_id(port);
        pools_.push_back(make_pool(options, receive_ring + send_ring, node));

        // A shard that is behind must lose only its own packets, and not stall the card.
        rte_eth_rxconf receiving = device_.info().default_rxconf;
        receiving.rx_drop_en = 1;
        check(rte_eth_rx_queue_setup(port, index, receive_ring, node, &receiving,
                                     pools_.back().get()),
              "cannot make a receive ring on");
        check(rte_eth_tx_queue_setup(port, index, send_ring, node, nullptr),
              "cannot make a send ring on");
    }

    /// Some drivers have only a list of groups, some let in all or none, and some have no filter.
    /// An untrusted virtual function agrees to let in all, and does not.
    void join_groups(const std::vector<MacAddress>& groups) const {
        if (groups.empty()) {
            return;
        }
        std::vector<rte_ether_addr> list;
        list.reserve(groups.size());
        for (const MacAddress& group : groups) {
            list.push_back(load<rte_ether_addr>(group.data()));
        }
        const int listed = rte_eth_dev_set_mc_addr_list(device_.port(), list.data(),
                                                        static_cast<std::uint32_t>(list.size()));
        const int opened = rte_eth_allmulticast_enable(device_.port());
        if (listed != 0 && opened != 0 && (listed != -ENOTSUP || opened != -ENOTSUP)) {
            fail("DPDK cannot join IPv6's multicast groups on " + name_,
                 listed != -ENOTSUP ? -listed : -opened,
                 "If it is a virtual function, trust it. Or leave dpdk.ipv6 out");
        }
    }

    void probe_checksums(const NicOptions& options) {
        const auto link_bytes = static_cast<std::uint8_t>(
            RTE_ETHER_HDR_LEN + (options.vlan != 0 ? sizeof(rte_vlan_hdr) : 0));
        const auto finishes = [&](std::uint64_t offloads, std::uint8_t ip_bytes) {
            return (send_checksums_ & offloads) == offloads &&
                   accepts_checksums(device_.port(), *pools_.front(), {link_bytes, ip_bytes});
        };
        facts_.finishes_ipv4_checksums = finishes(
            RTE_ETH_TX_OFFLOAD_IPV4_CKSUM | RTE_ETH_TX_OFFLOAD_UDP_CKSUM, sizeof(rte_ipv4_hdr));
        facts_.finishes_ipv6_checksums =
            finishes(RTE_ETH_TX_OFFLOAD_UDP_CKSUM, sizeof(rte_ipv6_hdr));
    }

    std::string name_;
    std::vector<Pool> pools_;  ///< Freed after the device, which holds some of their buffers.
    Device device_;
    NicFacts facts_;
    bool filters_vlan_ = false;
    std::uint64_t send_checksums_ = 0;
    mutable std::optional<Monitor> monitor_;
};

}  // namespace
}  // namespace tactus::detail::dpdk

extern "C" [[gnu::visibility("default")]] tactus::detail::Nic* tactus_open_nic_2(
    const tactus::detail::NicOptions& options) {
    const tactus::detail::dpdk::LogCapture capture;
    tactus::detail::dpdk::start_eal(options);
    return new tactus::detail::dpdk::Port(options);
}

static_assert(std::is_same_v<decltype(tactus_open_nic_2), tactus::detail::NicEntry>);
