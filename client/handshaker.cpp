#include <algorithm>

#include <tactus/client/handshaker.hpp>

namespace tactus::detail {
namespace {

constexpr Duration resend_interval = 100ms;
/// How much later each route is tried than the one before it.
constexpr Duration head_start = 250ms;
/// The wait after an answer that settles nothing. A coordinator may know better by then.
constexpr Duration ask_again_after = 500ms;
/// The server forgets a Hello that it accepted, so one this old is made afresh.
constexpr Duration hello_patience = 3s;

/// Not "now": a caller that is catching up gives its updates earlier times than its packets.
constexpr Instant at_next_update = Instant::min();

}  // namespace

Route destination_of(const CloseMessage& moved, const Route& from) {
    return moved.route.address == Address{} ? Route{from.address, moved.route.steering}
                                            : moved.route;
}

Handshaker::Handshaker(const Ticket& ticket, std::uint64_t build_id, Cipher cipher, Instant now,
                       const KnownLocation& known)
    : ticket_(ticket), build_id_(build_id), cipher_(cipher), known_(known) {
    for (const Route& route : ticket.routes) {
        if (route != known.quiet) {
            const Instant later = now + head_start * std::ssize(attempts_);
            attempts_.push_back({route, attempts_.empty() ? at_next_update : later});
        }
    }
}

void Handshaker::update(DatagramSink& sink, Instant now) {
    for (std::size_t index = 0; index < attempts_.size(); ++index) {
        RouteAttempt& route_attempt = attempts_[index];
        if (now < route_attempt.send_at) {
            continue;
        }
        route_attempt.has_begun = true;
        route_attempt.send_at = now + resend_interval;
        if (now - route_attempt.hello_sent_at > hello_patience) {
            route_attempt.sent_hello.reset();
        }
        if (route_attempt.sent_hello) {
            std::ranges::copy(route_attempt.sent_hello->packet, sink.prepare().begin());
            sink.send(route_attempt.route.address, route_attempt.sent_hello->packet.size());
        }
        // Knocking goes on beside the Hello: if our address changes, the cookie does too.
        if (!route_attempt.sent_hello || now - route_attempt.hello_sent_at >= resend_interval) {
            ByteWriter knock(sink.prepare());
            Knock{route_attempt.route.steering, first_nonce_ + index}.write(knock);
            sink.send(route_attempt.route.address, knock.size());
        }
    }
}

bool Handshaker::receive(MutableBytes packet, Instant now) {
    if (const std::optional<CookieReply> reply = CookieReply::read(packet)) {
        return receive_cookie(*reply, now);
    }
    for (std::size_t index = 0; index < attempts_.size() && !accepted_; ++index) {
        if (attempts_[index].sent_hello && receive_answer(index, packet, now)) {
            return true;
        }
    }
    return false;
}

bool Handshaker::receive_answer(std::size_t index, MutableBytes packet, Instant now) {
    RouteAttempt& route_attempt = attempts_[index];
    SentHello& sent_hello = *route_attempt.sent_hello;
    if (const auto welcome = read_accept(packet, sent_hello.attempt, sent_hello.noise)) {
        if (welcome->epoch >= known_.epoch) {
            accepted_ = {*welcome, sent_hello.noise.split(), route_attempt.route,
                         now - route_attempt.hello_sent_at};
        }
        route_attempt.sent_hello.reset();
        route_attempt.send_at = now + ask_again_after;
        return true;
    }
    const std::optional<CloseMessage> refusal =
        read_refusal(packet, sent_hello.attempt, ticket_.secret);
    if (!refusal) {
        return false;
    }
    route_attempt.send_at = now + ask_again_after;
    route_attempt.lacks_the_match = refusal->reason == DisconnectReason::unknown_match;
    if (refusal->reason == DisconnectReason::moved) {
        follow(destination_of(*refusal, route_attempt.route), refusal->epoch);
    } else if (!route_attempt.lacks_the_match ||
               (!known_.quiet && std::ranges::all_of(attempts_, &RouteAttempt::lacks_the_match))) {
        refused_ = refusal;
    }
    return true;
}

void Handshaker::follow(const Route& to, std::uint32_t epoch) {
    const bool is_on_ticket = std::ranges::any_of(
        ticket_.routes, [&](const Route& route) { return route.address == to.address; });
    if (epoch < known_.epoch || (epoch == known_.epoch && to == known_.quiet) ||
        !(known_.follows_redirects || is_on_ticket)) {
        return;
    }
    known_.epoch = epoch;
    const auto listed = std::ranges::find(attempts_, to, &RouteAttempt::route);
    if (listed == attempts_.end() && attempts_.size() < 2 * Ticket::max_routes) {
        attempts_.push_back({to, at_next_update});
    } else if (listed != attempts_.end() && !listed->has_begun) {
        listed->send_at = at_next_update;
    }
}

bool Handshaker::receive_cookie(const CookieReply& reply, Instant now) {
    const std::uint64_t index = reply.nonce - first_nonce_;
    if (index >= attempts_.size()) {
        return false;
    }
    RouteAttempt& route_attempt = attempts_[index];
    if (route_attempt.sent_hello && route_attempt.sent_hello->cookie == reply.cookie) {
        return true;
    }
    std::vector<std::uint8_t> packet(max_datagram_bytes);
    ByteWriter out(packet);
    const Hello hello{.steering = route_attempt.route.steering,
                      .cookie = reply.cookie,
                      .cipher = cipher_,
                      .build_id = build_id_,
                      .token = ticket_.token};
    const NoiseHandshake noise = hello.write(ticket_.secret, out);
    packet.resize(out.size());
    const Attempt attempt = Attempt::of(packet);
    route_attempt.sent_hello.emplace(SentHello{reply.cookie, std::move(packet), attempt, noise});
    route_attempt.hello_sent_at = now;
    route_attempt.send_at = at_next_update;
    return true;
}

}  // namespace tactus::detail
