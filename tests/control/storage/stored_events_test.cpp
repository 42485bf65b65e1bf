// Events that go to the object store, and that the API gives as it would from the database.
#include <nlohmann/json.hpp>

#include <tactus/control/api/history_routes.hpp>
#include <tactus/control/storage/history/writer.hpp>
#include <tactus/control/storage/objects/event_lines.hpp>
#include <tactus/control/support/request_deadline.hpp>

#include "control/storage/fixture.hpp"
#include "support/fake_object_store.hpp"

namespace tactus::detail {
namespace {

class StoredEvents : public HistoryOnSqlite {
protected:
    using EventQuery = std::map<std::string, std::string>;

    StoredEvents() { restart(); }

    void restart(std::uint64_t limit_bytes = 1 << 20) {
        writer.reset();
        queue.emplace(folder.path() / "events", limit_bytes);
        writer.emplace(store, HistorySettings{.flush_interval = 1h}, folder.path() / "spool",
                       HistoryWriter::OnSuperseded{}, 1, &*queue);
    }

    void send_all() {
        queue->flush();
        for (const Upload& upload : queue->waiting(sender)) {
            upload.send({});
        }
    }

    /// Through all pages.
    static nlohmann::json served(HistoryStore& history, const EventFiles& files, EventQuery query) {
        nlohmann::json events = nlohmann::json::array();
        for (;;) {
            const auto page =
                nlohmann::json::parse(serve_events(history, {.query = query}, "11", files).body);
            events.insert(events.end(), page["events"].begin(), page["events"].end());
            if (page["next"].is_null()) {
                return events;
            }
            query["after"] = page["next"];
        }
    }

    Steps served_steps(const EventQuery& query = {}) {
        Steps found;
        for (const nlohmann::json& event : served(store, {&objects, &*queue}, query)) {
            found.push_back(event["step"]);
        }
        return found;
    }

    const MatchRecord match = store.create(arena_match()).match;
    FakeObjectStore fake;
    ObjectStore objects{fake.settings()};
    EventQueue::Sender sender = [this](MatchId id, std::vector<EventRow> events,
                                       const std::stop_token& stop) {
        return put_events(objects, id, match.created_at, std::move(events), stop);
    };
    std::optional<EventQueue> queue;
    std::optional<HistoryWriter> writer;
};

TEST_F(StoredEvents, AreServedJustAsTheDatabaseServesThem) {
    HistoryFixture plain(false);
    plain.store.create(arena_match());
    const auto write_both = [&](const HistoryBatch& batch) {
        plain.write(batch);
        const auto queued = std::make_shared<QueuedBatch>();
        queued->batch = batch;
        queue->add(queued);
    };
    // The first were written before the store was in use.
    const HistoryBatch early = hits(1, 3);
    plain.write(early);
    write(early);
    HistoryBatch middle = hits(4, 9);
    middle.events[1] = {
        {{5}, 1, 5},     WallTime{1'800'000'000'250ms}, "death", "", "c\"y\n\xff\x7f",
        {{0.1f, 2, -3}}, R"({"z":[1.5,"é"],"a":null})"};
    write_both(middle);
    send_all();
    // The next owner resumes at step 7, and writes again what the checkpoint carried.
    plain.claim(1, 7);
    claim(1, 7);
    middle.epoch = 2;
    middle.events.resize(4);
    write_both(middle);
    write_both(hits(8, 10, 2));
    send_all();
    write_both(hits(11, 12, 2));

    for (EventQuery query : std::vector<EventQuery>{{},
                                                    {{"voided", "true"}},
                                                    {{"type", "death"}},
                                                    {{"player", "bo"}, {"from_step", "-4"}},
                                                    {{"from_step", "6"}, {"to_step", "11"}}}) {
        query["limit"] = "2";
        const nlohmann::json expected = served(plain.store, {}, query);
        EXPECT_FALSE(expected.empty());
        EXPECT_EQ(served(store, {&objects, &*queue}, query), expected);
    }
}

TEST_F(StoredEvents, LeaveTheDatabaseAndAreDueOnceTheirMatchEnds) {
    writer->write(hits(1, 2));
    queue->flush();
    EXPECT_FALSE(queue->waiting(sender).at(0).is_finished);
    writer->write(with_result(hits(3, 3)));
    writer->flush();
    queue->flush();
    EXPECT_TRUE(queue->waiting(sender).at(0).is_finished);
    send_all();
    EXPECT_EQ(steps(), Steps{});
    EXPECT_EQ(keys(), Keys{"result"});
    ASSERT_EQ(fake.objects().size(), 1U);
    const std::string key = fake.objects().begin()->first;
    EXPECT_TRUE(key.starts_with("events/v1/day=" + to_string(match.created_at).substr(0, 10) +
                                "/match=0000000000000011/000000000001-000000000003-"))
        << key;
    EXPECT_TRUE(std::filesystem::is_empty(folder.path() / "events"));
}

TEST_F(StoredEvents, GoWithTheCheckpointUntilTheyAreOnTheDisk) {
    const Staged staged = writer->stage(hits(1, 2));
    queue->flush();
    std::filesystem::remove_all(folder.path() / "events");
    restart();
    writer->adopt(first_match, 2, staged.unwritten);
    writer->flush();
    EXPECT_EQ(served_steps(), (Steps{1, 2}));
    EXPECT_EQ(steps(), Steps{});
    EXPECT_EQ(writer->stage(hits(1, 0, 2)).unwritten, "");
}

TEST_F(StoredEvents, OutliveALostAnswerAndACrashInTheMiddleOfAWrite) {
    writer->write(hits(1, 2));
    fake.loses_answers = true;
    EXPECT_THROW(send_all(), ObjectStoreError);
    fake.loses_answers = false;
    writer->write(hits(3, 4));
    queue->flush();
    std::ofstream(folder.path() / "events/0000000000000011-2.events", std::ios::app) << "\x40\x01";
    restart();
    send_all();
    EXPECT_EQ(fake.objects().size(), 2U);
    EXPECT_EQ(served_steps(), (Steps{1, 2, 3, 4}));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path() / "events"));
}

TEST_F(StoredEvents, InACorruptFileAreKeptAsideAndHoldUpNoOthers) {
    const std::string corrupt("\2\0\0\0no", 6);
    folder.write("events/0000000000000011-7.events", corrupt);
    restart();
    writer->write(hits(1, 1));
    send_all();
    EXPECT_EQ(folder.read("events/0000000000000011-7.refused"), corrupt);
    EXPECT_TRUE(queue->waiting(sender).empty());
    EXPECT_EQ(served_steps(), Steps{1});

    const auto [key, file] = *fake.objects().begin();
    EXPECT_FALSE(read_event_lines(file.substr(0, file.size() - 1)));
    objects.put(key, "other", "text/plain");
    EXPECT_TRUE(mentions(failure_of<ObjectStoreError>([&] { served_steps(); }), key));
}

TEST_F(StoredEvents, PastTheLimitAreDroppedAndCountedWhileResultsGoOn) {
    writer->write(hits(1, 2));
    queue->flush();
    restart(queue->waiting(sender).at(0).bytes * 3 / 2);
    writer->write(with_result(hits(3, 5)));
    writer->flush();
    send_all();
    EXPECT_EQ(queue->events_dropped(), 3U);
    EXPECT_EQ(keys(), Keys{"result"});
    writer->write(hits(6, 6));
    EXPECT_EQ(served_steps(), (Steps{1, 2, 6}));
}

TEST_F(StoredEvents, OfALongMatchAreFoundWithoutReadingThemAll) {
    for (std::int64_t first = 65'505; first < 65'600; first += 10) {
        writer->write(hits(first, first + 9));
        send_all();
    }
    EXPECT_EQ(served_steps({{"from_step", "65535"}, {"to_step", "65537"}}),
              (Steps{65'535, 65'536, 65'537}));
    EXPECT_EQ(fake.downloads.exchange(0), 2);
    EXPECT_EQ(served_steps({{"from_step", "65540"}, {"to_step", "65540"}}), Steps{65'540});
    EXPECT_EQ(fake.downloads.exchange(0), 1);
    EXPECT_EQ(find_events(store, {&objects}, match, {.limit = 5}).events.size(), 5U);
    EXPECT_EQ(fake.downloads.exchange(0), 1);
}

TEST_F(StoredEvents, ComeInShortPagesWhenTimeIsShort) {
    for (std::int64_t first = 0; first < 6; first += 2) {
        writer->write(hits(first, first + 1));
        send_all();
    }
    Steps found;
    EventQuery query;
    const RequestDeadline deadline(SystemClock().now() + test_patience);
    const EventFiles slow{.store = &objects, .time_for_an_object = 2 * test_patience};
    for (int page = 0; page < 3; ++page) {
        const auto answer =
            nlohmann::json::parse(serve_events(store, {.query = query}, "11", slow).body);
        for (const nlohmann::json& event : answer["events"]) {
            found.push_back(event["step"]);
        }
        ASSERT_EQ(answer["next"].is_null(), page == 2);
        query["after"] = page == 2 ? "" : answer["next"].get<std::string>();
    }
    EXPECT_EQ(found, (Steps{0, 1, 2, 3, 4, 5}));
}

}  // namespace
}  // namespace tactus::detail
