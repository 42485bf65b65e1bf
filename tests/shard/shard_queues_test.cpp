// What happens at the limits of the queues between shards.
#include <gtest/gtest.h>

#include <tactus/shard/shard.hpp>

namespace tactus::detail {
namespace {

/// Each wake finds one batch of packets that belong to shard 1.
class MisdirectedTraffic final : public Transport {
public:
    static constexpr std::size_t batch_size = 64;

    MisdirectedTraffic() { batch_.fill({Address{}, packet_}); }

    std::span<const Datagram> receive() override {
        return std::span(batch_).first(std::exchange(waiting_, 0));
    }

    void flush() override { waiting_ = batch_size; }
    MutableBytes prepare() override { return room_; }
    void send(const Address& /*to*/, std::size_t /*size*/) override {}

private:
    std::array<std::uint8_t, 2> packet_{0, 1};
    std::array<std::uint8_t, max_datagram_bytes> room_{};
    std::array<Datagram, batch_size> batch_;
    std::size_t waiting_ = batch_size;
};

std::uint64_t take_all_handed_off(ShardQueues& queues, int shard) {
    std::uint64_t taken = 0;
    for (std::uint64_t before = 1; before != taken;) {
        before = taken;
        queues.each_handed_off(shard, [&](const Datagram&) { ++taken; });
    }
    return taken;
}

/// How many packets the queue took before it refused one.
int hand_off_until_full(ShardQueues& queues, int from, int to) {
    std::array<std::uint8_t, 2> packet{};
    int count = 0;
    while (count < 100'000 && queues.hand_off(from, to, {Address{}, packet})) {
        ++count;
    }
    return count;
}

TEST(HandOff, CountsWhatAFullQueueDropsAndRecoversOnceItIsRead) {
    constexpr int wakes = 200;
    MisdirectedTraffic traffic;
    const VirtualClock clock;
    ShardQueues queues(2);
    ShardMetrics metrics;
    const auto shard = std::make_unique<Shard>(0, ShardSettings{}, ClusterKey(Key{}), traffic,
                                               clock, queues, metrics);
    for (int wake = 0; wake < wakes; ++wake) {
        shard->wake();
    }

    const Counter& drops = metrics.play.drops[static_cast<int>(DropReason::handoff_full)];
    const std::uint64_t queued = metrics.packets_handed_off.value();
    EXPECT_GT(drops.value(), 0U);
    EXPECT_EQ(queued + drops.value(), wakes * MisdirectedTraffic::batch_size);
    EXPECT_EQ(take_all_handed_off(queues, 1), queued);

    shard->wake();
    EXPECT_EQ(take_all_handed_off(queues, 1), MisdirectedTraffic::batch_size);
}

TEST(HandOff, AFloodThroughOneShardLeavesTheOthersTheirShare) {
    ShardQueues queues(4);
    const int share = hand_off_until_full(queues, 1, 0);
    EXPECT_GE(share, 1024);
    EXPECT_EQ(hand_off_until_full(queues, 2, 0), share);

    take_all_handed_off(queues, 0);
    EXPECT_EQ(hand_off_until_full(queues, 3, 0), share);
}

}  // namespace
}  // namespace tactus::detail
