// A host's counters in Prometheus's text format.
#pragma once

#include <string>

namespace tactus {

class Host;

/// Reads the shards' counters where they are; it disturbs no shard.
std::string prometheus_text(const Host& host);

}  // namespace tactus
