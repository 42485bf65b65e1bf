#include <tactus/shard/handshakes.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t address_buckets = 8192;
constexpr Duration pending_lifetime = 5s;

/// So that one ticket cannot spend the shard's budget.
constexpr Rate seat_key_exchanges{250ms, 8};

/// Past these a Hello is dropped, and waits for its next repeat.
constexpr std::size_t max_waiting_newcomers = 256;
constexpr std::size_t max_waiting_followers = 1024;

/// About 3 ms of work, so a full match is in after two wakes, however far apart a busy host's are.
constexpr int follower_exchanges_per_wake = 32;

/// Followers come within a few round trips. Any who are later have no gap left to keep short.
constexpr Duration follower_window = 2s;

}  // namespace

Handshakes::Handshakes(std::uint8_t shard, const GatewaySettings& settings, const ClusterKey& key,
                       const MatchTable& matches, MatchServices& services)
    : shard_(shard),
      settings_(settings),
      key_(key),
      matches_(matches),
      services_(services),
      followers_(std::max(follower_exchanges_per_wake, settings.key_exchanges_per_wake),
                 max_waiting_followers),
      newcomers_(settings.key_exchanges_per_wake, max_waiting_newcomers),
      address_limits_(address_buckets) {
    // The cipher libraries allocate when they are first used, which must not be during play.
    Aead().set_key(fastest_cipher(), {});
}

void Handshakes::begin_wake(Instant now) {
    for (HelloQueue* queue : {&followers_, &newcomers_}) {
        queue->exchanges_left = queue->exchanges_per_wake;
        auto waiting = queue->waiting.begin();
        for (; waiting != queue->waiting.end() && queue->exchanges_left > 0; ++waiting) {
            if (const Outcome dropped = accept(*waiting, *queue, now)) {
                services_.counters.drop(*dropped);
            }
        }
        queue->waiting.erase(queue->waiting.begin(), waiting);
    }
}

void Handshakes::expect_followers(Instant now) {
    followers_expected_until_ = now + follower_window;
}

bool Handshakes::is_follower(const SeatGrant& grant) const {
    const std::optional<int> place = matches_.find(grant.match);
    if (!place || is_spectator(grant.seat)) {
        return false;
    }
    Connections& connections = matches_.at(*place)->match.connections();
    return !connections.refusal(grant) &&
           connections.session(grant.seat).state() == Session::State::awaited;
}

void Handshakes::send(const Address& to, FunctionRef<void(ByteWriter&)> write) {
    ByteWriter out(services_.sink.prepare());
    write(out);
    services_.sink.send(to, out.size());
    services_.counters.packets_sent.add();
    services_.counters.bytes_sent.add(out.size());
}

Handshakes::Outcome Handshakes::receive_knock(const Datagram& datagram, Instant now) {
    const std::optional<Knock> knock = Knock::read(datagram.bytes);
    if (!knock) {
        return DropReason::malformed;
    }
    send(datagram.from, [&](ByteWriter& out) {
        CookieReply{knock->nonce, cookies_.make(datagram.from, now)}.write(out);
    });
    return {};
}

bool Handshakes::allow_address(const Address& address, Instant now) {
    const Bytes network = Bytes(address.ip).first(address.is_ipv4() ? 16 : 8);
    const int per_second = settings_.hellos_per_address_per_second;
    RateLimiter& limiter = address_limits_[hash_bytes(network, address_salt_) % address_buckets];
    return limiter.allow(Rate::per_second(per_second, 2 * per_second), now);
}

Handshakes::Outcome Handshakes::receive_hello(const Datagram& datagram, Instant now) {
    const std::optional<Hello> hello = Hello::read(datagram.bytes);
    if (!hello) {
        return DropReason::malformed;
    }
    if (!cookies_.check(hello->cookie, datagram.from, now)) {
        return DropReason::bad_cookie;
    }
    // Many followers may share an address, and all come at once. Only the token tells who is one.
    const bool is_over_limit = !allow_address(datagram.from, now);
    if (is_over_limit && now >= followers_expected_until_) {
        return DropReason::rate_limited;
    }
    const std::optional<Token> token = key_.open(hello->token);
    if (is_over_limit && !(token && is_follower(token->grant))) {
        return DropReason::rate_limited;
    }
    // With no token there is no secret to sign a refusal with, so there is no answer.
    if (!token) {
        return DropReason::bad_ticket;
    }
    const Attempt attempt = Attempt::of(datagram.bytes);
    if (const std::optional<CloseMessage> close_message = refusal(*hello, *token)) {
        if (!is_destination_withheld(token->grant)) {
            send(datagram.from, [&](ByteWriter& out) {
                write_refusal(attempt, *close_message, token->secret, out);
            });
            services_.counters.refusals[static_cast<int>(close_message->reason)].add();
        }
        return DropReason::refused;
    }
    return admit(*hello, *token, attempt, datagram.from, now);
}

std::optional<CloseMessage> Handshakes::refusal(const Hello& hello, const Token& token) const {
    if (hello.version != protocol_version) {
        return CloseMessage{DisconnectReason::wrong_version};
    }
    if (!is_available(hello.cipher)) {
        return CloseMessage{DisconnectReason::cipher_unsupported};
    }
    const std::optional<int> place = matches_.find(token.grant.match);
    if (!place) {
        return forwardings_.answer_for(token.grant.match);
    }
    Match& match = matches_.at(*place)->match;
    if (hello.build_id != match.map().game().build_id) {
        return CloseMessage{DisconnectReason::wrong_build};
    }
    const std::optional<DisconnectReason> reason = match.connections().refusal(token.grant);
    if (reason != DisconnectReason::travelled) {
        return reason ? std::optional(CloseMessage{*reason}) : std::nullopt;
    }
    const TravelDestination& destination = *match.journeys().destination_of(token.grant);
    return CloseMessage{.reason = *reason,
                        .route = {.steering = destination.shard},
                        .token = key_.seal_in_place({destination.grant, token.secret}),
                        .port_per_shard = settings_.port_per_shard};
}

bool Handshakes::is_destination_withheld(const SeatGrant& grant) const {
    const std::optional<int> place = matches_.find(grant.match);
    const TravelDestination* destination =
        place ? matches_.at(*place)->match.journeys().destination_of(grant) : nullptr;
    return destination != nullptr && destination->withheld;
}

Handshakes::Outcome Handshakes::admit(const Hello& hello, const Token& token,
                                      const Attempt& attempt, const Address& from, Instant now) {
    SeatHandshakes& handshakes =
        *matches_.at(*matches_.find(token.grant.match))->handshakes(token.grant.seat);
    if (attempt == handshakes.admitted) {
        return DropReason::replayed;
    }
    for (const PendingConnection& earlier : handshakes.pending) {
        if (earlier.attempt == attempt && now < earlier.expires_at) {
            send(from, [&](ByteWriter& out) { out.bytes(earlier.accept); });
            return {};
        }
    }
    HelloQueue& queue = is_follower(token.grant) ? followers_ : newcomers_;
    if (std::ranges::find(queue.waiting, attempt, &WaitingHello::attempt) != queue.waiting.end()) {
        return {};
    }
    WaitingHello waiting{token.grant, attempt, from, {hello.cipher, token.secret, hello.prologue}};
    if (!waiting.noise.read(hello.noise_message)) {
        return DropReason::forged;
    }
    if (queue.waiting.size() == queue.capacity) {
        return DropReason::handshake_budget;
    }
    if (!handshakes.key_exchanges.allow(seat_key_exchanges, now)) {
        return DropReason::rate_limited;
    }
    if (queue.exchanges_left == 0) {
        queue.waiting.push_back(waiting);
        return {};
    }
    return accept(waiting, queue, now);
}

Handshakes::Outcome Handshakes::accept(WaitingHello& waiting, HelloQueue& queue, Instant now) {
    // The match may have gone while the Hello waited. Its next Hello will hear where.
    const std::optional<int> index = matches_.find(waiting.grant.match);
    if (!index || matches_.at(*index)->match.connections().refusal(waiting.grant)) {
        return DropReason::refused;
    }
    const HostedSeat target{matches_.at(*index), waiting.grant.seat};
    --queue.exchanges_left;
    PendingConnection fresh{
        now + pending_lifetime, waiting.attempt, waiting.grant,
        connection_id_at(shard_, *index, target.seat, secure_random<std::uint64_t>()),
        waiting.from};
    const Welcome welcome = target.hosted->match.connections().welcome(target.seat, fresh.id);
    if (ByteWriter out(fresh.accept); !write_accept(waiting.attempt, welcome, waiting.noise, out)) {
        return DropReason::malformed;
    }
    fresh.keys = waiting.noise.split();
    fresh.streams = welcome.streams;
    *std::ranges::min_element(target.handshakes()->pending, {}, &PendingConnection::expires_at) =
        fresh;
    send(waiting.from, [&](ByteWriter& out) { out.bytes(fresh.accept); });
    return {};
}

Handshakes::Outcome Handshakes::complete(const HostedSeat& target, ConnectionId id,
                                         const Datagram& datagram, Instant now) {
    SeatHandshakes& handshakes = *target.handshakes();
    Match& match = target.hosted->match;
    const auto* pending =
        std::ranges::find_if(handshakes.pending, [&](const PendingConnection& accepted) {
            return accepted.id == id && now < accepted.expires_at;
        });
    if (pending == handshakes.pending.end() || match.connections().refusal(pending->grant) ||
        match.status() == Match::Status::handed_over) {
        return DropReason::unknown_connection;
    }
    Connection connection;
    connection.start(Side::server, pending->keys, id, now, match.plan().uptime.packet_number());
    connection.set_handshake_round_trip(now - (pending->expires_at - pending_lifetime));
    const auto opened = connection.open(datagram.bytes);
    if (const auto* reason = std::get_if<DropReason>(&opened)) {
        return *reason;
    }
    Frames frames;
    if (!frames.read(Side::client, std::get<OpenedPacket>(opened).frames) || frames.body) {
        return DropReason::malformed;
    }
    // If the streams have ended since the Welcome, the client must shake hands again.
    const ConnectionId streams = match.connections().session(target.seat).streams();
    if (frames.resume && (streams == ConnectionId{} || streams != pending->streams)) {
        return DropReason::unknown_connection;
    }
    const Address proven = pending->proven;
    // Any other handshake was abandoned for this one. A late packet of it must not take the seat.
    handshakes.admitted = pending->attempt;
    handshakes.pending = {};
    match.connections().connect(target.seat, connection, proven, now, frames.resume);
    return match.connections().receive(target.seat, std::get<OpenedPacket>(opened), datagram.from,
                                       now);
}

}  // namespace tactus::detail
