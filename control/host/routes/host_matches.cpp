// A host's answers about the matches that it runs.
#include <tactus/control/api/answers.hpp>
#include <tactus/control/host/routes/game_data.hpp>
#include <tactus/control/host/routes/host_api.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

Json describe_match(const MatchSummary& match, const Address& host, const std::string& zone) {
    const Match::Status status = std::min(match.status, Match::Status::ended);
    return {{"id", to_string(match.id)},
            {"map", match.map->name()},
            {"game", match.map->game().name},
            {"status", match_state_names[static_cast<int>(status)]},
            {"host", to_string(host)},
            {"zone", zone},
            {"epoch", match.epoch},
            {"shard", match.shard},
            {"players", match.players},
            {"seats_taken", match.seats_taken},
            {"max_players", match.map->seats()},
            {"spectators", match.spectators},
            {"step", match.step.number},
            {"tick_ms", match.interval / 1ms},
            {"tick_reason", name_of(match.tick_reason)}};
}

Json describe_player(const PlayerSummary& player) {
    constexpr std::array statuses{"vacant", "reserved", "connected", "held"};
    Json json{{"player", player.occupant.player.name.view()},
              {"seat", player.seat.index},
              {"team", player.team},
              {"status", statuses[static_cast<int>(player.occupant.status)]},
              {"flagged", player.occupant.flagged}};
    if (player.occupant.status == Occupant::Status::connected) {
        json["address"] = to_string(player.address);
        json["rtt_ms"] = std::round(to_milliseconds(player.round_trip) * 10) / 10;
        json["loss"] = std::round(double{player.loss} * 1000) / 1000;
    }
    return json;
}

/// The seat from which the player was last kicked, if nobody has had it since.
Seat seat_kicked_from(const Roster& roster, std::string_view player) {
    for (int index = 0; index < roster.size(); ++index) {
        const Occupant& occupant = roster[seat_at(index)];
        if (occupant.status == Occupant::Status::vacant &&
            occupant.ended_by == DisconnectReason::kicked &&
            occupant.player.name.view() == player) {
            return seat_at(index);
        }
    }
    return {};
}

HttpError taken_over() {
    return HttpError{421, "another host has taken the match over; ask a coordinator"};
}

/// As far as the database can tell.
bool has_later_epoch(HistoryStore& history, const MatchEntry& entry) {
    try {
        const std::optional<MatchRecord> record = history.find(entry.id);
        return record && record->epoch > entry.epoch;
    } catch (const DatabaseError&) {
        return false;
    }
}

}  // namespace

std::vector<Address> HostApi::addresses_for(const HttpRequest& request) const {
    const std::vector<Address>& addresses = parts_.status.identity().addresses;
    const Address bound = addresses.front();
    if (!bound.is_wildcard()) {
        return addresses;
    }
    // On every interface: the best guess is the one by which the backend came.
    const bool served = request.local.is_ipv4() || !bound.is_ipv4();
    return {served ? Address{request.local.ip, bound.port}
                   : Address::ipv4({127, 0, 0, 1}, bound.port)};
}

Json HostApi::describe(const Call& call, const MatchSummary& match) const {
    return describe_match(match, addresses_for(call.request).front(),
                          parts_.status.identity().zone);
}

HttpResponse HostApi::list_matches(const Call& call) {
    const PageRequest wanted = PageRequest::read(call.request);
    std::vector<MatchSummary> page = parts_.matches.list(wanted.after, wanted.limit + 1);
    const bool more = page.size() > wanted.limit;
    page.resize(std::min(page.size(), wanted.limit));
    Json matches = Json::array();
    for (const MatchSummary& match : page) {
        if (match.status != Match::Status::ended) {
            matches.push_back(describe(call, match));
        }
    }
    return reply(200,
                 {{"matches", matches}, {"next", more ? Json(to_string(page.back().id)) : Json()}});
}

HttpResponse HostApi::find_player(const Call& call) {
    Json seats = Json::array();
    for (const MatchId id : parts_.checkpointer.seats().matches_of(call.subject)) {
        const std::optional<MatchSummary> match = parts_.matches.find(id);
        for (const PlayerSummary& player :
             match ? parts_.matches.players(*match) : std::vector<PlayerSummary>{}) {
            if (player.occupant.player.name.view() == call.subject) {
                seats.push_back(describe_player(player));
                seats.back()["match"] = describe(call, *match);
            }
        }
    }
    return reply(200, {{"player", call.subject}, {"seats", seats}});
}

HttpResponse HostApi::look_at_match(const Call& call) {
    const std::optional<MatchSummary> match = parts_.matches.find(call.match());
    if (!match) {
        return answer_for_absent(call);
    }
    if (call.operation == Operation::get_match) {
        return reply(200, describe(call, *match));
    }
    Json players = Json::array();
    for (const PlayerSummary& player : parts_.matches.players(*match)) {
        players.push_back(describe_player(player));
    }
    return reply(200, {{"players", players}});
}

HttpResponse HostApi::answer_for_absent(const Call& call) {
    const std::optional<MatchSummary> match = parts_.matches.find(call.match());
    if (match && match->status == Match::Status::ended) {
        return call.operation == Operation::end_match ? reply(200, describe(call, *match))
                                                      : problem(409, "the match has ended");
    }
    const std::optional<MatchRecord> record = parts_.history.find(call.match());
    if (!record) {
        throw call.no_such_match();
    }
    return is_final(record->state)
               ? answer_from_record(call, *record)
               : problem(421, "the match is with " + record->host + "; ask a coordinator");
}

HttpResponse HostApi::change_match(const Call& call) {
    const MatchLock match_lock = parts_.checkpointer.match_lock(call.match());
    if (!match_lock) {
        return answer_for_absent(call);
    }
    switch (call.operation) {
        case Operation::end_match: return end_match(call, match_lock);
        case Operation::issue_ticket: return issue_ticket(call, match_lock);
        case Operation::admit_spectator: return admit_spectator(call, match_lock);
        case Operation::kick: return kick(call, match_lock);
        case Operation::command: return command(call, match_lock);
        default: return move(call, match_lock);
    }
}

bool HostApi::secure_as_owner(const MatchLock& match_lock) {
    const StoreResult storage = parts_.checkpointer.checkpoint_now(match_lock);
    if (storage == StoreResult::superseded ||
        (storage == StoreResult::failed && parts_.writer.figures().database_up &&
         has_later_epoch(parts_.history, *match_lock))) {
        throw taken_over();
    }
    if (storage == StoreResult::fenced) {
        throw HttpError(503, "another host is bidding for the match; send the request again");
    }
    return storage == StoreResult::stored;
}

HttpResponse HostApi::end_match(const Call& call, const MatchLock& match_lock) {
    // Before as well as after, so that no player is sent home by a copy that does not count.
    secure_as_owner(match_lock);
    const std::optional<MatchSummary> ended = parts_.matches.visit(
        match_lock->id,
        [](Match& match, Instant now) { match.end(DisconnectReason::match_ended, now); });
    try {
        if (match_lock) {
            secure_as_owner(match_lock);
        }
    } catch (const HttpError&) {
        parts_.matches.strike_off(
            match_lock->id);  // The database will say whether this end counts.
        throw;
    }
    return reply(200, describe(call, ended.value()));
}

HttpResponse HostApi::kick(const Call& call, const MatchLock& match_lock) {
    const std::string name = Body(call.request, {"player"}).player();
    Seat seat;
    parts_.matches.visit(match_lock->id, [&](Match& match, Instant now) {
        seat = match.roster().find(name);
        if (seat) {
            match.seats().release(seat, DisconnectReason::kicked, now);
        } else {
            seat = seat_kicked_from(match.roster(), name);
        }
    });
    if (!seat) {
        return problem(404, "the match has no player " + string_literal(name));
    }
    if (!secure_as_owner(match_lock)) {
        return problem(503,
                       "the player is out, but no checkpoint could be stored, so a recovery might "
                       "let them back; send the kick again");
    }
    return reply(200, {{"player", name}, {"seat", seat.index}});
}

HttpResponse HostApi::command(const Call& call, const MatchLock& match_lock) {
    const std::vector<std::uint8_t> instruction =
        instruction_from(Body(call.request, {"type", "data"}), match_lock->map->game());
    bool is_queued = false;
    const std::optional<MatchSummary> match = parts_.matches.visit(
        match_lock->id,
        [&](Match& running, Instant) { is_queued = running.inputs().instruct(instruction); });
    if (match.value().status == Match::Status::ended) {
        return problem(409, "the match has ended");
    }
    if (!is_queued) {
        return problem(429, "too many commands are waiting; the match runs one at each step");
    }
    // A command is not safe to repeat, so it is refused only if it is certain not to count.
    const StoreResult storage = parts_.checkpointer.checkpoint_now(match_lock);
    if (storage == StoreResult::superseded) {
        throw taken_over();
    }
    const bool is_stored = storage == StoreResult::stored;
    return reply(202, {{"after_step", match->step.number}, {"stored", is_stored}});
}

HttpResponse HostApi::move(const Call& call, const MatchLock& match_lock) {
    const Body body = Body::if_any(call.request, {"host", "shard"});
    if (body.has("host") && body.has("shard")) {
        body.fail("shard", "is one of this host's, so it cannot go with \"host\"");
    }
    try {
        if (body.has("shard")) {
            parts_.migrator.to_shard(
                match_lock, static_cast<int>(body.count("shard", parts_.host.shards() - 1)));
            return reply(200, describe(call, parts_.matches.find(match_lock->id).value()));
        }
        if (parts_.cluster == nullptr) {
            return problem(409, "a lone host has no other to move a match to; give \"shard\"");
        }
        std::vector<HostLease> hosts = parts_.cluster->leases.hosts();
        std::erase_if(hosts, [&](const HostLease& host) {
            return body.has("host") && !is_called(host, body.text("host"));
        });
        if (hosts.empty() && body.has("host")) {
            return problem(404, "there is no host \"" + excerpt(body.text("host")) + "\"");
        }
        std::set<std::string> avoided;
        parts_.migrator.to_host(match_lock, hosts, avoided);
        return reply(200, describe_record(parts_.history.find(match_lock->id).value()));
    } catch (const MoveFailed& failure) {
        return problem(409, failure.what());
    }
}

}  // namespace tactus::detail
