// A game with inventories that are longer than a packet, and rules that kick, log and close the
// match when a player tells them to.
#pragma once

#include <tactus/game.hpp>

namespace tactus::depot {

struct Item {
    std::uint32_t type = 0;
    std::uint16_t count = 0;
    std::uint16_t wear = 0;

    static void describe(Fields<Item>& fields) {
        fields.add("type", &Item::type);
        fields.add("count", &Item::count);
        fields.add("wear", &Item::wear);
    }

    static Item any(Random& random) {
        const auto part = [&] { return static_cast<std::uint16_t>(random.between(1, 65535)); };
        const std::uint32_t high = part();
        return {high << 15 | 1, part(), part()};
    }

    friend bool operator==(const Item&, const Item&) = default;
};

using Items = List<Item, 200>;

struct Cargo {
    static constexpr std::string_view name = "cargo";

    Items items;

    static void describe(Fields<Cargo>& fields) { fields.add("items", &Cargo::items); }
};

struct Porter {
    static constexpr EntityKind kind{
        .name = "porter", .per_seat = 1, .predicted = Predicted::by_owner};

    Vec3 position;
    Items bag;

    static void describe(Fields<Porter>& fields) {
        fields.add("position", &Porter::position).precision(0.02).blended();
        fields.add("bag", &Porter::bag).audience(Audience::owner);
    }
};

struct Chest {
    static constexpr EntityKind kind{.name = "chest", .capacity = 16};

    Items items;

    static void describe(Fields<Chest>& fields) { fields.add("items", &Chest::items); }
};

struct Ledger {
    static constexpr EntityKind kind{.name = "ledger", .capacity = 1};

    List<Seat::LeaveReason, 8> reasons;

    static void describe(Fields<Ledger>& fields) { fields.add("reasons", &Ledger::reasons); }
};

struct Order {
    static constexpr std::string_view name = "order";

    enum class Verb : std::uint8_t {
        remove,
        insert,
        wear,
        churn,
        travel,
        kick,
        eliminate,
        close,
        open,
        log
    };

    Verb verb = Verb::remove;
    int number = 0;

    static void describe(Fields<Order>& fields) {
        fields.add("verb", &Order::verb).range(0, 9);
        fields.add("number", &Order::number).range(0, 1000);
    }
};

struct Warned {
    static constexpr std::string_view name = "warned";

    int seconds = 0;

    static void describe(Fields<Warned>& fields) { fields.add("seconds", &Warned::seconds); }
};

struct Depot {
    static constexpr std::string_view name = "depot";
    static constexpr int version = 1;

    struct Input {
        bool walks = false;

        static void describe(Fields<Input>& fields) { fields.add("walks", &Input::walks); }
    };
    struct Rules {
        int chests = 0;

        static void describe(Fields<Rules>& fields) { fields.add("chests", &Rules::chests); }
    };
    using Luggage = Cargo;
    using Entities = Types<Porter, Chest, Ledger>;
    using Commands = Types<Order>;
    using Events = Types<Warned>;
    using Outbox = Types<Cargo>;

    static void start(const Referee<Depot>& referee) {
        referee.spawn(Ledger{});
        for (int made = 0; made < referee.rules().chests; ++made) {
            Chest chest;
            while (chest.items.push_back(Item::any(referee.random()))) {
            }
            referee.spawn(chest);
        }
        referee.log("opened with {} chests", referee.rules().chests);
    }

    static void join(const Referee<Depot>& referee, Seat seat, const PlayerInfo& info) {
        referee.spawn_avatar(seat, Porter{.bag = referee.luggage_of(info).value_or(Cargo{}).items});
    }

    static void leave(const Referee<Depot>& referee, Seat seat, Seat::LeaveReason why) {
        referee.only<Ledger>()->reasons.push_back(why);
        const Entity<Porter> porter = referee.avatar<Porter>(seat);
        if (porter && why != Seat::LeaveReason::travelled) {
            static_cast<void>(referee.post(Cargo{porter->bag}, seat));
        }
    }

    static void insert(Items& items, std::size_t place, const Item& item) {
        if (place <= items.size() && items.push_back(item)) {
            std::rotate(items.begin() + place, items.end() - 1, items.end());
        }
    }

    /// A few removals, insertions and changes, and now and then a new order for them all.
    static void churn(Items& items, Random& random) {
        for (int left = random.between(1, 4); left > 0; --left) {
            const std::size_t place = random.below(items.size() + 1);
            switch (random.below(40)) {
                case 0: std::reverse(items.begin(), items.end()); break;
                case 1: insert(items, place, items[0]); break;
                case 2: insert(items, place, Item{}); break;
                default:
                    random.chance(0.5) ? items.erase(place)
                                       : insert(items, place, Item::any(random));
            }
        }
    }

    static void command(const Referee<Depot>& referee, Seat seat, const Order& order) {
        const Entity<Porter> porter = referee.avatar<Porter>(seat);
        if (!porter) {
            return;
        }
        switch (order.verb) {
            case Order::Verb::remove: porter->bag.erase(order.number); break;
            case Order::Verb::insert:
                insert(porter->bag, order.number, Item::any(referee.random()));
                break;
            case Order::Verb::wear: ++porter->bag[order.number % 200].wear; break;
            case Order::Verb::churn:
                churn(porter->bag, referee.random());
                for (const Entity<Chest> chest : referee.each<Chest>()) {
                    churn(chest->items, referee.random());
                }
                break;
            case Order::Verb::travel: referee.travel(seat, "far-depot", Cargo{porter->bag}); break;
            case Order::Verb::kick:
                referee.emit(Warned{order.number}, To::seat(seat));
                referee.kick(seat, order.number);
                break;
            case Order::Verb::eliminate: referee.eliminate(seat); break;
            case Order::Verb::close: referee.set_joinable(false); break;
            case Order::Verb::open: referee.set_joinable(true); break;
            case Order::Verb::log:
                for (int line = 0; line < order.number; ++line) {
                    referee.log("seat {} line {}\n", seat, line);
                }
        }
    }

    static void simulate(const Play<Depot>& play) {
        for (const Entity<Porter> porter : play.each<Porter>()) {
            porter->position.x += play.input(porter.owner()).walks ? play.dt() : Fixed{};
        }
    }
};

}  // namespace tactus::depot
