// The front of a shard. Each packet meets the cheapest checks first, and costs a player nothing
// until it has proved to be theirs.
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

class Gateway {
public:
    /// The table and the services must outlive it.
    Gateway(std::uint8_t shard, const GatewaySettings& settings, const ClusterKey& key,
            MatchTable& matches, MatchServices& services);

    /// Renews the budget for key exchanges, and spends it on the Hellos that are waiting.
    void begin_wake(Instant now);

    void rekey(const ClusterKey& key) { key_ = key; }
    ForwardingTable& forwardings() { return forwardings_; }

    /// A packet that was steered to this shard. One that is dropped is counted. Those of a known
    /// connection wait in their match's letterbox.
    void receive(const Datagram& datagram, Instant now);

    /// Asks for the memory that `receive` will need for the batch.
    void anticipate(std::span<const Datagram> batch) const;

    /// Gives the match all that waits in its letterbox. It must be called before each tick.
    void deliver(HostedMatch& hosted);

private:
    /// The seat that a Hello or a connection id names.
    struct Place {
        HostedMatch* hosted = nullptr;
        int index = 0;
        Seat seat;

        SeatHandshakes& handshakes() const { return *hosted->handshakes(seat); }
    };

    /// An authentic Hello that has yet to have its key exchange.
    struct Caller {
        SeatGrant grant;
        Attempt attempt;
        Address from;
        NoiseHandshake noise;
    };

    using Outcome = std::optional<DropReason>;

    /// What the id claims, unchecked but for the match.
    Place place_of(ConnectionId id) const;
    Outcome dispatch(const Datagram& datagram, Instant now);
    Outcome receive_knock(const Datagram& datagram, Instant now);
    Outcome receive_hello(const Datagram& datagram, Instant now);
    Outcome receive_data(const Datagram& datagram, Instant now);
    static Outcome open(Match& match, Seat seat, Session& session, ConnectionId id,
                        const Datagram& datagram, Instant now);
    Outcome receive_first_data(const Place& place, ConnectionId id, const Datagram& datagram,
                               Instant now);

    std::optional<CloseMessage> refusal(const Hello& hello, const Token& token) const;
    bool is_kept_waiting(const SeatGrant& grant) const;
    Outcome admit(const Hello& hello, const Token& token, const Attempt& attempt,
                  const Address& from, Instant now);
    Outcome accept(Caller& caller, Instant now);
    bool allow_address(const Address& address, Instant now);
    void send(const Address& to, FunctionRef<void(ByteWriter&)> write);

    std::uint8_t shard_;
    GatewaySettings settings_;
    ClusterKey key_;
    MatchTable& matches_;
    MatchServices& services_;
    CookieJar cookies_;
    ForwardingTable forwardings_;
    int key_exchanges_left_ = 0;
    std::vector<Caller> waiting_;  ///< Oldest first. Never grows past its first capacity.

    /// Addresses share these by a secret hash, so memory is fixed however many there are.
    std::vector<RateLimiter> address_limits_;
    std::uint64_t address_salt_ = secure_random<std::uint64_t>();
};

}  // namespace tactus::detail
