#include <algorithm>

#include <boost/crc.hpp>
#include <fmt/core.h>

#include <tactus/control/cluster/redis/topology.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr int redis_slots = 16384;

/// An old master takes writes for some seconds after a planned failover, so members must find the
/// new one well within a lease.
constexpr Duration topology_refresh_interval = 250ms;

RedisUrl url_for_asking(RedisUrl url) {
    if (url.mode == RedisUrl::Mode::sentinel) {
        url.login = url.sentinel_login;
        url.database.clear();
    }
    return url;
}

/// From a flat list of names and values.
std::int64_t config_epoch_in(const RedisReply& master) {
    const auto name = std::ranges::find(master.items, "config-epoch", &RedisReply::text);
    return master.items.end() - name < 2 ? 0 : std::strtoll(name[1].text.c_str(), nullptr, 10);
}

}  // namespace

int redis_slot_of(const RedisCommand& command) {
    const std::size_t place = command.front() == "EVAL" ? 3 : 1;
    std::string_view key = place < command.size() ? command[place] : std::string_view();
    const std::size_t open = key.find('{');
    if (const std::size_t close = key.find('}', open);
        close != std::string_view::npos && close > open + 1) {
        key = key.substr(open + 1, close - open - 1);
    }
    return boost::crc<16, 0x1021, 0, 0, false, false>(key.data(), key.size()) % redis_slots;
}

RedisTopology::RedisTopology(const RedisUrl& url, Duration timeout)
    : url_(url), connections_(url_for_asking(url), timeout) {
    if (url.mode != RedisUrl::Mode::single) {
        thread_.emplace("redis-topology", topology_refresh_interval, [this] { refresh(); });
    }
}

RedisTopology::Slots RedisTopology::slots() const {
    const std::scoped_lock lock(mutex_);
    return slots_;
}

std::set<RedisServer> RedisTopology::masters_in(const Slots& slots) {
    std::set<RedisServer> masters;
    for (const auto& [first, server] : slots) {
        masters.insert(server);
    }
    return masters;
}

RedisServer RedisTopology::server_for(const RedisCommand& command) {
    if (url_.mode == RedisUrl::Mode::single) {
        return url_.servers.front();
    }
    std::unique_lock lock(mutex_);
    if (slots_.empty()) {
        lock.unlock();
        refresh();
        lock.lock();
    }
    // Any node will answer for a slot that has no master.
    const auto after = slots_.upper_bound(redis_slot_of(command));
    return (after == slots_.begin() ? after : std::prev(after))->second;
}

void RedisTopology::move_slot(int slot, const RedisServer& server) {
    const std::scoped_lock lock(mutex_);
    if (const auto after = slots_.upper_bound(slot); after != slots_.begin()) {
        slots_.try_emplace(slot + 1, std::prev(after)->second);
    }
    slots_[slot] = server;
    slots_.erase(redis_slots);
}

void RedisTopology::refresh() {
    const std::scoped_lock one_at_a_time(refreshing_);
    Slots found = url_.mode == RedisUrl::Mode::sentinel ? ask_sentinels() : ask_cluster();
    const std::scoped_lock lock(mutex_);
    const std::set<RedisServer> masters = masters_in(found);
    if (!std::ranges::includes(masters, masters_in(slots_))) {
        ++disturbances_;
        std::string places;
        for (const RedisServer& master : masters) {
            places += (places.empty() ? "" : ", ") + printable(master.name());
        }
        log(LogLevel::info, url_.name() + " is now at " + places);
    }
    slots_ = std::move(found);
}

/// All are asked, since those that did not lead a failover hear of it up to two seconds later.
RedisTopology::Slots RedisTopology::ask_sentinels() {
    Slots found;
    std::int64_t newest_epoch = -1;
    std::string problem;
    for (const RedisServer& sentinel : url_.servers) {
        try {
            const std::int64_t epoch = config_epoch_in(
                connections_.exchange(sentinel, {"SENTINEL", "MASTER", url_.master}));
            const RedisReply address = connections_.exchange(
                sentinel, {"SENTINEL", "GET-MASTER-ADDR-BY-NAME", url_.master});
            if (epoch > newest_epoch && address.items.size() == 2) {
                newest_epoch = epoch;
                found[0] = {address.items[0].text,
                            static_cast<int>(parse_unsigned(address.items[1].text).value_or(1))};
            }
        } catch (const RedisError& error) {
            problem = fmt::format("{}: {}", sentinel.name(), error.what());
        }
    }
    if (found.empty()) {
        throw RedisError("no sentinel says where the master is (" + problem + ")");
    }
    // The sentinel that knew better may be the one that did not answer.
    if (!problem.empty() && newest_epoch < sentinel_epoch_) {
        return slots();
    }
    sentinel_epoch_ = newest_epoch;
    return found;
}

RedisTopology::Slots RedisTopology::read_slots(const RedisServer& node) {
    const RedisReply ranges = connections_.exchange(node, {"CLUSTER", "SLOTS"});
    Slots found;
    cluster_nodes_.clear();
    // Each has its first and last slot, its master, and then its replicas.
    for (const RedisReply& range : ranges.items) {
        for (std::size_t place = 2; place < range.items.size(); ++place) {
            if (const std::vector<RedisReply>& parts = range.items[place].items;
                parts.size() >= 2) {
                // A node that does not know its own address leaves it out.
                const RedisServer server{parts[0].text.empty() ? node.host : parts[0].text,
                                         static_cast<int>(parts[1].number)};
                found.try_emplace(static_cast<int>(range.items[0].number), server);
                cluster_nodes_.insert(server);
            }
        }
    }
    return found;
}

/// Every master is asked how it is, and other nodes only until one has given the slots.
RedisTopology::Slots RedisTopology::ask_cluster() {
    const std::set<RedisServer> known = masters();
    std::vector<RedisServer> servers(known.begin(), known.end());
    std::ranges::set_difference(cluster_nodes_, known, std::back_inserter(servers));
    servers.insert(servers.end(), url_.servers.begin(), url_.servers.end());

    Slots found;
    std::string problem = "no slot has a master";
    for (std::size_t index = 0; index < servers.size() && (index < known.size() || found.empty());
         ++index) {
        const RedisServer& asked = servers[index];
        try {
            // A node that is cut off from the others would not know of a failover.
            const std::string info = connections_.exchange(asked, {"CLUSTER", "INFO"}).text;
            if (info.find("cluster_state:ok") == std::string::npos) {
                throw RedisError("it says that the cluster is down");
            }
            if (found.empty()) {
                found = read_slots(asked);
            }
        } catch (const RedisError& error) {
            disturbances_ += index < known.size() ? 1 : 0;
            problem = fmt::format("{}: {}", printable(asked.name()), error.what());
        }
    }
    if (found.empty()) {
        throw RedisError("no node gives the cluster's slots (" + problem + ")");
    }
    return found;
}

}  // namespace tactus::detail
