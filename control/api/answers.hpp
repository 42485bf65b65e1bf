// The JSON that both a host and a coordinator answer with.
#pragma once

#include <tactus/control/api/body.hpp>
#include <tactus/control/api/requests.hpp>
#include <tactus/control/api/router.hpp>
#include <tactus/control/cluster/abandon.hpp>
#include <tactus/control/cluster/lease.hpp>

namespace tactus::detail {

Json describe_host(const HostLease& host);
HttpResponse describe_hosts(std::span<const HostLease> hosts);

/// Each map once for each build that some host has it in.
HttpResponse describe_maps(std::span<const HostLease> hosts);

/// Each game that some host has a map of, once.
HttpResponse describe_games(std::span<const HostLease> hosts);

/// A match as the database last heard of it. What only its host knows is null.
Json describe_record(const MatchRecord& match);

/// A page of the matches that have ended or crashed. With a `host`, only those that it had last.
HttpResponse list_past_matches(HistoryStore& history, const PageRequest& page,
                               const std::string& host);

/// The answer to a call about a match that has ended, and that no host remembers.
HttpResponse answer_from_record(const Call& call, const MatchRecord& match);

/// The answer to a call about a persistent world that waits for a host. It can be ended there.
HttpResponse answer_for_waiting(const Call& call, const MatchRecord& world,
                                CheckpointStore& checkpoints, WorldCopies& copies);

}  // namespace tactus::detail
