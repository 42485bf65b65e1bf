// All that a test's match has given out, with the game's types erased.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <tactus/sim/world/step_context.hpp>

namespace tactus_testing {

/// A player lost their seat. The game hears of it at the next step.
struct Departure {
    tactus::Step step;
    tactus::Seat seat;
    std::string player;
    tactus::Seat::LeaveReason reason = tactus::Seat::LeaveReason::unknown;
};

/// From the rules' `log`, as a server would write it.
struct Logged {
    tactus::Step step;
    std::string text;
    std::uint32_t dropped_before = 0;  ///< Lines since the last, which were over the log's rate.
};

}  // namespace tactus_testing

namespace tactus::detail {

/// One of the game's structs.
using StructBytes = std::vector<std::uint8_t>;

struct Transcript {
    struct Event {
        Step step;
        int type = 0;
        StructBytes emitted;
        std::map<Seat, StructBytes> received{};
    };

    /// A record for the history, or a message for the outbox.
    struct Entry {
        Step step;
        int type = 0;
        StructBytes fields;
        About about;
        std::string player;
    };

    struct Journey {
        Step step;
        Seat seat;
        std::string player;
        std::string map;
        StructBytes luggage;
    };

    std::vector<Event> events;
    std::vector<Entry> records;
    std::vector<Entry> outbox;
    std::vector<Journey> journeys;
    std::vector<tactus_testing::Departure> departures;
    std::vector<tactus_testing::Logged> log_lines;
};

}  // namespace tactus::detail
