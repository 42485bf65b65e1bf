// Leases: how hosts and coordinators tell the cluster that they are alive, and what they offer.
#pragma once

#include <optional>

#include <tactus/control/cluster/public_address.hpp>
#include <tactus/control/cluster/redis.hpp>
#include <tactus/net/protocol/wire.hpp>

namespace tactus::detail {

/// One version of one map, in one build of its game.
struct MapOffer {
    std::string name;
    std::string game;
    std::uint64_t build = 0;
    std::uint64_t hash = 0;
    int seats = 0;
    bool is_current = true;        ///< If false, a reload replaced it: it takes old matches only.
    std::int64_t match_bytes = 0;  ///< What a match of it takes. Zero until the host has made one.
    std::vector<std::string> outcome_seats{};  ///< The fields of the game's Outcome that are seats.
};

/// In bytes.
struct HostMemory {
    std::int64_t limit = 0;    ///< The one that leaves the least room.
    std::int64_t room = 0;     ///< For more matches.
    std::int64_t matches = 0;  ///< What those that it has take.
};

struct HostLease {
    std::string id;
    std::string zone;
    Address api;
    std::vector<Address> addresses;  ///< For players. Of a name, where it points at present.
    bool has_port_per_shard = false;
    std::vector<MapOffer> maps;
    std::vector<std::string> cluster_keys;  ///< Their fingerprints.

    int shards = 1;
    int matches = 0;
    int max_matches = 0;
    int seats = 0;  ///< Seats in all its matches, taken or not.
    int players = 0;
    double load = 0;  ///< The share of the time that its shards are awake.
    double loss = 0;  ///< The share of packets that it drops.
    bool is_full = false;
    bool is_cordoned = false;
    bool is_draining = false;
    std::optional<HostMemory> memory;  ///< A host of release 0.1 does not say.

    std::uint64_t renewal = 0;  ///< Tells a fresh report from the last.

    // A host of release 0.1 has none of these, and ignores them.
    std::vector<PublicAddress> advertised{};  ///< What its tickets say. Empty unless it has a name.
    std::uint16_t webtransport_port = 0;
    bool api_has_tls = false;
    bool has_link = true;  ///< False while the card that it drives has none.

    /// The one to show people: a name if that comes first.
    PublicAddress main_address() const {
        return advertised.empty() ? addresses.front() : advertised.front();
    }

    /// The route to one of the host's shards. It uses the host's first address of the given family,
    /// or else its first address.
    Route route_to(int shard, std::optional<bool> is_ipv4 = {}) const;

    std::string to_text() const;

    /// None if it is malformed, or of a later version.
    static std::optional<HostLease> from_text(std::string_view text);
};

/// Names one run of one process, as "ADDRESS/RANDOM". The address is where players reach it.
std::string make_host_id(const Address& address);
std::optional<Address> address_in_host_id(std::string_view id);

/// Any thread may call it. Each call may throw a RedisError.
class Leases {
public:
    Leases(Redis& redis, Duration period) : redis_(redis), period_(period) {}

    /// A lease is renewed this often, so three renewals in a row may be lost.
    static constexpr int renewals_in_a_period = 4;

    Duration period() const { return period_; }
    const Redis& redis() const { return redis_; }

    /// False if the host had no lease.
    bool renew(const HostLease& host);
    bool is_held_by(const std::string& host);
    void give_up(const std::string& host);
    std::vector<HostLease> hosts();

    /// Where the host's API was, if it has had a lease within a day and has not given it up.
    std::optional<Address> last_api(const std::string& host);

    /// The ids of the live hosts, with those whose lease this version cannot read.
    std::vector<std::string> host_ids();

    /// `locators` is where players may ask for their match, and `advertised` the same with its
    /// names, if it has any. False if the lease had lapsed.
    bool renew_coordinator(const std::string& id, std::span<const Address> locators,
                           std::span<const PublicAddress> advertised = {});

    /// Without `may_name`, a coordinator that has a name is given by where that points.
    std::vector<PublicAddress> locators(bool may_name = false);

private:
    bool renew(const std::string& role, const std::string& id, const std::string& text,
               std::vector<RedisCommand> more = {});

    /// The live leases of a role, as a flat list: id, text, id, text...
    std::vector<RedisReply> holders(const std::string& role);

    Redis& redis_;
    Duration period_;
};

}  // namespace tactus::detail
