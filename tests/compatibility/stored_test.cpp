// A PostgreSQL database that release 0.1 filled.
#include <gtest/gtest.h>

#include <tactus/control/storage/history/store.hpp>

#include "support/postgres.hpp"

namespace tactus::detail {
namespace {

TEST(Release0_1, ItsPostgresDatabaseOpensWhole) {
    const TestPostgres postgres;
    const std::string load = TACTUS_POSTGRES_BIN "/psql -qX -v ON_ERROR_STOP=1 -o /dev/null '" +
                             postgres.url() +
                             "' -f '" TACTUS_SOURCE_DIR "/tests/compatibility/0.1/history.sql'";
    ASSERT_EQ(std::system(load.c_str()), 0);

    HistoryStore store(postgres.url());
    const std::vector<MatchRecord> matches = store.matches({.limit = 10});
    ASSERT_EQ(matches.size(), 1U);
    EXPECT_EQ(matches[0].map, "vault");
    EXPECT_EQ(matches[0].outcome, R"({"shards":80})");
    EXPECT_EQ(store.events(matches[0].id, {.type = "offering", .limit = 10}).size(), 1U);
    EXPECT_FALSE(store.sessions(matches[0].id, {.limit = 10}).empty());
}

}  // namespace
}  // namespace tactus::detail
