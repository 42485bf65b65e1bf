// Hosts that have names, and the tickets and leases that carry those.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <tactus/control/cluster/lease.hpp>
#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/support/toml/table.hpp>
#include <tactus/net/io/address_text.hpp>

#include "control/failure.hpp"

namespace tactus::detail {
namespace {

Ticket plain_ticket() {
    return Ticket::issue(ClusterKey(Key{1}), {{1}, {2}, 3}, {{Address::ipv4({192, 0, 2, 1}, 1)}});
}

TEST(PublicAddresses, AreNamesOrNumbersWithOrWithoutAPort) {
    const std::pair<const char*, const char*> read[] = {
        {"Play.Example:7777", "play.example:7777"},
        {"play.example.", "play.example:0"},
        {"host-7", "host-7:0"},
        {"192.0.2.1", "192.0.2.1:0"},
        {"[2001:db8::7]:9", "[2001:db8::7]:9"},
        {"LOCALHOST.:9", "127.0.0.1:9"},
    };
    for (const auto& [text, meant] : read) {
        EXPECT_EQ(to_string(parse_public_address(text).value()), meant);
    }
    for (const char* text : {"", ":1", "a..b", "-a.b", "a b", "a:", "a:65536", "a:1:2", "::1",
                             "192.0.2.300:1", "192.0.2", "http://a", "é.example"}) {
        EXPECT_FALSE(parse_public_address(text)) << text;
    }
    EXPECT_FALSE(parse_public_address(std::string(64, 'a') + ".example"));
    EXPECT_EQ(host_of(parse_public_address("[::1]:9").value()), "::1");
}

TEST(PublicAddresses, FollowTheirNamesAndKeepTheLastAnswerWhileThereIsNone) {
    const auto at = [](const char* text) { return parse_address(text).value(); };
    std::vector<Address> answer;
    ResolvedAddresses own({{"play.example", 7}, at("192.0.2.1:8")},
                          [&](const std::string&) { return answer; });
    EXPECT_EQ(own.current(), std::vector{at("192.0.2.1:8")});
    answer = {at("[2001:db8::1]:0"), at("192.0.2.9:0")};
    own.refresh();
    answer.clear();
    own.refresh();
    EXPECT_EQ(own.current(),
              (std::vector{at("192.0.2.1:8"), at("192.0.2.9:7"), at("[2001:db8::1]:7")}));
}

TEST(NamedLeases, KeepToTheFormOfRelease01AndAreReadFromIt) {
    const HostLease named{.addresses = {Address::ipv4({192, 0, 2, 1}, 7)},
                          .advertised = {{"play.example", 7}},
                          .webtransport_port = 8};
    EXPECT_EQ(HostLease::from_text(named.to_text())->advertised, named.advertised);
    EXPECT_EQ(HostLease::from_text(named.to_text())->webtransport_port, 8);

    auto json = nlohmann::json::parse(named.to_text());
    EXPECT_EQ(json["version"], 1);
    EXPECT_EQ(json["addresses"], nlohmann::json::array({"192.0.2.1:7"}));
    for (const char* added : {"advertised", "webtransport_port", "api_has_tls"}) {
        json.erase(added);
    }
    EXPECT_EQ(to_string(HostLease::from_text(json.dump())->main_address()), "192.0.2.1:7");
}

TEST(NamedTickets, ReadBackAtTheirLargestAndRefuseWhatIsNoName) {
    Ticket ticket = plain_ticket();
    ticket.routes.clear();
    for (char letter = 'a'; ticket.routes.size() < Ticket::max_routes; ++letter) {
        ticket.routes.push_back({ticket.add_name(std::string(Ticket::max_name_bytes, letter), 7)});
    }
    EXPECT_EQ(ticket.add_name(ticket.names[1], 7), ticket.routes[1].address);
    ticket.webtransport_port = 443;
    ticket.certificates.assign(Ticket::max_certificates, Digest{9});

    const Ticket read = Ticket::from_text(ticket.to_text()).value();
    EXPECT_EQ(read.name_of(read.routes.back().address), ticket.names.back());
    EXPECT_EQ(read.name_of(Ticket::placeholder(Ticket::max_routes, 7)), "");
    EXPECT_EQ(read.token, ticket.token);
    EXPECT_EQ(read.webtransport_port, 443);
    EXPECT_EQ(read.certificates, ticket.certificates);

    ticket.names.front() = "play.example/x";
    EXPECT_FALSE(Ticket::from_text(ticket.to_text()));
}

TEST(WebTransportTickets, AreToRelease01TicketsWithALongerTokenWhichStillOpens) {
    for (const std::size_t certificates : {0, 3}) {
        Ticket offering = plain_ticket();
        Ticket as_seen = offering;
        offering.webtransport_port = 0x1234;
        offering.certificates.assign(certificates, Digest{});
        as_seen.token.insert(as_seen.token.end(), {0x34, 0x12});
        as_seen.token.resize(as_seen.token.size() + certificates * sizeof(Digest));
        EXPECT_EQ(offering.to_text(), as_seen.to_text());
        EXPECT_TRUE(ClusterKey(Key{1}).open(as_seen.token));
        as_seen.token.push_back(0);
        EXPECT_FALSE(ClusterKey(Key{1}).open(as_seen.token));
    }
}

TEST(ListenerConfig, NamesItsMistakes) {
    const std::pair<const char*, const char*> mistakes[] = {
        {"advertise = ['play example']", "advertise: \"play example\" is not an address or a DNS"},
        {"tls.certificate = 'a.pem'", "give both tls.certificate and tls.key"},
        {"tls.browser_key = 'a.pem'", "give both tls.browser_certificate and tls.browser_key"},
        {"webtransport = { enabled = true, certificate = 'tls' }", "and there is none"},
        {"webtransport.enabled = true\nwebsocket = { enabled = true, max_connections = 65000 }",
         "lower either"},
    };
    for (const auto& mistake : mistakes) {
        const std::string failure = failure_of([&] {
            ServerConfig config = read_server_config(ConfigTable::parse(mistake.first, "s.toml"));
            apply({}, config);
        });
        EXPECT_TRUE(mentions(failure, mistake.second));
    }
    ServerConfig config;
    EXPECT_TRUE(mentions(failure_of([&] { apply({.tls_key = "a.pem"}, config); }),
                         "--tls-certificate (or TACTUS_TLS_CERTIFICATE)"));
}

}  // namespace
}  // namespace tactus::detail
