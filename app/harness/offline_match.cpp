#include <tactus/app/harness/offline_match.hpp>

namespace tactus::detail {
namespace {

/// How a match ticks and what it sends do not change the result of a step. With the default ticks
/// and deltas, a tick can be made to run exactly one step, and a session needs no abilities.
MatchPlan with_plain_pacing(MatchPlan plan) {
    MatchSettings& settings = plan.hosted.settings;
    settings.tick = {};
    settings.sync = {};
    settings.connection.has_lean_inputs = false;
    return plan;
}

}  // namespace

OfflineMatch::OfflineMatch(MatchPlan plan, NoticeSink& notices)
    : services_{*this, writer_, counters_, notices}, match_(with_plain_pacing(std::move(plan))) {
    connection_.start(Side::server, {}, {1}, {});
}

void OfflineMatch::step() {
    match_.simulate(match_.scheduler().clock().instant_of(match_.world().step() + 1));
}

void OfflineMatch::connect(Seat seat) {
    match_.connections().connect(seat, connection_, {}, now(), false);
    match_.seats().start_playing(seat, now());
}

void OfflineMatch::time_out(Seat seat) {
    for (int index = 0; index < match_.map().seats(); ++index) {
        acknowledge(seat_at(index));
    }
    const Duration timeout = match_.plan().hosted.settings.connection.timeout;
    match_.seats().session(seat).age(timeout, timeout);
    match_.seats().serve(now(), [](std::size_t) {}, [](Seat, Session&) {});
}

void OfflineMatch::acknowledge(Seat seat) {
    if (Session& session = match_.seats().session(seat); session.is_open()) {
        session.open(connection_, {}, {}, false);
        session.start_playing();
    }
}

}  // namespace tactus::detail
