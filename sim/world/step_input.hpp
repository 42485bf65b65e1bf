// All that the outside contributes to one step, already validated. The same step inputs, applied to
// the same world, give the same result.
#pragma once

#include <tactus/core/bounded.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/sim/world/luggage_store.hpp>
#include <tactus/sim/world/map.hpp>

namespace tactus {

/// What the studio's backend said about a player when it asked for their ticket.
struct PlayerInfo {
    Text<detail::max_player_name_bytes> name;
    Team team = 0;

    /// Encoded: the ticket's data, or what they carry from another match. See Referee::luggage_of.
    List<std::uint8_t, detail::max_luggage_bytes> luggage{};
};

}  // namespace tactus

namespace tactus::detail {

/// A PlayerInfo without the luggage, which is kept apart in only as much room as the game needs.
struct PlayerIdentity {
    Text<max_player_name_bytes> name;
    Team team = 0;
};

inline Bytes luggage_bytes(const PlayerInfo& player) {
    return {player.luggage.begin(), player.luggage.end()};
}

/// What a player had on screen: the world `fraction` of the way from one snapshot to another.
struct View {
    Step from;
    Step to;
    std::uint16_t fraction = 0;  ///< In `fraction_parts`; more than a whole is extrapolation.
    bool rejected = false;       ///< Too old for the map: nothing is seen through it.
    /// How many steps older the player's claimed view was than the match allowed. It is used only
    /// to explain a shot.
    std::uint8_t clamped_steps = 0;

    /// The present, for a player who has not said what they saw.
    static constexpr View of(Step step) { return {step, step}; }

    /// The snapshot whose spawns, removals and unblended fields are showing.
    constexpr Step shown() const { return fraction < fraction_parts ? from : to; }

    /// The match time that it shows.
    constexpr Duration time(StepRate rate) const {
        return rate.time_of(from) + rate.length(to - from) * fraction / fraction_parts;
    }

    friend constexpr bool operator==(const View&, const View&) = default;
};

struct SeatChange {
    /// The numbers are stored.
    enum class Kind : std::uint8_t {
        join,
        disconnect,
        reconnect,
        leave,
        turned_back,
        bot_joins,
        passes_to_bot,
        passes_to_person,
    };

    Kind kind = Kind::join;
    Seat seat;
    PlayerIdentity player;
    /// Known only to a game that asks, so that other games' step inputs are as in every release.
    Seat::LeaveReason reason = Seat::LeaveReason::unknown;
    /// Where its step input keeps the player's luggage.
    std::optional<std::uint16_t> luggage_index{};

    bool joins() const { return kind == Kind::join || kind == Kind::bot_joins; }
    bool passes() const { return kind == Kind::passes_to_bot || kind == Kind::passes_to_person; }
    bool brings_player() const { return joins() || passes(); }
    bool brings_bot() const { return kind == Kind::bot_joins || kind == Kind::passes_to_bot; }
};

/// Sized once, so that filling it never allocates.
class StepInput {
public:
    struct Command {
        Seat seat;
        int type = 0;
    };

    explicit StepInput(const Map& map);

    /// Empties all but the inputs and views, which stay until they are overwritten.
    void begin(Step step);

    Step step() const { return step_; }

    /// The inputs lie back to back, and then this much more, so that any field can be read as a
    /// word.
    static constexpr std::size_t input_slack_bytes = 3;

    /// The game's Input struct.
    void* input(Seat seat) { return inputs_.data() + seat.index * input_size_; }
    const void* input(Seat seat) const { return inputs_.data() + seat.index * input_size_; }

    View& view(Seat seat) { return views_[seat.index]; }
    const View& view(Seat seat) const { return views_[seat.index]; }

    static int most_seat_changes(const Map& map) { return std::max(16, (map.seats() + 3) / 4); }

    /// A step takes at most one change for each seat, and only while there is room, so changing
    /// every seat takes up to four steps.
    bool has_room_for_a_change() const { return seat_changes_.size() < most_changes_; }

    /// They are kept by rising seat. False if the luggage is longer than the game's can be.
    bool add(SeatChange change, Bytes luggage = {});
    std::span<const SeatChange> seat_changes() const { return seat_changes_; }
    Bytes luggage_of(const SeatChange& change) const {
        return change.luggage_index ? luggage_[*change.luggage_index] : Bytes{};
    }
    PlayerInfo player_of(const SeatChange& change) const;

    /// Decodes and adds a command, up to as many for each seat as the map allows. False if it is
    /// malformed.
    bool add_command(Seat seat, Bytes encoded);
    std::span<const Command> commands() const { return commands_; }
    const void* command_struct(std::size_t index) const {
        return command_structs_.data() + index * command_size_;
    }

    /// Decodes the step's one instruction from the backend. False if it is malformed.
    bool set_instruction(Bytes encoded);
    std::optional<int> instruction() const { return instruction_; }
    const void* instruction_struct() const { return instruction_struct_.data(); }

    /// The seed that the match's chain gives the game, on the step after each of its links.
    void set_fate(std::uint64_t seed) { fate_ = seed; }
    std::optional<std::uint64_t> fate() const { return fate_; }

    /// Whether it has anything but inputs and views.
    bool is_eventful() const {
        return !seat_changes_.empty() || !commands_.empty() || instruction_ || fate_;
    }

    /// No lag compensation: every player sees the step before this one.
    void see_the_present() { std::ranges::fill(views_, View::of(step_ - 1)); }

private:
    const GameType* game_;
    Step step_;
    std::size_t most_changes_;
    std::size_t input_size_;
    std::size_t command_size_;
    std::vector<std::uint8_t> inputs_;
    std::vector<View> views_;
    std::vector<SeatChange> seat_changes_;
    LuggageStore luggage_;
    std::vector<Command> commands_;
    std::vector<std::uint8_t> command_structs_;
    std::optional<int> instruction_;
    std::vector<std::uint8_t> instruction_struct_;
    std::optional<std::uint64_t> fate_;
};

}  // namespace tactus::detail
