#include <tactus/control/host/matches/capture_source.hpp>

namespace tactus::detail {

void ShardCaptures::take(int shard, std::span<const Request> requests) {
    pool_.call(shard, [&](Shard& owner) {
        const Instant start = owner.now();
        for (const auto& [entry, capture] : requests) {
            if (Match* running = owner.find(entry->id)) {
                capture->take(*running, *entry, start);
            }
        }
        counters_.capture_ns += (owner.now() - start).count();
    });
}

}  // namespace tactus::detail
