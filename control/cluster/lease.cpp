#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <tactus/control/cluster/lease.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {

void to_json(nlohmann::json& json, const Address& address) {
    json = to_string(address);
}

void from_json(const nlohmann::json& json, Address& address) {
    address = parse_address(json.get<std::string>()).value();
}

void to_json(nlohmann::json& json, const PublicAddress& address) {
    json = to_string(address);
}

void from_json(const nlohmann::json& json, PublicAddress& address) {
    address = parse_public_address(json.get<std::string>()).value();
}

// A member that release 0.1 lacks is left out of these lists, which make each of theirs required.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostMemory, limit, room, matches)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MapOffer, name, game, build, hash, seats, is_current)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostLease, id, zone, api, addresses, has_port_per_shard, maps,
                                   cluster_keys, shards, matches, max_matches, seats, players, load,
                                   loss, is_full, is_cordoned, is_draining, renewal)

namespace {

constexpr int lease_version = 1;
constexpr Duration api_memory = 24h;

/// In a coordinator's lease, the addresses as they were advertised follow this word. Release 0.1
/// passes over any word that is no IP address.
constexpr std::string_view advertised_marker = "advertised";

std::string index_key(const std::string& role) {
    return "tactus:" + role + "s";
}

std::string lease_key(const std::string& role, const std::string& id) {
    return "tactus:" + role + ":" + id;
}

std::string last_api_key(const std::string& host) {
    return lease_key("host", host) + ":api";
}

}  // namespace

Route HostLease::route_to(int shard, std::optional<bool> is_ipv4) const {
    const auto fitting = std::ranges::find(addresses, is_ipv4, &Address::is_ipv4);
    Address address = fitting == addresses.end() ? addresses.front() : *fitting;
    address.port = static_cast<std::uint16_t>(address.port + (has_port_per_shard ? shard : 0));
    return {address, static_cast<std::uint8_t>(shard)};
}

std::string HostLease::to_text() const {
    nlohmann::json json = *this;
    json["version"] = lease_version;
    json["advertised"] = advertised;
    json["webtransport_port"] = webtransport_port;
    json["api_has_tls"] = api_has_tls;
    json["has_link"] = has_link;
    if (memory) {
        json["memory"] = *memory;
    }
    for (std::size_t index = 0; index < maps.size(); ++index) {
        json["maps"][index]["match_bytes"] = maps[index].match_bytes;
        json["maps"][index]["outcome_seats"] = maps[index].outcome_seats;
    }
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<HostLease> HostLease::from_text(std::string_view text) {
    try {
        const auto json = nlohmann::json::parse(text);
        auto lease = json.get<HostLease>();
        lease.advertised = json.value("advertised", lease.advertised);
        lease.webtransport_port = json.value("webtransport_port", lease.webtransport_port);
        lease.api_has_tls = json.value("api_has_tls", false);
        lease.has_link = json.value("has_link", true);
        if (json.contains("memory")) {
            lease.memory = json["memory"].get<HostMemory>();
        }
        for (std::size_t index = 0; index < lease.maps.size(); ++index) {
            lease.maps[index].match_bytes =
                json["maps"][index].value("match_bytes", std::int64_t{0});
            lease.maps[index].outcome_seats =
                json["maps"][index].value("outcome_seats", std::vector<std::string>{});
        }
        const bool is_usable =
            json.at("version") == lease_version && lease.shards > 0 && !lease.addresses.empty();
        return is_usable ? std::optional(lease) : std::nullopt;
    } catch (const std::exception&) {
        return {};
    }
}

std::string make_host_id(const Address& address) {
    return fmt::format("{}/{:08x}", to_string(address), secure_random<std::uint32_t>());
}

std::optional<Address> address_in_host_id(std::string_view id) {
    return parse_address(id.substr(0, id.find('/')));
}

bool Leases::renew(const std::string& role, const std::string& id, const std::string& text,
                   std::vector<RedisCommand> more) {
    more.insert(more.begin(), {RedisCommand{"SET", lease_key(role, id), text, "PX",
                                            std::to_string(period_ / 1ms), "GET"},
                               RedisCommand{"SADD", index_key(role), id}});
    return !redis_.pipeline(more).front().is_nil;
}

std::vector<RedisReply> Leases::holders(const std::string& role) {
    // A lease is a key that expires. A set of ids finds them without a scan, and is pruned here.
    const std::vector<RedisReply> ids = redis_.run({"SMEMBERS", index_key(role)}).items;
    std::vector<RedisCommand> reads;
    reads.reserve(ids.size());
    for (const RedisReply& id : ids) {
        reads.push_back({"GET", lease_key(role, id.text)});
    }
    std::vector<RedisReply> leases = redis_.pipeline(reads);
    std::vector<RedisReply> live;
    for (std::size_t index = 0; index < ids.size(); ++index) {
        if (leases[index].is_nil) {
            redis_.run({"SREM", index_key(role), ids[index].text});
            // Its holder may have come back just before that.
            leases[index] = redis_.run(reads[index]);
            if (leases[index].is_nil) {
                continue;
            }
            redis_.run({"SADD", index_key(role), ids[index].text});
        }
        live.push_back(ids[index]);
        live.push_back(std::move(leases[index]));
    }
    return live;
}

bool Leases::is_held_by(const std::string& host) {
    return redis_.run({"EXISTS", lease_key("host", host)}).number == 1;
}

bool Leases::renew(const HostLease& host) {
    return renew("host", host.id, host.to_text(),
                 {RedisCommand{"SET", last_api_key(host.id), to_string(host.api), "PX",
                               std::to_string(api_memory / 1ms)}});
}

void Leases::give_up(const std::string& host) {
    redis_.run({"DEL", lease_key("host", host), last_api_key(host)});
}

std::optional<Address> Leases::last_api(const std::string& host) {
    return parse_address(redis_.run({"GET", last_api_key(host)}).text);
}

std::vector<HostLease> Leases::hosts() {
    std::vector<HostLease> leases;
    const std::vector<RedisReply> live = holders("host");
    for (std::size_t index = 1; index < live.size(); index += 2) {
        if (std::optional<HostLease> lease = HostLease::from_text(live[index].text)) {
            leases.push_back(std::move(*lease));
        }
    }
    std::ranges::sort(leases, {}, &HostLease::id);
    return leases;
}

std::vector<std::string> Leases::host_ids() {
    std::vector<std::string> ids;
    const std::vector<RedisReply> live = holders("host");
    for (std::size_t index = 0; index < live.size(); index += 2) {
        ids.push_back(live[index].text);
    }
    return ids;
}

bool Leases::renew_coordinator(const std::string& id, std::span<const Address> locators,
                               std::span<const PublicAddress> advertised) {
    std::string text = std::to_string(lease_version);
    for (const Address& address : locators) {
        text += " " + to_string(address);
    }
    if (!advertised.empty()) {
        text += " " + std::string(advertised_marker);
    }
    for (const PublicAddress& address : advertised) {
        text += " " + to_string(address);
    }
    return renew("coordinator", id, text);
}

std::vector<PublicAddress> Leases::locators(bool may_name) {
    std::vector<PublicAddress> addresses;
    const std::vector<RedisReply> live = holders("coordinator");
    for (std::size_t index = 1; index < live.size(); index += 2) {
        std::istringstream words(live[index].text);
        int version = 0;
        words >> version;
        const std::size_t of_others = addresses.size();
        for (std::string word; version == lease_version && words >> word;) {
            if (word == advertised_marker && may_name) {
                addresses.resize(of_others);
                continue;
            }
            const std::optional<PublicAddress> address = parse_public_address(word);
            if (address && (may_name || !address->is_named()) &&
                std::ranges::count(addresses, *address) == 0) {
                addresses.push_back(*address);
            }
        }
    }
    return addresses;
}

}  // namespace tactus::detail
