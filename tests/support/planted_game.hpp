// A game with faults that its rules switch on, for a profile to find.
#pragma once

#include <tactus/control/maps/map_config.hpp>
#include <tactus/game.hpp>

namespace planted {

using namespace tactus;

struct Input {
    Fixed east;

    static void describe(Fields<Input>& fields) {
        fields.add("east", &Input::east).range(-1, 1).precision(0.125);
    }
};

struct Rules {
    int gust_at = 0;  ///< From this step on, the server alone moves each walker by 1/64 m a step.
    int items = 0;    ///< In each bag.

    static void describe(Fields<Rules>& fields) {
        fields.add("gust_at", &Rules::gust_at).range(0, 100'000);
        fields.add("items", &Rules::items).range(0, 300);
    }
};

struct Walker {
    static constexpr EntityKind kind{
        .name = "walker", .per_seat = 1, .predicted = Predicted::by_owner};
    Vec3 position;
    std::uint32_t noise = 0;  ///< The server draws it afresh at every step.
    int secret = 0;           ///< The shared rules count it up, and nobody is sent it.

    static void describe(Fields<Walker>& fields) {
        fields.add("position", &Walker::position).precision(0.05).blended().locates();
        fields.add("noise", &Walker::noise);
        fields.add("secret", &Walker::secret).audience(Audience::server);
    }
};

/// Longer than a packet, when it is full.
struct Bag {
    static constexpr EntityKind kind{.name = "bag", .per_seat = 1};
    List<std::uint32_t, 300> items;

    static void describe(Fields<Bag>& fields) { fields.add("items", &Bag::items); }
};

/// Six bytes on the wire, with its length and its type.
struct Chime {
    static constexpr std::string_view name = "chime";
    std::uint32_t note = 0;

    static void describe(Fields<Chime>& fields) { fields.add("note", &Chime::note); }
};

/// Three bytes on the wire.
struct Ping {
    static constexpr std::string_view name = "ping";
    std::uint8_t place = 0;

    static void describe(Fields<Ping>& fields) { fields.add("place", &Ping::place); }
};

struct Planted {
    static constexpr std::string_view name = "planted";
    static constexpr int version = 1;
    using Input = planted::Input;
    using Rules = planted::Rules;
    using Entities = Types<Walker, Bag>;
    using Events = Types<Chime, Ping>;
    using Commands = Types<Ping>;

    static std::uint32_t draw(const Referee<Planted>& referee) {
        return static_cast<std::uint32_t>(referee.random().next());
    }

    static void join(const Referee<Planted>& referee, Seat seat, const PlayerInfo& /*info*/) {
        referee.spawn_avatar(seat, Walker{});
        Bag bag;
        for (int item = 0; item < referee.rules().items; ++item) {
            bag.items.push_back(draw(referee));
        }
        referee.spawn(seat, bag);
    }

    static void simulate(const Play<Planted>& play) {
        for (const Entity<Walker> walker : play.each<Walker>()) {
            walker->position.x += play.input(walker.owner()).east / 8;
            ++walker->secret;
        }
    }

    static void decide(const Referee<Planted>& referee) {
        const int gust_at = referee.rules().gust_at;
        for (const Entity<Walker> walker : referee.each<Walker>()) {
            walker->noise = draw(referee);
            if (gust_at > 0 && referee.now().number >= gust_at) {
                walker->position.z += Fixed(1) / 64;
            }
        }
        if (referee.now().number % 30 != 0) {
            return;
        }
        referee.emit(Chime{draw(referee)});
        for (const Entity<Bag> bag : referee.each<Bag>()) {
            if (!bag->items.empty()) {
                std::rotate(bag->items.begin(), bag->items.begin() + 1, bag->items.end());
            }
        }
    }

    static void command(const Referee<Planted>& referee, Seat seat, const Ping& ping) {
        referee.emit(ping, To::seat(seat).unreliably());
    }

    struct Bot {
        static Input think(const Scene<Planted>& scene, Random& random) {
            if (random.below(60) == 0) {
                scene.send(Ping{});
            }
            return {.east = random.between(Fixed(-1), Fixed(1))};
        }
    };
};

inline detail::HostedMap planted_map(const std::string& config = "") {
    const std::array games{&detail::game_type<Planted>()};
    return detail::read_map_config(
        detail::ConfigTable::parse("game = 'planted'\nmax_players = 3\n" + config, "planted.toml"),
        games);
}

}  // namespace planted
