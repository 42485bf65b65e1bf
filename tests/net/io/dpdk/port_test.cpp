// Setting up cards that no test machine has. DPDK's null device stands in, and the linker sends
// some of the module's calls here, to be answered as the real card's driver answers them.
#include <atomic>
#include <thread>

#include <gtest/gtest.h>
#include <rte_ethdev.h>

#include <tactus/net/io/nic.hpp>

extern "C" tactus::detail::NicEntry tactus_open_nic_2;

namespace tactus::detail {

struct StandInCard {
    const char* driver = "net_null";
    std::uint16_t max_mtu = UINT16_MAX;
    std::uint32_t max_frame_bytes = 9000;
    std::uint64_t send_offloads = RTE_ETH_TX_OFFLOAD_IPV4_CKSUM | RTE_ETH_TX_OFFLOAD_UDP_CKSUM;
    std::uint64_t refused_flags = 0;
    int info_result = 0;
    int list_result = 0;
    int all_multicast_result = 0;
    int stats_result = 0;

    // What it was told.
    std::uint32_t mtu = 0;
    std::vector<MacAddress> groups;
    std::vector<std::uint16_t> sent_sizes;
};

namespace {

StandInCard card;
std::atomic<bool> card_has_link;

std::uint16_t prepare_burst(void* /*queue*/, rte_mbuf** buffers, std::uint16_t count) {
    std::uint16_t ready = 0;
    while (ready < count && (buffers[ready]->ol_flags & card.refused_flags) == 0) {
        ++ready;
    }
    return ready;
}

std::uint16_t send_burst(void* /*queue*/, rte_mbuf** buffers, std::uint16_t count) {
    for (const rte_mbuf* buffer : std::span(buffers, count)) {
        card.sent_sizes.push_back(buffer->data_len);
    }
    rte_pktmbuf_free_bulk(buffers, count);
    return count;
}

}  // namespace

// The names that the linker's --wrap gives.
decltype(rte_eth_dev_info_get) real_info asm("__real_rte_eth_dev_info_get");
decltype(rte_eth_dev_configure) real_configure asm("__real_rte_eth_dev_configure");
decltype(rte_eth_dev_start) real_start asm("__real_rte_eth_dev_start");
decltype(rte_eth_dev_info_get) card_info asm("__wrap_rte_eth_dev_info_get");
decltype(rte_eth_dev_configure) card_configure asm("__wrap_rte_eth_dev_configure");
decltype(rte_eth_dev_start) card_start asm("__wrap_rte_eth_dev_start");
decltype(rte_eth_dev_set_mc_addr_list) card_list asm("__wrap_rte_eth_dev_set_mc_addr_list");
decltype(rte_eth_allmulticast_enable) card_open asm("__wrap_rte_eth_allmulticast_enable");
decltype(rte_eth_link_get_nowait) card_link asm("__wrap_rte_eth_link_get_nowait");
decltype(rte_eth_stats_get) card_stats asm("__wrap_rte_eth_stats_get");

int card_info(std::uint16_t port, rte_eth_dev_info* info) {
    EXPECT_EQ(real_info(port, info), 0);
    info->driver_name = card.driver;
    info->max_mtu = card.max_mtu;
    info->max_rx_pktlen = card.max_frame_bytes;
    info->tx_offload_capa = card.send_offloads;
    return card.info_result;
}

int card_configure(std::uint16_t port, std::uint16_t receiving, std::uint16_t sending,
                   const rte_eth_conf* config) {
    card.mtu = config->rxmode.mtu;
    const rte_eth_conf plain{};
    return real_configure(port, receiving, sending, &plain);
}

int card_start(std::uint16_t port) {
    const int result = real_start(port);
    rte_eth_fp_ops[port].tx_pkt_prepare = prepare_burst;
    rte_eth_fp_ops[port].tx_pkt_burst = send_burst;
    return result;
}

int card_list(std::uint16_t /*port*/, rte_ether_addr* groups, std::uint32_t count) {
    for (const rte_ether_addr& group : std::span(groups, count)) {
        card.groups.push_back(load<MacAddress>(&group));
    }
    return card.list_result;
}

int card_open(std::uint16_t /*port*/) {
    return card.all_multicast_result;
}

int card_link(std::uint16_t /*port*/, rte_eth_link* link) {
    link->link_status = card_has_link ? RTE_ETH_LINK_UP : RTE_ETH_LINK_DOWN;
    return 0;
}

int card_stats(std::uint16_t /*port*/, rte_eth_stats* counts) {
    if (card.stats_result == 0) {
        counts->imissed = 1;
        counts->q_errors[0] = 20;
        counts->q_errors[1] = 300;
    }
    return card.stats_result;
}

namespace {

class DpdkPort : public testing::Test {
protected:
    DpdkPort() {
        card = {};
        card_has_link = false;
    }

    std::unique_ptr<Nic> open() const { return std::unique_ptr<Nic>(tactus_open_nic_2(options)); }

    /// Whether opening it fails with an error that has the text.
    testing::AssertionResult is_refused_with(const std::string& text) const {
        try {
            open();
            return testing::AssertionFailure() << "it opened";
        } catch (const std::runtime_error& error) {
            const std::string message = error.what();
            return testing::AssertionResult(message.find(text) != std::string::npos) << message;
        }
    }

    /// For IPv4, and for IPv6.
    std::pair<bool, bool> offloads() const {
        const NicFacts facts = open()->facts();
        return {facts.finishes_ipv4_checksums, facts.finishes_ipv6_checksums};
    }

    NicOptions options{.device = "net_null0", .ring = 256};
};

TEST_F(DpdkPort, LeavesChecksumsToTheCardOnlyInTheFamiliesThatItAccepts) {
    EXPECT_EQ(offloads(), std::pair(true, true));
    card.refused_flags = RTE_MBUF_F_TX_IPV6;  // As ENA.
    EXPECT_EQ(offloads(), std::pair(true, false));
    card = {.send_offloads = RTE_ETH_TX_OFFLOAD_UDP_CKSUM};  // As virtio.
    EXPECT_EQ(offloads(), std::pair(false, true));
    options.checksum_offload = false;
    EXPECT_EQ(offloads(), std::pair(false, false));
}

TEST_F(DpdkPort, LeavesNoChecksumsToTwoQueuesThatShareTheirSettings) {
    card.driver = "net_e1000_em";
    EXPECT_EQ(offloads(), std::pair(true, true));
    options.queues = 2;
    EXPECT_EQ(offloads(), std::pair(false, false));
}

TEST_F(DpdkPort, CountsWhatTheDriverWillNotPrepareAndSendsTheRestInOrder) {
    const std::unique_ptr<Nic> nic = open();
    const std::unique_ptr<NicQueue> queue = nic->open_queue(0);
    card.refused_flags = RTE_MBUF_F_TX_IPV6;
    std::size_t size = 100;
    for (const std::uint8_t ip_bytes : {40, 20, 40, 0, 20, 40}) {
        queue->send(queue->prepare().first(size++), {14, ip_bytes});
    }
    EXPECT_EQ(queue->flush(), 3U);
    EXPECT_EQ(card.sent_sizes, (std::vector<std::uint16_t>{101, 103, 104}));
}

TEST_F(DpdkPort, AsksForNoLargerAnMtuThanTheCardHas) {
    open();
    EXPECT_EQ(card.mtu, 1500U);
    card.max_frame_bytes = 1418;
    open();
    EXPECT_EQ(card.mtu, 1400U);
    card = {.max_mtu = 1248};
    open();
    EXPECT_EQ(card.mtu, 1248U);
    card.max_mtu = 1247;
    EXPECT_TRUE(is_refused_with("at most 1247, and Tactus needs 1248"));
}

TEST_F(DpdkPort, NamesItsGroupsToACardThatAgreesToLetInAll) {
    options.multicast = {{0x33, 0x33, 0, 0, 0, 1}, {0x33, 0x33, 0xff, 0, 0, 7}};
    open();
    EXPECT_EQ(card.groups, options.multicast);
}

TEST_F(DpdkPort, FailsOnlyIfItsGroupsCannotGetIn) {
    options.multicast = {{0x33, 0x33, 0, 0, 0, 1}};
    for (const auto& [list, all] : {std::pair(0, -EPERM), {-ENOTSUP, 0}, {-ENOTSUP, -ENOTSUP}}) {
        card = {.list_result = list, .all_multicast_result = all};
        EXPECT_NO_THROW(open());
    }
    card = {.list_result = -ENOSPC, .all_multicast_result = -ENOTSUP};
    EXPECT_TRUE(is_refused_with("multicast groups on net_null0: No space"));
}

TEST_F(DpdkPort, CountsRingDropsWhereEachDriverPutsThem) {
    EXPECT_EQ(open()->status().missed, 1U);
    card.driver = "net_ixgbe";
    const std::unique_ptr<Nic> nic = open();
    EXPECT_EQ(nic->status().missed, 321U);
    card.stats_result = -EIO;
    EXPECT_EQ(nic->status().missed, 321U);
}

TEST_F(DpdkPort, TellsItsQueuesEachTimeThatTheLinkComesUp) {
    const std::unique_ptr<Nic> nic = open();
    const std::unique_ptr<NicQueue> queue = nic->open_queue(0);
    for (std::uint32_t times = 0; times < 2; ++times) {
        card_has_link = false;
        EXPECT_FALSE(nic->status().link_up);
        EXPECT_EQ(queue->link_ups(), times);
        card_has_link = true;
        // Though nobody asks for the status.
        for (int waits = 0; waits < 6000 && queue->link_ups() == times; ++waits) {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        EXPECT_EQ(queue->link_ups(), times + 1);
    }
}

TEST_F(DpdkPort, SaysSoIfTheCardsLimitsCannotBeRead) {
    options.device = "net_null1";
    card.info_result = -EIO;
    EXPECT_TRUE(is_refused_with("cannot read the limits of net_null1"));
}

}  // namespace
}  // namespace tactus::detail
