#include <ngtcp2/ngtcp2_crypto.h>

#include <tactus/control/webtransport/quic_endpoint.hpp>
#include <tactus/net/io/socket_address.hpp>

namespace tactus::detail {
namespace {

/// A handshake takes the thread under a millisecond, so these leave most of its time to those who
/// are playing. A browser that is passed over repeats its packet.
constexpr Rate quic_handshake_rate = Rate::per_second(400, 40);

constexpr Duration retry_token_lifetime = 10s;

/// With a margin for the thread's own lateness.
constexpr Duration quic_ack_wait = longest_quic_ack_delay - 5ms;

/// A client's first packet is padded to this, so no answer to one amplifies a forgery.
constexpr std::size_t shortest_quic_initial = 1200;

}  // namespace

QuicEndpoint::QuicEndpoint(const WebTransportSession::Context& context,
                           CertificateSource certificates)
    : context_(context), certificates_(std::move(certificates)) {}

void QuicEndpoint::receive(const QuicPath& path, Bytes packet, Instant now) {
    if (packet.empty()) {
        return;
    }
    ngtcp2_version_cid header{};
    const int result =
        ngtcp2_pkt_decode_version_cid(&header, packet.data(), packet.size(), sizeof(QuicId));
    if (result == 0 && header.dcidlen == sizeof(QuicId)) {
        const auto known = context_.ids.places.find(load<QuicId>(header.dcid));
        if (known != context_.ids.places.end()) {
            deliver(known->second, path, packet, now);
            return;
        }
    }
    if (packet.size() < shortest_quic_initial) {
        return;
    }
    if (result == 0 && header.version == NGTCP2_PROTO_VER_V1) {
        admit(path, packet, now);
    } else if (result == NGTCP2_ERR_VERSION_NEGOTIATION || (result == 0 && header.version != 0)) {
        offer_version(path, {header.scid, header.scidlen}, {header.dcid, header.dcidlen});
    }
}

void QuicEndpoint::deliver(std::size_t place, const QuicPath& path, Bytes packet, Instant now) {
    WebTransportSession& session = *sessions_[place];
    session.receive(path, packet, now);
    due_[place] = std::min(due_[place], session.has_urgent_work() ? now : now + quic_ack_wait);
}

void QuicEndpoint::admit(const QuicPath& path, Bytes packet, Instant now) {
    ngtcp2_pkt_hd initial{};
    if (ngtcp2_accept(&initial, packet.data(), packet.size()) != 0) {
        return;
    }
    // Nothing is kept or worked out for a browser until it has shown that it is at its address.
    if (initial.token.len == 0 || initial.token.base[0] != NGTCP2_CRYPTO_TOKEN_MAGIC_RETRY) {
        send_retry(path, initial, now);
        return;
    }
    ngtcp2_cid original{};
    const SocketAddress remote(path.remote);
    if (initial.dcid.datalen != sizeof(QuicId) ||
        ngtcp2_crypto_verify_retry_token(
            &original, initial.token.base, initial.token.len, token_secret_.data(),
            token_secret_.size(), initial.version, remote.data(), remote.size(), &initial.dcid,
            retry_token_lifetime.count(), quic_time(now)) != 0) {
        turn_away(path, initial, NGTCP2_INVALID_TOKEN);
        return;
    }
    if (free_places_.empty() && sessions_.size() == context_.group.queues.capacity()) {
        turn_away(path, initial, NGTCP2_CONNECTION_REFUSED);
        return;
    }
    if (!handshakes_.allow(quic_handshake_rate, now)) {
        return;
    }
    if (free_places_.empty()) {
        due_.resize(sessions_.size() + 1, Instant::max());
        sessions_.emplace_back();
        free_places_.push_back(sessions_.size() - 1);
    }
    const std::size_t place = free_places_.back();
    sessions_[place] = std::make_unique<WebTransportSession>(context_, place, path, initial,
                                                             original, certificates_(), now);
    free_places_.pop_back();
    deliver(place, path, packet, now);
}

void QuicEndpoint::offer_version(const QuicPath& path, Bytes destination, Bytes source) {
    const std::uint32_t version = NGTCP2_PROTO_VER_V1;
    const MutableBytes room = context_.socket.prepare();
    send_prepared(path,
                  ngtcp2_pkt_write_version_negotiation(
                      room.data(), room.size(), secure_random<std::uint8_t>(), destination.data(),
                      destination.size(), source.data(), source.size(), &version, 1));
}

void QuicEndpoint::send_retry(const QuicPath& path, const ngtcp2_pkt_hd& initial, Instant now) {
    ngtcp2_cid next{.datalen = sizeof(QuicId)};
    store(next.data, context_.ids.unused());
    const SocketAddress remote(path.remote);
    std::array<std::uint8_t, NGTCP2_CRYPTO_MAX_RETRY_TOKENLEN> token{};
    const ngtcp2_ssize token_size = ngtcp2_crypto_generate_retry_token(
        token.data(), token_secret_.data(), token_secret_.size(), initial.version, remote.data(),
        remote.size(), &next, &initial.dcid, quic_time(now));
    if (token_size > 0) {
        const MutableBytes room = context_.socket.prepare();
        send_prepared(path, ngtcp2_crypto_write_retry(room.data(), room.size(), initial.version,
                                                      &initial.scid, &next, &initial.dcid,
                                                      token.data(), token_size));
    }
}

void QuicEndpoint::turn_away(const QuicPath& path, const ngtcp2_pkt_hd& initial,
                             std::uint64_t code) {
    context_.group.refused.add();
    const MutableBytes room = context_.socket.prepare();
    send_prepared(
        path, ngtcp2_crypto_write_connection_close(room.data(), room.size(), initial.version,
                                                   &initial.scid, &initial.dcid, code, nullptr, 0));
}

void QuicEndpoint::send_prepared(const QuicPath& path, std::ptrdiff_t size) {
    if (size > 0) {
        context_.socket.send(path, size);
    }
}

void QuicEndpoint::flush(Instant now) {
    context_.group.queues.each_from_shards([&](std::size_t place, const Datagram& datagram) {
        if (place < sessions_.size() && sessions_[place]) {
            sessions_[place]->take_from_shard(datagram, now);
            due_[place] = now;
        }
    });
    for (std::size_t place = 0; place < due_.size(); ++place) {
        if (due_[place] > now) {
            continue;
        }
        due_[place] = sessions_[place]->flush(now);
        if (sessions_[place]->is_closed()) {
            sessions_[place].reset();
            due_[place] = Instant::max();
            free_places_.push_back(place);
        }
    }
    context_.group.connections.set(sessions_.size() - free_places_.size());
    context_.socket.flush();
}

void QuicEndpoint::close_all(Instant now) {
    for (const std::unique_ptr<WebTransportSession>& session : sessions_) {
        if (session) {
            session->close(Http3Error::none, now);
        }
    }
    context_.socket.flush();
}

}  // namespace tactus::detail
