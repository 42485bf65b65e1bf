// The load generator's bots at a real shard, over a simulated network in virtual time.
#pragma once

#include <tactus/app/loadgen/troop.hpp>
#include <tactus/app/simulator/rig.hpp>

#include "support/bundled_maps.hpp"

namespace tactus::detail {

class SimulatedLines final : public BotNetwork {
public:
    SimulatedLines(SimulatedNetwork& network, const Link& link) : network_(network), link_(link) {}

    MutableBytes prepare() override { return outgoing_; }

    void send(int line, const Address& to, std::size_t size) override {
        network_.send_from(client_of(line), to, Bytes(outgoing_).first(size));
    }

    void expect(int line) override {
        network_.receive_at(client_of(line), [&](const Address&, MutableBytes bytes) {
            arrived_.emplace_back(line, std::vector(bytes.begin(), bytes.end()));
        });
    }

    std::span<const Arrival> receive() override {
        lent_ = std::exchange(arrived_, {});
        batch_.clear();
        for (auto& [line, bytes] : lent_) {
            batch_.push_back({line, bytes});
        }
        return batch_;
    }

    void close(int line) override { network_.rebind(client_of(line)); }

    /// Of every line, now and to come.
    void set_link(const Link& link) {
        link_ = link;
        for (const int client : clients_) {
            network_.link(client) = link;
        }
    }

private:
    using Packets = std::vector<std::pair<int, std::vector<std::uint8_t>>>;

    int client_of(int line) {
        while (std::ssize(clients_) <= line) {
            clients_.push_back(network_.add_client(link_));
        }
        return clients_[line];
    }

    SimulatedNetwork& network_;
    Link link_;
    std::vector<int> clients_;
    std::array<std::uint8_t, max_datagram_bytes> outgoing_{};
    Packets arrived_;
    Packets lent_;
    std::vector<Arrival> batch_;
};

class TroopRig final : private Clock {
public:
    explicit TroopRig(const HostedMap& map, std::uint64_t seed = 1)
        : rig(map, seed),
          lines(rig.network(), {.round_trip = 2ms}),
          troop(map.map->game(), lines, *this, {.makes_junk = true, .seed = seed}) {}

    /// One full bot, and thin ones for the rest. Squads are numbered from 0.
    void add_squad(int size) {
        troop.add_squad(squads_, size);
        for (int member = 0; member < size; ++member) {
            enlist({squads_, member});
        }
        ++squads_;
    }

    void enlist(BotId bot) {
        const std::string name = "bot-" + std::to_string(names_++);
        troop.enlist(bot, rig.ticket_for({std::string_view(name)}).to_text());
    }

    void run_for(Duration length) {
        for (const Instant end = now() + length; now() < end;) {
            rig.advance();
            troop.wake();
        }
    }

    const BotTotals& totals() { return troop.ledger().totals; }
    const PlayCounters& server() const { return rig.metrics().play; }

    Rig rig;
    SimulatedLines lines;
    Troop troop;

private:
    Instant now() const override { return rig.now(); }

    int squads_ = 0;
    int names_ = 0;
};

}  // namespace tactus::detail
