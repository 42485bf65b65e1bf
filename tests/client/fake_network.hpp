// A native client on a fleet's network, in virtual time, with the test as its DNS and its firewall.
#pragma once

#include <set>

#include <tactus/client/client_driver.hpp>
#include <tactus/net/io/address_text.hpp>

#include "match/fleet.hpp"

namespace trial {

inline Address ip(const std::string& text) {
    return parse_address(text + ":0").value();
}

/// An address that is `reachable` leads to the machine with that port's number, unless it is
/// `diverted` to another.
class FakeNetwork final : public ClientNetwork {
public:
    using Ip = decltype(Address::ip);

    explicit FakeNetwork(Fleet& fleet) : fleet_(fleet) {}

    bool send(const Address& to, Bytes datagram) override {
        ++udp_sent;
        if (to.is_ipv4() && !has_ipv4) {
            return !reports_failures;
        }
        auto end = std::ranges::find_if(udp_, [&](const End& one) { return one.server == to; });
        End& used = end != udp_.end() ? *end : udp_.emplace_back(*this, to);
        if (!blocks_udp) {
            used.send(datagram);
        }
        return true;
    }

    std::optional<UdpSocket::Received> receive(MutableBytes buffer) override {
        for (End& end : udp_) {
            while (const std::optional<MutableBytes> datagram = end.receive(buffer)) {
                if (!blocks_udp) {
                    return UdpSocket::Received{answers_from.value_or(end.server), *datagram};
                }
            }
        }
        return {};
    }

    std::unique_ptr<NameLookup> look_up(const std::string& name) override {
        asked.push_back(name);
        return std::make_unique<Lookup>(fleet_, dns[name], fleet_.now() + dns_delay);
    }

    std::unique_ptr<ClientWebSocket> open_websocket(const Address& to, std::string_view) override {
        return std::make_unique<Socket>(*this, tcp_.emplace_back(*this, to));
    }

    std::size_t websockets_opened() const { return tcp_.size(); }

    std::set<Ip> reachable{ip("10.0.0.1").ip};
    std::map<Ip, int> diverted;
    std::optional<Address> answers_from;
    bool has_ipv4 = true;
    bool reports_failures = true;
    bool blocks_udp = false;
    bool blocks_tcp = false;
    std::map<std::string, std::vector<Address>> dns;
    Duration dns_delay = 30ms;

    std::vector<std::string> asked;
    std::uint64_t udp_sent = 0;
    int websockets_open = 0;

private:
    /// The server sees each as another address of the player's.
    struct End {
        End(FakeNetwork& owner, const Address& to)
            : network(owner), server(to), port(owner.fleet_, owner.next_port_++) {}

        void send(Bytes datagram) {
            const auto other = network.diverted.find(server.ip);
            const int machine = other != network.diverted.end() ? other->second : server.port;
            if (network.reachable.contains(server.ip)) {
                std::ranges::copy(datagram, port.prepare().begin());
                port.send(Address::ipv4({}, machine), datagram.size());
            }
        }

        std::optional<MutableBytes> receive(MutableBytes buffer) {
            arrived = arrived.empty() ? port.receive() : arrived;
            if (arrived.empty() || !network.reachable.contains(server.ip)) {
                arrived = {};
                return {};
            }
            const Bytes datagram = std::exchange(arrived, arrived.subspan(1)).front().bytes;
            std::ranges::copy(datagram, buffer.begin());
            return buffer.first(datagram.size());
        }

        FakeNetwork& network;
        Address server;
        Fleet::Port port;
        std::span<const Datagram> arrived;
    };

    struct Lookup final : NameLookup {
        Lookup(const Fleet& owner, std::vector<Address> found, Instant at)
            : fleet(owner), addresses(std::move(found)), due(at) {}

        std::optional<Answer> answer() override {
            const Answer ready{addresses, addresses.empty() ? "no such name" : ""};
            return fleet.now() >= due ? std::optional(ready) : std::nullopt;
        }

        const Fleet& fleet;
        std::vector<Address> addresses;
        Instant due;
    };

    struct Socket final : ClientWebSocket {
        Socket(FakeNetwork& owner, End& own) : network(owner), end(own) { ++owner.websockets_open; }
        ~Socket() override { --network.websockets_open; }

        void send(Bytes datagram) override {
            if (!network.blocks_tcp) {
                end.send(datagram);
            }
        }
        std::optional<MutableBytes> receive(MutableBytes buffer) override {
            return end.receive(buffer);
        }
        std::string_view problem() const override { return network.blocks_tcp ? "refused" : ""; }

        FakeNetwork& network;
        End& end;
    };

    Fleet& fleet_;
    int next_port_ = 1000;
    std::deque<End> udp_;
    std::deque<End> tcp_;
};

/// One player, who says a numbered line every 100 ms and hears it back.
class NativePlayer : public testing::Test {
protected:
    /// With no name, the ticket has the first machine's address.
    void start(const std::string& name = "") {
        const SeatGrant grant = *fleet.machines[0].match().seats().reserve({"ann"}, 1, fleet.now());
        Ticket ticket = Ticket::issue(fleet.key, grant, {fleet.machines[0].route()});
        if (!name.empty()) {
            ticket.names = {name};
            ticket.routes[0].address = Ticket::placeholder(0, ticket.routes[0].address.port);
        }
        client.emplace(game_type<Trial>(), ticket.to_text(), ClientConfig{}, fleet.now());
        driver.emplace(*client, std::move(unused_network_));
    }

    bool run_until(FunctionRef<bool()> is_done, Duration limit) {
        for (const Instant end = fleet.now() + limit; !is_done() && fleet.now() < end;) {
            fleet.run_for(10ms);
            const std::string line = std::to_string(said.size());
            if (is_talking_ && is_playing() && ++frames_ % 10 == 0 &&
                Scene<Trial>(*client).send(Say{line.c_str()})) {
                said.push_back(line);
            }
            driver->update(fleet.now());
            while (const std::optional<AnyEvent> event = client->poll_event()) {
                if (const std::optional<Say> say = Event<Trial>(*event).as<Say>()) {
                    heard.emplace_back(say->text.view());
                }
            }
        }
        return is_done();
    }

    void run_for(Duration length) {
        run_until([] { return false; }, length);
    }

    bool is_playing() const { return client->state() == ClientState::playing; }
    bool plays_within(Duration limit) {
        return run_until([&] { return is_playing(); }, limit);
    }

    void expect_nothing_lost(std::uint64_t reconnects = 0) {
        run_for(1s);
        is_talking_ = false;
        run_for(2s);
        EXPECT_GE(said.size(), 5U);
        EXPECT_EQ(heard, said);
        EXPECT_EQ(client->stats().reconnects, reconnects);
    }

    Fleet fleet;
    FakeNetwork& network = *new FakeNetwork(fleet);
    std::optional<Client> client;
    std::optional<ClientDriver> driver;
    std::vector<std::string> said;
    std::vector<std::string> heard;

private:
    std::unique_ptr<ClientNetwork> unused_network_{&network};
    int frames_ = 0;
    bool is_talking_ = true;
};

}  // namespace trial
