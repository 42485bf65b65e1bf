// The real module, between the two ends of a memif link.
#include "control/failure.hpp"
#include "core/hex.hpp"
#include "net/io/dpdk/memif_link.hpp"

namespace tactus::detail {
namespace {

class Memif : public testing::Test {
protected:
    void connect(int server_buffers = 0) {
        NicOptions options = memif_end(folder_, true, 1);
        options.buffers = server_buffers;
        server_link_ = std::make_unique<DpdkLink>(options, server_interface());
        router_link_ = connect_router(folder_, 1);
        server = server_link_->make_transport(0, counters);
        router = router_link_->make_transport(0, router_counters_);
        ASSERT_TRUE(gets_through());
        // The link takes nothing from the server until the router has first looked at it.
        counters.send_failures.set(0);
        counters.dropped(EthernetDrop::ring_full).set(0);
    }

    /// Tries until a datagram gets there and back, and leaves the link empty.
    bool gets_through() {
        const auto drain = [](Transport& end) {
            bool heard = false;
            while (!end.receive().empty()) {
                heard = true;
            }
            return heard;
        };
        return comes_true([&] {
            router->prepare();
            router->send_from(player_number(1), server_address, 0);
            router->flush();
            if (drain(*server)) {
                send_to_player(1, 1);
            }
            server->flush();
            return drain(*router);
        });
    }

    void send_to_player(std::size_t number, std::size_t size) {
        std::ranges::fill(server->prepare(), static_cast<std::uint8_t>(number));
        server->send(player_number(number), size);
    }

    std::uint64_t dropped(EthernetDrop reason) { return counters.dropped(reason).value(); }

    TransportCounters counters;

private:
    WorkFolder folder_;
    TransportCounters router_counters_;
    std::unique_ptr<DpdkLink> server_link_;
    std::unique_ptr<DpdkLink> router_link_;

protected:
    std::unique_ptr<EthernetTransport> server;
    std::unique_ptr<EthernetTransport> router;
};

TEST_F(Memif, EchoesEverySizeForThousandsOfPlayersWithoutLeakingABuffer) {
    ASSERT_NO_FATAL_FAILURE(connect());
    std::size_t echoed = 0;
    for (std::size_t number = 0; number < 12'000;) {
        for (const std::size_t end = number + 150; number < end; ++number) {
            std::ranges::fill(router->prepare(), static_cast<std::uint8_t>(number));
            router->send_from(player_number(number), server_address, number % 1201);
        }
        router->flush();
        for (auto batch = server->receive(); !batch.empty(); batch = server->receive()) {
            for (const Datagram& datagram : batch) {
                std::ranges::copy(datagram.bytes, server->prepare().begin());
                server->send(datagram.from, datagram.bytes.size());
            }
        }
        server->flush();
        for (auto batch = router->receive(); !batch.empty(); batch = router->receive()) {
            for (std::size_t index = 0; index < batch.size(); ++index, ++echoed) {
                ASSERT_EQ(router->destination(index), player_number(echoed));
                ASSERT_EQ(batch[index].from, server_address);
                ASSERT_TRUE(
                    std::ranges::equal(batch[index].bytes, ByteVector(echoed % 1201, echoed)));
            }
        }
    }
    EXPECT_EQ(echoed, 12'000U);
    EXPECT_EQ(counters.send_failures.value(), 0U);
}

TEST_F(Memif, CountsWhatAFullRingRefusesAndCarriesOn) {
    ASSERT_NO_FATAL_FAILURE(connect());
    for (std::size_t number = 0; number < 20'000; ++number) {
        send_to_player(number, 100);
    }
    server->flush();
    std::size_t arrived = 0;
    for (auto batch = router->receive(); !batch.empty(); batch = router->receive()) {
        arrived += batch.size();
    }
    EXPECT_LE(arrived, 1024U);
    EXPECT_EQ(arrived + dropped(EthernetDrop::ring_full), 20'000U);
    EXPECT_TRUE(gets_through());
}

TEST_F(Memif, CountsWhatAnEmptyPoolCostsAndCarriesOn) {
    ASSERT_NO_FATAL_FAILURE(connect(100));
    for (std::size_t number = 0; number < 120; ++number) {
        router->prepare();
        router->send_from(player_number(number), server_address, 10);
    }
    router->flush();
    // The batch holds on to the pool's buffers, and the answers take the few that are left.
    const auto batch = server->receive();
    ASSERT_FALSE(batch.empty());
    for (std::size_t number = 0; number < 120; ++number) {
        send_to_player(number, 100);
    }
    EXPECT_GT(dropped(EthernetDrop::pool_empty), 0U);
    EXPECT_TRUE(gets_through());
}

TEST(DpdkDevice, ThatCannotBeOpenedIsExplainedAndTheNextOneOpens) {
    const WorkFolder folder;
    const auto failure_with = [](const NicOptions& options) {
        return failure_of<std::runtime_error>([&] { DpdkLink(options, server_interface()); });
    };
    NicOptions options = memif_end(folder, false, 1);
    EXPECT_TRUE(mentions(failure_with(options), "cannot start net_memif1"));
    options.device = "net_nonesuch0";
    EXPECT_TRUE(mentions(failure_with(options), "cannot open net_nonesuch0"));
    EXPECT_TRUE(mentions(failure_with(memif_end(folder, true, 256)), "Use --shards 255"));
    EXPECT_EQ(failure_with(memif_end(folder, true, 1)), "(no error)");
}

}  // namespace
}  // namespace tactus::detail
