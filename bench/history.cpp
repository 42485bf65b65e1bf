// scripts/bench history: what a match's history costs its host, and what it costs PostgreSQL.
//
// Bots play one full arena match in virtual time. Its journal, second by second, then stands for
// that of many matches, and goes the whole way: into rows, into a checkpoint's bytes, and into a
// real database that waits for the disk. The baseline is the shard's work for that same match,
// which leaves out the kernel's share and so is far less than a whole process's.
#include <fstream>
#include <thread>

#include <fmt/format.h>

#include <tactus/app/figures.hpp>
#include <tactus/app/simulator/rig.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/journal_rows.hpp>
#include <tactus/control/storage/history/writer.hpp>
#include <tactus/games/arena/arena.hpp>
#include <tactus/games/duel/duel.hpp>
#include <tactus/games/outpost/outpost.hpp>
#include <tactus/games/realm/realm.hpp>
#include <tactus/net/io/system_clock.hpp>

#include "measurement.hpp"
#include "support/postgres.hpp"
#include "support/work_folder.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int seconds_played = 40;
constexpr int matches_on_host = 100;
constexpr int match_seconds = seconds_played * matches_on_host;

struct Journals {
    struct Second {
        Step step;
        std::vector<std::uint8_t> journal;
    };

    std::shared_ptr<const Map> map;
    std::vector<Second> seconds{};
    Duration shard_time{};
};

Journals record_arena() {
    const std::array games{&game_type<arena::Arena>(), &game_type<realm::Realm>(),
                           &game_type<duel::Duel>(), &game_type<outpost::Outpost>()};
    const HostedMap hosted = MapCatalog(TACTUS_MAPS_DIR, games).load_all().at("arena");
    Rig rig({.id = {1}, .hosted = hosted, .seed = 1, .endless = true, .keeps_journal = true});
    for (int index = 0; index < Load::players; ++index) {
        rig.join({.round_trip = 20ms + 180ms * index / Load::players});
    }
    Journals journals{hosted.map};
    for (int second = 1; second <= seconds_played; ++second) {
        while (rig.elapsed() < second * 1s) {
            rig.advance();
            journals.shard_time += rig.last_wake_cost();
        }
        const Bytes journal = rig.match().journal().bytes();
        journals.seconds.push_back({rig.match().world().step(), {journal.begin(), journal.end()}});
        rig.match().journal().clear();
    }
    return journals;
}

NewMatch numbered_match(std::uint64_t number) {
    return {{mix(number)}, "arena",
            "arena",       "203.0.113.7:7777/3fa2c1d0",
            "eu-west",     fmt::format("{:036}", mix(number))};
}

/// Returns the rows written.
std::uint64_t replay(const Journals& journals, HistoryStore& store, const std::string& name,
                     Figures& figures) {
    for (int match = 1; match <= matches_on_host; ++match) {
        store.create(numbered_match(match));
    }
    const WorkFolder spool;
    HistoryWriter writer(store, {.flush_interval = 1h}, spool.path());
    std::size_t carried_bytes = 0;
    const Duration cpu_before = read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID);
    for (const Journals::Second& second : journals.seconds) {
        for (int match = 1; match <= matches_on_host; ++match) {
            const MatchId id{mix(match)};
            HistoryBatch batch{id, 1, second.step, Load::players, true};
            add_journal(second.journal, journals.map->game(), journals.map->rate(), wall_time_now(),
                        batch);
            const Staged staged = writer.stage(std::move(batch));
            carried_bytes += staged.unwritten.size();
            writer.release(id, staged.mark);
        }
        if (!writer.flush()) {
            throw std::runtime_error("the database did not take the history");
        }
    }
    const Duration cpu = read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu_before;
    figures.add(name + "_host_ms_per_match_second", to_milliseconds(cpu) / match_seconds);
    figures.add_ratio(name + "_host_to_shard", cpu / matches_on_host / 1ns,
                      journals.shard_time / 1ns);
    figures.add_ratio(name + "_carried_bytes_per_checkpoint", carried_bytes, match_seconds);
    return writer.figures().rows_written;
}

/// Measures the spool's size while the database is unreachable.
void measure_spool(const Journals& journals, Figures& figures) {
    const WorkFolder folder;
    HistoryStore away("sqlite:" + (folder.path() / "absent/history.db").string());
    HistoryWriter writer(away, {.flush_interval = 1h}, folder.path());
    // Copies of one second would compress too well, so each second stands for another match.
    for (const Journals::Second& second : journals.seconds) {
        HistoryBatch batch{{mix(second.step.number)}, 1, second.step, Load::players, true};
        add_journal(second.journal, journals.map->game(), journals.map->rate(), wall_time_now(),
                    batch);
        writer.write(std::move(batch));
    }
    writer.flush();
    figures.add_ratio("spool_bytes_per_match_second", writer.figures().spool_bytes, seconds_played);
}

/// The CPU time of the database server's processes that are still alive.
Duration cpu_time_of(const TestPostgres& postgres) {
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", postgres.pid()));
    Duration total{};
    for (pid_t child = 0; children >> child;) {
        if (clockid_t clock = 0; clock_getcpuclockid(child, &clock) == 0) {
            total += read_cpu_clock(clock);
        }
    }
    return total;
}

double creations_per_second(HistoryStore& store) {
    constexpr int threads = 8;
    constexpr int each = 1250;
    const Instant start = SystemClock{}.now();
    std::array<std::jthread, threads> callers;
    for (int thread = 0; thread < threads; ++thread) {
        callers[thread] = std::jthread([&store, thread] {
            for (int count = 0; count < each; ++count) {
                store.create(numbered_match((thread + 1) * 1'000'000 + count));
            }
        });
    }
    std::ranges::for_each(callers, &std::jthread::join);
    return threads * each / to_seconds(SystemClock{}.now() - start);
}

void measure_sqlite(const Journals& journals, Figures& figures) {
    const WorkFolder folder;
    const std::filesystem::path file = folder.path() / "history.db";
    std::uint64_t rows = 0;
    {
        HistoryStore store("sqlite:" + file.string());
        rows = replay(journals, store, "sqlite", figures);
    }
    figures.add_ratio("sqlite_bytes_per_row", std::filesystem::file_size(file), rows);
    figures.add_ratio("rows_per_match_second", rows, match_seconds);
}

void measure_postgres(const Journals& journals, Figures& figures) {
    const TestPostgres postgres(true);
    HistoryStore store(postgres.url());
    const auto ask = [&](const std::string& what) {
        return store.connections()
            .borrow()
            ->run("SELECT (" + what + ")::int8")
            .rows[0][0]
            .integer();
    };
    const std::string log_position = "pg_current_wal_insert_lsn() - '0/0'";
    const std::int64_t log_before = ask(log_position);
    const Duration cpu_before = cpu_time_of(postgres);
    const std::uint64_t rows = replay(journals, store, "postgres", figures);
    figures.add_ratio("postgres_server_us_per_row", (cpu_time_of(postgres) - cpu_before) / 1us,
                      rows);
    figures.add_ratio("postgres_wal_bytes_per_row", ask(log_position) - log_before, rows);
    figures.add_ratio(
        "postgres_bytes_per_row",
        ask("pg_total_relation_size('match_events') + pg_total_relation_size('player_sessions')"),
        rows);
    figures.add("postgres_creations_per_second", creations_per_second(store));
    figures.add_ratio("postgres_bytes_per_match", ask("pg_total_relation_size('matches')"),
                      ask("SELECT count(*) FROM matches"));

    const std::size_t events = store.events({mix(1)}, {.limit = 1'000'000}).size();
    figures.add_ratio("events_per_match_second", events, seconds_played);
    figures.add_ratio("hits_share",
                      store.events({mix(1)}, {.type = "hit", .limit = 1'000'000}).size(), events);
}

int run_history(bool json) {
    fmt::print(stderr, "Playing a full arena match for {} s\n", seconds_played);
    const Journals journals = record_arena();
    Figures figures;
    figures.add("shard_ms_per_match_second", to_milliseconds(journals.shard_time) / seconds_played);
    measure_spool(journals, figures);
    figures.heading("SQLite");
    measure_sqlite(journals, figures);
    figures.heading("PostgreSQL");
    measure_postgres(journals, figures);
    figures.print(json);
    return 0;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run_history);
}
