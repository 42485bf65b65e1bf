#include <climits>
#include <cmath>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include <tactus/app/loadgen/patterns.hpp>
#include <tactus/app/loadgen/plot.hpp>
#include <tactus/app/loadgen/trial.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr int ramp_stages = 10;
constexpr int timeline_rows = 40;

// The shares of players and matches that turn over in each second of a soak.
constexpr double leaving_share = 0.02;
constexpr double restarting_share = 0.005;
constexpr double ending_share = 0.025;

/// Junk is sent at these multiples of the players' own input packets.
constexpr std::array junk_multiples{0.0, 0.5, 1.0, 2.0, 3.0};

/// A pattern's own findings go into `figures`. It returns whether the server passed.
using Play = bool(Trial& trial, const LoadPlan& plan, Figures& figures);

Duration row_length(const LoadPlan& plan) {
    return from_seconds(plan.seconds) / timeline_rows;
}

/// Notes a row at even intervals. Before each it calls `act` with the row's number.
void watch_timeline(Trial& trial, const LoadPlan& plan, FunctionRef<void(int row)> act) {
    const Duration each = row_length(plan);
    trial.run().start_clock();
    Moment last = trial.now();
    const Instant start = last.time;
    for (int row = 0; row < timeline_rows; ++row) {
        act(row);
        if (!trial.run().pause(start + each * (row + 1) - SystemClock().now())) {
            return;
        }
        const Period period(last, trial.now());
        last = period.end();
        trial.note(period, {{"time_s", to_seconds(last.time - start)}});
    }
}

bool ramp(Trial& trial, const LoadPlan& plan, Figures& figures) {
    const int step = (plan.matches + ramp_stages - 1) / ramp_stages;
    const Capacity capacity =
        find_capacity(trial, step, step, plan.matches, from_seconds(plan.seconds));
    figures.add("matches_sustained", capacity.best ? capacity.best->end().matches : 0);
    figures.add("packets_per_s", capacity.best ? capacity.best->packets_per_second() : 0.0);
    figures.add("limit", capacity.limit);
    figures.add("shortfall", capacity.shortfall);
    return capacity.best.has_value();
}

bool soak(Trial& trial, const LoadPlan& plan, Figures& figures) {
    LoadRun& run = trial.run();
    trial.resize(plan.matches);
    const Moment start = trial.now();
    const double players = run.wanted();
    const Duration each = row_length(plan);
    const std::int64_t rounds = std::max<std::int64_t>(each / 500ms, 1);

    // What is due in a round may be a fraction, which is carried over.
    std::array<double, 3> owed{};
    const auto take = [&](double& debt, double per_second) {
        debt += per_second * to_seconds(each / rounds);
        const auto whole = static_cast<int>(debt);
        debt -= whole;
        return whole;
    };
    int matches_replaced = 0;
    watch_timeline(trial, plan, [&](int) {
        const Instant began = SystemClock().now();
        for (int round = 0; round < rounds; ++round) {
            if (!run.pause(began + each / rounds * round - SystemClock().now())) {
                return;
            }
            run.refill();
            const int ending = std::min(take(owed[0], ending_share * plan.matches), plan.matches);
            run.end_matches(ending);
            run.add_matches(ending);
            matches_replaced += ending;
            run.replace_players(take(owed[1], leaving_share * players));
            run.restart_players(take(owed[2], restarting_share * players));
            run.take_join_times();
        }
    });
    run.await_joins();

    const Period whole(start, trial.now());
    const std::vector<double> memory = Figures::column(trial.rows(), "memory_mib");
    const MemoryTrend trend = judge_memory(memory);
    figures.add("matches_replaced", matches_replaced);
    figures.add("players_replaced", whole.end().bots.joined - start.bots.joined);
    figures.add("late_tick_share", whole.late_tick_share());
    figures.add("memory_mib", whole.memory_mib());
    figures.add("memory_growth_mib", trend.growth_mib);
    figures.add("memory_flat", trend.is_flat);
    return trend.is_flat && matches_replaced > 0 && !run.was_interrupted();
}

/// A quarter of the time passes in calm, and then `strike` sets `stormers` bots connecting.
bool watch_storm(Trial& trial, const LoadPlan& plan, int stormers, const BotThread::Order& strike,
                 Figures& figures) {
    Moment struck;
    watch_timeline(trial, plan, [&](int row) {
        if (row == timeline_rows / 4) {
            struck = trial.now();
            trial.run().take_join_times();
            trial.run().tell_all(strike);
        }
    });
    trial.run().await_joins();
    if (struck.time == Instant{}) {
        return false;
    }
    std::vector<double> waits;
    std::ranges::transform(trial.run().take_join_times(), std::back_inserter(waits),
                           to_milliseconds);
    const Period storm(struck, trial.now());
    const auto dropped = [&](std::string_view reason) {
        return std::llround(storm.count("tactus_packets_dropped_total", reason));
    };
    figures.add("storm_players", stormers);
    figures.add("storm_players_admitted", waits.size());
    figures.add("join_ms_median", quantile(waits, 0.5));
    figures.add("join_ms_p99", quantile(waits, 0.99));
    figures.add("join_ms_max", quantile(waits, 1));
    figures.add("dropped_handshake_budget", dropped("\"handshake_budget\""));
    figures.add("dropped_rate_limited", dropped("\"rate_limited\""));
    figures.add("late_tick_share", storm.late_tick_share());
    return std::ssize(waits) >= stormers;
}

bool join_storm(Trial& trial, const LoadPlan& plan, Figures& figures) {
    LoadRun& run = trial.run();
    const int newcomers = (plan.matches + 1) / 2;
    trial.resize(plan.matches - newcomers);
    run.tell_all([](BotGroup& bot_group) { bot_group.set_join_pace(JoinPace::paused); });
    run.add_matches(newcomers);
    return watch_storm(
        trial, plan, newcomers * run.players_in_a_match(),
        [](BotGroup& bot_group) { bot_group.set_join_pace(JoinPace::at_once); }, figures);
}

bool reconnect_storm(Trial& trial, const LoadPlan& plan, Figures& figures) {
    trial.resize(plan.matches);
    return watch_storm(trial, plan, trial.run().wanted(), &BotGroup::restart_all, figures);
}

bool junk_mix(Trial& trial, const LoadPlan& plan, Figures& figures) {
    trial.resize(plan.matches);
    trial.run().start_clock();
    const Moment start = trial.now();
    double inputs_per_second = 0;
    for (const double multiple : junk_multiples) {
        trial.run().set_junk_rate(multiple * inputs_per_second);
        const Period period = trial.watch(from_seconds(plan.seconds) / junk_multiples.size());
        if (trial.run().was_interrupted()) {
            break;
        }
        trial.note(period, {{"junk_per_s", std::round(period.bots().rate(&BotTotals::junk))}});
        inputs_per_second = period.bots().rate(&BotTotals::inputs);
    }
    trial.run().set_junk_rate(0);

    const Period whole(start, trial.now());
    Figures::Tally drops;
    for (int reason = 0; reason < drop_reason_count; ++reason) {
        const std::string name(name_of(static_cast<DropReason>(reason)));
        if (const double count = whole.count("tactus_packets_dropped_total", '"' + name + '"');
            count > 0) {
            drops[name] = static_cast<int>(std::min<double>(count, INT_MAX));
        }
    }
    figures.add("junk_sent", whole.end().bots.junk);
    figures.add("dropped", drops);
    return whole.end().bots.junk > 0 && whole.bots().count(&BotTotals::reconnects) == 0;
}

struct Pattern {
    std::string_view name;
    Play* play;
    const char* title;
    const char* across;  ///< The column that its plots run along.
};

constexpr auto load_patterns = std::to_array<Pattern>({
    {"ramp", ramp, "Ramp to capacity", "matches"},
    {"soak", soak, "Soak", "time_s"},
    {"join-storm", join_storm, "Join storm", "time_s"},
    {"reconnect-storm", reconnect_storm, "Reconnect storm", "time_s"},
    {"junk-mix", junk_mix, "Junk mix", "junk_per_s"},
});

void write_report(const std::string& path, std::string_view text, std::ios::openmode mode = {}) {
    std::ofstream file(path, mode);
    if (!(file << text).flush()) {
        throw InputError(
            fmt::format("--report: cannot write {}: {}", string_literal(path), strerror(errno)));
    }
}

}  // namespace

std::vector<std::string> pattern_names() {
    std::vector<std::string> names(load_patterns.size());
    std::ranges::transform(load_patterns, names.begin(), &Pattern::name);
    return names;
}

MemoryTrend judge_memory(std::span<const double> readings_mib) {
    const std::size_t quarter = readings_mib.size() / 4;
    if (quarter == 0) {
        return {};
    }
    const auto median = [](std::span<const double> part) {
        return quantile({part.begin(), part.end()}, 0.5);
    };
    const double early = median(readings_mib.subspan(quarter, quarter));
    const double growth = median(readings_mib.last(quarter)) - early;
    return {growth, growth <= std::max(early / 100, 4.0)};
}

LoadResult run_pattern(const std::string& name, const std::string& url, const std::string& api_key,
                       LoadPlan plan, Games games, const Signals& signals,
                       const std::string& report) {
    const Pattern& pattern = *std::ranges::find(load_patterns, name, &Pattern::name);
    plan.makes_junk = pattern.play == junk_mix;
    Trial trial(url, api_key, plan, games, signals);
    // Try the file now, so that a long run is not lost to a mistyped folder.
    if (!report.empty()) {
        write_report(report + ".json", "", std::ios::app);
    }

    Figures findings;
    findings.heading(pattern.title);
    findings.add("pattern", name);
    const bool passed = pattern.play(trial, plan, findings);
    LoadResult result = trial.run().result();
    // A ramp is meant to overload the server, so players may be lost on the way.
    const bool kept_players =
        pattern.play == ramp ? result.figures.number("decode_errors") == 0 : result.succeeded;
    result.succeeded = passed && kept_players;
    findings.add("passed", result.succeeded);
    result.figures.heading("Table");
    result.figures.add("rows", trial.rows());
    result.figures.append(findings);

    if (!report.empty()) {
        write_report(report + ".json", result.figures.to_json());
        write_report(report + ".svg", plot_svg(pattern.title, trial.rows(), pattern.across));
        fmt::print(stderr, "Wrote {0}.json and {0}.svg\n", printable(report));
    }
    return result;
}

}  // namespace tactus::detail
