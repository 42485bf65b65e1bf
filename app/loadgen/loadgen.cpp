#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/app/loadgen/load_run.hpp>
#include <tactus/app/loadgen/patterns.hpp>

namespace tactus::detail {

LoadResult run_load(const std::string& url, const std::string& api_key, const LoadPlan& plan,
                    Games games, const Signals& signals,
                    const std::function<std::string()>& more_progress) {
    LoadRun run(url, api_key, plan, games, signals);
    run.show_progress(more_progress);
    run.add_matches(plan.matches);
    run.await_joins();
    run.start_clock();
    fmt::print(stderr, "{} of {} players joined in {:.1f} s\n", run.totals().joined, run.wanted(),
               to_seconds(run.age()));
    run.pause(from_seconds(plan.seconds));
    LoadResult result = run.result();
    result.succeeded = result.succeeded && run.matches() == plan.matches;
    return result;
}

int LoadgenCommand::run(Games games) const {
    const std::string key = api_key_for(url, data_dir);
    const Signals signals;
    const LoadResult result = pattern.empty()
                                  ? run_load(url, key, plan, games, signals)
                                  : run_pattern(pattern, url, key, plan, games, signals, report);
    result.figures.print(json);
    return result.succeeded ? 0 : 1;
}

}  // namespace tactus::detail
