#include <tactus/control/api/answers.hpp>
#include <tactus/control/host/routes/match_answers.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

Json describe_match(const MatchSummary& match, const PublicAddress& host, const std::string& zone,
                    bool takes_joins) {
    const Match::Status status = std::min(match.status, Match::Status::ended);
    const MatchOptions& options = *match.options;
    Json json{{"id", to_string(match.id)},
              {"map", match.map->name()},
              {"game", match.map->game().name},
              {"tags", options.tags},
              {"status", match_state_names[static_cast<int>(status)]},
              {"host", to_string(host)},
              {"zone", zone},
              {"epoch", match.epoch},
              {"shard", match.shard},
              {"players", match.players},
              {"bots", match.bots},
              {"seats_taken", match.seats_taken},
              {"max_players", match.map->seats()},
              {"joinable", takes_joins && status < Match::Status::ended && match.open_seats > 0},
              {"spectators", match.spectators},
              {"step", match.step.number},
              {"tick_ms", match.interval / 1ms},
              {"tick_reason", name_of(match.tick_reason)}};
    if (options.seed) {
        json["seed"] = *options.seed;
    }
    if (!options.rules.empty()) {
        json["rules"] = Json::parse(options.rules, nullptr, false);
    }
    return json;
}

/// False if the database cannot be asked.
bool has_later_epoch(HistoryStore& history, const MatchEntry& entry) {
    try {
        const std::optional<MatchRecord> record = history.find(entry.id);
        return record && record->epoch > entry.epoch;
    } catch (const DatabaseError&) {
        return false;
    }
}

}  // namespace

HttpError taken_over() {
    return HttpError{421, "another host has taken the match over; ask a coordinator"};
}

std::vector<PublicAddress> MatchAnswers::addresses_for(const HttpRequest& request) const {
    if (!self.advertised.empty()) {
        return self.advertised;
    }
    const std::vector<Address>& addresses = self.addresses;
    const Address bound = addresses.front();
    if (!bound.is_wildcard()) {
        return {addresses.begin(), addresses.end()};
    }
    // The host listens on every interface, so the best guess is the one that the request came by.
    const bool served = request.local.is_ipv4() || !bound.is_ipv4();
    return {served ? Address{request.local.ip, bound.port}
                   : Address::ipv4({127, 0, 0, 1}, bound.port)};
}

Json MatchAnswers::describe(const Call& call, const MatchSummary& match) const {
    return describe_match(match, addresses_for(call.request).front(), self.zone,
                          status.takes_joins(match.is_persistent));
}

HttpResponse MatchAnswers::for_absent(const Call& call) const {
    const std::optional<MatchSummary> match = matches.find(call.match());
    if (match && match->status == Match::Status::ended) {
        return call.operation == Operation::end_match ? reply(200, describe(call, *match))
                                                      : problem(409, "the match has ended");
    }
    const std::optional<MatchRecord> record = history.find(call.match());
    if (!record) {
        throw call.no_such_match();
    }
    if (!record->waiting.empty()) {
        return answer_for_waiting(call, *record, checkpoints, copies);
    }
    return is_final(record->state)
               ? answer_from_record(call, *record)
               : problem(421, "the match is with " + record->host + "; ask a coordinator");
}

bool MatchAnswers::checkpoint_as_owner(const MatchLock& locked) const {
    return confirm_ownership(locked, checkpointer.checkpoint_now(locked));
}

MatchSummary MatchAnswers::change_as_owner(const MatchLock& locked,
                                           FunctionRef<bool(Match&, Instant)> change) const {
    MatchCapture& capture = checkpointer.prepare_for_change(locked);
    const auto change_and_capture = [&](Match& running, Instant now) {
        if (change(running, now)) {
            capture.take(running, *locked, now);
        }
    };
    MatchSummary match = matches.visit(locked->id, change_and_capture).value();
    if (capture.is_taken()) {
        confirm_ownership(locked, checkpointer.commit(locked, capture));
    }
    return match;
}

bool MatchAnswers::confirm_ownership(const MatchLock& locked, StoreResult storage) const {
    if (storage == StoreResult::superseded ||
        (storage == StoreResult::failed && writer.is_database_up() &&
         has_later_epoch(history, *locked))) {
        throw taken_over();
    }
    if (storage == StoreResult::fenced) {
        throw HttpError(503, "another host is taking the match over; send the request again");
    }
    return storage == StoreResult::stored;
}

}  // namespace tactus::detail
