// Checkpoints and journals, which come back from Redis and from disk. One that restores is played.
#include "fuzz/table.hpp"

namespace tactus::detail::fuzz {

std::vector<ByteVector> seeds() {
    std::vector<ByteVector> all;
    for (const Checkpoint kind : {Checkpoint::recovery, Checkpoint::move}) {
        Table table(false);
        table.play(300ms);
        ByteVector& saved = all.emplace_back(table.match().checkpoint_room(kind));
        saved.resize(table.match().save(kind, saved, table.now));
    }
    return all;
}

void run(Bytes input) {
    for (ByteReader journal(input); JournalEntry::read(journal);) {
    }

    struct Deaf final : NoticeSink {
        void post(const Notice&) override {}
        bool post(const TravelRequest&) override { return false; }
    };
    static SnapshotWriter writer;
    Outbox sink;
    PlayCounters counters;
    Deaf notices;
    MatchServices services{sink, writer, counters, notices};
    Match match({.hosted = {map_of(false)}, .keeps_journal = true});
    if (const std::optional<Problem> problem = match.restore(input)) {
        require(!problem->text.empty(), "a refusal says why");
        return;
    }
    match.start(services, Instant{1h});
    for (int tick = 0; tick < 3; ++tick) {
        const Instant now = match.scheduler().next_tick();
        match.simulate(now);
        match.capture(now);
        match.send(now);
    }
}

}  // namespace tactus::detail::fuzz
