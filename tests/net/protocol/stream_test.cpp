// The reliable stream that carries events and commands.
#include <deque>

#include <tactus/net/protocol/stream.hpp>

#include "core/hex.hpp"
#include "net/protocol/lossy_wire.hpp"

namespace tactus::detail {
namespace {

/// Both ends of a stream. Like a session and a client, they ignore packets that were overtaken.
class StreamRun {
public:
    explicit StreamRun(std::uint16_t first_offset) {
        sender_.reset(first_offset);
        receiver_.reset(first_offset);
    }

    void offer(int size, Random& random) {
        ByteVector message(size);
        std::ranges::generate(message, [&] { return random.next(); });
        if (sender_.push(message)) {
            expected_.push_back(message);
        }
    }

    void exchange(std::size_t segment_bytes, const WireFaults& faults, Random& random) {
        ++number_;
        if (const std::optional<Segment> segment = sender_.next({segment_bytes})) {
            RC_ASSERT(segment->bytes.size() <= segment_bytes);
            out_.send({number_, segment->offset, {segment->bytes.begin(), segment->bytes.end()}},
                      faults, random);
        }
        for (const Packet& packet : out_.arrivals()) {
            if (packet.number > newest_out_) {
                newest_out_ = packet.number;
                receiver_.take({packet.offset, packet.bytes});
            }
        }
        if (const std::optional<std::uint16_t> offset = receiver_.acknowledgement()) {
            back_.send({number_, *offset, {}, receiver_.limit()}, faults, random);
        }
        for (const Packet& packet : back_.arrivals()) {
            if (packet.number > newest_back_) {
                newest_back_ = packet.number;
                sender_.acknowledge(packet.offset);
                if (tells_limit_) {
                    sender_.set_limit(packet.limit);
                }
            }
        }
    }

    void read(int most) {
        for (; most > 0 && receiver_.front(); --most) {
            RC_ASSERT(!expected_.empty());
            RC_ASSERT(text_of(*receiver_.front()) == text_of(expected_.front()));
            receiver_.pop();
            expected_.pop_front();
        }
        RC_ASSERT(!receiver_.is_broken());
    }

    bool is_drained() const { return expected_.empty() && sender_.empty() && receiver_.empty(); }

private:
    struct Packet {
        int number = 0;
        std::uint16_t offset = 0;
        ByteVector bytes;
        std::uint16_t limit = 0;
    };

    bool tells_limit_ = any_between(0, 1) == 1;

    StreamSender sender_{max_stream_buffer_bytes};
    StreamReceiver receiver_{max_message_bytes};
    std::deque<ByteVector> expected_;
    LossyWire<Packet> out_;
    LossyWire<Packet> back_;
    int number_ = 0;
    int newest_out_ = 0;
    int newest_back_ = 0;
};

TEST(Stream, DeliversEachMessageOnceAndInOrderOverAnyLink) {
    check_property(100, [] {
        StreamRun run(65535 - any_between(0, 3000));
        const WireFaults faults = WireFaults::any(10);
        const int longest = std::min<int>(1 << any_between(0, 12), max_message_bytes);
        for (const std::uint64_t turn : any_turns(400)) {
            Random random{turn};
            for (int count = random.below(3); count > 0; --count) {
                run.offer(random.chance(0.2) ? longest : random.below(longest), random);
            }
            run.exchange(random.between(80, max_segment_bytes), faults, random);
            run.read(random.below(4));
        }
        Random random;
        for (int turn = 0; turn < 200 && !run.is_drained(); ++turn) {
            run.exchange(max_segment_bytes, {}, random);
            run.read(INT32_MAX);
        }
        RC_ASSERT(run.is_drained());
    });
}

TEST(Stream, TheNextPacketRepeatsWhatWasLost) {
    StreamSender sender(64);
    ASSERT_TRUE(sender.push(bytes_of("a")));
    EXPECT_EQ(to_hex(sender.next().value().bytes), "0161");
    ASSERT_TRUE(sender.push(bytes_of("b")));
    EXPECT_EQ(to_hex(sender.next().value().bytes), "01610162");
    sender.acknowledge(2);
    EXPECT_EQ(to_hex(sender.next().value().bytes), "0162");
}

TEST(Stream, LateAcknowledgementsDoNotMakeSegmentsLonger) {
    StreamSender sender(4096);
    for (int packet = 0; packet < 20; ++packet) {
        ASSERT_TRUE(sender.push(bytes_of("123456789")));
        EXPECT_EQ(sender.next({.patience = 25}).value().bytes.size(),
                  10U * std::min(packet + 1, 3));
    }
}

TEST(Stream, WhatIsNotAcknowledgedInTimeIsSentAgainFromTheFirstSuchByte) {
    StreamSender sender(4096);
    ASSERT_TRUE(sender.push(ByteVector(998)));
    const SegmentPlan plan{.max_bytes = 100, .repeats = 0, .patience = 4};
    std::vector<int> offsets;
    for (int packet = 0; packet < 9; ++packet) {
        offsets.push_back(sender.next(plan).value().offset);
        sender.acknowledge(packet == 0 ? 0 : 200);
    }
    EXPECT_EQ(offsets, (std::vector{0, 100, 200, 300, 400, 500, 600, 200, 300}));
}

TEST(Stream, AtThePeersLimitItOnlyAsksForRoom) {
    StreamSender sender(4096);
    ASSERT_TRUE(sender.push(ByteVector(998)));
    sender.set_limit(150);
    EXPECT_EQ(sender.next().value().bytes.size(), 150U);
    sender.acknowledge(150);
    EXPECT_EQ(sender.next().value().bytes.size(), 0U);
    sender.set_limit(200);
    EXPECT_EQ(sender.next().value().bytes.size(), 50U);
}

TEST(Stream, AMessageThatDoesNotFitIsRefusedWhole) {
    StreamSender sender(8);
    EXPECT_FALSE(sender.push(bytes_of("12345678")));
    EXPECT_TRUE(sender.empty());
    EXPECT_TRUE(sender.push(bytes_of("1234567")));
}

TEST(Stream, AnAcknowledgementBeyondWhatWasQueuedIsIgnored) {
    StreamSender sender(64);
    ASSERT_TRUE(sender.push(bytes_of("a")));
    sender.acknowledge(3);
    EXPECT_FALSE(sender.empty());
}

TEST(Stream, AnOverlongMessageOrLengthBreaksIt) {
    for (const char* hex : {"09", "09313233343536373839", "ffffffffff"}) {
        StreamReceiver receiver(8);
        receiver.take({0, from_hex(hex)});
        EXPECT_TRUE(receiver.is_broken()) << hex;
        EXPECT_FALSE(receiver.front()) << hex;
    }
}

}  // namespace
}  // namespace tactus::detail
