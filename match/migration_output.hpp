// Takes what a game's `migrate` hook gives out. The match has no shard and no connected player
// then, so what could only be lost refuses the migration instead.
#pragma once

#include <tactus/match/journal_writer.hpp>
#include <tactus/sim/schema/migration_report.hpp>

namespace tactus::detail {

class MigrationOutput final : public StepOutput {
public:
    MigrationOutput(const GameType& game, const Roster& roster, JournalWriter& journal,
                    MigrationReport& report)
        : game_(game), roster_(roster), journal_(journal), report_(report) {}

    /// The journal leaves with the next checkpoint, so a crash undoes the migration and the message
    /// together.
    void post(int type, const void* message, Seat about) override {
        journal_.add_message(type, message, about, roster_);
        report_.note(game_.outbox[type].layout().name, "posted by migrate()");
    }

    void record(int type, const void* event, const About& about) override {
        if (!journal_.add_event(type, event, about, roster_)) {
            refuse(type, "migrate() records more than the journal holds; record less");
        }
    }

    void event(int type, const void* /*event*/, const To& /*to*/) override {
        refuse(type,
               "migrate() emits it, and no player is connected to hear; keep it in an entity");
    }

    void landmark(int type, const void* /*event*/) override {
        refuse(type, "migrate() makes it a landmark, which no recording would hold; use record()");
    }

    void travel(Seat /*seat*/, std::string_view map, const void* /*luggage*/) override {
        report_.refuse(map,
                       "migrate() sends a player there before the match runs; do it in decide()");
    }

    void spawn_refused(const Kind& kind) override {
        report_.lose(kind.layout().name, "a spawn in migrate() found no room",
                     kind.declaration().per_seat > 0 ? "raise its per_seat" : "raise its capacity");
    }

    void kicked(Seat /*seat*/, Duration /*delay*/) override {
        report_.refuse("kick", "migrate() calls it before the match runs; do it in decide()");
    }

    void log(const LogLine& line) override { report_.note("migrate() logs", line.text().view()); }

    void post_refused(int type) override {
        report_.refuse(game_.outbox[type].layout().name,
                       "migrate() posts more than a step may; keep the rest in entities, and post "
                       "them from decide()");
    }

    void eliminated(Seat seat) override { eliminated_seats.push_back(seat); }

    std::vector<Seat> eliminated_seats;

private:
    void refuse(int event_type, std::string_view cause) {
        report_.refuse(game_.events[event_type].layout().name, cause);
    }

    const GameType& game_;
    const Roster& roster_;
    JournalWriter& journal_;
    MigrationReport& report_;
};

}  // namespace tactus::detail
