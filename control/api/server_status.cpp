#include <cmath>

#include <tactus/control/api/server_status.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// Less than the dashboard waits before it takes the server itself to be silent.
constexpr Duration status_database_patience = 2s;

double seconds_since(Instant time) {
    return std::round(to_seconds(SystemClock().now() - time) * 10) / 10;
}

}  // namespace

std::vector<Outage> dependency_outages(const Redis* redis, HistoryStore& history) {
    std::vector<Outage> outages;
    if (std::string outage = redis != nullptr ? redis->outage() : ""; !outage.empty()) {
        outages.push_back({"redis", std::move(outage)});
    }
    try {
        const RequestDeadline deadline(SystemClock().now() +
                                       RequestDeadline::limit(status_database_patience));
        history.check();
    } catch (const DatabaseError& error) {
        outages.push_back({"database", error.what()});
    }
    return outages;
}

HttpResponse describe_status(std::span<const Outage> outages, const HostDirectory* directory) {
    Json status{{"outages", Json::array()}, {"hosts_age_s", 0}, {"lost_hosts", Json::array()}};
    for (const Outage& outage : outages) {
        status["outages"].push_back({{"of", outage.of}, {"detail", outage.detail}});
    }
    if (directory != nullptr) {
        const std::optional<Instant> read_at = directory->read_at();
        status["hosts_age_s"] = read_at ? Json(seconds_since(*read_at)) : Json();
        for (const auto& [lease, since] : directory->lost()) {
            status["lost_hosts"].push_back({{"id", lease.id},
                                            {"address", to_string(lease.main_address())},
                                            {"zone", lease.zone},
                                            {"age_s", seconds_since(since)}});
        }
    }
    return reply(200, status);
}

}  // namespace tactus::detail
