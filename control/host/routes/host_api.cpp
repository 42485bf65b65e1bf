#include <tactus/control/api/answers.hpp>
#include <tactus/control/api/history_routes.hpp>
#include <tactus/control/host/routes/host_api.hpp>
#include <tactus/control/support/request_deadline.hpp>

namespace tactus::detail {

HttpResponse HostApi::answer(const Call& call) const {
    try {
        return dispatch(call);
    } catch (const ShardUnresponsive& error) {
        return problem(503, error.what());
    } catch (const NoRoom& error) {
        return problem(503, error.what());
    } catch (const UnfitCheckpoint& error) {
        return problem(422, error.what());
    } catch (const BadRecording& error) {
        return problem(422, error.what());
    }
}

HttpResponse HostApi::dispatch(const Call& call) const {
    // A backend that finds no world would make a second one.
    if (call.operation == Operation::readiness || call.operation == Operation::create_match ||
        call.operation == Operation::join || call.operation == Operation::list_matches) {
        if (const std::string reason = restart.why_unready(); !reason.empty()) {
            return problem(503, reason);
        }
    }
    // For a route that changes one running match.
    const auto locked = [&](const auto& routes, auto route) {
        const MatchLock match = registry.lock(call.match());
        RequestDeadline::check();
        return match ? (routes.*route)(call, match) : answers.for_absent(call);
    };
    switch (call.operation) {
        case Operation::readiness: return admin.readiness();
        case Operation::metrics: return admin.metrics();
        case Operation::status: return describe_status(admin.outages(), nullptr);
        case Operation::list_maps: return admin.list_maps();
        case Operation::list_games: return admin.list_games();
        case Operation::list_hosts: return admin.list_hosts();
        case Operation::list_shards: return admin.list_shards(call);
        case Operation::reload: return admin.reload();
        case Operation::cordon:
        case Operation::drain: return admin.cordon_or_drain(call);
        case Operation::create_match: return tickets.create_match(call);
        case Operation::join:
        case Operation::join_on_host: return joins.join(call);
        case Operation::rejoin: return joins.rejoin(call);
        case Operation::confirm_seats: return finder.confirm_seats(call);
        case Operation::list_matches: return queries.list_matches(call, restart.waiting());
        case Operation::find_player: return queries.find_player(call);
        case Operation::get_match: return queries.get_match(call);
        case Operation::list_players: return queries.list_players(call);
        case Operation::get_level: return queries.get_level(call);
        case Operation::get_world: return queries.get_world(call);
        case Operation::get_profile: return profiles.get_profile(call);
        case Operation::start_profile: return locked(profiles, &ProfileRoutes::start_profile);
        case Operation::stop_profile: return locked(profiles, &ProfileRoutes::stop_profile);
        case Operation::list_recordings: return recordings.list_recordings(call);
        case Operation::get_recording: return recordings.get_recording(call);
        case Operation::events:
            return serve_events(recordings.history, call.request, call.subject, event_files);
        case Operation::resume: return peers.resume(call);
        case Operation::arrive: return peers.arrive(call);
        case Operation::issue_ticket: return tickets.issue_ticket(call);
        case Operation::admit_spectator: return locked(tickets, &TicketRoutes::admit_spectator);
        case Operation::end_match: return locked(changes, &ChangeRoutes::end_match);
        case Operation::kick: return locked(changes, &ChangeRoutes::kick);
        case Operation::command: return locked(changes, &ChangeRoutes::command);
        case Operation::move: return locked(changes, &ChangeRoutes::move);
        case Operation::health:
        case Operation::past_matches:
        case Operation::match_history:
        case Operation::sessions:
        case Operation::outbox: break;
    }
    return problem(500, "the router should have answered this route itself");
}

}  // namespace tactus::detail
