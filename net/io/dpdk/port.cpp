// Setting a device up, and the module's entry.
#include <mutex>
#include <stdexcept>
#include <type_traits>

#include <rte_ethdev.h>

#include <tactus/net/io/dpdk/device.hpp>
#include <tactus/net/io/dpdk/eal.hpp>
#include <tactus/net/io/dpdk/pool.hpp>
#include <tactus/net/io/dpdk/queue.hpp>
#include <tactus/net/io/dpdk/steering.hpp>

namespace tactus::detail::dpdk {
namespace {

constexpr std::uint64_t receive_checksums =
    RTE_ETH_RX_OFFLOAD_IPV4_CKSUM | RTE_ETH_RX_OFFLOAD_UDP_CKSUM;
constexpr std::uint64_t send_checksums =
    RTE_ETH_TX_OFFLOAD_IPV4_CKSUM | RTE_ETH_TX_OFFLOAD_UDP_CKSUM;

class Port final : public Nic {
public:
    explicit Port(const NicOptions& options) : name_(options.name()), device_(options) {
        configure(options);
        for (int index = 0; index < options.queues; ++index) {
            add_queue(static_cast<std::uint16_t>(index), options);
        }
        const std::uint16_t port = device_.port();
        check(device_.start(), "cannot start");

        // Neighbour discovery comes by multicast. A driver with no filter refuses, and needs none.
        rte_eth_allmulticast_enable(port);
        if (filters_vlan_) {
            check(rte_eth_dev_vlan_filter(port, options.vlan, 1), "cannot join the VLAN on");
        }
        rte_ether_addr mac{};
        check(rte_eth_macaddr_get(port, &mac), "cannot read the address of");
        facts_.mac = load<MacAddress>(&mac);
        facts_.steering_refusal = steer(port, options);
    }

    const NicFacts& facts() const override { return facts_; }

    NicStatus status() const override {
        const std::scoped_lock lock(asking_);
        rte_eth_link link{};
        rte_eth_stats counts{};
        rte_eth_link_get_nowait(device_.port(), &link);
        rte_eth_stats_get(device_.port(), &counts);
        return {link.link_status == RTE_ETH_LINK_UP, counts.imissed, counts.rx_nombuf};
    }

    std::unique_ptr<NicQueue> open_queue(int index) override {
        return std::make_unique<Queue>(device_.port(), static_cast<std::uint16_t>(index),
                                       *pools_.at(index));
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
        if (options.checksum_offload) {
            facts_.finishes_checksums = (info.tx_offload_capa & send_checksums) == send_checksums;
            config.rxmode.offloads = info.rx_offload_capa & receive_checksums;
            config.txmode.offloads = facts_.finishes_checksums ? send_checksums : 0;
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

    std::string name_;
    std::vector<Pool> pools_;  ///< Freed after the device, which holds some of their buffers.
    Device device_;
    NicFacts facts_;
    bool filters_vlan_ = false;
    mutable std::mutex asking_;
};

}  // namespace
}  // namespace tactus::detail::dpdk

extern "C" [[gnu::visibility("default")]] tactus::detail::Nic* tactus_open_nic_1(
    const tactus::detail::NicOptions& options) {
    const tactus::detail::dpdk::LogCapture capture;
    tactus::detail::dpdk::start_eal(options);
    return new tactus::detail::dpdk::Port(options);
}

static_assert(std::is_same_v<decltype(tactus_open_nic_1), tactus::detail::NicEntry>);
