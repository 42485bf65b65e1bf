// The chunked transfer that carries maps.
#include <tactus/net/protocol/transfer.hpp>

#include "core/hex.hpp"
#include "net/protocol/lossy_wire.hpp"

namespace tactus::detail {
namespace {

constexpr Rate chunk_pace{1ms, 8};
constexpr Duration chunk_patience = 100ms;

std::vector<std::uint32_t> chunks_due(TransferSender& sender, Instant now) {
    std::vector<std::uint32_t> indices;
    while (const std::optional<Chunk> chunk = sender.next(chunk_pace, chunk_patience, now)) {
        indices.push_back(chunk->index);
    }
    return indices;
}

TEST(Transfer, ArrivesWholeOverAnyLink) {
    check_property(60, [] {
        const WireFaults faults = WireFaults::any(20);
        Random random{static_cast<std::uint64_t>(any_between(0, 1'000'000))};
        ByteVector bytes(any_between(1, 400) * chunk_bytes + any_between(-1, 1));
        for (std::size_t index = 0; index < bytes.size(); index += 97) {
            bytes[index] = random.next();
        }
        TransferSender sender(bytes);
        TransferReceiver receiver(bytes.size());
        LossyWire<Chunk> out;
        LossyWire<std::pair<ChunkAck, ByteVector>> back;
        const bool lists_gaps = any_between(0, 1) == 1;
        for (Instant now; !receiver.is_complete() && now < Instant{60s}; now += 10ms) {
            ByteVector gaps(max_gaps_bytes);
            ByteWriter writer(gaps);
            receiver.write_gaps(writer);
            gaps.resize(writer.size());
            back.send({receiver.acknowledgement(), gaps}, faults, random);
            for (const auto& [ack, listed] : back.arrivals()) {
                sender.acknowledge(ack, lists_gaps ? std::optional<Bytes>(listed) : std::nullopt);
            }
            while (const auto chunk = sender.next(chunk_pace, chunk_patience, now)) {
                out.send(*chunk, faults, random);
            }
            for (const Chunk& chunk : out.arrivals()) {
                RC_ASSERT(receiver.is_valid(chunk));
                receiver.take(chunk);
            }
        }
        RC_ASSERT(receiver.is_complete());
        RC_ASSERT(text_of(receiver.bytes()).compare(text_of(bytes)) == 0);
    });
}

TEST(Transfer, SendsNothingUntilAskedAndThenKeepsToItsPace) {
    const ByteVector bytes(100 * chunk_bytes);
    TransferSender sender(bytes);
    sender.acknowledge({.first_missing = 101});
    EXPECT_TRUE(chunks_due(sender, {}).empty());
    sender.acknowledge({});
    EXPECT_EQ(chunks_due(sender, {}).size(), 8U);
    EXPECT_EQ(chunks_due(sender, Instant{2ms}), (std::vector{8U, 9U}));
}

TEST(Transfer, RepeatsOnlyTheLostChunksAndOnlyAfterWaiting) {
    const ByteVector bytes(5 * chunk_bytes);
    TransferSender sender(bytes);
    sender.acknowledge({});
    chunks_due(sender, {});
    sender.acknowledge({.first_missing = 1, .later = 0b1010});
    EXPECT_TRUE(chunks_due(sender, Instant{chunk_patience - 1ms}).empty());
    EXPECT_EQ(chunks_due(sender, Instant{chunk_patience}), (std::vector{1U, 3U}));
}

TEST(Transfer, AChunkOfTheWrongIndexOrSizeIsInvalid) {
    const TransferReceiver receiver(chunk_bytes + 1);
    EXPECT_TRUE(receiver.is_valid({1, ByteVector(1)}));
    EXPECT_FALSE(receiver.is_valid({1, ByteVector(2)}));
    EXPECT_FALSE(receiver.is_valid({0, ByteVector(1)}));
    EXPECT_FALSE(receiver.is_valid({2, ByteVector(chunk_bytes)}));
}

}  // namespace
}  // namespace tactus::detail
