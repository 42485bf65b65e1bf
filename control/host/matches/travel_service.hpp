// Finds a seat on another map for a player whom a game has sent there, so that no crash can lose or
// double what they carry. The new seat is stored first, then their leaving the old one, and only
// then is their client told the way.
#pragma once

#include <tactus/control/cluster/link.hpp>
#include <tactus/control/host/matches/first_world.hpp>
#include <tactus/control/host/matches/live_matches.hpp>
#include <tactus/control/host/matches/match_starter.hpp>

namespace tactus::detail {

class TravelService {
public:
    /// `cluster` is null on a lone host.
    TravelService(ShardPool& shard_pool, const MatchRegistry& registry, const LiveMatches& matches,
                  Checkpointer& checkpointer, MatchStarter& starter, const HostedMaps& maps,
                  HistoryStore& history, ClusterLink* cluster, const FirstWorld& first_world,
                  const HostLease& self)
        : shard_pool_(shard_pool),
          registry_(registry),
          matches_(matches),
          checkpointer_(checkpointer),
          starter_(starter),
          maps_(maps),
          history_(history),
          cluster_(cluster),
          first_world_(first_world),
          self_(self) {}

    /// Joins each waiting traveller to a running match of their map that has room, or to a new one.
    /// If there can be none they stay where they are, and the game is told. For one thread.
    void serve_travellers();

    /// Reserves a seat in a match of this host, and stores that. Any thread may call it.
    std::optional<TravelDestination> receive(MatchId id, std::uint64_t build,
                                             const PlayerInfo& player, std::uint64_t serial);

    /// Tells a match of this host whether the traveller for whom it reserved a seat has left their
    /// old one. False if it has no such match. Any thread may call it.
    bool settle(MatchId id, std::uint64_t serial, bool has_left);

private:
    /// As `settle`, on whichever host has the match.
    void tell_destination(const SeatGrant& seat, bool has_left);

    void arrange(const TravelRequest& request);
    std::optional<TravelDestination> find_seat(const TravelRequest& request,
                                               const MatchSummary& source,
                                               const HostedMap& destination);
    std::optional<TravelDestination> find_seat_on_another_host(const TravelRequest& request,
                                                               const MatchSummary& source,
                                                               const Map& destination);
    MatchId make_match(const HostedMap& map);

    struct Withheld {
        SeatGrant from;
        SeatGrant to;
        Instant since;
    };

    /// False if the checkpoint could not be stored, and it must be tried again.
    bool reveal(const Withheld& journey);

    ShardPool& shard_pool_;
    const MatchRegistry& registry_;
    const LiveMatches& matches_;
    Checkpointer& checkpointer_;
    MatchStarter& starter_;
    const HostedMaps& maps_;
    HistoryStore& history_;
    ClusterLink* cluster_;
    const FirstWorld& first_world_;
    const HostLease& self_;

    std::optional<TravelRequest> unfinished_;  ///< To try again: its shard did not answer.
    std::vector<Withheld> withheld_;
};

}  // namespace tactus::detail
