// Writes what a match gives out into a Transcript, as the clients and the backend would get it.
#pragma once

#include <tactus/app/harness/transcript.hpp>
#include <tactus/match/journal.hpp>
#include <tactus/match/roster.hpp>
#include <tactus/match/services.hpp>

namespace tactus::detail {

/// How a seat is released so that the game is told this. None for a reason that no player has.
std::optional<DisconnectReason> release_for(Seat::LeaveReason reason);

class Transcriber {
public:
    explicit Transcriber(const GameType& game) : game_(game) {}

    /// Each event comes first for nobody, and then for each of its recipients.
    void event_queued(Step step, Seat seat, Bytes encoded);

    void journey_began(const TravelRequest& request);

    /// Empties the journal.
    void take(Journal& journal, const Roster& roster);

    /// After the step that finishes the game, as the match does. Its journal has the outcome only
    /// once it has ended.
    void settle_outcome(const World& world);

    Transcript& transcript() { return transcript_; }
    const std::optional<StructBytes>& outcome() const { return outcome_; }

private:
    const GameType& game_;
    Transcript transcript_;
    std::optional<StructBytes> outcome_;
};

}  // namespace tactus::detail
