#include <nlohmann/json.hpp>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/control/storage/history/journal_rows.hpp>

#include "control/failure.hpp"
#include "support/bundled_maps.hpp"

namespace tactus::detail {
namespace {

constexpr WallTime noon{1'800'000'000s};

/// Bots at play, and all the rows that they have made.
struct Played {
    Played(const std::string& map, int players)
        : hosted(bundled_map(map)),
          rig({.id = {1}, .hosted = hosted, .seed = 1, .keeps_journal = true}) {
        for (int count = 0; count < players; ++count) {
            rig.join({.round_trip = 40ms});
        }
    }

    /// No row may be of a step that an earlier checkpoint held, or a recovery would not void it.
    void play_until(const auto& done) {
        for (int second = 0; second < 300 && !done(); ++second) {
            const Step checkpoint = rows.step;
            const std::size_t events = rows.events.size();
            const std::size_t messages = rows.messages.size();
            rig.run_for(1s);
            drain();
            for (const EventRow& row : std::span(rows.events).subspan(events)) {
                EXPECT_TRUE(row.key.step > checkpoint && row.key.step <= rows.step);
            }
            for (const OutboxRow& row : std::span(rows.messages).subspan(messages)) {
                EXPECT_TRUE(row.step > checkpoint && row.step <= rows.step);
            }
        }
    }

    void drain() {
        const StepRate rate = hosted.map->rate();
        rows.step = rig.match().world().step();
        add_journal(rig.match().journal().bytes(), hosted.map->game(), rate,
                    noon + rate.time_of(rows.step) / 1ms * 1ms, rows);
        rig.match().journal().clear();
    }

    HostedMap hosted;
    Rig rig;
    HistoryBatch rows;
};

}  // namespace

TEST(JournalRows, AnArenaMatchGivesEventsSessionsAndAResult) {
    Played match("arena", 12);
    const HistoryBatch& rows = match.rows;
    match.play_until([&] { return std::ranges::count(rows.events, "death", &EventRow::type) > 0; });
    match.rig.match().seats().release(seat_at(0), DisconnectReason::kicked, match.rig.now());
    match.rig.match().end(DisconnectReason::match_ended, match.rig.now());
    match.drain();

    const auto hit = std::ranges::find(rows.events, "hit", &EventRow::type);
    ASSERT_NE(hit, rows.events.end());
    EXPECT_TRUE(!hit->actor.empty() && !hit->target.empty() && hit->actor != hit->target);
    EXPECT_TRUE(hit->position);
    EXPECT_GT(nlohmann::json::parse(hit->metadata)["damage"], 0);
    EXPECT_NEAR((hit->time - noon).count(), hit->key.step.number * 1000 / 60.0, 1.5);

    EXPECT_EQ(std::ranges::count(rows.sessions, "joined", &SessionRow::change), 12);
    const auto kicked = std::ranges::find(rows.sessions, "kicked", &SessionRow::reason);
    ASSERT_NE(kicked, rows.sessions.end());
    EXPECT_NE(kicked->address, "");
    EXPECT_GE(kicked->acknowledged_step, rows.step - 10);
    ASSERT_TRUE(rows.result);
    EXPECT_EQ(rows.result->reason, "match_ended");
    EXPECT_FALSE(nlohmann::json::parse(rows.result->outcome).empty());
}

TEST(JournalRows, BankedLootBecomesAnOutboxMessage) {
    Played match("realm", 8);
    match.play_until([&] { return !match.rows.messages.empty(); });
    const OutboxRow& banked = match.rows.messages.at(0);
    EXPECT_EQ(banked.type, "banked");
    EXPECT_NE(banked.player, "");
    EXPECT_GT(nlohmann::json::parse(banked.body)["gold"], 0);
}

TEST(JournalRows, AJournalThatIsCutShortIsRefused) {
    Played match("arena", 1);
    match.rig.run_for(1s);
    const Bytes whole = match.rig.match().journal().bytes();
    EXPECT_TRUE(mentions(failure_of<std::runtime_error>([&] {
                             add_journal(whole.first(whole.size() - 1), match.hosted.map->game(),
                                         {}, noon, match.rows);
                         }),
                         "journal is damaged"));
}

}  // namespace tactus::detail
