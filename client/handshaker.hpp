// The client's side of the handshake: from a ticket to keys, or to the reason why not.
//
// It tries the ticket's first route, and each further one a little later, and goes on with all of
// them until one accepts. So a dead host, or one that points to where the match once was, cannot
// keep it from a fallback that knows better.
#pragma once

#include <optional>
#include <vector>

#include <tactus/core/datagram_sink.hpp>
#include <tactus/net/protocol/handshake.hpp>

namespace tactus::detail {

/// What a client already knows of where its match is.
struct KnownLocation {
    std::uint32_t epoch = 0;  ///< A host with a lower one has lost the match, and is passed over.
    /// The route of a connection that has gone quiet. It is left alone unless the match is said
    /// to have been restored there.
    std::optional<Route> quiet{};
    /// Whether to go to addresses that are not on the ticket.
    bool follows_redirects = true;
};

/// Where `moved`, heard on the route `from`, points.
Route destination_of(const CloseMessage& moved, const Route& from);

class Handshaker {
public:
    struct Accepted {
        Welcome welcome;
        SessionKeys keys;
        Route route;
        Duration round_trip{};  ///< From the first sending of the Hello.
    };

    /// The ticket must outlive it.
    Handshaker(const Ticket& ticket, std::uint64_t build_id, Cipher cipher, Instant now,
               const KnownLocation& known = {});

    /// Sends whatever is due.
    void update(DatagramSink& sink, Instant now);

    /// False if the packet was not an answer to this handshake.
    bool receive(MutableBytes packet, Instant now);

    const std::optional<Accepted>& accepted() const { return accepted_; }
    /// A final refusal. A redirect is followed instead, and `unknown_match` counts only once every
    /// route has said it.
    const std::optional<CloseMessage>& refused() const { return refused_; }

private:
    /// One Hello. It is repeated byte for byte, so the server makes one connection of it.
    struct SentHello {
        Cookie cookie;
        std::vector<std::uint8_t> packet;
        Attempt attempt;
        NoiseHandshake noise;
    };

    /// The handshake on one route.
    struct RouteAttempt {
        Route route;
        Instant send_at;
        std::optional<SentHello> sent_hello{};
        Instant hello_sent_at{};
        bool has_begun = false;
        bool lacks_the_match = false;
    };

    bool receive_cookie(const CookieReply& reply, Instant now);
    bool receive_answer(std::size_t index, MutableBytes packet, Instant now);
    void follow(const Route& to, std::uint32_t epoch);

    const Ticket& ticket_;
    std::uint64_t build_id_;
    Cipher cipher_;
    KnownLocation known_;
    std::uint64_t first_nonce_ = secure_random<std::uint64_t>();  ///< Route n knocks with this + n.
    std::vector<RouteAttempt> attempts_;
    std::optional<Accepted> accepted_;
    std::optional<CloseMessage> refused_;
};

}  // namespace tactus::detail
