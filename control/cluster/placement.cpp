#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <tactus/control/cluster/placement.hpp>

namespace tactus::detail {
namespace {

constexpr std::string_view out_of_memory = "out of memory";

bool lacks_memory_for(const HostLease& host, const MapOffer& offer) {
    return host.memory && host.memory->room < std::max<std::int64_t>(offer.match_bytes, 1);
}

std::string_view reason_to_pass_over(const HostLease& host, const PlacementRequest& wanted) {
    if (!wanted.zone.empty() && host.zone != wanted.zone) {
        return "in another zone";
    }
    if (wanted.max_latency_ms &&
        median_latency(wanted.players, host.zone) > *wanted.max_latency_ms) {
        return "beyond max_latency_ms";
    }
    if (!wanted.map.empty() && offer_for(host, wanted) == nullptr) {
        return "without that build and map";
    }
    if (!wanted.is_plain && !host.memory) {
        return "of release 0.1";
    }
    const MapOffer* offer = offer_for(host, wanted);
    if (!host.is_draining && !host.is_cordoned && offer != nullptr &&
        lacks_memory_for(host, *offer)) {
        return out_of_memory;
    }
    const std::string_view unavailable = why_unavailable(host);
    return unavailable.empty() && wanted.avoided_hosts.contains(host.id) ? "tried in vain"
                                                                         : unavailable;
}

}  // namespace

double median_latency(std::span<const ZoneLatencies> players, const std::string& zone) {
    std::vector<double> latencies;
    for (const ZoneLatencies& player : players) {
        const auto found = player.find(zone);
        if (!player.empty()) {
            latencies.push_back(found == player.end() ? std::numeric_limits<double>::infinity()
                                                      : found->second);
        }
    }
    std::ranges::sort(latencies);
    const std::size_t count = latencies.size();
    return count == 0 ? 0 : (latencies[(count - 1) / 2] + latencies[count / 2]) / 2;
}

const MapOffer* offer_for(const HostLease& host, const PlacementRequest& wanted) {
    const auto offer = std::ranges::find_if(host.maps, [&](const MapOffer& map) {
        return map.name == wanted.map && map.build == wanted.build.value_or(map.build) &&
               (wanted.map_hash ? map.hash == *wanted.map_hash : map.is_current);
    });
    return offer == host.maps.end() ? nullptr : &*offer;
}

bool is_out_of_memory(const HostLease& host) {
    return !host.maps.empty() && std::ranges::all_of(host.maps, [&](const MapOffer& offer) {
        return lacks_memory_for(host, offer);
    });
}

std::string mebibytes(std::int64_t bytes) {
    return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20));
}

std::string_view why_unavailable(const HostLease& host) {
    if (host.is_draining) {
        return "draining";
    }
    if (host.is_cordoned) {
        return "cordoned";
    }
    if (!host.has_link) {
        return "link down";
    }
    if (host.loss > max_host_loss) {
        return "dropping packets";
    }
    return host.is_full || host.matches >= host.max_matches ? "full" : "";
}

const HostLease* place(std::span<HostLease> hosts, const PlacementRequest& wanted) {
    std::map<std::string, double> medians;
    HostLease* best = nullptr;
    std::pair<double, double> best_cost;
    for (HostLease& host : hosts) {
        if (!reason_to_pass_over(host, wanted).empty()) {
            continue;
        }
        const auto [median, is_new] = medians.try_emplace(host.zone);
        if (is_new) {
            median->second = median_latency(wanted.players, host.zone);
        }
        // Seats, not load: a new match costs nothing until its players come.
        const std::pair cost{median->second, static_cast<double>(host.seats) / host.shards};
        if (best == nullptr || cost < best_cost) {
            best = &host;
            best_cost = cost;
        }
    }
    if (const MapOffer* offer = best != nullptr ? offer_for(*best, wanted) : nullptr) {
        ++best->matches;
        best->seats += offer->seats;
        if (best->memory) {
            best->memory->room -= offer->match_bytes;
        }
    }
    return best;
}

std::string explain_refusal(std::span<const HostLease> hosts, const PlacementRequest& wanted) {
    if (hosts.empty()) {
        return "no host holds a lease";
    }
    std::map<std::string_view, int> counts;
    for (const HostLease& host : hosts) {
        ++counts[reason_to_pass_over(host, wanted)];
    }
    std::string text = fmt::format("of {} host(s)", hosts.size());
    for (const auto& [reason, count] : counts) {
        text += fmt::format(", {} {}", count, reason.empty() ? "free" : reason);
    }
    const auto example = std::ranges::find(hosts, out_of_memory, [&](const HostLease& host) {
        return reason_to_pass_over(host, wanted);
    });
    if (example != hosts.end()) {
        text += fmt::format(" (such as {}, at its memory limit of {})", example->id,
                            mebibytes(example->memory.value_or(HostMemory{}).limit));
    }
    return text;
}

}  // namespace tactus::detail
