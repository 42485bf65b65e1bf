#include <algorithm>

#include <tactus/client/handshaker.hpp>

namespace tactus::detail {
namespace {

constexpr Duration resend_interval = 100ms;
/// How much later each route is tried than the one before it.
constexpr Duration head_start = 250ms;
/// After an answer that settles nothing. A coordinator may know better by then.
constexpr Duration ask_again_after = 500ms;
/// The server forgets a Hello that it accepted, so one this old is made afresh.
constexpr Duration hello_patience = 3s;

}  // namespace

Route destination_of(const Farewell& moved, const Route& from) {
    return moved.route.address == Address{} ? Route{from.address, moved.route.steering}
                                            : moved.route;
}

Handshaker::Handshaker(const Ticket& ticket, std::uint64_t build_id, Cipher cipher, Instant now,
                       const Whereabouts& known)
    : ticket_(ticket), build_id_(build_id), cipher_(cipher), known_(known) {
    for (const Route& route : ticket.routes) {
        if (route != known.quiet) {
            approaches_.push_back({route, now + head_start * std::ssize(approaches_)});
        }
    }
}

void Handshaker::update(DatagramSink& sink, Instant now) {
    for (std::size_t index = 0; index < approaches_.size(); ++index) {
        Approach& approach = approaches_[index];
        if (now < approach.send_at) {
            continue;
        }
        approach.has_begun = true;
        approach.send_at = now + resend_interval;
        if (now - approach.greeted_at > hello_patience) {
            approach.greeting.reset();
        }
        if (approach.greeting) {
            std::ranges::copy(approach.greeting->packet, sink.prepare().begin());
            sink.send(approach.route.address, approach.greeting->packet.size());
        }
        // Knocking goes on beside the Hello: if our address changes, the cookie does too.
        if (!approach.greeting || now - approach.greeted_at >= resend_interval) {
            ByteWriter knock(sink.prepare());
            Knock{approach.route.steering, first_nonce_ + index}.write(knock);
            sink.send(approach.route.address, knock.size());
        }
    }
}

bool Handshaker::receive(MutableBytes packet, Instant now) {
    if (const std::optional<CookieReply> reply = CookieReply::read(packet)) {
        return receive_cookie(*reply, now);
    }
    for (std::size_t index = 0; index < approaches_.size() && !accepted_; ++index) {
        if (approaches_[index].greeting && receive_answer(index, packet, now)) {
            return true;
        }
    }
    return false;
}

bool Handshaker::receive_answer(std::size_t index, MutableBytes packet, Instant now) {
    Approach& approach = approaches_[index];
    Greeting& greeting = *approach.greeting;
    if (const auto welcome = read_accept(packet, greeting.attempt, greeting.noise)) {
        if (welcome->epoch >= known_.epoch) {
            accepted_ = {*welcome, greeting.noise.split(), approach.route};
        }
        approach.greeting.reset();
        approach.send_at = now + ask_again_after;
        return true;
    }
    const std::optional<Farewell> refusal = read_refusal(packet, greeting.attempt, ticket_.secret);
    if (!refusal) {
        return false;
    }
    approach.send_at = now + ask_again_after;
    approach.lacks_the_match = refusal->reason == DisconnectReason::unknown_match;
    if (refusal->reason == DisconnectReason::moved) {
        follow(destination_of(*refusal, approach.route), refusal->epoch, now);
    } else if (!approach.lacks_the_match ||
               (!known_.quiet && std::ranges::all_of(approaches_, &Approach::lacks_the_match))) {
        refused_ = refusal;
    }
    return true;
}

void Handshaker::follow(const Route& to, std::uint32_t epoch, Instant now) {
    const bool is_on_ticket = std::ranges::any_of(
        ticket_.routes, [&](const Route& route) { return route.address == to.address; });
    if (epoch < known_.epoch || (epoch == known_.epoch && to == known_.quiet) ||
        !(known_.follows_redirects || is_on_ticket)) {
        return;
    }
    known_.epoch = epoch;
    const auto listed = std::ranges::find(approaches_, to, &Approach::route);
    if (listed == approaches_.end() && approaches_.size() < 2 * Ticket::max_routes) {
        approaches_.push_back({to, now});
    } else if (listed != approaches_.end() && !listed->has_begun) {
        listed->send_at = now;
    }
}

bool Handshaker::receive_cookie(const CookieReply& reply, Instant now) {
    const std::uint64_t index = reply.nonce - first_nonce_;
    if (index >= approaches_.size()) {
        return false;
    }
    Approach& approach = approaches_[index];
    if (approach.greeting && approach.greeting->cookie == reply.cookie) {
        return true;
    }
    std::vector<std::uint8_t> packet(max_datagram_bytes);
    ByteWriter out(packet);
    const Hello hello{.steering = approach.route.steering,
                      .cookie = reply.cookie,
                      .cipher = cipher_,
                      .build_id = build_id_,
                      .token = ticket_.token};
    const NoiseHandshake noise = hello.write(ticket_.secret, out);
    packet.resize(out.size());
    const Attempt attempt = Attempt::of(packet);
    approach.greeting.emplace(Greeting{reply.cookie, std::move(packet), attempt, noise});
    approach.greeted_at = approach.send_at = now;
    return true;
}

}  // namespace tactus::detail
