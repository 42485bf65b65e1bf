#include <tactus/shard/gateway.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t address_buckets = 8192;
constexpr Duration pending_lifetime = 5s;

/// So that one ticket cannot spend the shard's budget.
constexpr Rate seat_key_exchanges{250ms, 8};

/// All the players of a few matches that have just moved here. Past it a Hello is dropped, and
/// waits for its next repeat.
constexpr std::size_t max_waiting_callers = 256;

}  // namespace

Gateway::Gateway(std::uint8_t shard, const GatewaySettings& settings, const ClusterKey& key,
                 MatchTable& matches, MatchServices& services)
    : shard_(shard),
      settings_(settings),
      key_(key),
      matches_(matches),
      services_(services),
      address_limits_(address_buckets) {
    // The cipher libraries allocate when they are first used, which must not be during play.
    Aead().set_key(fastest_cipher(), {});
    waiting_.reserve(max_waiting_callers);
}

void Gateway::begin_wake(Instant now) {
    key_exchanges_left_ = settings_.key_exchanges_per_wake;
    auto caller = waiting_.begin();
    for (; caller != waiting_.end() && key_exchanges_left_ > 0; ++caller) {
        if (const Outcome dropped = accept(*caller, now)) {
            services_.counters.drop(*dropped);
        }
    }
    waiting_.erase(waiting_.begin(), caller);
}

void Gateway::receive(const Datagram& datagram, Instant now) {
    if (const Outcome dropped = dispatch(datagram, now)) {
        services_.counters.drop(*dropped);
    }
}

Gateway::Outcome Gateway::dispatch(const Datagram& datagram, Instant now) {
    if (is_type(datagram.bytes, PacketType::client_data)) [[likely]] {
        return receive_data(datagram, now);
    }
    if (is_type(datagram.bytes, PacketType::hello)) {
        return receive_hello(datagram, now);
    }
    return receive_knock(datagram, now);
}

void Gateway::send(const Address& to, FunctionRef<void(ByteWriter&)> write) {
    ByteWriter out(services_.sink.prepare());
    write(out);
    services_.sink.send(to, out.size());
    services_.counters.packets_sent.add();
    services_.counters.bytes_sent.add(out.size());
}

Gateway::Outcome Gateway::receive_knock(const Datagram& datagram, Instant now) {
    const std::optional<Knock> knock = Knock::read(datagram.bytes);
    if (!knock) {
        return DropReason::malformed;
    }
    send(datagram.from, [&](ByteWriter& out) {
        CookieReply{knock->nonce, cookies_.make(datagram.from, now)}.write(out);
    });
    return {};
}

bool Gateway::allow_address(const Address& address, Instant now) {
    const Bytes network = Bytes(address.ip).first(address.is_ipv4() ? 16 : 8);
    const int per_second = settings_.hellos_per_address_per_second;
    RateLimiter& limiter = address_limits_[hash_bytes(network, address_salt_) % address_buckets];
    return limiter.allow(Rate::per_second(per_second, 2 * per_second), now);
}

Gateway::Outcome Gateway::receive_hello(const Datagram& datagram, Instant now) {
    const std::optional<Hello> hello = Hello::read(datagram.bytes);
    if (!hello) {
        return DropReason::malformed;
    }
    if (!cookies_.check(hello->cookie, datagram.from, now)) {
        return DropReason::bad_cookie;
    }
    if (!allow_address(datagram.from, now)) {
        return DropReason::rate_limited;
    }
    // With no token there is no secret to sign a refusal with, so there is no answer.
    const std::optional<Token> token = key_.open(hello->token);
    if (!token) {
        return DropReason::bad_ticket;
    }
    const Attempt attempt = Attempt::of(datagram.bytes);
    if (const std::optional<CloseMessage> close_message = refusal(*hello, *token)) {
        if (!is_kept_waiting(token->grant)) {
            send(datagram.from, [&](ByteWriter& out) {
                write_refusal(attempt, *close_message, token->secret, out);
            });
            services_.counters.refusals[static_cast<int>(close_message->reason)].add();
        }
        return DropReason::refused;
    }
    return admit(*hello, *token, attempt, datagram.from, now);
}

std::optional<CloseMessage> Gateway::refusal(const Hello& hello, const Token& token) const {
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
    const Match& match = matches_.at(*place)->match;
    if (hello.build_id != match.map().game().build_id) {
        return CloseMessage{DisconnectReason::wrong_build};
    }
    const std::optional<DisconnectReason> reason = match.refusal(token.grant);
    if (reason != DisconnectReason::travelled) {
        return reason ? std::optional(CloseMessage{*reason}) : std::nullopt;
    }
    const TravelDestination& destination = match.roster()[token.grant.seat].destination;
    return CloseMessage{.reason = *reason,
                        .route = {.steering = destination.shard},
                        .token = key_.seal_in_place({destination.grant, token.secret}),
                        .port_per_shard = settings_.port_per_shard};
}

bool Gateway::is_kept_waiting(const SeatGrant& grant) const {
    const std::optional<int> place = matches_.find(grant.match);
    const Match* match = place ? &matches_.at(*place)->match : nullptr;
    return match != nullptr && match->refusal(grant) == DisconnectReason::travelled &&
           match->roster()[grant.seat].destination.withheld;
}

Gateway::Outcome Gateway::admit(const Hello& hello, const Token& token, const Attempt& attempt,
                                const Address& from, Instant now) {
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
    if (std::ranges::find(waiting_, attempt, &Caller::attempt) != waiting_.end()) {
        return {};
    }
    Caller caller{token.grant, attempt, from, {hello.cipher, token.secret, hello.prologue}};
    if (!caller.noise.read(hello.noise_message)) {
        return DropReason::forged;
    }
    if (waiting_.size() == max_waiting_callers) {
        return DropReason::handshake_budget;
    }
    if (!handshakes.key_exchanges.allow(seat_key_exchanges, now)) {
        return DropReason::rate_limited;
    }
    if (key_exchanges_left_ == 0) {
        waiting_.push_back(caller);
        return {};
    }
    return accept(caller, now);
}

Gateway::Outcome Gateway::accept(Caller& caller, Instant now) {
    // The match may have gone while the caller waited. Its next Hello will hear where.
    const std::optional<int> index = matches_.find(caller.grant.match);
    if (!index || matches_.at(*index)->match.refusal(caller.grant)) {
        return DropReason::refused;
    }
    const Place place{matches_.at(*index), *index, caller.grant.seat};
    --key_exchanges_left_;
    PendingConnection fresh{
        now + pending_lifetime, caller.attempt, caller.grant,
        connection_id_at(shard_, place.index, place.seat, secure_random<std::uint64_t>()),
        caller.from};
    const Welcome welcome = place.hosted->match.welcome(place.seat, fresh.id);
    if (ByteWriter out(fresh.accept); !write_accept(caller.attempt, welcome, caller.noise, out)) {
        return DropReason::malformed;
    }
    fresh.keys = caller.noise.split();
    fresh.streams = welcome.streams;
    *std::ranges::min_element(place.handshakes().pending, {}, &PendingConnection::expires_at) =
        fresh;
    send(caller.from, [&](ByteWriter& out) { out.bytes(fresh.accept); });
    return {};
}

Gateway::Place Gateway::place_of(ConnectionId id) const {
    const auto index = static_cast<int>(id.value >> 8 & 0xffff);
    return {matches_.at(index), index, seat_at(id.value >> 24 & 0xffff)};
}

void Gateway::anticipate(std::span<const Datagram> batch) const {
    // With no branch on what is loaded, the misses of many packets overlap.
    for (const Datagram& datagram : batch) {
        const Place place = place_of(Connection::id_in(datagram.bytes).value_or(ConnectionId{}));
        if (place.hosted != nullptr) {
            place.hosted->inbox.prefetch_sender(place.seat);
        }
    }
}

void Gateway::deliver(HostedMatch& hosted) {
    Match& match = hosted.match;
    TickInbox::Packet* const end = hosted.inbox.end();
    // A pipeline: a player's state is asked for, then what that state points to, then it is used.
    // Players send in turn, so after one packet for each seat all are in the cache.
    int cold_players = match.players_connected();
    TickInbox::Packet* far = hosted.inbox.begin();
    TickInbox::Packet* near = far;
    const auto look_far = [&] {
        if (far != end && cold_players-- > 0) {
            match.prefetch_player(far->seat);
            far = far->next();
        }
    };
    const auto look_near = [&] {
        if (near != end) {
            match.prefetch_next_input(near->seat);
            near = near->next();
        }
    };
    for (int count = 0; count < 3; ++count) {
        look_far();
        look_far();
        look_near();
    }
    for (TickInbox::Packet* packet = hosted.inbox.begin(); packet != end; packet = packet->next()) {
        look_far();
        look_near();
        prefetch(packet + 8 * cache_line_bytes / sizeof(TickInbox::Packet), 2 * cache_line_bytes);
        Session& session = match.session(packet->seat);
        const ConnectionId id = *Connection::id_in(packet->bytes());
        const Outcome dropped = session.answers_to(id)
                                    ? open(match, packet->seat, session, id,
                                           {session.address(), packet->bytes()}, packet->arrived_at)
                                    : DropReason::unknown_connection;
        if (dropped) {
            services_.counters.drop(*dropped);
        }
    }
    hosted.inbox.clear();
}

Gateway::Outcome Gateway::receive_data(const Datagram& datagram, Instant now) {
    const std::optional<ConnectionId> id = Connection::id_in(datagram.bytes);
    if (!id) {
        return DropReason::malformed;
    }
    const Place place = place_of(*id);
    if (place.hosted != nullptr && place.hosted->inbox.hold(place.seat, *id, datagram, now))
        [[likely]] {
        return {};
    }
    if (place.hosted == nullptr || place.hosted->handshakes(place.seat) == nullptr) {
        return DropReason::unknown_connection;
    }
    Session& session = place.hosted->match.any_session(place.seat);
    const bool is_known = session.answers_to(*id);
    if (!is_known &&
        std::ranges::count(place.handshakes().pending, *id, &PendingConnection::id) == 0) {
        return DropReason::unknown_connection;
    }
    // Those that came earlier go first. A spectator's never wait.
    if (!is_spectator(place.seat)) {
        deliver(*place.hosted);
    }
    const Outcome dropped = session.answers_to(*id)
                                ? open(place.hosted->match, place.seat, session, *id, datagram, now)
                                : receive_first_data(place, *id, datagram, now);
    place.hosted->inbox.expect(place.seat, session.connection().id(), session.address());
    return dropped;
}

Gateway::Outcome Gateway::open(Match& match, Seat seat, Session& session, ConnectionId id,
                               const Datagram& datagram, Instant now) {
    const auto opened = session.connection().open(datagram.bytes);
    if (const auto* reason = std::get_if<DropReason>(&opened)) {
        return *reason;
    }
    if (!session.allow_packet(match.packet_rate(), now)) {
        return DropReason::rate_limited;
    }
    session.confirm_id(id);
    return match.receive(seat, std::get<OpenedPacket>(opened), datagram.from, now);
}

Gateway::Outcome Gateway::receive_first_data(const Place& place, ConnectionId id,
                                             const Datagram& datagram, Instant now) {
    SeatHandshakes& handshakes = place.handshakes();
    Match& match = place.hosted->match;
    const auto* pending =
        std::ranges::find_if(handshakes.pending, [&](const PendingConnection& accepted) {
            return accepted.id == id && now < accepted.expires_at;
        });
    if (pending == handshakes.pending.end() || match.refusal(pending->grant) ||
        match.status() == Match::Status::handed_over) {
        return DropReason::unknown_connection;
    }
    Connection connection;
    connection.start(Side::server, pending->keys, id, now, match.plan().uptime.packet_number());
    const auto opened = connection.open(datagram.bytes);
    if (const auto* reason = std::get_if<DropReason>(&opened)) {
        return *reason;
    }
    Frames frames;
    if (!frames.read(Side::client, std::get<OpenedPacket>(opened).frames) || frames.body) {
        return DropReason::malformed;
    }
    // If the streams have ended since the Welcome, the client must shake hands again.
    const ConnectionId streams = match.any_session(place.seat).streams();
    if (frames.resume && (streams == ConnectionId{} || streams != pending->streams)) {
        return DropReason::unknown_connection;
    }
    const Address proven = pending->proven;
    // Any other handshake was abandoned for this one. A late packet of it must not take the seat.
    handshakes.admitted = pending->attempt;
    handshakes.pending = {};
    match.connect(place.seat, connection, proven, now, frames.resume);
    return match.receive(place.seat, std::get<OpenedPacket>(opened), datagram.from, now);
}

}  // namespace tactus::detail
