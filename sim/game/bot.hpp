// Runs a game's Bot, behind an interface that names none of its types.
#pragma once

#include <tactus/sim/game/scene.hpp>

namespace tactus::detail {

/// The game's bot; one that stands still if it has none.
template <class Game>
class BotOf final : public AnyBot {
public:
    explicit BotOf(std::uint64_t seed) : random_{seed} {}

    static std::unique_ptr<AnyBot> make(std::uint64_t seed) {
        return std::make_unique<BotOf>(seed);
    }

    void think(SceneSource& scene, void* input) override {
        store<typename Game::Input>(input, bot_.think(Scene<Game>(scene), random_));
    }

    void restart(std::uint64_t seed) override {
        std::destroy_at(&bot_);
        std::construct_at(&bot_);
        random_ = {seed};
    }

private:
    struct Idle {
        typename Game::Input think(const Scene<Game>&, Random&) const { return {}; }
    };

    template <class Any = Game>
    static typename Any::Bot choose(int);
    static Idle choose(long);

    decltype(choose(0)) bot_{};
    Random random_;
};

}  // namespace tactus::detail
