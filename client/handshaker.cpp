#include <tactus/client/handshaker.hpp>

namespace tactus {
namespace {

constexpr Duration resend_interval = 100ms;

/// A late answer from an earlier route still counts, so this can be shorter than a round trip.
constexpr Duration knock_patience = 500ms;
constexpr Duration hello_patience = 3s;

}  // namespace

Handshaker::Handshaker(const Ticket& ticket, std::uint64_t build_id, Cipher cipher, Instant now)
    : ticket_(ticket),
      build_id_(build_id),
      cipher_(cipher),
      move_on_at_(now + knock_patience),
      resend_at_(now) {}

void Handshaker::update(DatagramSink& sink, Instant now) {
    if (now < resend_at_) {
        return;
    }
    resend_at_ = now + resend_interval;
    if (now >= move_on_at_) {
        greeting_.reset();
        route_ = (route_ + 1) % ticket_.routes.size();
        move_on_at_ = now + knock_patience;
    }
    const Route& route = ticket_.routes[route_];
    if (greeting_) {
        std::ranges::copy(greeting_->packet, sink.prepare().begin());
        sink.send(route.address, greeting_->packet.size());
    }
    // Knocking goes on beside the Hello: if our address changes, the cookie does too.
    ByteWriter knock(sink.prepare());
    Knock{route.steering, first_nonce_ + route_}.write(knock);
    sink.send(route.address, knock.size());
}

bool Handshaker::receive(MutableBytes packet, Instant now) {
    if (const std::optional<CookieReply> reply = CookieReply::read(packet)) {
        return receive_cookie(*reply, now);
    }
    if (!greeting_ || accepted_) {
        return false;
    }
    if (const auto welcome = read_accept(packet, greeting_->attempt, greeting_->noise)) {
        accepted_ = {*welcome, greeting_->noise.split(), ticket_.routes[greeting_->route]};
        return true;
    }
    refused_ = read_refusal(packet, greeting_->attempt, ticket_.secret);
    return refused_.has_value();
}

bool Handshaker::receive_cookie(const CookieReply& reply, Instant now) {
    const std::uint64_t route = reply.nonce - first_nonce_;
    if (route >= ticket_.routes.size()) {
        return false;
    }
    if (greeting_ && (greeting_->route != route || greeting_->cookie == reply.cookie)) {
        return true;
    }
    std::vector<std::uint8_t> packet(max_datagram_bytes);
    ByteWriter out(packet);
    const Hello hello{.steering = ticket_.routes[route].steering,
                      .cookie = reply.cookie,
                      .cipher = cipher_,
                      .build_id = build_id_,
                      .token = ticket_.token};
    const NoiseHandshake noise = hello.write(ticket_.secret, out);
    packet.resize(out.size());
    const Attempt attempt = Attempt::of(packet);
    greeting_.emplace(Greeting{route, reply.cookie, std::move(packet), attempt, noise});
    route_ = route;
    resend_at_ = now;
    move_on_at_ = now + hello_patience;
    return true;
}

}  // namespace tactus
