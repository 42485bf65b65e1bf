// PostgreSQL databases that releases filled, and a ticket that one gave.
#include <fstream>

#include <gtest/gtest.h>

#include <tactus/control/storage/checkpoints/checkpoint.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/storage/worlds/world_copies.hpp>
#include <tactus/net/protocol/ticket.hpp>

#include "support/postgres.hpp"

namespace tactus::detail {
namespace {

const std::string releases = TACTUS_SOURCE_DIR "/tests/compatibility/";

int load_database_of(const std::string& release, const TestPostgres& postgres) {
    const std::string load = TACTUS_POSTGRES_BIN "/psql -qX -v ON_ERROR_STOP=1 -o /dev/null '" +
                             postgres.url() + "' -f '" + releases + release + "/history.sql'";
    return std::system(load.c_str());
}

TEST(Release0_1, ItsPostgresDatabaseOpensWhole) {
    const TestPostgres postgres;
    ASSERT_EQ(load_database_of("0.1", postgres), 0);

    HistoryStore store(postgres.url());
    const std::vector<MatchRecord> matches = store.matches({.limit = 10});
    ASSERT_EQ(matches.size(), 1U);
    EXPECT_EQ(matches[0].map, "vault");
    EXPECT_EQ(matches[0].outcome, R"({"shards":80})");
    EXPECT_EQ(store.events(matches[0].id, {.type = "offering", .limit = 10}).size(), 1U);
    EXPECT_FALSE(store.sessions(matches[0].id, {.limit = 10}).empty());
}

TEST(Release0_2, ItsPostgresDatabaseOpensWhole) {
    const TestPostgres postgres;
    ASSERT_EQ(load_database_of("0.2", postgres), 0);

    HistoryStore store(postgres.url());
    const std::vector<MatchRecord> ended = store.matches({.limit = 10, .tags = {"night"}});
    ASSERT_EQ(ended.size(), 1U);
    EXPECT_EQ(ended[0].outcome, R"({"coins":0})");
    EXPECT_EQ(store.events(ended[0].id, {.type = "fare", .limit = 10}).size(), 1U);
    const std::vector<MatchRecord> worlds = store.matches({.limit = 10, .tags = {"main"}});
    ASSERT_EQ(worlds.size(), 1U);
    WorldCopies copies(store, {});
    const std::string packed =
        copies.read(worlds[0].id, copies.latest(worlds[0].id).value().number).value();
    EXPECT_EQ(SavedMatch::unpack(packed).instruction_keys.size(), 1U);
}

TEST(Release0_2, ItsTicketWithANameIsRead) {
    std::string text;
    std::ifstream(releases + "0.2/ticket.txt") >> text;
    EXPECT_EQ(Ticket::from_text(text).value().names, std::vector<std::string>{"play.example"});
}

}  // namespace
}  // namespace tactus::detail
