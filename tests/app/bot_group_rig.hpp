// The load generator's bots at a real shard, over a simulated network in virtual time.
#pragma once

#include <tactus/app/loadgen/bot_group.hpp>
#include <tactus/app/simulator/rig.hpp>

#include "support/bundled_maps.hpp"

namespace tactus::detail {

class SimulatedLines final : public BotNetwork {
public:
    SimulatedLines(SimulatedNetwork& network, const Link& link) : network_(network), link_(link) {}

    MutableBytes prepare() override { return outgoing_; }

    void send(int socket_index, const Address& to, std::size_t size) override {
        network_.send_from(client_of(socket_index), to, Bytes(outgoing_).first(size));
    }

    void expect(int socket_index) override {
        network_.receive_at(client_of(socket_index), [&](const Address&, MutableBytes bytes) {
            arrived_.emplace_back(socket_index, std::vector(bytes.begin(), bytes.end()));
        });
    }

    std::span<const Arrival> receive() override {
        lent_ = std::exchange(arrived_, {});
        batch_.clear();
        for (auto& [socket_index, bytes] : lent_) {
            batch_.push_back({socket_index, bytes});
        }
        return batch_;
    }

    void close(int socket_index) override { network_.rebind(client_of(socket_index)); }

    /// Of every line, now and to come.
    void set_link(const Link& link) {
        link_ = link;
        for (const int client : clients_) {
            network_.link(client) = link;
        }
    }

private:
    using Packets = std::vector<std::pair<int, std::vector<std::uint8_t>>>;

    int client_of(int socket_index) {
        while (std::ssize(clients_) <= socket_index) {
            clients_.push_back(network_.add_client(link_));
        }
        return clients_[socket_index];
    }

    SimulatedNetwork& network_;
    Link link_;
    std::vector<int> clients_;
    std::array<std::uint8_t, max_datagram_bytes> outgoing_{};
    Packets arrived_;
    Packets lent_;
    std::vector<Arrival> batch_;
};

class BotGroupRig final : private Clock {
public:
    explicit BotGroupRig(const HostedMap& map, std::uint64_t seed = 1)
        : rig(map, seed),
          socket_indices(rig.network(), {.round_trip = 2ms}),
          bot_group(map.map->game(), socket_indices, *this, {.makes_junk = true, .seed = seed}) {}

    /// One full bot, and thin ones for the rest. Squads are numbered from 0.
    void add_squad(int size) {
        bot_group.add_squad(squads_, size);
        for (int member = 0; member < size; ++member) {
            queue_join({squads_, member});
        }
        ++squads_;
    }

    void queue_join(BotId bot) {
        const std::string name = "bot-" + std::to_string(names_++);
        bot_group.queue_join(bot, rig.ticket_for({std::string_view(name)}).to_text());
    }

    void run_for(Duration length) {
        for (const Instant end = now() + length; now() < end;) {
            rig.advance();
            bot_group.wake();
        }
    }

    const BotTotals& totals() { return bot_group.statistics().totals; }
    const PlayCounters& server() const { return rig.metrics().play; }

    Rig rig;
    SimulatedLines socket_indices;
    BotGroup bot_group;

private:
    Instant now() const override { return rig.now(); }

    int squads_ = 0;
    int names_ = 0;
};

}  // namespace tactus::detail
