#include "sim/sampler.hpp"

namespace tactus::detail::sampler {
namespace {

struct Sampler {
    static constexpr std::string_view name = "sampler";
    static constexpr int version = 1;

    using Input = sampler::Input;
    using Rules = sampler::Rules;
    using Entities = Types<Hero, Crate, Ball>;
    using Events = Types<Say, Pack>;
    using Commands = Types<Say, Pack>;

    static void start(const Referee<Sampler>& referee) {
        referee.spawn(Ball{});
        for (int index = 0; index < 4; ++index) {
            referee.spawn(Crate{.body = {.position = {3 * index, 1, 10}}});
        }
    }

    static void join(const Referee<Sampler>& referee, Seat seat, const PlayerInfo& player) {
        referee.spawn_avatar(seat, Hero{{.position = {0, 1, 0}, .label = player.name.view()}});
    }

    static void command(const Referee<Sampler>& referee, Seat, const Say& say) {
        referee.emit(say);
    }

    static void command(const Referee<Sampler>& referee, Seat seat, const Pack& pack) {
        if (const Entity<Crate> crate = referee.find<Crate>(pack.crate)) {
            crate->body.bag = pack.items;
            referee.set_owner(crate.id(), seat);
            referee.emit(pack, To::seat(seat));
        }
    }

    static void simulate(const Play<Sampler>& play) {
        for (const Entity<Hero> hero : play.each<Hero>()) {
            const Input& input = play.input(hero.owner());
            Body& body = hero->body;
            const Vec3 stride = direction(input.yaw) * input.walk * play.rules().speed * play.dt();
            body.position +=
                play.level().move(Box::around(body.position, {1, 1, 1}), stride).travelled;
            body.yaw = input.yaw;
            body.heading = 180 + 180 * input.lean;
            if (input.fire && hero.owner()) {
                const Ray shot{body.position, direction(body.yaw), 50};
                play.teleport(play.seen_by(hero.owner()).raycast(shot).entity);
            }
        }
        for (const Entity<Ball> ball : play.each<Ball>()) {
            ball->body.yaw += Angle::degrees(5);
        }
    }

    /// Crates come and go.
    static void decide(const Referee<Sampler>& referee) {
        if (referee.now().number % 8 == 0) {
            referee.spawn(Crate{.weight = 2.5F});
        } else if (referee.now().number % 8 == 4) {
            referee.destroy(referee.only<Crate>().id());
        }
    }

    struct Bot {
        static Input think(const Scene<Sampler>& scene, Random& random) {
            for (const Entity<const Crate> crate : scene.all<Crate>()) {
                if (random.chance(0.02)) {
                    scene.send(Pack{crate.id(), {1, {Item{3, 40}}}});
                    scene.send(Say{"mine"});
                }
            }
            return {1, random.angle(), 0.5F, random.chance(0.2)};
        }
    };
};

}  // namespace

const GameType& game() {
    return game_type<Sampler>();
}

MapSource map_source() {
    MapSource source(game());
    source.name = "yard";
    source.seats = 3;
    source.level = {.solids = {{{-30, -1, -30}, {30, 0, 30}}, {{-30, 0, 20}, {30, 5, 21}}},
                    .markers = {{"spawn", {1, 0, 2}, Angle::degrees(90)}},
                    .files = {{"mesh", {1, 2, 3}}}};
    return source;
}

const std::shared_ptr<const Map>& map() {
    static const std::shared_ptr<const Map> compiled = *Map::compile(game(), map_source());
    return compiled;
}

}  // namespace tactus::detail::sampler
