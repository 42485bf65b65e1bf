// What a test has told each player to do, until the steps that take it.
#pragma once

#include <deque>
#include <map>

#include <tactus/app/harness/transcript.hpp>
#include <tactus/match/roster.hpp>

namespace tactus::detail {

/// Throws a tactus_testing::Error for a value that could not be sent as it is. Fields that are the
/// same in `unchanged` are passed over.
void require_in_range(const Layout& layout, const void* object, const void* unchanged = nullptr);

/// As `encode_message`.
std::vector<std::uint8_t> encoded_message(std::span<const MessageType> types, int type,
                                          const void* object);

/// Each value is encoded and decoded, so the rules get it at the precision that it is sent in.
class PlayerScripts {
public:
    explicit PlayerScripts(const GameType& game) : game_(game) {}

    void set_input(Seat seat, const void* input);
    void set_view_delay(Seat seat, int steps) { scripts_[seat].view_delay = steps; }
    void send(Seat seat, int type, const void* command);

    /// `edited` is the struct of the entity's kind.
    void edit(Seat seat, const World& world, EntityId id, Bytes edited);

    /// The player's connection has ended, and what they had sent with it.
    void forget(Seat seat) { scripts_.erase(seat); }

    /// Adds to a step input that has its seat changes.
    void fill(StepInput& step_input, const World& world, const Roster& roster);

private:
    struct Script {
        StructBytes input;  ///< Empty: at rest.
        int view_delay = 0;
        std::deque<std::vector<std::uint8_t>> commands;
    };

    const GameType& game_;
    std::map<Seat, Script> scripts_;
};

}  // namespace tactus::detail
