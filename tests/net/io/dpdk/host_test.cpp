// Shards and real clients over memif, where the test chooses each packet's queue as a card would.
#include <tactus/control/config/map_config.hpp>
#include <tactus/shard/host.hpp>

#include "control/failure.hpp"
#include "net/io/dpdk/memif_link.hpp"
#include "shard/allocation_counter.hpp"

namespace tactus {
namespace {

class MemifHost : public testing::Test, private DatagramSink {
protected:
    ~MemifHost() override { host->stop(); }

    /// Two shards, with a match on the second.
    void start(bool port_per_shard) {
        HostSettings settings{.shards = 2, .pin = false};
        settings.transport.backend = Backend::dpdk;
        settings.transport.dpdk = {memif_end(folder_, true, 2), server_interface(), port_per_shard};
        host.emplace(settings, key_);
        link_ = connect_router(folder_, 2);
        for (int shard = 0; shard < 2; ++shard) {
            queues_.push_back(link_->make_transport(shard, counters_));
        }
        const HostedMap room = read_map_config(ConfigTable::parse(room_map, "room"), only_arena());
        auto made =
            std::make_unique<HostedMatch>(MatchPlan{.id = {1}, .hosted = room, .endless = true});
        host->call(1, [&](Shard& shard) { shard.adopt(made); });
        for (int shard = 0; shard < 2; ++shard) {
            host->call(shard, [](Shard&) { count_allocations_of_this_thread(); });
        }
    }

    /// Four players join and play, with all that they send arriving on one queue.
    void play(int queue) {
        queue_ = queue;
        route_ = {host->address(), 1};
        route_.address.port += host->network().port_offset(1);
        const std::uint64_t allocations = allocations_counted();
        for (std::uint64_t serial = 1; serial <= 4; ++serial) {
            const std::string name = std::to_string(serial);
            std::optional<Tenancy> tenancy;
            host->call(1, [&](Shard& shard) {
                tenancy = shard.find({1})->reserve({std::string_view(name)}, serial, shard.now());
            });
            clients_.emplace_back(
                *only_arena()[0], Ticket::issue(key_, tenancy.value(), {route_}).to_text(),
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

    std::uint64_t handed_off() const { return host->metrics(0).packets_handed_off.value(); }

private:
    void play_frame() {
        const Instant now = SystemClock().now();
        for (const auto& queue : queues_) {
            const auto batch = queue->receive();
            for (std::size_t index = 0; index < batch.size(); ++index) {
                EXPECT_EQ(queue, queues_[1]) << "a shard answers on its own queue";
                EXPECT_EQ(batch[index].from, route_.address);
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
    std::optional<Host> host;

private:
    TransportCounters counters_;
    std::unique_ptr<DpdkLink> link_;
    std::vector<std::unique_ptr<EthernetTransport>> queues_;
    std::deque<Client> clients_;
    Route route_;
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

TEST_F(MemifHost, AnswersFromEachShardsOwnPort) {
    start(true);
    EXPECT_EQ(host->network().port_offset(1), 1);
    play(0);
}

TEST_F(MemifHost, LetsAnIdleShardWakeLessOften) {
    start(false);
    const Histogram& wakes = host->metrics(0).phase_time[static_cast<int>(Phase::flush)];
    const Instant began = SystemClock().now();
    const std::uint64_t before = wakes.count();
    ASSERT_TRUE(comes_true([&] { return wakes.count() >= before + 50; }));
    // A slow machine can only make this longer.
    EXPECT_GE(SystemClock().now() - began, 47 * 4ms);
}

}  // namespace
}  // namespace tactus
