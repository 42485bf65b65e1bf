// Checkpoints and journals, which come back from Redis and from disk. One that restores is played.
#include "fuzz/table.hpp"
#include "support/saga_game.hpp"

namespace tactus::detail::fuzz {

std::vector<ByteVector> seeds() {
    std::vector<ByteVector> all;
    for (const Checkpoint kind : {Checkpoint::recovery, Checkpoint::move}) {
        Table table(false);
        table.play(300ms);
        ByteVector& saved = all.emplace_back(table.match().checkpoint_room(kind));
        saved.resize(table.match().save(kind, saved, table.now));

        // A persistent world's, which has its schema.
        saga::Inhabited world;
        Random random{3};
        world.scramble(random);
        all.push_back(saga::saved(world.match, kind));
    }
    return all;
}

namespace {

void restore_and_play(const HostedMap& hosted, Bytes input) {
    struct Deaf final : NoticeSink {
        void post(const Notice&) override {}
        bool post(const TravelRequest&) override { return false; }
    };
    static SnapshotWriter writer;
    Outbox sink;
    PlayCounters counters;
    Deaf notices;
    MatchServices services{sink, writer, counters, notices};
    Match match({.hosted = hosted, .keeps_journal = true});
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

}  // namespace

void run(Bytes input) {
    for (ByteReader journal(input); JournalEntry::read(journal);) {
    }
    static const std::array maps{HostedMap{map_of(false)}, saga::hosted<saga::First>(),
                                 saga::hosted<saga::Dropping>(3, 40)};
    for (const HostedMap& hosted : maps) {
        restore_and_play(hosted, input);
    }
}

}  // namespace tactus::detail::fuzz
