// ENet carrying the benchmark's packets, used as thriftily as it can be: one host for all matches,
// woken on the same timer, with unreliable packets that it need not copy and never throttles.
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include <enet/enet.h>

#include <tactus/core/limits.hpp>

#include "baseline.hpp"

namespace tactus::detail::bench {
namespace {

using EnetHost = std::unique_ptr<ENetHost, decltype(&enet_host_destroy)>;

/// The same size as a Tactus shard asks for.
constexpr int socket_buffer_bytes = 4 << 20;

/// One call of enet_host_service reads at most this many datagrams.
constexpr int datagrams_per_service = 256;

EnetHost make_host(std::size_t peers) {
    const ENetAddress loopback{ENET_HOST_TO_NET_32(0x7f000001), 0};
    EnetHost host(enet_host_create(&loopback, peers, 1, 0, 0), enet_host_destroy);
    if (!host) {
        throw std::runtime_error("ENet could not make a host");
    }
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, socket_buffer_bytes);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, socket_buffer_bytes);
    return host;
}

/// Sends what is queued, reads what has come, and gives each event to `handle`.
void service(ENetHost* host, auto handle) {
    for (int events = datagrams_per_service; events >= datagrams_per_service;) {
        events = 0;
        ENetEvent event;
        for (int found = enet_host_service(host, &event, 0); found > 0;
             found = enet_host_check_events(host, &event)) {
            handle(event);
            enet_packet_destroy(event.packet);
            // A connection ends the reading early.
            events += event.type == ENET_EVENT_TYPE_CONNECT ? datagrams_per_service : 1;
        }
    }
}

class EnetBaseline final : public Baseline {
public:
    EnetBaseline(const Load& load, PacketSizes sizes)
        : sizes_(sizes), server_(make_host(load.clients())), peers_(load.clients()) {
        for (int match = 0; match < load.matches; ++match) {
            clients_.push_back(make_host(Load::players));
            for (int seat = 0; seat < Load::players; ++seat) {
                enet_host_connect(clients_.back().get(), &server_->address, 1,
                                  match * Load::players + seat);
            }
        }
    }

private:
    bool send(ENetPeer* peer, std::size_t size) const {
        if (peer == nullptr || peer->state != ENET_PEER_STATE_CONNECTED) {
            return false;
        }
        ENetPacket* packet =
            enet_packet_create(payload_.data(), size, ENET_PACKET_FLAG_NO_ALLOCATE);
        return enet_peer_send(peer, 0, packet) == 0;
    }

    void send_snapshots(int match) override {
        for (int seat = 0; seat < Load::players; ++seat) {
            snapshots_sent_.add(send(peers_[match * Load::players + seat], sizes_.snapshot) ? 1
                                                                                            : 0);
        }
    }

    void serve() override {
        service(server_.get(), [&](const ENetEvent& event) {
            if (event.type == ENET_EVENT_TYPE_RECEIVE) {
                inputs_received_.add();
            } else if (event.type == ENET_EVENT_TYPE_CONNECT) {
                enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                             ENET_PEER_PACKET_THROTTLE_SCALE, 0);
                peers_[event.data % peers_.size()] = event.peer;
                connected_.add();
            }
        });
    }

    void run_updates(int match) override {
        ENetHost* host = clients_[match].get();
        for (ENetPeer& peer : std::span(host->peers, host->peerCount)) {
            send(&peer, sizes_.input);
        }
        service(host, [&](const ENetEvent& event) {
            snapshots_received_.add(event.type == ENET_EVENT_TYPE_RECEIVE ? 1 : 0);
        });
    }

    bool is_ready() const override { return connected_.value() == peers_.size(); }

    PacketSizes sizes_;
    std::array<std::uint8_t, max_datagram_bytes> payload_{};
    EnetHost server_;
    std::vector<ENetPeer*> peers_;
    Counter connected_;
    std::vector<EnetHost> clients_;
};

}  // namespace

Measurement measure_enet(const Load& load, PacketSizes sizes) {
    if (enet_initialize() != 0) {
        throw std::runtime_error("ENet could not start");
    }
    return EnetBaseline(load, sizes).measure(load, sizes);
}

}  // namespace tactus::detail::bench
