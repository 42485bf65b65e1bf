// The client's side of the handshake: from a ticket to keys, or to the reason why not.
#pragma once

#include <tactus/core/datagram_sink.hpp>
#include <tactus/net/protocol/handshake.hpp>

namespace tactus {

class Handshaker {
public:
    struct Accepted {
        Welcome welcome;
        SessionKeys keys;
        Route route;
    };

    /// Tries the ticket's routes in turn, round and round. The ticket must outlive it.
    Handshaker(const Ticket& ticket, std::uint64_t build_id, Cipher cipher, Instant now);

    /// Sends whatever is due.
    void update(DatagramSink& sink, Instant now);

    /// False if the packet was not an answer to this handshake.
    bool receive(MutableBytes packet, Instant now);

    const std::optional<Accepted>& accepted() const { return accepted_; }
    const std::optional<Farewell>& refused() const { return refused_; }

private:
    /// One Hello. It is repeated byte for byte, so the server makes one connection of it.
    struct Greeting {
        std::size_t route;
        Cookie cookie;
        std::vector<std::uint8_t> packet;
        Attempt attempt;
        NoiseHandshake noise;
    };

    bool receive_cookie(const CookieReply& reply, Instant now);

    const Ticket& ticket_;
    std::uint64_t build_id_;
    Cipher cipher_;
    std::uint64_t first_nonce_ = secure_random<std::uint64_t>();  ///< Route n knocks with this + n.
    std::size_t route_ = 0;
    Instant move_on_at_;
    Instant resend_at_;
    std::optional<Greeting> greeting_;
    std::optional<Accepted> accepted_;
    std::optional<Farewell> refused_;
};

}  // namespace tactus
