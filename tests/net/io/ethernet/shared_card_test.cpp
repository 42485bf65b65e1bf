// The transport of a card that is shared with the kernel, with both ways in memory.
#include <gtest/gtest.h>

#include <tactus/net/io/ethernet/shared_card_transport.hpp>

#include "net/io/ethernet/frames.hpp"

namespace tactus::detail::frames {
namespace {

class MemorySocket final : public Transport {
public:
    std::span<const Datagram> receive() override {
        return {&datagram_, std::exchange(waiting, std::max(waiting - 1, 0)) > 0 ? 1U : 0U};
    }
    MutableBytes prepare() override { return buffer_; }
    void send(const Address& to, std::size_t size) override {
        sent.emplace_back(to, ByteVector(buffer_.begin(), buffer_.begin() + size));
    }
    void flush() override {}

    int waiting = 0;
    std::vector<std::pair<Address, ByteVector>> sent;

private:
    Datagram datagram_{at("127.0.0.1:5000"), {}};
    std::array<std::uint8_t, max_datagram_bytes> buffer_{};
};

class SharedCard : public testing::Test {
protected:
    Address sender_of(const ByteVector& frame) {
        queue.arriving.push_back(frame);
        const std::span<const Datagram> batch = transport.receive();
        EXPECT_EQ(batch.size(), 1U);
        return batch.empty() ? Address{} : batch[0].from;
    }

    void answer(const Address& to) {
        std::ranges::copy(hello, transport.prepare().begin());
        transport.send(to, hello.size());
        transport.flush();
    }

    MemoryQueue& queue = *new MemoryQueue;
    MemorySocket& socket = *new MemorySocket;
    LocalAddresses locals;
    ReturnPaths paths{&locals, true};
    TransportCounters counters;
    Counter socket_sends;
    SharedCardTransport transport{{std::unique_ptr<NicQueue>(&queue), our_mac, 7777},
                                  std::unique_ptr<Transport>(&socket),
                                  paths,
                                  counters,
                                  socket_sends};
};

TEST_F(SharedCard, AnswersEachPeerByTheNeighbourAndAddressThatItCameBy) {
    const Address second = at("192.0.2.8:7777");
    const Address routed = sender_of(Link{}.udp(far4, server4, hello));
    const Address forged = sender_of(Link{our_mac, peer_mac}.udp(far4, server4, hello));
    const Address to_second = sender_of(Link{}.udp(far4, second, hello));
    const Address over_ipv6 = sender_of(Link{}.udp(far6, server6, hello));
    EXPECT_TRUE(sender_of(Link{}.udp(far4, server4, hello)) == routed);

    for (const Address& peer : {routed, forged, to_second, over_ipv6}) {
        answer(peer);
    }
    const Link by_router{router_mac, our_mac};
    EXPECT_EQ(
        queue.sent,
        (std::vector<ByteVector>{
            by_router.udp(server4, far4, hello), Link{peer_mac, our_mac}.udp(server4, far4, hello),
            by_router.udp(second, far4, hello), by_router.udp(server6, far6, hello)}));
    EXPECT_TRUE(socket.sent.empty());
}

TEST_F(SharedCard, AnswersThroughTheSocketOnceThereAreTooManyPaths) {
    const Address early = sender_of(Link{}.udp(far4, server4, hello));
    for (std::uint32_t count = 0; count < 4 * ReturnPaths::capacity; ++count) {
        MacAddress invented{6};
        store(&invented[2], count);
        paths.number_of({Ip::of(server4), invented});
    }
    answer(sender_of(Link{our_mac, peer_mac}.udp(near4, server4, hello)));
    answer(early);

    ASSERT_EQ(socket.sent.size(), 1U);
    Address expected = near4;
    expected.local = locals.number_of(at("192.0.2.7:0"));
    EXPECT_TRUE(socket.sent[0] == std::pair(expected, hello));
    EXPECT_EQ(socket_sends.value(), 1U);
    EXPECT_EQ(queue.sent,
              (std::vector<ByteVector>{Link{router_mac, our_mac}.udp(server4, far4, hello)}));
}

TEST_F(SharedCard, NeverAnswersToAGroupOfCards) {
    answer(sender_of(Link{our_mac, broadcast_mac}.udp(far4, server4, hello)));
    EXPECT_TRUE(queue.sent.empty());
}

TEST_F(SharedCard, AFloodByOneWayDoesNotStarveTheOther) {
    queue.arriving.assign(3 * NicQueue::max_batch, Link{}.udp(far4, server4, hello));
    socket.waiting = 5;
    std::vector<std::size_t> sizes;
    for (auto batch = transport.receive(); !batch.empty(); batch = transport.receive()) {
        sizes.push_back(batch.size());
    }
    EXPECT_EQ(sizes, (std::vector<std::size_t>{1, 128, 1, 128, 1, 128, 1, 1}));
}

TEST_F(SharedCard, CountsWhatItDropsAndLoses) {
    ByteVector damaged = Link{}.udp(far4, server4, hello);
    damaged.back() ^= 1;
    ByteVector cut = Link{}.udp(far6, server6, hello);
    cut.pop_back();
    queue.arriving = {damaged, cut, Link{}.udp(at("224.0.0.1:5000"), server4, hello)};
    const Address peer = sender_of(Link{}.udp(far4, server4, hello));
    EXPECT_EQ(counters.dropped(EthernetDrop::bad_checksum).value(), 1U);
    EXPECT_EQ(counters.dropped(EthernetDrop::malformed).value(), 2U);

    queue.ring_is_full = true;
    answer(peer);
    queue.pool_is_empty = true;
    answer(peer);
    EXPECT_EQ(counters.dropped(EthernetDrop::ring_full).value(), 1U);
    EXPECT_EQ(counters.dropped(EthernetDrop::pool_empty).value(), 1U);
    EXPECT_EQ(counters.send_failures.value(), 2U);
}

}  // namespace
}  // namespace tactus::detail::frames
