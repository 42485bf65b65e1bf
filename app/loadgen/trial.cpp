#include <fmt/format.h>

#include <tactus/app/loadgen/trial.hpp>
#include <tactus/control/support/input_error.hpp>

namespace tactus::detail {
namespace {

/// Time for the bots' clocks to synchronise, and for the loss of an overload to have been counted.
constexpr Duration settling_time = 1s;

/// A shard with this much to spare is not what limited the load.
constexpr double spare_shard = 0.85;

Period run_stage(Trial& trial, int matches, Duration length) {
    trial.resize(matches);
    Period period = trial.watch(length);
    trial.note(period, {{"sustained", period.shortfall().empty() ? 1 : 0}});
    return period;
}

}  // namespace

Trial::Trial(const std::string& url, const std::string& api_key, const LoadPlan& plan, Games games,
             const Signals& signals)
    : metrics_(url, {}), run_(url, api_key, plan, games, signals) {
    if (now().server.each("tactus_busy_seconds_total").empty()) {
        throw InputError(
            "--url: its /metrics tell of no shard; a pattern needs a host, not a coordinator");
    }
}

Moment Trial::now() {
    const std::string text = metrics_.request("GET", "/metrics").body;
    return {SystemClock().now(), run_.matches(), run_.wanted(), run_.totals(), ServerReading(text)};
}

Period Trial::watch(Duration length) {
    Moment start = now();
    run_.pause(length);
    return {std::move(start), now()};
}

void Trial::resize(int matches) {
    run_.end_matches(run_.matches() - matches);
    run_.add_matches(matches - run_.matches());
    run_.await_joins();
    run_.pause(settling_time);
}

void Trial::note(const Period& period, Figures::Row own) {
    rows_.push_back(period.row(std::move(own)));
    if (rows_.size() == 1) {
        fmt::print(stderr, "{}\n", Figures::column_heads(rows_.back()));
    }
    fmt::print(stderr, "{}\n", Figures::cells(rows_.back()));
}

void Capacity::judge(const Period& stage) {
    if (stage.shortfall().empty()) {
        best = stage;
        return;
    }
    best.reset();
    shortfall = stage.shortfall();
    const bool is_ours = stage.bots().is_generator_the_limit() &&
                         stage.busy_share() < spare_shard &&
                         stage.late_tick_share() <= Period::most_late_ticks;
    limit = is_ours ? "generator" : "server";
}

Capacity find_capacity(Trial& trial, int first, int step, int ceiling, Duration stage) {
    Capacity capacity{.limit = "ceiling"};
    const auto attempt = [&](int matches) {
        const Period period = run_stage(trial, matches, stage);
        if (trial.run().was_interrupted()) {
            capacity.limit = "interrupted";
        } else {
            capacity.judge(period);
        }
        return !trial.run().was_interrupted();
    };
    try {
        int matches = std::min(first, ceiling);
        // A stage that fails is tried once more, so that one hiccup does not end the climb.
        while (attempt(matches) && (capacity.best || (attempt(matches) && capacity.best))) {
            if (matches == ceiling) {
                return {capacity.best, "ceiling", {}};
            }
            matches = std::min(matches + step, ceiling);
        }
        const int down = std::max(step / 4, 1);
        while (!capacity.best && matches > down && attempt(matches -= down)) {
        }
    } catch (const ApiRefusal& refusal) {
        if (refusal.status != 503) {
            throw;
        }
        trial.run().await_joins();
        return {capacity.best, "admission", refusal.what()};
    }
    return capacity;
}

}  // namespace tactus::detail
