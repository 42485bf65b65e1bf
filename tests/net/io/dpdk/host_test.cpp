// Shards and real clients over memif, where the test chooses each packet's queue as a card would.
#include <tactus/client/client.hpp>
#include <tactus/control/maps/map_config.hpp>
#include <tactus/shard/shard_pool.hpp>

#include "control/failure.hpp"
#include "net/io/dpdk/memif_link.hpp"
#include "shard/allocation_counter.hpp"

namespace tactus::detail {
namespace {

/// A fallback that is no shard's, and never answers.
const Route elsewhere{Address::ipv4({198, 18, 0, 1}, 9000), Route::no_shard};

class MemifHost : public testing::Test, private DatagramSink {
protected:
    ~MemifHost() override { host->stop(); }

    /// Two shards. A match's id is one more than its shard's number.
    void start(bool port_per_shard, int matches = 2) {
        ShardPoolSettings settings{.shards = 2, .pin = false};
        settings.transport.backend = Backend::dpdk;
        settings.transport.dpdk = {memif_end(folder_, true, 2), server_interface(), port_per_shard};
        host.emplace(settings, key_);
        link_ = connect_router(folder_, 2);
        for (int shard = 0; shard < 2; ++shard) {
            queues_.push_back(link_->make_transport(shard, counters_));
        }
        const HostedMap room = read_map_config(ConfigTable::parse(room_map, "room"), only_arena());
        for (int shard = 0; shard < matches; ++shard) {
            auto made = std::make_unique<HostedMatch>(
                MatchPlan{.id = {shard + 1U}, .hosted = room, .endless = true});
            host->call(shard, [&](Shard& owner) { owner.adopt(made); });
            host->call(shard, [](Shard&) { count_allocations_of_this_thread(); });
        }
    }

    /// Four players join and play, with all that they send arriving on one queue.
    void play(int queue) {
        queue_ = queue;
        const std::uint64_t allocations = allocations_counted();
        for (std::uint64_t serial = 1; serial <= 4; ++serial) {
            clients_.emplace_back(
                *only_arena()[0],
                Ticket::issue(key_, reserve(1, serial), {{address_of(1), 1}, elsewhere}).to_text(),
                ClientOptions{.connect_timeout = test_patience}, SystemClock().now());
        }
        ASSERT_TRUE(comes_true([&] {
            play_frame();
            return host->metrics(1).play.inputs.value() > 40 &&
                   std::ranges::all_of(clients_, [](const Client& client) {
                       return client.stats().snapshots_received >= 10;
                   });
        }));
        for (const Client& client : clients_) {
            EXPECT_EQ(client.stats().decode_errors, 0U);
        }
        EXPECT_EQ(allocations_counted(), allocations);
    }

    /// Returns the first player's routes, once they are playing on shard 0.
    std::vector<Route> send_a_traveller() {
        const SeatGrant from = grants_.front();
        const TravelDestination to{reserve(0, 1), 0};
        host->call(1, [&](Shard& shard) {
            Journeys& journeys = shard.find(from.match)->journeys();
            const std::array<std::uint8_t, max_luggage_bytes> luggage{};
            journeys.begin(from.seat, "room", luggage.data());
            journeys.finish(from, journeys.current(from).value(), to, shard.now());
        });
        EXPECT_TRUE(comes_true([&] {
            play_frame();
            return host->metrics(0).play.inputs.value() > 0;
        }));
        return Ticket::from_text(clients_.front().ticket()).value().routes;
    }

    std::uint64_t handed_off() const { return host->metrics(0).packets_handed_off.value(); }

private:
    Address address_of(int shard) const {
        Address address = host->address();
        address.port += host->network().port_offset(shard);
        return address;
    }

    SeatGrant reserve(int shard, std::uint64_t serial) {
        const std::string name = std::to_string(serial);
        std::optional<SeatGrant> grant;
        host->call(shard, [&](Shard& owner) {
            grant = owner.find({shard + 1U})
                        ->seats()
                        .reserve({std::string_view(name)}, serial, owner.now());
        });
        return grants_.emplace_back(grant.value());
    }

    void play_frame() {
        const Instant now = SystemClock().now();
        for (const auto& queue : queues_) {
            const auto batch = queue->receive();
            for (std::size_t index = 0; index < batch.size(); ++index) {
                EXPECT_EQ(batch[index].from, address_of(queue == queues_[0] ? 0 : 1));
                clients_.at(queue->destination(index).ip[15]).receive(batch[index].bytes, now);
            }
        }
        for (speaker_ = 0; speaker_ < clients_.size(); ++speaker_) {
            clients_[speaker_].update(*this, now);
        }
        std::ranges::for_each(queues_, &EthernetTransport::flush);
    }

    MutableBytes prepare() override { return queues_[queue_]->prepare(); }
    void send(const Address& to, std::size_t size) override {
        queues_[queue_]->send_from(player_number(speaker_), to, size);
    }

    WorkFolder folder_;
    ClusterKey key_{secure_random<Key>()};

protected:
    std::optional<ShardPool> host;

private:
    TransportCounters counters_;
    std::unique_ptr<DpdkLink> link_;
    std::vector<std::unique_ptr<EthernetTransport>> queues_;
    std::deque<Client> clients_;
    std::vector<SeatGrant> grants_;
    int queue_ = 0;
    std::size_t speaker_ = 0;
};

TEST_F(MemifHost, PlaysWithNoHandOffWhenPacketsComeOnTheirShardsQueue) {
    start(false);
    play(1);
    EXPECT_EQ(handed_off(), 0U);
}

TEST_F(MemifHost, SaysThatTheCardCannotSteerAndHandsPacketsOff) {
    start(false);
    EXPECT_TRUE(mentions(host->started(0).fallback_reason, "cannot steer by a byte"));
    play(0);
    EXPECT_GT(handed_off(), 10U);
}

TEST_F(MemifHost, AnswersFromEachShardsOwnPortAndSendsTravellersThere) {
    start(true);
    EXPECT_EQ(host->network().port_offset(1), 1);
    play(0);
    EXPECT_EQ(send_a_traveller(), (std::vector<Route>{{server_address, 0}, elsewhere}));
}

TEST_F(MemifHost, LetsAnIdleShardWakeLessOften) {
    start(false, 0);
    const Histogram& wakes = host->metrics(0).phase_time[static_cast<int>(Phase::flush)];
    const Instant began = SystemClock().now();
    const std::uint64_t before = wakes.count();
    ASSERT_TRUE(comes_true([&] { return wakes.count() >= before + 50; }));
    // A slow machine can only make this longer.
    EXPECT_GE(SystemClock().now() - began, 47 * 4ms);
}

}  // namespace
}  // namespace tactus::detail
