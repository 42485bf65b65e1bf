// Tickets, and the tokens sealed inside them.
#include <gtest/gtest.h>

#include <tactus/net/protocol/ticket.hpp>

#include "core/hex.hpp"

namespace tactus::detail {
namespace {

constexpr SeatGrant some_tenancy{{0x1122334455667788}, {63}, 99};
constexpr Route some_route{Address::ipv4({192, 0, 2, 1}, 7777), 3};

Ticket some_ticket() {
    return Ticket::issue(ClusterKey(Key{1}), some_tenancy, {some_route, {{{0x20, 1}, 443}, 0}});
}

TEST(Ticket, ReadsBackFromItsTextWithWhiteSpaceAround) {
    const Ticket ticket = some_ticket();
    const std::optional<Ticket> read = Ticket::from_text(" \t" + ticket.to_text() + "\r\n");
    ASSERT_TRUE(read);
    EXPECT_EQ(read->routes, ticket.routes);
    EXPECT_EQ(read->secret, ticket.secret);
    EXPECT_EQ(read->token, ticket.token);
}

TEST(Ticket, HasThePinnedText) {
    EXPECT_EQ((Ticket{{some_route}, Key{1, 2, 3}, {4, 5}}.to_text()),
              "AQEAAAAAAAAAAAAA___AAAIBYR4DAQIDAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACBAUtvB1o");
}

TEST(Ticket, IsRefusedIfCutShortOrMistyped) {
    const std::string text = some_ticket().to_text();
    for (std::size_t index = 0; index < text.size(); ++index) {
        EXPECT_FALSE(Ticket::from_text(text.substr(0, index))) << index;
        std::string mistyped = text;
        mistyped[index] = text[index] >= 'A' && text[index] <= 'P' ? '_' : 'A';
        EXPECT_FALSE(Ticket::from_text(mistyped)) << index;
    }
}

TEST(Ticket, HoldsFromOneRouteToTheLimitAndABoundedToken) {
    const auto reads = [](std::size_t routes, std::size_t token_size) {
        const Ticket ticket{std::vector(routes, some_route), {}, ByteVector(token_size)};
        return Ticket::from_text(ticket.to_text()).has_value();
    };
    EXPECT_TRUE(reads(Ticket::max_routes, Ticket::max_token_bytes));
    EXPECT_FALSE(reads(0, 1));
    EXPECT_FALSE(reads(Ticket::max_routes + 1, 1));
    EXPECT_FALSE(reads(1, Ticket::max_token_bytes + 1));
}

TEST(Token, TellsTheClusterTheSeatAndTheTicketsSecret) {
    const Ticket ticket = some_ticket();
    const std::optional<Token> token = ClusterKey(Key{1}).open(ticket.token);
    ASSERT_TRUE(token);
    EXPECT_EQ(token->grant, some_tenancy);
    EXPECT_EQ(token->secret, ticket.secret);
    EXPECT_EQ(to_hex(ticket.token).find(to_hex(ticket.secret)), std::string::npos);
}

TEST(Token, IsSealedDifferentlyEachTime) {
    const ClusterKey key(Key{1});
    EXPECT_NE(key.seal({some_tenancy}), key.seal({some_tenancy}));
}

TEST(Token, DoesNotOpenWithAnotherKeyOrAnyByteChanged) {
    const ClusterKey key(Key{1});
    ByteVector token = key.seal({some_tenancy});
    EXPECT_FALSE(ClusterKey(Key{2}).open(token));
    for (std::size_t index = 0; index < token.size(); ++index) {
        EXPECT_FALSE(key.open(Bytes(token).first(index)));
        token[index] ^= 1;
        EXPECT_FALSE(key.open(token)) << index;
        token[index] ^= 1;
    }
}

}  // namespace
}  // namespace tactus::detail
