// One direction of a network that moves in turns, and may lose, repeat and reorder what it carries.
#pragma once

#include <map>

#include <tactus/core/random.hpp>

#include "core/property.hpp"

namespace tactus::detail {

/// The default is a perfect link.
struct WireFaults {
    int loss_percent = 0;
    int repeat_percent = 0;
    int longest_delay = 0;  ///< In turns.

    static WireFaults any(int longest_delay) {
        return {any_between(0, 60), any_between(0, 30), any_between(0, longest_delay)};
    }
};

template <class Packet>
class LossyWire {
public:
    void send(const Packet& packet, const WireFaults& faults, Random& random) {
        for (int copies = random.below(100) < faults.repeat_percent ? 2 : 1; copies > 0; --copies) {
            if (random.below(100) >= faults.loss_percent) {
                in_flight_.emplace(turn_ + random.between(0, faults.longest_delay), packet);
            }
        }
    }

    /// Ends the turn, and gives what arrives in it.
    std::vector<Packet> arrivals() {
        std::vector<Packet> arrived;
        while (auto node = in_flight_.extract(turn_)) {
            arrived.push_back(std::move(node.mapped()));
        }
        ++turn_;
        return arrived;
    }

private:
    int turn_ = 0;
    std::multimap<int, Packet> in_flight_;
};

}  // namespace tactus::detail
