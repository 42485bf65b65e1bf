// The packets that come before a connection.
#include <gtest/gtest.h>

#include <tactus/net/protocol/handshake.hpp>

#include "core/hex.hpp"

namespace tactus::detail {
namespace {

constexpr Address caller = Address::ipv4({192, 0, 2, 1}, 5000);

TEST(Knock, HasThePinnedBytesAndIsLongerThanItsAnswer) {
    const ByteVector knock = written_by([](ByteWriter& out) { Knock{3, 0x0201}.write(out); });
    const ByteVector reply =
        written_by([](ByteWriter& out) { CookieReply{0x0201, {0xaa}}.write(out); });
    EXPECT_EQ(to_hex(knock), "04030102" + std::string(56, '0'));
    EXPECT_EQ(to_hex(reply), "050102000000000000aa" + std::string(30, '0'));
    EXPECT_GT(knock.size(), reply.size());
    EXPECT_EQ(Knock::read(knock).value().nonce, 0x0201U);
    EXPECT_EQ(CookieReply::read(reply).value().cookie, Cookie{0xaa});
}

TEST(Knock, IsRefusedWithoutItsPadding) {
    const ByteVector knock = written_by([](ByteWriter& out) { Knock{}.write(out); });
    for (std::size_t size = 0; size < knock.size(); ++size) {
        EXPECT_FALSE(Knock::read(Bytes(knock).first(size))) << size;
    }
}

TEST(Cookie, IsGoodForTenToTwentySeconds) {
    const CookieJar jar;
    for (const Instant made : {Instant{0s}, Instant{9999ms}, Instant{2559s}}) {
        const Cookie cookie = jar.make(caller, made);
        EXPECT_TRUE(jar.check(cookie, caller, made + 10s));
        EXPECT_FALSE(jar.check(cookie, caller, made + 20s));
        EXPECT_FALSE(jar.check(cookie, caller, made + 256 * 10s));
    }
}

TEST(Cookie, IsGoodOnlyFromItsAddressAndAtItsJar) {
    const CookieJar jar;
    const Cookie cookie = jar.make(caller, {});
    EXPECT_FALSE(jar.check(cookie, {caller.ip, 5001}, {}));
    EXPECT_FALSE(jar.check(cookie, Address::ipv4({192, 0, 2, 2}, caller.port), {}));
    EXPECT_FALSE(CookieJar().check(cookie, caller, {}));
}

/// A client has written its Hello.
class Handshake : public testing::Test {
protected:
    static constexpr Key secret{9};
    static constexpr Welcome welcome{{1}, 2, {3}, {4}, 5, 6, 7s, 8s, 9ms, 10ms};

    Handshake() {
        const ByteVector token{0xbb, 0xcc};
        const Hello fields{.steering = 3, .cookie = {0xaa}, .build_id = 0x0807, .token = token};
        hello = written_by([&](ByteWriter& out) { client = fields.write(secret, out); });
        attempt = Attempt::of(hello);
    }

    /// None if the Hello does not prove that its sender has the secret.
    static std::optional<NoiseHandshake> answer(ByteVector packet, const Key& key = secret) {
        const std::optional<Hello> read = Hello::read(packet);
        if (!read || !is_available(read->cipher)) {
            return {};
        }
        NoiseHandshake noise(read->cipher, key, read->prologue);
        return noise.read(read->noise_message) ? std::optional(noise) : std::nullopt;
    }

    ByteVector accept_by(NoiseHandshake& server) const {
        return written_by([&](ByteWriter& out) { write_accept(attempt, welcome, server, out); });
    }

    std::optional<NoiseHandshake> client;
    ByteVector hello;
    Attempt attempt;
};

TEST_F(Handshake, AHelloStartsWithThePinnedBytes) {
    EXPECT_EQ(to_hex(Hello::read(hello).value().prologue),
              "06030100aa" + std::string(30, '0') + "01070800000000000002bbcc");
}

TEST_F(Handshake, GivesTheClientItsWelcomeAndBothSidesTheSameKeys) {
    NoiseHandshake server = answer(hello).value();
    ByteVector accept = accept_by(server);
    EXPECT_EQ(accept.size(), accept_bytes);

    const Welcome read = read_accept(accept, attempt, *client).value();
    const auto fields_of = [](const Welcome& of) {
        return std::tie(of.connection, of.epoch, of.seat, of.step, of.map_hash, of.map_bytes,
                        of.timeout, of.seat_hold, of.max_input_margin, of.max_extra_delay);
    };
    EXPECT_TRUE(fields_of(read) == fields_of(welcome));
    EXPECT_EQ(client->split().client_to_server, server.split().client_to_server);
    EXPECT_EQ(client->split().server_to_client, server.split().server_to_client);
    EXPECT_NE(server.split().client_to_server, server.split().server_to_client);
}

TEST_F(Handshake, AReplayedHelloGetsOtherKeys) {
    NoiseHandshake first = answer(hello).value();
    NoiseHandshake second = answer(hello).value();
    accept_by(first);
    accept_by(second);
    EXPECT_NE(first.split().client_to_server, second.split().client_to_server);
}

TEST_F(Handshake, BindsTheSecretAndEveryByteOfTheHello) {
    EXPECT_FALSE(answer(hello, Key{8}));
    for (std::size_t index = 0; index < hello.size(); ++index) {
        ByteVector changed = hello;
        changed[index] ^= 1;
        EXPECT_FALSE(answer(changed)) << index;
        EXPECT_FALSE(answer(ByteVector(hello.begin(), hello.begin() + index))) << index;
    }
}

TEST_F(Handshake, ForgedAcceptsDoNotSpoilTheRealOne) {
    NoiseHandshake server = answer(hello).value();
    ByteVector accept = accept_by(server);
    for (std::size_t index = 0; index < accept.size(); ++index) {
        ByteVector forged = accept;
        forged[index] ^= 1;
        EXPECT_FALSE(read_accept(forged, attempt, *client)) << index;
    }
    EXPECT_TRUE(read_accept(accept, attempt, *client));
}

TEST_F(Handshake, ARedirectCountsOnlyWholeAndForItsOwnAttemptAndSecret) {
    const CloseMessage moved{DisconnectReason::moved, {caller, 4}, 12};
    ByteVector refusal =
        written_by([&](ByteWriter& out) { write_refusal(attempt, moved, secret, out); });
    const CloseMessage read = read_refusal(refusal, attempt, secret).value();
    EXPECT_EQ(read.route, moved.route);
    EXPECT_EQ(read.epoch, moved.epoch);

    EXPECT_FALSE(read_refusal(refusal, Attempt{}, secret));
    EXPECT_FALSE(read_refusal(refusal, attempt, Key{8}));
    for (std::size_t index = 0; index < refusal.size(); ++index) {
        EXPECT_FALSE(read_refusal(Bytes(refusal).first(index), attempt, secret));
        refusal[index] ^= 1;
        EXPECT_FALSE(read_refusal(refusal, attempt, secret)) << index;
        refusal[index] ^= 1;
    }
}

TEST_F(Handshake, ARefusalHasThePinnedBytes) {
    const ByteVector refusal = written_by(
        [](ByteWriter& out) { write_refusal({}, {DisconnectReason::wrong_build}, secret, out); });
    EXPECT_EQ(to_hex(refusal), "080b437a017c84de8563986a1f787abe7fed");
}

}  // namespace
}  // namespace tactus::detail
