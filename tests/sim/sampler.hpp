// A game that is no fun, but has a sample of everything that a game can declare.
#pragma once

#include <tactus/sim/game/game.hpp>

namespace tactus::detail::sampler {

struct Item {
    std::uint8_t type = 0;
    std::int16_t count = 1;

    static void describe(Fields<Item>& fields) {
        fields.add("type", &Item::type).range(0, 9);
        fields.add("count", &Item::count).range(-5, 500);
    }

    friend bool operator==(const Item&, const Item&) = default;
};

/// The fields of every kind, so that kinds differ only in who predicts them.
struct Body {
    Vec3 position;
    Angle yaw;
    float heading = 0;
    Text<4> label;
    std::array<std::int8_t, 2> paint{};
    int plan = 0;
    List<Item, 2> bag;
    std::uint32_t code = 0;
    std::uint64_t secret = 0;

    static void describe(Fields<Body>& fields) {
        fields.add("position", &Body::position)
            .range(-64, 64)
            .precision(1.0 / 64)
            .blended()
            .rewound();
        fields.add("yaw", &Body::yaw).precision(0.5).blended().rewound();
        fields.add("heading", &Body::heading).range(0, 360).precision(0.25).blended_as_angle();
        fields.add("label", &Body::label);
        fields.add("paint", &Body::paint);
        fields.add("plan", &Body::plan).audience(Audience::team);
        fields.add("bag", &Body::bag).audience(Audience::owner);
        fields.add("code", &Body::code).audience(Audience::owner);
        fields.add("secret", &Body::secret).audience(Audience::server);
    }

    friend bool operator==(const Body&, const Body&) = default;
};

struct Hero {
    static constexpr EntityKind kind{
        .name = "hero", .per_seat = 2, .predicted = Predicted::by_owner, .priority = 4};

    Body body;

    static void describe(Fields<Hero>& fields) { fields.add("body", &Hero::body); }
    void hitboxes(Hitboxes& out) const { out.add_sphere(body.position, 1, 7); }
};

/// It fills one block and part of another.
struct Crate {
    static constexpr EntityKind kind{.name = "crate", .capacity = 70};

    Body body;
    float weight = 0;
    EntityId above;

    static void describe(Fields<Crate>& fields) {
        fields.add("body", &Crate::body);
        fields.add("weight", &Crate::weight).blended();
        fields.add("above", &Crate::above);
    }

    void hitboxes(Hitboxes& out) const { out.add_box(Box::around(body.position, {1, 1, 1})); }
};

struct Ball {
    static constexpr EntityKind kind{
        .name = "ball", .capacity = 2, .predicted = Predicted::by_everyone};

    Body body;

    static void describe(Fields<Ball>& fields) { fields.add("body", &Ball::body); }
};

struct Input {
    Fixed walk;
    Angle yaw;
    float lean = 0;
    bool fire = false;

    static void describe(Fields<Input>& fields) {
        fields.add("walk", &Input::walk).range(-1, 1).precision(0.125);
        fields.add("yaw", &Input::yaw);
        fields.add("lean", &Input::lean).range(-1, 1);
        fields.add("fire", &Input::fire).press();
    }
};

struct Rules {
    Fixed speed = 5;
    Text<8> motto = "onward";

    static void describe(Fields<Rules>& fields) {
        fields.add("speed", &Rules::speed).range(0, 50);
        fields.add("motto", &Rules::motto);
    }
};

/// A command, and the event that echoes it. It can be longer than a packet's share of the stream.
struct Say {
    static constexpr std::string_view name = "say";

    Text<500> words;

    static void describe(Fields<Say>& fields) { fields.add("words", &Say::words); }
};

/// A command that fills a crate and takes it, and the event that echoes it.
struct Pack {
    static constexpr std::string_view name = "pack";

    EntityId crate;
    List<Item, 2> items;

    static void describe(Fields<Pack>& fields) {
        fields.add("crate", &Pack::crate);
        fields.add("items", &Pack::items);
    }
};

/// Indices in Map::pools.
enum KindIndex : std::uint8_t { heroes, crates, balls };

const GameType& game();

/// Three seats, a floor, and a wall from z = 20 to 21.
MapSource map_source();
const std::shared_ptr<const Map>& map();

/// Every kind starts with its Body.
inline Body& body_at(World& world, int slot) {
    return *Entity<Body>{world.stored(slot), slot};
}

inline Body body_in(const std::uint8_t* stored) {
    return load<Body>(stored + sizeof(EntityHeader));
}

}  // namespace tactus::detail::sampler
