#include <fmt/core.h>

#include <tactus/control/api/answers.hpp>
#include <tactus/control/host/matches/match_pages.hpp>
#include <tactus/control/host/routes/game_data.hpp>
#include <tactus/control/host/routes/roster.hpp>
#include <tactus/control/host/routes/ticket_routes.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/core/hash.hpp>

namespace tactus::detail {
namespace {

/// Few, because a client that hears nothing asks every route in its ticket.
constexpr std::size_t max_locators_in_a_ticket = 3;

HostedMap map_named(const std::string& name, const MapsByName& maps) {
    if (const auto hosted = maps.find(name); hosted != maps.end()) {
        return hosted->second;
    }
    std::vector<std::string> known(maps.size());
    std::ranges::transform(maps, known.begin(), &MapsByName::value_type::first);
    throw HttpError(400, no_such_map(name, known));
}

}  // namespace

HostedMap TicketRoutes::map_for(const MatchRequest& wanted) const {
    HostedMap hosted = map_named(wanted.placement.map, *maps.current());
    const std::string& zone = status.identity().zone;
    const std::uint64_t build = hosted.map->game().build_id;
    if (wanted.placement.build.value_or(build) != build ||
        (!wanted.placement.zone.empty() && wanted.placement.zone != zone)) {
        throw HttpError(503,
                        fmt::format("this host is in zone {} and has build {:016x}", zone, build));
    }
    if (wanted.fill_to > hosted.map->seats()) {
        throw HttpError(400, fmt::format("\"fill_to\" must be at most {}, which is the map's seats",
                                         hosted.map->seats()));
    }
    return hosted;
}

std::variant<MatchLock, MatchRecord> TicketRoutes::start(const MatchStarter::Order& order) const {
    if (!status.takes_matches()) {
        throw HttpError(503,
                        status.is_cordoned() ? "this host is cordoned" : "this host is draining");
    }
    try {
        return starter.create(order);
    } catch (const BadRules& error) {
        throw HttpError(400, error.what());
    }
}

HttpResponse TicketRoutes::create_match(const Call& call) const {
    const MatchRequest wanted = MatchRequest::read(call.request);
    const std::vector<std::string> exclusive =
        wanted.is_exclusive ? wanted.players() : std::vector<std::string>{};
    const ClusterLocks::Lock players = finder.lock(exclusive, true);
    const std::string& key = wanted.idempotency_key;
    std::unique_lock turn(turns[hash_bytes(bytes_of(key)) % turns.size()], std::defer_lock);
    if (!key.empty()) {
        turn.lock();
        if (const std::optional<MatchRecord> first = history.find_by_key(key)) {
            return repeat_creation(call, wanted, *first);
        }
    }

    const HostedMap hosted = map_for(wanted);
    roster_from(wanted, *hosted.map);  // So that a bad roster makes no match.
    if (!exclusive.empty()) {
        if (const std::vector<HeldSeat> held = finder.held_by(exclusive); !held.empty()) {
            return already_seated(held.front());
        }
    }
    const Recording::Unpacked origin = wanted.fork
                                           ? recordings.origin_of(*wanted.fork, hosted.map->game())
                                           : Recording::Unpacked{};
    const auto made =
        start({hosted, wanted.is_endless, key, key.empty() ? "{}" : wanted.fingerprint,
               wanted.fork ? &origin.checkpoint : nullptr, wanted.fill_to, wanted.options});
    if (const auto* first = std::get_if<MatchRecord>(&made)) {
        return repeat_creation(call, wanted, *first);
    }
    return seat_roster(call, std::get<MatchLock>(made), wanted, true);
}

HttpResponse TicketRoutes::repeat_creation(const Call& call, const MatchRequest& wanted,
                                           const MatchRecord& first) const {
    wanted.check_repeats(first.request);
    if (const MatchLock locked = registry.lock(first.id)) {
        return seat_roster(call, locked, wanted, false);
    }
    if (const std::optional<MatchSummary> ended = matches.find(first.id)) {
        return reply(200, answers.describe(call, *ended));
    }
    return is_final(first.state)
               ? reply(200, describe_record(first))
               : problem(421, "that key's match is with " + first.host + "; ask a coordinator");
}

HttpResponse TicketRoutes::seat_roster(const Call& call, const MatchLock& locked,
                                       const MatchRequest& wanted, bool is_new) const {
    const std::vector<PlayerInfo> roster = roster_from(wanted, *locked->map);
    std::vector<std::optional<SeatGrant>> grants(roster.size());
    std::vector<std::uint64_t> serials(roster.size());
    std::ranges::generate(serials, new_serial);
    const MatchSummary match =
        matches
            .visit(locked->id,
                   [&](Match& running, Instant now) {
                       for (std::size_t index = 0; index < roster.size(); ++index) {
                           // A repeat must not bring back someone who has left or been kicked.
                           const std::string_view name = roster[index].name.view();
                           if ((is_new || running.roster().find(name)) &&
                               !running.journeys().is_in_doubt(name)) {
                               grants[index] =
                                   running.seats().reserve(roster[index], serials[index], now);
                           }
                       }
                   })
            .value();
    answers.checkpoint_as_owner(locked);
    if (wanted.is_exclusive && !roster.empty()) {
        finder.expect_recorded(locked);
    }
    return answer_with_tickets(call, match, roster, grants, is_new);
}

HttpResponse TicketRoutes::answer_with_tickets(const Call& call, const MatchSummary& match,
                                               std::span<const PlayerInfo> players,
                                               std::span<const std::optional<SeatGrant>> grants,
                                               bool is_new) const {
    Json answer = answers.describe(call, match);
    if (!players.empty()) {
        const Ticket directions = directions_to(call, match.shard);
        Json& tickets = answer["tickets"] = Json::array();
        for (std::size_t index = 0; index < players.size(); ++index) {
            if (const std::optional<SeatGrant>& grant = grants[index]) {
                tickets.push_back({{"player", players[index].name.view()},
                                   {"seat", grant->seat.index},
                                   {"team", players[index].team},
                                   {"ticket", ticket_for(*grant, directions)}});
            }
        }
    }
    HttpResponse response = reply(is_new ? 201 : 200, answer);
    response.headers["Location"] = "/v1/matches/" + to_string(match.id);
    return response;
}

HttpResponse TicketRoutes::issue_ticket(const Call& call) const {
    SeatRequest wanted;
    {
        const MatchLock locked = registry.lock(call.match());
        if (!locked) {
            return answers.for_absent(call);
        }
        const Body body(call.request, {"player", "team", "data", "exclusive"});
        wanted = SeatRequest::read(body);
        if (!body.flag("exclusive")) {
            return reserve_seat(call, locked, wanted, false);
        }
    }
    // Other matches must be asked, which nobody may do with a match's lock.
    const std::span players(&wanted.player, 1);
    const ClusterLocks::Lock player = finder.lock(players, true);
    if (const std::vector<HeldSeat> held = finder.held_by(players, call.match()); !held.empty()) {
        return already_seated(held.front());
    }
    const MatchLock locked = registry.lock(call.match());
    return locked ? reserve_seat(call, locked, wanted, true) : answers.for_absent(call);
}

HttpResponse TicketRoutes::reserve_seat(const Call& call, const MatchLock& locked,
                                        const SeatRequest& wanted, bool is_exclusive) const {
    RequestDeadline::check();
    const PlayerInfo player = player_from(wanted, locked->map->game());
    const std::uint64_t serial = new_serial();
    std::optional<SeatGrant> grant;
    bool is_in_doubt = false;
    const auto reserve = [&](Match& running, Instant now) {
        is_in_doubt = running.journeys().is_in_doubt(player.name.view());
        grant = is_in_doubt ? std::nullopt : running.seats().reserve(player, serial, now);
        return grant.has_value();
    };
    // With Redis away the ticket is good all the same, unless the host dies too.
    const MatchSummary match = answers.change_as_owner(locked, reserve);
    if (is_in_doubt) {
        return seat_in_doubt();
    }
    if (!grant) {
        return problem(409, match.status == Match::Status::ended
                                ? "the match has ended"
                                : fmt::format("the match is full: all {} seats are taken, held or "
                                              "promised",
                                              match.map->seats()));
    }
    if (is_exclusive) {
        finder.expect_recorded(locked);
    }
    return reply(201, {{"player", player.name.view()},
                       {"seat", grant->seat.index},
                       {"ticket", ticket_for(*grant, directions_to(call, match.shard))}});
}

HttpResponse TicketRoutes::admit_spectator(const Call& call, const MatchLock& locked) const {
    Body::if_any(call.request, {});
    std::optional<HostedMap> first_spectator_of;
    matches.visit(locked->id, [&](const Match& running, Instant) {
        if (running.spectators() == nullptr) {
            first_spectator_of = running.plan().hosted;
        }
    });
    if (first_spectator_of && first_spectator_of->settings.spectators.most == 0) {
        return problem(409, "the map allows no spectators; raise spectators.max");
    }
    std::unique_ptr<Spectators> spectators =
        first_spectator_of ? builder.make_spectators(locked->id, *first_spectator_of) : nullptr;
    // What it takes to capture the world is needed now, even if no seat has been taken.
    if (const std::shared_ptr<MatchPages> pages = locked->pages.lock()) {
        pages->cover(1);
    }
    const std::uint64_t serial = new_serial();
    std::optional<SeatGrant> place;
    Duration delay{};
    const auto reserve = [&](Match& running, Instant now) {
        running.admit_spectators(spectators);
        place = running.connections().reserve_spectator(serial, now);
        delay = running.spectators()->delay();
    };
    const MatchSummary match = matches.visit(locked->id, reserve).value();
    if (!place) {
        return problem(409, match.status == Match::Status::ended
                                ? "the match has ended"
                                : "every place for a spectator is taken or promised");
    }
    answers.checkpoint_as_owner(locked);
    return reply(201, {{"delay_s", to_seconds(delay)},
                       {"ticket", ticket_for(*place, directions_to(call, match.shard))},
                       {"websocket", !browsers.websockets().empty()},
                       {"webtransport", browsers.webtransport_port() != 0}});
}

std::string TicketRoutes::ticket_for(const SeatGrant& grant, Ticket directions) const {
    directions.secret = secure_random<Key>();
    directions.token = keys.current()->cluster_key().seal({grant, directions.secret});
    return directions.to_text();
}

Ticket TicketRoutes::directions_to(const Call& call, int shard) const {
    std::vector<PublicAddress> locators = status.locators();
    if (!locators.empty()) {
        // Each list begins at another, so that the asking is spread over them all.
        const auto first = secure_random<std::uint32_t>() % locators.size();
        std::ranges::rotate(locators, locators.begin() + static_cast<std::ptrdiff_t>(first));
        locators.resize(std::min(locators.size(), max_locators_in_a_ticket));
    }
    Ticket ticket;
    const auto add_route = [&](const PublicAddress& to, int port_offset, int steering) {
        Address address = to.is_named() ? ticket.add_name(to.name, to.address.port) : to.address;
        address.port = static_cast<std::uint16_t>(address.port + port_offset);
        ticket.routes.push_back({address, static_cast<std::uint8_t>(steering)});
    };
    for (const PublicAddress& own : answers.addresses_for(call.request)) {
        if (ticket.routes.size() + locators.size() < Ticket::max_routes) {
            add_route(own, network.port_offset(shard), shard);
        }
    }
    for (const PublicAddress& locator : locators) {
        add_route(locator, 0, Route::no_shard);
    }
    browsers.add_to(ticket);
    return ticket;
}

}  // namespace tactus::detail
