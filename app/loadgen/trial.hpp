// A load run that is watched from both ends, and the table of what was seen.
#pragma once

#include <tactus/app/loadgen/load_run.hpp>
#include <tactus/app/loadgen/period.hpp>

namespace tactus::detail {

class Trial {
public:
    /// Throws an InputError unless `url` is a host, whose metrics tell of its shards.
    Trial(const std::string& url, const std::string& api_key, const LoadPlan& plan, Games games,
          const Signals& signals);

    LoadRun& run() { return run_; }
    Moment now();

    /// Measures the next `length` of time, or less if a signal comes.
    Period watch(Duration length);

    /// Adds or ends matches, and waits for the newcomers to settle in.
    void resize(int matches);

    /// Adds the period to the table, after the columns given, and shows it on standard error.
    void note(const Period& period, Figures::Row own);

    const Figures::Rows& rows() const { return rows_; }

private:
    HttpClient metrics_;
    LoadRun run_;
    Figures::Rows rows_;
};

struct Capacity {
    std::optional<Period> best;  ///< The last stage, if that was sustained.
    std::string limit;           ///< server, generator, admission, ceiling or interrupted.
    std::string shortfall;       ///< Why the last failed stage was not sustained.

    /// Takes note of one more stage.
    void judge(const Period& stage);
};

/// Climbs by `step` matches until a stage is not sustained, then comes down by a quarter of that
/// until one is. The run is left at that size.
Capacity find_capacity(Trial& trial, int first, int step, int ceiling, Duration stage);

}  // namespace tactus::detail
