// A game that only sends each of a player's lines back.
#pragma once

#include <tactus/control/maps/map_config.hpp>
#include <tactus/game.hpp>

namespace chatter {

using namespace tactus;

/// It takes 60 bytes.
struct Line {
    static constexpr std::string_view name = "line";

    int number = 0;
    bool is_reliable = true;
    Step ran_at;
    std::array<std::uint8_t, 47> filler{};

    static void describe(Fields<Line>& fields) {
        fields.add("number", &Line::number);
        fields.add("is_reliable", &Line::is_reliable);
        fields.add("ran_at", &Line::ran_at);
        fields.add("filler", &Line::filler);
    }
};

struct Room {
    static constexpr EntityKind kind{.name = "room", .capacity = 1};

    int last_line = 0;

    static void describe(Fields<Room>& fields) { fields.add("last_line", &Room::last_line); }
};

struct Idle {};

struct Chatter {
    static constexpr std::string_view name = "chatter";
    static constexpr int version = 1;

    using Input = Idle;
    using Entities = Types<Room>;
    using Events = Types<Line>;
    using Commands = Types<Line>;

    static void start(const Referee<Chatter>& referee) { referee.spawn(Room{}); }
    static void join(const Referee<Chatter>& /*referee*/, Seat /*seat*/,
                     const PlayerInfo& /*info*/) {}
    static void simulate(const Play<Chatter>& /*play*/) {}

    static void command(const Referee<Chatter>& referee, Seat seat, const Line& line) {
        referee.only<Room>()->last_line = line.number;
        Line echo = line;
        echo.ran_at = referee.now();
        referee.emit(echo, line.is_reliable ? To::seat(seat) : To::seat(seat).unreliably());
    }
};

inline detail::HostedMap chatter_map(const std::string& config = "") {
    const std::array games{&detail::game_type<Chatter>()};
    return detail::read_map_config(
        detail::ConfigTable::parse("game = 'chatter'\nmax_players = 2\n" + config, "chatter.toml"),
        games);
}

}  // namespace chatter
