#include <tactus/control/cluster/host_directory.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration lapsed_memory = 10min;

}  // namespace

const HostLease* HostDirectory::live(const std::string& id) const {
    const auto host = std::ranges::lower_bound(hosts_, id, {}, &HostLease::id);
    return host != hosts_.end() && host->id == id ? &*host : nullptr;
}

bool HostDirectory::refresh() {
    const std::scoped_lock one_at_a_time(refreshing_);
    std::vector<HostLease> hosts;
    try {
        hosts = leases_.hosts();
    } catch (const RedisError&) {
        return false;
    }
    const Instant now = SystemClock().now();
    const std::scoped_lock lock(mutex_);
    read_at_ = now;
    // Leases lapse during an outage, so just after one a missing lease says nothing of its host.
    const std::uint64_t failures = leases_.redis().failure_count();
    if (std::exchange(redis_failures_, failures) != failures) {
        renewals_due_ = now + leases_.period();
    }
    if (now < renewals_due_) {
        std::vector<HostLease> merged;
        std::ranges::set_union(hosts, hosts_, std::back_inserter(merged), {}, &HostLease::id,
                               &HostLease::id);
        hosts = std::move(merged);
    }
    for (HostLease& host : hosts) {
        const HostLease* known = live(host.id);
        if (known == nullptr) {
            log(LogLevel::info, "host " + host.id + " holds a lease, in zone " + host.zone);
        } else if (known->renewal == host.renewal) {
            host = *known;  // Keep the count of what was placed on it since it reported.
        }
    }
    hosts_.swap(hosts);
    for (HostLease& old : hosts) {
        if (const std::string id = old.id; live(id) == nullptr) {
            log(LogLevel::info, "host " + id + " no longer holds a lease");
            lapsed_[id] = {std::move(old), now};
        }
    }
    std::erase_if(lapsed_, [&](const auto& old) { return now - old.second.since > lapsed_memory; });
    return true;
}

std::vector<HostLease> HostDirectory::hosts() const {
    const std::scoped_lock lock(mutex_);
    return hosts_;
}

std::optional<Instant> HostDirectory::read_at() const {
    const std::scoped_lock lock(mutex_);
    return read_at_;
}

std::vector<HostDirectory::Lapsed> HostDirectory::lost() const {
    const std::scoped_lock lock(mutex_);
    std::map<std::string, const Lapsed*> last_at_address;
    for (const auto& [id, lapsed] : lapsed_) {
        const Lapsed*& last = last_at_address[to_string(lapsed.lease.main_address())];
        if (last == nullptr || last->since < lapsed.since) {
            last = &lapsed;
        }
    }
    for (const HostLease& host : hosts_) {
        last_at_address.erase(to_string(host.main_address()));
    }
    std::vector<Lapsed> lost;
    for (const auto& [address, last] : last_at_address) {
        if (!last->lease.is_draining) {
            lost.push_back(*last);
        }
    }
    return lost;
}

std::optional<HostLease> HostDirectory::find(const std::string& id) const {
    const std::scoped_lock lock(mutex_);
    if (const HostLease* host = live(id)) {
        return *host;
    }
    const auto lapsed = lapsed_.find(id);
    return lapsed == lapsed_.end() ? std::nullopt : std::optional(lapsed->second.lease);
}

std::optional<HostLease> HostDirectory::find_at(const Address& address) const {
    const std::scoped_lock lock(mutex_);
    for (const HostLease& host : hosts_) {
        const int ports = host.has_port_per_shard ? host.shards : 1;
        for (const Address& own : host.addresses) {
            if (own.ip == address.ip && address.port >= own.port &&
                address.port < own.port + ports) {
                return host;
            }
        }
    }
    return {};
}

std::optional<Address> HostDirectory::api_of(const std::string& id) {
    std::optional<HostLease> host = find(id);
    if (!host && refresh()) {
        host = find(id);
        try {
            return host ? std::optional(host->api) : leases_.last_api(id);
        } catch (const RedisError&) {
            return {};
        }
    }
    return host ? std::optional(host->api) : std::nullopt;
}

bool HostDirectory::is_live(const std::string& id) const {
    const std::scoped_lock lock(mutex_);
    return live(id) != nullptr;
}

std::optional<HostDirectory::Choice> HostDirectory::place_in_view(const PlacementRequest& wanted) {
    const std::scoped_lock lock(mutex_);
    const HostLease* host = tactus::detail::place(hosts_, wanted);
    return host != nullptr ? std::optional(Choice{host->id, host->api}) : std::nullopt;
}

std::optional<HostDirectory::Choice> HostDirectory::place(const PlacementRequest& wanted) {
    if (std::optional<Choice> choice = place_in_view(wanted)) {
        return choice;
    }
    if (!refresh()) {
        // The view has not heard of matches that ended, so each host must judge its own memory.
        const std::scoped_lock lock(mutex_);
        for (HostLease& host : hosts_) {
            host.memory.reset();
        }
    }
    return place_in_view(wanted);
}

}  // namespace tactus::detail
