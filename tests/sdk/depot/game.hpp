// A game for testing clients in other languages and on other platforms. A porter with a bag of a
// thousand items rides on a crane that is turned to face +x.
#pragma once

#include <tactus/game.hpp>

namespace depot {

using namespace tactus;
using namespace tactus3d;

struct Input {
    Fixed climb;

    static void describe(Fields<Input>& fields) {
        fields.add("climb", &Input::climb).range(-1, 1).precision(0.25);
    }
};

struct Item {
    std::uint32_t type = 0;
    std::uint16_t count = 0;
    std::uint16_t wear = 0;

    static void describe(Fields<Item>& fields) {
        fields.add("type", &Item::type);
        fields.add("count", &Item::count);
        fields.add("wear", &Item::wear);
    }
};

struct Trunk {
    List<Item, 200> items;

    static void describe(Fields<Trunk>& fields) { fields.add("items", &Trunk::items); }
};

struct Porter {
    static constexpr EntityKind kind{
        .name = "porter", .per_seat = 1, .predicted = Predicted::by_owner};
    static constexpr std::uint32_t bag_size = 1000;
    Vec3 position;
    EntityId rides;
    List<Item, bag_size> bag;
    Text<16> motto;

    static void describe(Fields<Porter>& fields) {
        fields.add("position", &Porter::position).precision(0.01).blended().rewound().locates();
        fields.add("rides", &Porter::rides).attaches();
        fields.add("bag", &Porter::bag).audience(Audience::owner);
        fields.add("motto", &Porter::motto);
    }
};

struct Crane {
    static constexpr EntityKind kind{.name = "crane", .capacity = 1, .priority = 16};
    Vec3 position;
    Quat rotation;

    static void describe(Fields<Crane>& fields) {
        fields.add("position", &Crane::position).precision(0.01).blended().rewound().locates();
        fields.add("rotation", &Crane::rotation).precision(0.25).blended().orients();
    }

    static void hitboxes(Hitboxes& out) { out.add_capsule({{0, 0, 0}, {0, 0, 4}, 0.5}, 7); }
};

/// Takes the first item out of the bag.
struct Drop {
    static constexpr std::string_view name = "drop";
};

/// A command that comes back as an unreliable event.
struct Call {
    static constexpr std::string_view name = "call";
    List<std::uint8_t, 8> notes;

    static void describe(Fields<Call>& fields) { fields.add("notes", &Call::notes); }
};

struct Depot {
    static constexpr std::string_view name = "depot";
    static constexpr int version = 1;
    using Input = depot::Input;
    using Entities = Types<Porter, Crane>;
    using Events = Types<Call>;
    using Commands = Types<Drop, Call>;
    using Luggage = Trunk;

    static void start(const Referee<Depot>& referee) {
        const Quat rotation = Quat::about({0, 1, 0}, Angle::degrees(90));
        referee.spawn(Crane{.position = {10, 2, 0}, .rotation = rotation});
    }

    /// The bag starts with the luggage. Each further item's type is its index.
    static void join(const Referee<Depot>& referee, Seat seat, const PlayerInfo& info) {
        Porter porter{.position = {0, 0, 2}, .rides = referee.only<Crane>().id(), .motto = "más"};
        const Trunk trunk = referee.luggage_of(info).value_or(Trunk{});
        for (const Item& item : trunk.items) {
            porter.bag.push_back(item);
        }
        for (auto type = static_cast<std::uint32_t>(porter.bag.size()); type < Porter::bag_size;
             ++type) {
            porter.bag.push_back({.type = type, .count = 1});
        }
        referee.spawn_avatar(seat, porter);
    }

    static void command(const Referee<Depot>& referee, Seat seat, const Drop& /*drop*/) {
        referee.avatar<Porter>(seat)->bag.erase(0);
    }

    static void command(const Referee<Depot>& referee, Seat seat, const Call& call) {
        referee.emit(call, To::seat(seat).unreliably());
    }

    static void simulate(const Play<Depot>& play) {
        for (const Entity<Porter> porter : play.each<Porter>()) {
            porter->position.y += play.input(porter.owner()).climb * 4 * play.dt();
        }
    }
};

}  // namespace depot
