// The frames inside a data packet.
#include <set>

#include <gtest/gtest.h>

#include <tactus/net/protocol/frames.hpp>

#include "core/hex.hpp"

namespace tactus::detail {
namespace {

std::string hex_of_frames(Side sender, const Frames& frames) {
    return to_hex(written_by([&](ByteWriter& out) { frames.write(sender, out); }));
}

/// What comes of reading the frames and writing them again.
std::string reread(Side sender, const std::string& hex) {
    const ByteVector bytes = from_hex(hex);
    Frames frames;
    return frames.read(sender, bytes) ? hex_of_frames(sender, frames) : "refused";
}

TEST(Frames, AClientsHaveThePinnedBytesAndReadBack) {
    const Frames frames{.body = bytes_of("in"),
                        .segment = Segment{0x0201, bytes_of("s")},
                        .segment_ack = 0x0403,
                        .close = CloseMessage{DisconnectReason::left},
                        .ready = true,
                        .chunk_ack = ChunkAck{128, 6},
                        .path_response = 7,
                        .desync = bytes_of("d")};
    const std::string pinned =
        "0703010201730403040a0106800106000000000000000907000000000000000c016401696e";
    EXPECT_EQ(hex_of_frames(Side::client, frames), pinned);
    EXPECT_EQ(reread(Side::client, pinned), pinned);
}

TEST(Frames, AServersHaveThePinnedBytesAndReadBack) {
    const Frames frames{
        .body = bytes_of("sn"),
        .close =
            CloseMessage{DisconnectReason::moved, {Address::ipv4({192, 0, 2, 1}, 0x0201), 3}, 4},
        .chunk = Chunk{5, bytes_of("c")},
        .path_challenge = 6,
        .new_id = ConnectionId{7}};
    const std::string pinned =
        "0a1000000000000000000000ffffc000020101020304000000"
        "050501630806000000000000000b070000000000000002736e";
    EXPECT_EQ(hex_of_frames(Side::server, frames), pinned);
    EXPECT_EQ(reread(Side::server, pinned), pinned);
}

TEST(Frames, ThoseOfTheOtherSideAreRefused) {
    EXPECT_EQ(reread(Side::client, "02"), "refused");
    EXPECT_EQ(reread(Side::client, "0b0700000000000000"), "refused");
    EXPECT_EQ(reread(Side::server, "01"), "refused");
    EXPECT_EQ(reread(Side::server, "07"), "refused");
}

TEST(Frames, OneThatIsRepeatedCutShortOrUnknownIsRefused) {
    for (const char* hex : {"0707", "0401", "0300000273", "00", "3f", "4005aa"}) {
        EXPECT_EQ(reread(Side::client, hex), "refused") << hex;
    }
}

TEST(Frames, WhatALaterVersionAddsIsPassedOver) {
    EXPECT_EQ(reread(Side::client, "4002aabb07ff00"), "07");
    EXPECT_EQ(reread(Side::server, "0aff"), "0a00");
}

TEST(Reasons, EachHasANameOfItsOwn) {
    std::set<std::string_view> disconnects{""};
    for (int number = 0; number < disconnect_reason_count; ++number) {
        EXPECT_TRUE(disconnects.insert(name_of(static_cast<DisconnectReason>(number))).second);
    }
    std::set<std::string_view> drops{""};
    for (int number = 0; number < drop_reason_count; ++number) {
        EXPECT_TRUE(drops.insert(name_of(static_cast<DropReason>(number))).second);
    }
}

}  // namespace
}  // namespace tactus::detail
