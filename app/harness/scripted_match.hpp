// A match that a test drives, with the game's types erased and its insides kept out of this header.
#pragma once

#include <tactus/app/harness/error.hpp>
#include <tactus/app/harness/saved_world.hpp>
#include <tactus/app/harness/test_map.hpp>
#include <tactus/app/harness/transcript.hpp>
#include <tactus/core/function_ref.hpp>

namespace tactus::detail {

/// tactus_testing::TestMatch adds a game's types, and describes each call.
class ScriptedMatch {
public:
    /// `saved` may be null.
    ScriptedMatch(const GameType& game, const tactus_testing::TestMap& map,
                  const tactus_testing::TestOptions& options,
                  const tactus_testing::SavedWorld* saved);
    ScriptedMatch(ScriptedMatch&& other) noexcept;
    ScriptedMatch& operator=(ScriptedMatch&& other) noexcept;
    ~ScriptedMatch();

    /// `luggage` may be null.
    Seat join(std::string_view name, int team, const void* luggage);
    void disconnect(Seat seat);
    void reconnect(Seat seat);
    void leave(Seat seat, Seat::LeaveReason reason);
    Seat seat_of(std::string_view name) const;

    void set_input(Seat seat, const void* input);
    void set_view_delay(Seat seat, int steps);
    void send(Seat seat, int type, const void* command);
    void edit(Seat seat, EntityId id, Bytes edited);
    void instruct(int type, const void* instruction);
    void arrange(FunctionRef<void(StepContext&)> change);

    bool step_until(FunctionRef<bool()> condition, std::int64_t most_steps);
    void end();

    /// `destination` may be null, and then the result is nobody.
    Seat complete_journey(Seat seat, ScriptedMatch* destination);
    void turn_back(Seat seat);

    const World& world() const;
    Transcript& transcript() const;
    bool is_visible_to(Seat seat, EntityId id) const;
    bool is_joinable() const;
    bool has_ended() const;
    const StructBytes& outcome() const;

    tactus_testing::SavedWorld save() const;
    const std::vector<std::string>& migration_notes() const;

    /// Throws an Error that says why the seat has no `what`.
    [[noreturn]] void fail_for_lack_of(Seat seat, const std::string& what) const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace tactus::detail
