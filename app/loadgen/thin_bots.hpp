// The thin bots that follow one full bot, their scout. They use the scout's clock, and the game's
// own bot plays each of them from the scout's copy of the world. That bot thinks once a snapshot,
// and its controls are held in between.
#pragma once

#include <tactus/app/loadgen/full_bot.hpp>
#include <tactus/app/loadgen/shared_scene.hpp>

namespace tactus::detail {

class ThinBots {
public:
    /// Makes `count` empty places for bots.
    ThinBots(BotServices& services, int count);

    void admit(int index, std::string_view ticket, Instant now);

    // Each does nothing if the place is empty.
    void restart(int index, Instant now);
    void dismiss(int index, Instant now);

    /// Call it before an update, and before BotSockets::deliver.
    void listen();

    /// Call it after each of the scout's updates.
    void run_update(Client& scout, Instant now);

    int size() const { return static_cast<int>(clients_.size()); }

private:
    /// Returns how many steps got an input.
    int run_due_steps(Client& scout);
    bool is_time_to_think(Client& scout) const;
    void think(Client& scout);
    void encode_inputs(const View& view);
    void send_inputs(int fresh, const std::optional<TickTimes>& lean_ticks, Instant now);

    /// How many of its newest inputs the bot sends now, while inputs are lean.
    int take_lean_inputs(int index, int fresh, const TickTimes& ticks);

    std::uint8_t* input_of(int index) { return &inputs_[index * input_bytes_]; }
    std::uint8_t* encoded(Step step, int index);

    struct Sending {
        LeanInputs lean;
        int unsent = 0;
        Step last_press;
    };

    BotServices& services_;
    std::size_t input_bytes_;
    std::size_t encoded_bytes_;

    // By bot. Each pass over the bots reads only the arrays that it needs.
    std::vector<std::optional<ThinClient>> clients_;
    std::vector<std::optional<BotSocket>> sockets_;
    std::vector<std::unique_ptr<AnyBot>> bots_;
    std::vector<Seat> seats_;  ///< No seat for a bot that is not playing.
    std::vector<Sending> sending_;
    std::vector<bool> changed_;         ///< The input changed since it was last encoded.
    std::vector<std::uint8_t> inputs_;  ///< The game's Input struct.

    std::vector<std::uint8_t> encoded_;  ///< A ring of recent steps, each with every bot's input.
    std::optional<SharedScene> scene_;

    Step oldest_;  ///< Inputs have been encoded for this step and all up to `newest_`.
    Step newest_;
    Step thought_at_;
};

}  // namespace tactus::detail
