// A host's counters in Prometheus's text format.
#pragma once

#include <span>
#include <string>

namespace tactus::detail {

class ShardPool;

/// One figure of the control plane's.
struct MetricSample {
    std::string name;  ///< A counter's is without its "_total".
    const char* help = "";
    bool is_counter = false;
    double value = 0;
    std::string result{};  ///< A label, if it has one.
};

/// Reads the shards' counters where they are; it disturbs no shard. A coordinator has no host.
std::string prometheus_text(const ShardPool* shard_pool, std::span<const MetricSample> samples);

}  // namespace tactus::detail
