// Shapes of load, each with a verdict: a ramp, a soak, two storms and a junk mix.
#pragma once

#include <tactus/app/loadgen/loadgen.hpp>

namespace tactus::detail {

std::vector<std::string> pattern_names();

/// Unless `report` is empty, it also writes REPORT.json and REPORT.svg.
LoadResult run_pattern(const std::string& name, const std::string& url, const std::string& api_key,
                       LoadPlan plan, Games games, const Signals& signals,
                       const std::string& report);

struct MemoryTrend {
    double growth_mib = 0;
    bool is_flat = false;
};

/// Compares the median of the last quarter of the readings with that of the second quarter; the
/// first is for warming up. Flat is a rise of at most 1%, or of two huge pages if that is more.
MemoryTrend judge_memory(std::span<const double> readings_mib);

}  // namespace tactus::detail
