// A network of one server and many clients, in virtual time. The same seed and the same calls give
// the same deliveries.
#pragma once

#include <deque>
#include <functional>
#include <queue>
#include <vector>

#include <tactus/core/function_ref.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/core/random.hpp>
#include <tactus/net/io/simulated_bottleneck.hpp>
#include <tactus/net/io/transport.hpp>

namespace tactus::detail {

/// The path between one client and the server. Each figure applies to each direction.
struct Link {
    Duration round_trip{};  ///< A packet takes half of it.
    Duration jitter{};      ///< Up to this much sooner or later, evenly spread. It may reorder.
    double loss = 0;        ///< The share of packets that vanish.
    double duplicate = 0;   ///< The share that arrive twice, each copy with its own delay.
    double reorder = 0;     ///< The share that take a further 10 to 100 ms.
    bool blackout = false;  ///< Drops everything, and what is already in flight.

    /// Packets that would reach the server before this instant reach it then, in the order sent.
    Instant hold_uplink_until{};

    // With IP and UDP headers. Zero is no limit.
    double down_kbit = 0;
    double up_kbit = 0;
    Duration queue = 500ms;  ///< A packet that would wait longer for the rate is dropped.
    double loss_burst = 1;   ///< The mean run of lost packets.
};

/// As on a real transport, nothing longer than `max_datagram_bytes` is delivered.
class SimulatedNetwork {
public:
    struct Packet {
        int client;  ///< The end that is not the server, or -1 if no client has that address.
        bool to_server;
        Bytes bytes;
    };

    /// Optional. Sees each packet as a client or the server sends it, and drops it by returning
    /// false. It does not see injected packets, so it may inject.
    std::function<bool(const Packet&)> tap;

    /// Optional. Sees each packet that is delivered, just before its receiver does.
    std::function<void(const Packet&)> arrival_tap;

    /// Optional. Told how long each packet to a client waited in its link's queue.
    std::function<void(int client, Duration waited)> queue_tap;

    /// The clock must outlive the network.
    SimulatedNetwork(const Clock& clock, std::uint64_t seed) : clock_(clock), seed_(seed) {}
    SimulatedNetwork(const SimulatedNetwork&) = delete;
    SimulatedNetwork& operator=(const SimulatedNetwork&) = delete;

    Transport& server() { return server_; }
    Address server_address() const;

    /// Clients are numbered from 0. Each draws its own random numbers, so one client's traffic
    /// never changes another's losses and delays.
    int add_client(const Link& link);

    /// The link may be changed at any time, and lasts as long as the network.
    Link& link(int client);

    Address address_of(int client) const { return clients_[client].address; }

    /// Gives the client a new IP address and port. Packets to the old ones vanish.
    void rebind(int client);

    /// What is not addressed to the server vanishes.
    void send_from(int client, const Address& to, Bytes bytes);

    /// Delivers all that is due. The callback may send.
    void receive_at(int client, FunctionRef<void(const Address& from, MutableBytes)> deliver);

    /// Delivers a packet to the server at once, bypassing every link.
    void inject(const Address& from, Bytes bytes);

    /// Delivers a packet to a client at once, as if from the server.
    void inject_to(int client, Bytes bytes);

private:
    /// A packet on its way. They are pooled, and each keeps its memory for the next.
    struct Flight {
        int client = -1;
        Address client_address;  ///< As it was when the packet was sent.
        bool injected = false;
        std::vector<std::uint8_t> bytes;
    };

    struct Arrival {
        Instant time;
        std::uint64_t sequence;  ///< The order of sending, which settles ties.
        Flight* flight;

        friend bool operator>(const Arrival& a, const Arrival& b) {
            return a.time != b.time ? a.time > b.time : a.sequence > b.sequence;
        }
    };

    using Inbox = std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>>;

    struct Client {
        Link link;
        Random random;
        Address address;
        Inbox inbox;
        std::uint64_t blacked_out_before = 0;  ///< Packets with a lower sequence met a blackout.
        SimulatedBottleneck up{};
        SimulatedBottleneck down{};
    };

    class Server final : public Transport {
    public:
        explicit Server(SimulatedNetwork& network) : network_(network) {}

        std::span<const Datagram> receive() override;
        MutableBytes prepare() override { return outgoing_; }
        void send(const Address& to, std::size_t size) override;
        void flush() override {}

    private:
        SimulatedNetwork& network_;
        std::vector<Datagram> batch_;
        std::vector<Flight*> lent_;
        std::array<std::uint8_t, max_datagram_bytes> outgoing_{};
    };

    Address assign_address(int client);
    int client_at(const Address& address) const;
    void notice_blackout(Client& client) const;

    bool passes_tap(const Packet& packet) const { return !tap || tap(packet); }
    void carry(const Packet& packet);
    void run_queues(int client);
    void propagate(const Packet& packet, Duration waited, Instant left_at);
    Flight* launch(const Packet& packet, const Address& client_address, Duration delay);
    Flight* next_due(Inbox& inbox, bool to_server);
    bool is_lost(const Arrival& arrival, bool to_server);

    const Clock& clock_;
    std::uint64_t seed_;
    std::uint64_t next_sequence_ = 0;
    bool has_queued_ = false;  ///< Some link has had a rate.

    Server server_{*this};
    Inbox server_inbox_;
    std::deque<Client> clients_;
    std::vector<int> address_owners_{-1};  ///< By host number. The server is host 0.

    std::deque<Flight> flights_;
    std::vector<Flight*> idle_flights_;
};

}  // namespace tactus::detail
