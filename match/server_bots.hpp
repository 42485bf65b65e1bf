// Plays seats with the game's own Bot, with no connection. A bot sees the server's whole world as
// it is. Its inputs are recorded like anyone's, so a replay does not run it.
#pragma once

#include <tactus/match/seats.hpp>
#include <tactus/sim/game/scene.hpp>

namespace tactus::detail {

class ServerBots final : private SceneSource {
public:
    ServerBots(const MatchContext& context, Seats& seats, InputIntake& inputs);

    /// Gives each bot's input for a step whose seat changes are known.
    void play(const StepInput& step_input);

private:
    const World& drawn() const override { return context_.world(); }
    void draw_pool(const Pool& /*pool*/) override {}
    void draw_slot(int /*slot*/) override {}
    Seat seat() const override { return seat_; }
    EntityId avatar() const override { return context_.world().seat(seat_).avatar; }
    bool has_left_view(EntityId /*id*/) const override { return false; }
    bool send_command(int type, const void* command) override;
    bool send_unreliable(int type, const void* command) override {
        return send_command(type, command);
    }

    const MatchContext& context_;
    Seats& seats_;
    InputIntake& inputs_;
    std::vector<std::unique_ptr<AnyBot>> bots_;  ///< By seat.
    std::vector<std::uint8_t> input_;
    Seat seat_;  ///< Of the one that is thinking.
};

}  // namespace tactus::detail
