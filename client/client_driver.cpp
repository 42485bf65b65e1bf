#include <tactus/client/client_driver.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr int max_packets_per_update = 1024;

/// A route that the client has not sent to for this long is forgotten, and its sockets closed.
constexpr Duration route_memory = 3s;

constexpr Duration shortest_background_wait = 2ms;
constexpr Duration longest_background_wait = 50ms;

std::vector<std::string> names_in(const std::string& ticket) {
    return Ticket::from_text(ticket).value_or(Ticket{}).names;
}

}  // namespace

ClientDriver::ClientDriver(Client& client, std::unique_ptr<ClientNetwork> network)
    : client_(client),
      network_(std::move(network)),
      services_{*network_, HostNames(*network_, names_in(client.ticket()))} {}

void ClientDriver::send(const Address& to, std::size_t size) {
    const auto known = std::ranges::find(routes_, to, &PathChooser::target);
    PathChooser& route =
        known != routes_.end() ? *known : routes_.emplace_back(services_, to, now_);
    route.send(Bytes(buffer).first(size), now_);
}

void ClientDriver::take_udp(const Address& from, MutableBytes datagram) {
    // Two routes may lead to one address, so each sees the datagram.
    bool answers_a_probe = false;
    for (PathChooser& route : routes_) {
        answers_a_probe |= route.note_udp(from, datagram, now_);
    }
    if (!answers_a_probe) {
        client_.receive(datagram, now_);
    }
}

void ClientDriver::receive_by_udp(const Address& from, Bytes datagram, Instant now) {
    now_ = now;
    std::ranges::copy(datagram, buffer.begin());
    take_udp(from, MutableBytes(buffer).first(datagram.size()));
}

void ClientDriver::receive() {
    for (int count = 0; count < max_packets_per_update; ++count) {
        const std::optional<UdpSocket::Received> received = network_->receive(buffer);
        if (!received) {
            break;
        }
        take_udp(received->from, received->bytes);
    }
    for (PathChooser& route : routes_) {
        for (int count = 0; count < max_packets_per_update; ++count) {
            const std::optional<MutableBytes> datagram = route.receive_by_websocket(buffer, now_);
            if (!datagram) {
                break;
            }
            client_.receive(*datagram, now_);
        }
    }
}

void ClientDriver::update(Instant now) {
    now_ = now;
    receive();
    client_.update(*this, now);
    routes_.remove_if(
        [&](const PathChooser& route) { return now - route.sent_at() > route_memory; });
    const bool has_new_addresses = services_.names.collect(services_.problem);
    for (PathChooser& route : routes_) {
        route.update(has_new_addresses, now);
    }
}

void ClientDriver::leave(Instant now) {
    now_ = now;
    client_.leave(*this, now);
}

bool ClientDriver::begin_background(const GameType& game, Instant now) {
    // Or the player would run on for as long as the game is busy.
    client_.set_input(game.input.layout().defaults.data());
    now_ = now;
    background_ = BackgroundLoop::start([this, offset = now - SystemClock().now()] {
        update(SystemClock().now() + offset);
        return std::clamp(client_.next_update(now_) - now_, shortest_background_wait,
                          longest_background_wait);
    });
    return background_ != nullptr;
}

}  // namespace tactus::detail
