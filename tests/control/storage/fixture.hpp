// A fresh database of either kind, and rows to put in it.
#pragma once

#include <thread>

#include <gtest/gtest.h>

#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/store.hpp>

#include "control/failure.hpp"
#include "support/postgres.hpp"
#include "support/waiting.hpp"
#include "support/work_folder.hpp"

namespace tactus::detail {

inline constexpr MatchId first_match{0x11};
inline constexpr MatchId second_match{0xf000'0000'0000'0022};

inline NewMatch arena_match(MatchId id = first_match, const std::string& key = "") {
    return {id, "arena", "arena", "host-a", "eu", key};
}

/// A hit at each step from `first` to `last`, and a checkpoint at the last.
inline HistoryBatch hits(std::int64_t first, std::int64_t last, std::uint32_t epoch = 1,
                         MatchId match = first_match) {
    HistoryBatch batch{match, epoch, {last}, 2, true};
    for (std::int64_t step = first; step <= last; ++step) {
        batch.events.push_back({{{step}, epoch, step}, wall_time_now(), "hit", "ada", "bo"});
    }
    return batch;
}

inline HistoryBatch with_loot(HistoryBatch batch, std::int64_t sequence) {
    batch.messages.push_back(
        {sequence, batch.step, wall_time_now(), "banked", "ada", R"({"gold":5})"});
    return batch;
}

inline HistoryBatch with_result(HistoryBatch batch, const std::string& outcome = "{}") {
    batch.result = {MatchState::ended, wall_time_now(), "match_ended", outcome};
    return batch;
}

inline void run_together(int count, const std::function<void(int)>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int index = 0; index < count; ++index) {
        threads.emplace_back(work, index);
    }
}

class HistoryFixture {
public:
    explicit HistoryFixture(bool on_postgres)
        : postgres(on_postgres ? std::make_unique<TestPostgres>() : nullptr),
          url(postgres ? postgres->url() : "sqlite:" + (folder.path() / "history.db").string()) {}

    WriteReport write(const HistoryBatch& batch) { return store.write(std::array{&batch}); }

    ClaimResult claim(std::uint32_t epoch, std::int64_t step, const std::string& host = "host-b") {
        return store.claim({first_match, epoch, host, "us", {step}, EpochCause::recovery});
    }

    std::vector<std::int64_t> steps(const RowFilter& filter = {.limit = 100'000}) {
        std::vector<std::int64_t> found;
        for (const EventRow& event : store.events(first_match, filter)) {
            found.push_back(event.key.step.number);
        }
        return found;
    }

    std::vector<std::string> keys() {
        std::vector<std::string> found;
        for (const Delivery& delivery : store.deliveries(0, 100'000)) {
            found.push_back(delivery.key().substr(17));
        }
        return found;
    }

    WorkFolder folder;
    std::unique_ptr<TestPostgres> postgres;
    std::string url;
    HistoryStore store{url};
};

using Steps = std::vector<std::int64_t>;
using Keys = std::vector<std::string>;

/// Each of these tests runs on both.
struct HistoryOnBoth : testing::TestWithParam<std::string>, HistoryFixture {
    HistoryOnBoth() : HistoryFixture(GetParam() == "postgres") {}
};

struct HistoryOnPostgres : testing::Test, HistoryFixture {
    HistoryOnPostgres() : HistoryFixture(true) {}
};

struct HistoryOnSqlite : testing::Test, HistoryFixture {
    HistoryOnSqlite() : HistoryFixture(false) {}
};

}  // namespace tactus::detail
