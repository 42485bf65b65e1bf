// A ticket lets one player into one seat. The client reads its routes and secret; the token inside
// is sealed for the cluster, and tells a host the seat and the same secret.
#pragma once

#include <string>
#include <vector>

#include <tactus/core/ids.hpp>
#include <tactus/net/protocol/crypto.hpp>
#include <tactus/net/protocol/wire.hpp>

namespace tactus::detail {

/// One player's claim to a seat, from their first ticket until they leave or lose it.
struct SeatGrant {
    MatchId match;
    Seat seat;
    std::uint64_t serial = 0;  ///< Tells this grant from the seat's earlier and later ones.

    friend constexpr bool operator==(const SeatGrant&, const SeatGrant&) = default;
};

struct Token {
    SeatGrant grant;
    Key secret{};
};

/// The key that seals tokens and, while it is being rotated, a few others that still open them.
class ClusterKey {
public:
    static constexpr std::size_t max_others = 3;

    explicit ClusterKey(const Key& key, std::span<const Key> others = {});

    std::vector<std::uint8_t> seal(const Token& token) const;

    /// The same, without allocating.
    SealedToken seal_in_place(const Token& token) const;

    std::optional<Token> open(Bytes sealed) const;

private:
    struct Known {
        Key key{};
        std::uint32_t id = 0;  ///< In each token, so that a host knows which key to try.

        Aead cipher_for(Bytes header) const;
    };

    List<Known, 1 + max_others> keys_;  ///< Only the first seals new tokens.
};

struct Ticket {
    static constexpr std::size_t max_routes = 16;
    static constexpr std::size_t max_token_bytes = 512;

    static constexpr std::size_t max_name_bytes = 253;
    static constexpr std::size_t max_certificates = 4;

    std::vector<Route> routes;  ///< The host, then fallbacks.
    Key secret{};
    std::vector<std::uint8_t> token;

    /// DNS names. A route to one has its `placeholder` for an address, and whoever owns the socket
    /// resolves it. Only a ticket with names needs a client newer than 0.1.
    std::vector<std::string> names{};

    /// Where the first route's host takes WebTransport. Zero if it does not.
    std::uint16_t webtransport_port = 0;

    /// With that port: the SHA-256 of each certificate that a browser may accept there. With none,
    /// it goes by its own authorities.
    std::vector<Digest> certificates{};

    /// 100::1 for the first name, and so on. That prefix is for packets that go nowhere (RFC 6666).
    static constexpr Address placeholder(std::size_t name, std::uint16_t port) {
        return {{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, static_cast<std::uint8_t>(name + 1)},
                port};
    }

    /// The placeholder for a name, which it adds unless it has it already.
    Address add_name(std::string_view name, std::uint16_t port);

    /// Empty unless the address is the placeholder of one of its names.
    std::string_view name_of(const Address& address) const;

    /// Makes a ticket with a new secret.
    static Ticket issue(const ClusterKey& key, const SeatGrant& grant, std::vector<Route> routes);

    /// URL-safe Base64.
    std::string to_text() const;

    /// White space around the text is ignored.
    static std::optional<Ticket> from_text(std::string_view text);
};

}  // namespace tactus::detail
