#include <tactus/net/protocol/handshake.hpp>

namespace tactus::detail {
namespace {

constexpr Duration cookie_period = 10s;
constexpr std::size_t attempt_echo_bytes = 8;

void write_type(ByteWriter& out, PacketType type) {
    out.u8(static_cast<std::uint8_t>(type));
}

/// A reader of what follows the type, failed if the packet is of another type.
ByteReader body_of(Bytes packet, PacketType type) {
    ByteReader in(packet);
    if (in.u8() != static_cast<std::uint8_t>(type)) {
        in.fail();
    }
    return in;
}

Bytes echo_of(const Attempt& attempt) {
    return Bytes(attempt.digest).first(attempt_echo_bytes);
}

Digest refusal_tag(const Key& secret, const Attempt& attempt, Bytes refusal) {
    return hmac_sha256(secret, {bytes_of("tactus refusal"), attempt.digest, refusal});
}

}  // namespace

void Knock::write(ByteWriter& out) const {
    write_type(out, PacketType::knock);
    out.u8(steering);
    out.u64(nonce);
    out.bytes(std::array<std::uint8_t, size - 10>{});
}

std::optional<Knock> Knock::read(Bytes packet) {
    ByteReader in = body_of(packet, PacketType::knock);
    const Knock knock{in.u8(), in.u64()};
    return in.ok() && packet.size() == size ? std::optional(knock) : std::nullopt;
}

void CookieReply::write(ByteWriter& out) const {
    write_type(out, PacketType::cookie);
    out.u64(nonce);
    out.bytes(cookie);
}

std::optional<CookieReply> CookieReply::read(Bytes packet) {
    ByteReader in = body_of(packet, PacketType::cookie);
    const CookieReply reply{in.u64(), in.array<sizeof(Cookie)>()};
    return in.finished() ? std::optional(reply) : std::nullopt;
}

Cookie CookieJar::cookie_for(const Address& address, std::int64_t period) const {
    std::array<std::uint8_t, 10> rest;
    ByteWriter out(rest);
    out.u16(address.port);
    out.u64(period);
    auto cookie = load<Cookie>(hmac_sha256(secret_, {address.ip, rest}).data());
    cookie[0] = static_cast<std::uint8_t>(period);
    return cookie;
}

Cookie CookieJar::make(const Address& address, Instant now) const {
    return cookie_for(address, now.time_since_epoch() / cookie_period);
}

bool CookieJar::check(const Cookie& cookie, const Address& address, Instant now) const {
    const std::int64_t period = now.time_since_epoch() / cookie_period;
    const auto age = static_cast<std::uint8_t>(period - cookie[0]);
    return age <= 1 && equal_secrets(cookie, cookie_for(address, period - age));
}

NoiseHandshake Hello::write(const Key& secret, ByteWriter& out) const {
    write_type(out, PacketType::hello);
    out.u8(steering);
    out.u16(version);
    out.bytes(cookie);
    out.u8(static_cast<std::uint8_t>(cipher));
    out.u64(build_id);
    out.sized_bytes(token);
    NoiseHandshake noise(cipher, secret, out.written());
    noise.write(secure_random<Key>(), {}, out);
    return noise;
}

std::optional<Hello> Hello::read(MutableBytes packet) {
    ByteReader in = body_of(packet, PacketType::hello);
    Hello hello{.steering = in.u8(),
                .version = in.u16(),
                .cookie = in.array<sizeof(Cookie)>(),
                .cipher = static_cast<Cipher>(in.u8()),
                .build_id = in.u64(),
                .token = in.sized_bytes()};
    if (in.rest().size() < NoiseHandshake::overhead) {
        return {};
    }
    hello.noise_message = packet.last(in.rest().size());
    hello.prologue = packet.first(packet.size() - in.rest().size());
    return hello;
}

bool write_accept(const Attempt& attempt, const Welcome& welcome, NoiseHandshake& noise,
                  ByteWriter& out) {
    std::array<std::uint8_t, accept_bytes> buffer;
    ByteWriter payload(buffer);
    payload.u64(welcome.connection.value);
    payload.u32(welcome.epoch);
    payload.u16(welcome.seat.index);
    payload.u64(welcome.step.number);
    payload.u64(welcome.map_hash);
    payload.u32(welcome.map_bytes);
    payload.u32(welcome.timeout / 1ms);
    payload.u32(welcome.seat_hold / 1ms);
    payload.u16(welcome.max_input_margin / 1ms);
    payload.u16(welcome.max_extra_delay / 1ms);
    payload.u64(welcome.streams.value);
    payload.u8(welcome.sync_model);
    payload.u8(welcome.input_delay);
    payload.u8(welcome.rollback_window);

    write_type(out, PacketType::accept);
    out.bytes(echo_of(attempt));
    return noise.write(secure_random<Key>(), payload.written(), out);
}

std::optional<Welcome> read_accept(MutableBytes packet, const Attempt& attempt,
                                   NoiseHandshake& noise) {
    // The echo spares the client a key exchange for each stray or blindly forged packet.
    ByteReader outer = body_of(packet, PacketType::accept);
    if (!equal_secrets(outer.bytes(attempt_echo_bytes), echo_of(attempt))) {
        return {};
    }
    const std::optional<Bytes> payload = noise.read(packet.last(outer.rest().size()));
    ByteReader in(payload.value_or(Bytes{}));
    const Welcome welcome{.connection = {in.u64()},
                          .epoch = in.u32(),
                          .seat = {in.u16()},
                          .step = {static_cast<std::int64_t>(in.u64())},
                          .map_hash = in.u64(),
                          .map_bytes = in.u32(),
                          .timeout = in.u32() * 1ms,
                          .seat_hold = in.u32() * 1ms,
                          .max_input_margin = in.u16() * 1ms,
                          .max_extra_delay = in.u16() * 1ms,
                          .streams = {in.u64()},
                          .sync_model = in.u8(),
                          .input_delay = in.u8(),
                          .rollback_window = in.u8()};
    // A later version may append to the payload.
    return in.ok() ? std::optional(welcome) : std::nullopt;
}

void write_refusal(const Attempt& attempt, const CloseMessage& close_message, const Key& secret,
                   ByteWriter& out) {
    write_type(out, PacketType::refusal);
    close_message.write(out);
    out.bytes(Bytes(refusal_tag(secret, attempt, out.written())).first(tag_bytes));
}

std::optional<CloseMessage> read_refusal(Bytes packet, const Attempt& attempt, const Key& secret) {
    if (packet.size() <= tag_bytes) {
        return {};
    }
    const Bytes refusal = packet.first(packet.size() - tag_bytes);
    ByteReader in = body_of(refusal, PacketType::refusal);
    const CloseMessage close_message = CloseMessage::read(in);
    const bool authentic =
        in.ok() && equal_secrets(packet.last(tag_bytes),
                                 Bytes(refusal_tag(secret, attempt, refusal)).first(tag_bytes));
    return authentic ? std::optional(close_message) : std::nullopt;
}

}  // namespace tactus::detail
