// One thread's WebTransport sessions: it admits browsers, and takes each packet to its session.
#pragma once

#include <tactus/control/http/tls/live_tls.hpp>
#include <tactus/control/webtransport/session.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {

/// For one thread. It takes packets and the time, and sends through the context's socket.
class QuicEndpoint {
public:
    /// What the context refers to must outlive it.
    QuicEndpoint(const WebTransportSession::Context& context, CertificateSource certificates);

    /// Any bytes are allowed.
    void receive(const QuicPath& path, Bytes packet, Instant now);

    /// Takes what the shards have sent, and lets each session that is due send.
    void flush(Instant now);

    void close_all(Instant now);

    bool is_empty() const { return free_places_.size() == sessions_.size(); }

private:
    void admit(const QuicPath& path, Bytes packet, Instant now);
    void offer_version(const QuicPath& path, Bytes destination, Bytes source);
    void send_retry(const QuicPath& path, const ngtcp2_pkt_hd& initial, Instant now);
    void turn_away(const QuicPath& path, const ngtcp2_pkt_hd& initial, std::uint64_t code);
    void send_prepared(const QuicPath& path, std::ptrdiff_t size);
    void deliver(std::size_t place, const QuicPath& path, Bytes packet, Instant now);

    WebTransportSession::Context context_;
    CertificateSource certificates_;
    Key token_secret_ = secure_random<Key>();
    RateLimiter handshakes_;

    // By place. The times are apart from the sessions, since every `flush` looks at them all.
    std::vector<std::unique_ptr<WebTransportSession>> sessions_;
    std::vector<Instant> due_;
    std::vector<std::size_t> free_places_;
};

}  // namespace tactus::detail
