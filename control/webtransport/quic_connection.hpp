// One QUIC connection, by ngtcp2 and GnuTLS. It owns no socket or thread: it takes packets and the
// time, and gives packets and a deadline.
#pragma once

#include <list>

#include <tactus/control/http/tls/certificate.hpp>
#include <tactus/control/webtransport/quic_socket.hpp>
#include <tactus/core/time.hpp>

struct ngtcp2_conn;
struct ngtcp2_pkt_hd;
struct ngtcp2_cid;

namespace tactus::detail {

/// The eight bytes by which a packet names one of our connections.
using QuicId = std::uint64_t;

/// What a connection tells its owner, and asks of it, during a call.
class QuicEvents {
public:
    virtual void on_stream_data(std::int64_t stream, Bytes bytes, bool is_end) = 0;
    virtual void on_stream_reset(std::int64_t stream) = 0;
    virtual void on_datagram(Bytes datagram) = 0;

    /// One more id that leads to this connection, until it is retired.
    virtual QuicId issue_id() = 0;
    virtual void retire_id(QuicId id) = 0;

protected:
    ~QuicEvents() = default;
};

/// For one thread.
class QuicConnection {
public:
    /// The stream that a client opens first. A server allows no other that goes both ways.
    static constexpr std::int64_t request_stream = 0;

    /// A server's end. `initial` is the header of a packet with a valid Retry token, and `original`
    /// the id in that token.
    QuicConnection(QuicEvents& events, const QuicPath& path, const ngtcp2_pkt_hd& initial,
                   const ngtcp2_cid& original, std::shared_ptr<const Certificate> certificate,
                   Instant now);

    /// A client's end, for load tests. It takes any certificate.
    QuicConnection(QuicEvents& events, const QuicPath& path, Instant now);

    ~QuicConnection();

    void receive(const QuicPath& path, Bytes packet, Instant now);

    /// Each opens a stream of ours with these bytes, once the connection is established. False if
    /// the peer does not allow it.
    bool open_one_way_stream(std::string bytes);
    bool open_request_stream(std::string bytes);

    /// Adds to a stream that is open. The bytes go with a later `flush`.
    void write(std::int64_t stream, std::string bytes, bool is_end = false);

    /// Sends the two parts as one datagram, with any acknowledgement that is owed. False if
    /// congestion control holds it back, so that it is worth trying again.
    bool send_datagram(Bytes prefix, Bytes payload, QuicSocket& socket, Instant now);

    /// Acts on timers that are due, and sends whatever waits.
    void flush(QuicSocket& socket, Instant now);

    /// Tells the peer with an application's error code.
    void close(std::uint64_t code, QuicSocket& socket, Instant now);

    /// When `flush` next has something to do, if no packet comes before.
    Instant deadline() const;

    bool is_established() const;

    /// It is closed, or has failed and will be closed by the next `flush`.
    bool has_ended() const { return is_closed_ || has_failed_; }

    /// Nothing more will be sent or received, so it can be destroyed.
    bool is_closed() const { return is_closed_; }

    /// The SHA-256 of the certificate that the server gave this client.
    std::array<std::uint8_t, 32> server_certificate_hash() const;

private:
    struct Library;

    /// ngtcp2 points into these bytes until they are acknowledged, so they stay to the end.
    struct StreamWrite {
        std::int64_t stream = 0;
        std::string bytes;
        bool is_end = false;
        std::size_t sent = 0;
        bool is_done = false;
    };

    void start_tls(bool is_server);
    bool send_next_packet(QuicSocket& socket, Instant now);
    void note_failure(int error);
    void send_close(QuicSocket& socket, Instant now);

    QuicEvents& events_;
    std::shared_ptr<const Certificate> certificate_;
    std::unique_ptr<Library> library_;
    std::list<StreamWrite> writes_;
    bool has_failed_ = false;  ///< The peer is still to be told.
    bool is_closed_ = false;
};

/// The time, as ngtcp2 takes it.
inline std::uint64_t quic_time(Instant time) {
    return static_cast<std::uint64_t>(Duration{time.time_since_epoch()}.count());
}

/// How long we may sit on an acknowledgement, so that it can go with the next snapshot.
inline constexpr Duration longest_quic_ack_delay = 60ms;

}  // namespace tactus::detail
