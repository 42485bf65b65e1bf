// A game in two versions, which differ in most of the ways that a patch can.
#pragma once

#include <tactus/match/match.hpp>
#include <tactus/match/stored_match.hpp>
#include <tactus/sim/game/game.hpp>

namespace tactus::detail::saga {

struct Idle {};

struct Refund {
    static constexpr std::string_view name = "refund";
    int gold = 0;

    static void describe(Fields<Refund>& fields) { fields.add("gold", &Refund::gold); }
};

template <class Count>
struct Item {
    Count count = 1;
    EntityId from;

    static void describe(Fields<Item>& fields) {
        fields.add("count", &Item::count);
        fields.add("from", &Item::from);
    }
};

/// Luggage, an instruction and the outcome.
template <class Count, std::size_t Capacity>
struct Parcel {
    static constexpr std::string_view name = "parcel";
    List<Item<Count>, Capacity> items;

    static void describe(Fields<Parcel>& fields) { fields.add("items", &Parcel::items); }
};

struct Hero {
    static constexpr EntityKind kind{.name = "hero", .per_seat = 1};
    Vec3 position;
    std::int16_t gold = 0;
    std::uint8_t mana = 5;
    Text<6> title;
    List<Item<std::int8_t>, 3> bag;
    std::uint64_t secret = 0;
    float luck = 0;
    Angle yaw;
    bool is_brave = false;

    static void describe(Fields<Hero>& fields) {
        fields.add("position", &Hero::position).rewound();
        fields.add("gold", &Hero::gold);
        fields.add("mana", &Hero::mana);
        fields.add("title", &Hero::title);
        fields.add("bag", &Hero::bag);
        fields.add("secret", &Hero::secret);
        fields.add("luck", &Hero::luck);
        fields.add("yaw", &Hero::yaw);
        fields.add("is_brave", &Hero::is_brave);
    }
};

struct Chest {
    static constexpr EntityKind kind{.name = "chest", .capacity = 70};
    int number = 0;
    EntityId next;

    static void describe(Fields<Chest>& fields) {
        fields.add("number", &Chest::number);
        fields.add("next", &Chest::next);
    }
};

template <int PerSeat>
struct Arrow {
    static constexpr EntityKind kind{.name = "arrow", .per_seat = PerSeat};
    int number = 0;

    static void describe(Fields<Arrow>& fields) { fields.add("number", &Arrow::number); }
};

struct Ghost {
    static constexpr EntityKind kind{.name = "ghost", .capacity = 4};
    int hoard = 0;

    static void describe(Fields<Ghost>& fields) { fields.add("hoard", &Ghost::hoard); }
};

struct First {
    static constexpr std::string_view name = "saga";
    static constexpr int version = 1;
    using Input = Idle;
    using Entities = Types<Hero, Chest, Arrow<3>, Ghost>;
    using Luggage = Parcel<std::int8_t, 2>;
    using Instructions = Types<Luggage>;
    using Outcome = Luggage;
    using Events = Types<Refund>;
    using Outbox = Types<Refund>;

    static void join(const auto&, Seat, const PlayerInfo&) {}
    static void simulate(const auto&) {}
    static void instruct(const auto&, const auto&) {}
    static Outcome outcome(const auto&) { return {{1, {Item<std::int8_t>{-7}}}}; }
};

struct Champion {
    static constexpr EntityKind kind{.name = "hero", .per_seat = 1};
    int armour = 10;
    List<Item<int>, 5> bag;
    Text<12> title;
    std::int64_t coins = 0;
    Vec3 position;
    std::uint64_t secret = 0;
    float luck = 0;
    Angle yaw;
    bool is_brave = false;

    static void describe(Fields<Champion>& fields) {
        fields.add("armour", &Champion::armour);
        fields.add("bag", &Champion::bag);
        fields.add("title", &Champion::title);
        fields.add("coins", &Champion::coins).was("gold");
        fields.add("position", &Champion::position).rewound();
        fields.add("secret", &Champion::secret);
        fields.add("luck", &Champion::luck);
        fields.add("yaw", &Champion::yaw);
        fields.add("is_brave", &Champion::is_brave);
    }
};

struct Coffer {
    static constexpr EntityKind kind{.name = "coffer", .capacity = 200, .was = "chest"};
    EntityId next;
    Fixed number;

    static void describe(Fields<Coffer>& fields) {
        fields.add("next", &Coffer::next);
        fields.add("number", &Coffer::number);
    }
};

struct Pet {
    static constexpr EntityKind kind{.name = "pet", .per_seat = 1};
    EntityId master;
    int tricks = 0;

    static void describe(Fields<Pet>& fields) {
        fields.add("master", &Pet::master);
        fields.add("tricks", &Pet::tricks);
    }
};

struct Weather {
    static constexpr EntityKind kind{.name = "weather", .capacity = 1};
    int wind = 0;

    static void describe(Fields<Weather>& fields) { fields.add("wind", &Weather::wind); }
};

/// It has no ghosts and no mana, and does not say that they may be lost.
struct Second : First {
    static constexpr int version = 2;
    using Entities = Types<Weather, Coffer, Pet, Arrow<2>, Champion>;
    using Luggage = Parcel<int, 4>;
    using Instructions = Types<Refund, Luggage>;
    using Outcome = Luggage;

    static void start(const auto& referee) { referee.spawn(Weather{3}); }
    static void join(const auto& referee, Seat seat, const PlayerInfo& player) {
        const EntityId hero = referee.spawn_avatar(seat, Champion{}).id();
        referee.spawn(seat, Pet{hero, static_cast<int>(player.name.view().size())});
    }
    static Outcome outcome(const auto&) { return {}; }
};

struct Dropping : Second {
    static constexpr std::array migration_drops{"ghost", "hero.mana", "arrow", "coffer",
                                                "max_players"};
};

/// A persistent map. `chests` is the capacity of the second kind, unless it is zero.
template <class Game>
HostedMap hosted(int seats = 4, int chests = 0, int steps_per_second = 60) {
    MapSource source(game_type<Game>());
    source.seats = seats;
    source.rate.per_second = steps_per_second;
    source.capacities[1] = chests > 0 ? chests : source.capacities[1];
    return {*Map::compile(game_type<Game>(), source), {.empty_timeout = {}}};
}

inline std::vector<std::uint8_t> saved(const Match& match, Checkpoint kind = Checkpoint::recovery) {
    std::vector<std::uint8_t> bytes(match.checkpoint_room(kind));
    bytes.resize(match.save(kind, bytes, {}));
    return bytes;
}

/// A match whose world is changed by hand.
template <class Game>
struct Stage {
    explicit Stage(const HostedMap& map = hosted<Game>())
        : match({.hosted = map, .seed = 77, .keeps_journal = true}) {}

    /// The problem, or nothing.
    std::string restore(Bytes state) { return match.restore(state).value_or(Problem{}).text; }

    Match match;
    World& world = const_cast<World&>(match.world());
    StepInput input{match.map()};
    StepOutput nowhere;
    StepContext context{world, input, match.simulation().rewind_buffer(), nowhere};
    Referee<Game> referee{context};
};

/// The first version, with "ann" in seat 0 and "bobby" in seat 2, each connected and with a hero.
struct Inhabited : Stage<First> {
    Inhabited() {
        StoredMatch stored = *StoredMatch::read(saved(match));
        stored.status = static_cast<std::uint8_t>(Match::Status::active);
        for (const auto& [index, name] : {std::pair{0, "ann"}, std::pair{2, "bobby"}}) {
            const std::uint64_t serial = 100 + index;
            stored.world.seats[index] = {.occupied = true, .connected = true};
            stored.seats[index] = {{.status = Occupant::Status::connected,
                                    .playing = true,
                                    .has_connected = true,
                                    .serial = serial,
                                    .player = {name}},
                                   {.serial = serial, .name = name}};
        }
        restore(stored.write());
        ann = referee.spawn_avatar({0}, Hero{});
        bobby = referee.spawn_avatar({2}, Hero{});
    }

    /// Gives "cy" a ticket with the parcel as luggage, and has it wait as an instruction too.
    void send(const First::Luggage& parcel) {
        const GameType& game = match.map().game();
        PlayerInfo player{"cy"};
        player.luggage.assign(
            written_by([&](ByteWriter& out) { game.luggage.encode(&parcel, out); }));
        match.seats().reserve(player, 7, {});
        match.inputs().instruct(written_by(
            [&](ByteWriter& out) { encode_message(game.instructions, 0, &parcel, out); }));
    }

    /// Fills it with entities whose ids name each other, the dead, and nothing.
    void scramble(Random& random) {
        std::vector<EntityId> ids{{}, ann.id(), bobby.id(), {60000, 9}};
        const auto any_id = [&] { return ids[random.below(ids.size())]; };
        for (int turn = random.below(200); turn > 0; --turn) {
            if (const auto chest = referee.spawn(Chest{turn, any_id()})) {
                ids.push_back(chest.id());
            }
            if (const auto arrow = referee.spawn(
                    {random.chance(0.5) ? std::uint16_t{0} : std::uint16_t{2}}, Arrow<3>{turn})) {
                ids.push_back(arrow.id());
            }
            for (const EntityId id : {any_id(), any_id()}) {
                if (id != ann.id() && id != bobby.id()) {
                    referee.destroy(id);
                }
            }
        }
        for (const Entity<Hero> hero : {ann, bobby}) {
            *hero = {.position = {Fixed::from_raw(random.next()), 1, -2},
                     .gold = static_cast<std::int16_t>(random.next()),
                     .secret = random.next(),
                     .luck = std::bit_cast<float>(static_cast<std::uint32_t>(random.next())),
                     .yaw = random.angle(),
                     .is_brave = random.chance(0.5)};
            hero->bag.count = static_cast<std::uint16_t>(random.below(4));
            for (auto& item : std::span(hero->bag.items).first(random.below(4))) {
                item = {static_cast<std::int8_t>(random.next()), any_id()};
            }
            hero->title.bytes.count = static_cast<std::uint16_t>(random.below(7));
            for (auto& byte : std::span(hero->title.bytes.items).first(random.below(7))) {
                byte = static_cast<std::uint8_t>(random.below(160));
            }
        }
        send({{1, {Item<std::int8_t>{-3, any_id()}}}});
    }

    Entity<Hero> ann;
    Entity<Hero> bobby;
};

}  // namespace tactus::detail::saga
