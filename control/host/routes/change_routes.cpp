#include <tactus/control/api/answers.hpp>
#include <tactus/control/host/routes/change_routes.hpp>
#include <tactus/control/host/routes/game_data.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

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

}  // namespace

HttpResponse ChangeRoutes::end_match(const Call& call, const MatchLock& locked) const {
    // Checked before as well as after, so that a host which has lost the match disconnects nobody.
    answers.checkpoint_as_owner(locked);
    const std::optional<MatchSummary> ended = matches.visit(
        locked->id,
        [](Match& match, Instant now) { match.end(DisconnectReason::match_ended, now); });
    try {
        if (locked) {
            answers.checkpoint_as_owner(locked);
        }
    } catch (const HttpError&) {
        locked->is_unlisted = true;  // The database will say whether this end counts.
        throw;
    }
    return reply(200, answers.describe(call, ended.value()));
}

HttpResponse ChangeRoutes::kick(const Call& call, const MatchLock& locked) const {
    const std::string name = Body(call.request, {"player"}).player();
    Seat seat;
    matches.visit(locked->id, [&](Match& match, Instant now) {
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
    if (!answers.checkpoint_as_owner(locked)) {
        const std::string outage = cluster != nullptr ? cluster->redis.outage() : "";
        return problem(503,
                       "the player is out, but no checkpoint could be stored, so a recovery might "
                       "let them back; send the kick again" +
                           (outage.empty() ? "" : "; " + outage));
    }
    return reply(200, {{"player", name}, {"seat", seat.index}});
}

HttpResponse ChangeRoutes::command(const Call& call, const MatchLock& locked) const {
    const Body body(call.request, {"type", "data"});
    const std::string key_text = read_idempotency_key(call.request);
    std::optional<InstructionKey> key;
    if (!key_text.empty()) {
        key = InstructionKey::of(key_text, fingerprint_of(body.json()));
        const InstructionKeys& known = locked->instruction_keys;
        const auto first = std::ranges::find(known, key->key_hash, &InstructionKey::key_hash);
        if (first != known.end() && first->body_hash != key->body_hash) {
            throw key_used_for_another_body();
        }
        if (first != known.end()) {
            return store_command(locked, first->after_step);
        }
    }
    const std::vector<std::uint8_t> instruction = instruction_from(body, locked->map->game());
    bool is_queued = false;
    const std::optional<MatchSummary> match = matches.visit(
        locked->id,
        [&](Match& running, Instant) { is_queued = running.inputs().instruct(instruction); });
    if (match.value().status == Match::Status::ended) {
        return problem(409, "the match has ended");
    }
    if (!is_queued) {
        return problem(429, "too many commands are waiting; the match runs one at each step");
    }
    if (key) {
        key->after_step = match->step;
        locked->instruction_keys.push_back(*key);
        forget_old_keys(locked->instruction_keys, match->step, locked->map->rate());
    }
    return store_command(locked, match->step);
}

HttpResponse ChangeRoutes::store_command(const MatchLock& locked, Step after_step) const {
    // Without a key a command is not safe to repeat, so it is refused only if it is certain not to
    // count.
    const StoreResult storage = checkpointer.checkpoint_now(locked);
    if (storage == StoreResult::superseded) {
        throw taken_over();
    }
    const bool is_stored = storage == StoreResult::stored;
    return reply(202, {{"after_step", after_step.number}, {"stored", is_stored}});
}

HttpResponse ChangeRoutes::move(const Call& call, const MatchLock& locked) const {
    const Body body = Body::if_any(call.request, {"host", "shard"});
    if (body.has("host") && body.has("shard")) {
        body.fail("shard", "is one of this host's, so it cannot go with \"host\"");
    }
    try {
        if (body.has("shard")) {
            shard_migrator.move(locked, static_cast<int>(body.count("shard", self.shards - 1)));
            return reply(200, answers.describe(call, matches.find(locked->id).value()));
        }
        if (cluster == nullptr) {
            return problem(409, "a lone host has no other to move a match to; give \"shard\"");
        }
        std::vector<HostLease> hosts = cluster->leases.hosts();
        std::erase_if(hosts, [&](const HostLease& host) {
            return body.has("host") && !is_called(host, body.text("host"));
        });
        if (hosts.empty() && body.has("host")) {
            return problem(404, "there is no host \"" + excerpt(body.text("host")) + "\"");
        }
        std::set<std::string> avoided;
        host_migrator->move(locked, hosts, avoided);
        return reply(200, describe_record(history.find(locked->id).value()));
    } catch (const MoveFailed& failure) {
        return problem(409, failure.what());
    }
}

}  // namespace tactus::detail
