// The server's side of the handshake, from a Knock to a connection's first data packet. Each step
// meets the cheapest checks first, and the key exchanges have a budget.
#pragma once

#include <tactus/net/io/transport.hpp>
#include <tactus/shard/forwarding_table.hpp>
#include <tactus/shard/match_table.hpp>

namespace tactus::detail {

struct GatewaySettings {
    /// Hellos with a good cookie, from one IPv4 address or IPv6 /64. A whole campus may share one.
    int hellos_per_address_per_second = 500;

    /// A key exchange takes about 90 microseconds. Hellos past this wait for the next wakes.
    int key_exchanges_per_wake = 4;

    /// Shard N listens N ports above the first, which a traveller must be told. Host sets it.
    bool port_per_shard = false;
};

class Handshakes {
public:
    /// None if the packet was taken, and otherwise why it was dropped.
    using Outcome = std::optional<DropReason>;

    /// The table and the services must outlive it.
    Handshakes(std::uint8_t shard, const GatewaySettings& settings, const ClusterKey& key,
               const MatchTable& matches, MatchServices& services);

    /// Renews the budget for key exchanges, and spends it on the Hellos that are waiting.
    void begin_wake(Instant now);

    /// A match has moved here, and all its players are about to shake hands.
    void expect_followers(Instant now);

    void rekey(const ClusterKey& key) { key_ = key; }
    ForwardingTable& forwardings() { return forwardings_; }

    Outcome receive_knock(const Datagram& datagram, Instant now);
    Outcome receive_hello(const Datagram& datagram, Instant now);

    /// The first data packet of an accepted handshake. If it is authentic, it takes the seat.
    static Outcome complete(const HostedSeat& target, ConnectionId id, const Datagram& datagram,
                            Instant now);

private:
    /// An authentic Hello that has yet to have its key exchange.
    struct WaitingHello {
        SeatGrant grant;
        Attempt attempt;
        Address from;
        NoiseHandshake noise;
    };

    /// Hellos of one class, and what is left of this wake's key exchanges for them.
    struct HelloQueue {
        HelloQueue(int budget, std::size_t room) : exchanges_per_wake(budget), capacity(room) {
            waiting.reserve(capacity);
        }

        int exchanges_per_wake;
        std::size_t capacity;
        int exchanges_left = 0;
        std::vector<WaitingHello> waiting;  ///< Oldest first.
    };

    bool is_follower(const SeatGrant& grant) const;
    std::optional<CloseMessage> refusal(const Hello& hello, const Token& token) const;
    bool is_destination_withheld(const SeatGrant& grant) const;
    Outcome admit(const Hello& hello, const Token& token, const Attempt& attempt,
                  const Address& from, Instant now);
    Outcome accept(WaitingHello& waiting, HelloQueue& queue, Instant now);
    bool allow_address(const Address& address, Instant now);
    void send(const Address& to, FunctionRef<void(ByteWriter&)> write);

    std::uint8_t shard_;
    GatewaySettings settings_;
    ClusterKey key_;
    const MatchTable& matches_;
    MatchServices& services_;
    CookieJar cookies_;
    ForwardingTable forwardings_;

    /// A follower is a player whose match has moved here. Their game stands still until they are
    /// in, and there are only as many as the match had, so they do not queue with newcomers.
    HelloQueue followers_;
    HelloQueue newcomers_;
    Instant followers_expected_until_;

    /// Addresses share these by a secret hash, so memory is fixed however many there are.
    std::vector<RateLimiter> address_limits_;
    std::uint64_t address_salt_ = secure_random<std::uint64_t>();
};

}  // namespace tactus::detail
