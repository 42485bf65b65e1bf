// The five packets that come before a connection:
//
//     client                 server
//     Knock        ->                    costs the server nothing, and is longer than its answer
//                  <-        Cookie      proves the client's address
//     Hello        ->                    the token and Noise's first message
//                  <-        Accept      Noise's second message, or a Refusal
//
// All but Accept keep their layout in every protocol version, so that a mismatch can be told.
#pragma once

#include <tactus/core/time.hpp>
#include <tactus/net/protocol/noise.hpp>
#include <tactus/net/protocol/ticket.hpp>

namespace tactus::detail {

using Cookie = std::array<std::uint8_t, 16>;

struct Knock {
    static constexpr std::size_t size = 32;

    std::uint8_t steering = 0;
    std::uint64_t nonce = 0;

    void write(ByteWriter& out) const;
    static std::optional<Knock> read(Bytes packet);
};

struct CookieReply {
    std::uint64_t nonce = 0;  ///< Copied from the Knock.
    Cookie cookie{};

    void write(ByteWriter& out) const;
    static std::optional<CookieReply> read(Bytes packet);
};

/// Makes and checks cookies without remembering any. One is good for 10 to 20 seconds.
class CookieJar {
public:
    Cookie make(const Address& address, Instant now) const;
    bool check(const Cookie& cookie, const Address& address, Instant now) const;

private:
    Cookie cookie_for(const Address& address, std::int64_t period) const;

    Key secret_ = secure_random<Key>();
};

struct Hello {
    std::uint8_t steering = 0;
    std::uint16_t version = protocol_version;
    Cookie cookie{};
    Cipher cipher = Cipher::chacha_poly;
    std::uint64_t build_id = 0;
    Bytes token;

    /// Set by `read`. The prologue is all that comes before Noise's message, so the handshake binds
    /// the version, the build, the token, and through the cookie the address.
    Bytes prologue;
    MutableBytes noise_message;

    /// Returns the client's side of the handshake.
    NoiseHandshake write(const Key& secret, ByteWriter& out) const;
    static std::optional<Hello> read(MutableBytes packet);
};

/// Names one Hello. The answer is bound to it.
struct Attempt {
    Digest digest{};

    static Attempt of(Bytes hello_packet) { return {sha256({hello_packet})}; }
    friend constexpr bool operator==(const Attempt&, const Attempt&) = default;
};

/// What a client learns when it is accepted.
struct Welcome {
    ConnectionId connection;
    std::uint32_t epoch = 0;
    Seat seat;
    Step step;
    std::uint64_t map_hash = 0;
    std::uint32_t map_bytes = 0;
    Duration timeout{};           ///< Silence after which either side gives the connection up.
    Duration seat_hold{};         ///< How long after that the seat is kept.
    Duration max_input_margin{};  ///< How early inputs may be and still be fully compensated.
    Duration max_extra_delay{};   ///< What may be added to two ticks of render delay.
    /// The streams that the server still keeps for this seat, named by the connection that began
    /// them. Zero if none.
    ConnectionId streams{};

    // The map's sync model, as the simulation numbers them, and its two lengths in steps.
    std::uint8_t sync_model = 0;
    std::uint8_t input_delay = 0;
    std::uint8_t rollback_window = 0;
};

inline constexpr std::size_t accept_bytes = 1 + 8 + NoiseHandshake::overhead + 57;

/// False if the client's key is unusable.
bool write_accept(const Attempt& attempt, const Welcome& welcome, NoiseHandshake& noise,
                  ByteWriter& out);
std::optional<Welcome> read_accept(MutableBytes packet, const Attempt& attempt,
                                   NoiseHandshake& noise);

void write_refusal(const Attempt& attempt, const CloseMessage& close_message, const Key& secret,
                   ByteWriter& out);
std::optional<CloseMessage> read_refusal(Bytes packet, const Attempt& attempt, const Key& secret);

}  // namespace tactus::detail
