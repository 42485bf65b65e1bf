#include <algorithm>

#include <tactus/net/io/simulated_network.hpp>

namespace tactus::detail {
namespace {

/// Where an address holds its host number: just after 2001:db8::/32, the documentation prefix. So
/// each host has a network of its own, and limits by prefix do not lump clients together.
constexpr std::size_t host_number_offset = 4;

Address address_of_host(std::uint32_t number) {
    constexpr std::uint32_t first_port = 7777;
    constexpr std::uint32_t port_count = 50'000;
    Address address{{0x20, 0x01, 0x0d, 0xb8},
                    static_cast<std::uint16_t>(first_port + number % port_count)};
    store(&address.ip[host_number_offset], number);
    address.ip.back() = 1;
    return address;
}

Duration draw_between(Duration low, Duration high, Random& random) {
    const auto choices = static_cast<std::uint64_t>((high - low).count()) + 1;
    return low + Duration{static_cast<std::int64_t>(random.next() % choices)};
}

Duration draw_delay(const Link& link, Random& random) {
    const Duration jitter = std::chrono::abs(link.jitter);
    const Duration usual = link.round_trip / 2 + draw_between(-jitter, jitter, random);
    const Duration detour = random.chance(link.reorder) ? draw_between(10ms, 100ms, random) : 0ms;
    return std::max(usual, Duration{}) + detour;
}

}  // namespace

Address SimulatedNetwork::server_address() const {
    return address_of_host(0);
}

int SimulatedNetwork::add_client(const Link& link) {
    const auto client = static_cast<int>(clients_.size());
    clients_.push_back({link, Random{mix(mix(seed_) + client)}, assign_address(client)});
    return client;
}

Link& SimulatedNetwork::link(int client) {
    // The caller may be about to end a blackout that no packet has run into yet.
    run_queues(client);
    notice_blackout(clients_[client]);
    return clients_[client].link;
}

void SimulatedNetwork::rebind(int client) {
    clients_[client].address = assign_address(client);
}

void SimulatedNetwork::send_from(int client, const Address& to, Bytes bytes) {
    const Packet packet{client, true, bytes};
    if (passes_tap(packet) && to == server_address()) {
        carry(packet);
    }
}

void SimulatedNetwork::receive_at(int client,
                                  FunctionRef<void(const Address& from, MutableBytes)> deliver) {
    run_queues(client);
    notice_blackout(clients_[client]);
    while (Flight* const flight = next_due(clients_[client].inbox, false)) {
        deliver(server_address(), flight->bytes);
        idle_flights_.push_back(flight);
    }
}

void SimulatedNetwork::inject(const Address& from, Bytes bytes) {
    launch({client_at(from), true, bytes}, from, {})->injected = true;
}

void SimulatedNetwork::inject_to(int client, Bytes bytes) {
    launch({client, false, bytes}, address_of(client), {})->injected = true;
}

std::span<const Datagram> SimulatedNetwork::Server::receive() {
    network_.idle_flights_.insert(network_.idle_flights_.end(), lent_.begin(), lent_.end());
    lent_.clear();
    batch_.clear();
    for (int client = 0; network_.has_queued_ && client < std::ssize(network_.clients_); ++client) {
        network_.run_queues(client);
    }
    while (Flight* const flight = network_.next_due(network_.server_inbox_, true)) {
        lent_.push_back(flight);
        batch_.push_back({flight->client_address, flight->bytes});
    }
    return batch_;
}

void SimulatedNetwork::Server::send(const Address& to, std::size_t size) {
    const Packet packet{network_.client_at(to), false, Bytes{outgoing_}.first(size)};
    if (network_.passes_tap(packet) && packet.client >= 0) {
        network_.carry(packet);
    }
}

Address SimulatedNetwork::assign_address(int client) {
    address_owners_.push_back(client);
    return address_of_host(static_cast<std::uint32_t>(address_owners_.size() - 1));
}

int SimulatedNetwork::client_at(const Address& address) const {
    const auto number = load<std::uint32_t>(&address.ip[host_number_offset]);
    const int client = number < address_owners_.size() ? address_owners_[number] : -1;
    return client >= 0 && address_of(client) == address ? client : -1;
}

void SimulatedNetwork::notice_blackout(Client& client) const {
    if (client.link.blackout) {
        client.blacked_out_before = next_sequence_;
    }
}

/// Sends a packet over its client's link.
void SimulatedNetwork::carry(const Packet& packet) {
    Client& client = clients_[packet.client];
    SimulatedBottleneck& bottleneck = packet.to_server ? client.up : client.down;
    const double kbit = packet.to_server ? client.link.up_kbit : client.link.down_kbit;
    has_queued_ = has_queued_ || kbit > 0;
    run_queues(packet.client);
    if (kbit > 0) {
        bottleneck.push(packet.bytes, kbit, client.link.queue, clock_.now());
    } else {
        propagate(packet, {}, clock_.now());
    }
}

void SimulatedNetwork::run_queues(int client) {
    if (!has_queued_) {
        return;
    }
    Client& at = clients_[client];
    at.up.run(at.link.up_kbit, clock_.now(), [&](Bytes bytes, Duration waited, Instant left_at) {
        propagate({client, true, bytes}, waited, left_at);
    });
    at.down.run(at.link.down_kbit, clock_.now(),
                [&](Bytes bytes, Duration waited, Instant left_at) {
                    propagate({client, false, bytes}, waited, left_at);
                });
}

/// The rest of the way, after the queue.
void SimulatedNetwork::propagate(const Packet& packet, Duration waited, Instant left_at) {
    Client& client = clients_[packet.client];
    const Link& link = client.link;
    if (queue_tap && !packet.to_server) {
        queue_tap(packet.client, waited);
    }
    notice_blackout(client);
    SimulatedBottleneck& bottleneck = packet.to_server ? client.up : client.down;
    if (link.blackout || bottleneck.loses(link.loss, link.loss_burst, client.random)) {
        return;
    }
    const Duration under_way = clock_.now() - left_at;
    launch(packet, client.address, draw_delay(link, client.random) - under_way);
    if (client.random.chance(link.duplicate)) {
        launch(packet, client.address, draw_delay(link, client.random) - under_way);
    }
}

SimulatedNetwork::Flight* SimulatedNetwork::launch(const Packet& packet,
                                                   const Address& client_address, Duration delay) {
    if (idle_flights_.empty()) {
        idle_flights_.push_back(&flights_.emplace_back());
    }
    Flight* const flight = idle_flights_.back();
    idle_flights_.pop_back();
    flight->client = packet.client;
    flight->client_address = client_address;
    flight->injected = false;
    flight->bytes.assign(packet.bytes.begin(), packet.bytes.end());

    Inbox& inbox = packet.to_server ? server_inbox_ : clients_[packet.client].inbox;
    inbox.push({clock_.now() + delay, next_sequence_++, flight});
    return flight;
}

/// The next packet to deliver, or null. The caller returns it to `idle_flights_`.
SimulatedNetwork::Flight* SimulatedNetwork::next_due(Inbox& inbox, bool to_server) {
    while (!inbox.empty() && inbox.top().time <= clock_.now()) {
        const Arrival arrival = inbox.top();
        inbox.pop();
        Flight* const flight = arrival.flight;
        if (is_lost(arrival, to_server)) {
            idle_flights_.push_back(flight);
            continue;
        }
        // `hold_uplink_until` is applied on arrival, so that it catches packets sent before it
        // began.
        if (to_server && !flight->injected) {
            const Instant release = clients_[flight->client].link.hold_uplink_until;
            if (arrival.time < release) {
                inbox.push({release, arrival.sequence, flight});
                continue;
            }
        }
        if (arrival_tap) {
            arrival_tap({flight->client, to_server, flight->bytes});
        }
        return flight;
    }
    return nullptr;
}

bool SimulatedNetwork::is_lost(const Arrival& arrival, bool to_server) {
    const Flight& flight = *arrival.flight;
    if (flight.bytes.size() > max_datagram_bytes) {
        return true;
    }
    if (flight.injected) {
        return false;
    }
    Client& client = clients_[flight.client];
    notice_blackout(client);
    const bool moved_away = !to_server && flight.client_address != client.address;
    return moved_away || arrival.sequence < client.blacked_out_before;
}

}  // namespace tactus::detail
