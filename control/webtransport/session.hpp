// One browser's WebTransport session, which is all that its QUIC connection carries. Each of its
// datagrams is one of the game's, encrypted as over UDP.
#pragma once

#include <unordered_map>

#include <tactus/control/http/tunnel.hpp>
#include <tactus/control/webtransport/http3.hpp>
#include <tactus/control/webtransport/quic_connection.hpp>

namespace tactus::detail {

/// What comes before the game's bytes in each datagram: the number of the session's stream.
inline constexpr std::array<std::uint8_t, 1> webtransport_datagram_prefix{0};

/// The status with which to answer a request: 200 if it opens a session.
int judge_webtransport_request(const HttpHeaders& headers, std::span<const std::string> origins);

/// The ids of one thread's connections. The first byte of each steers packets to that thread.
class QuicIds {
public:
    QuicIds(int thread, int threads) : thread_(thread), threads_(threads) {}

    /// A random one that is not in use.
    QuicId unused() const;

    std::unordered_map<QuicId, std::size_t> places;

private:
    int thread_;
    int threads_;
};

/// For its group's thread.
class WebTransportSession final : private QuicEvents {
public:
    /// What the sessions of one thread share. It outlives them.
    struct Context {
        TunnelGroup& group;
        QuicSocket& socket;
        QuicIds& ids;
        std::span<const std::string> origins;
    };

    /// `initial` and `original` are as for a QuicConnection.
    WebTransportSession(const Context& context, std::size_t place, const QuicPath& path,
                        const ngtcp2_pkt_hd& initial, const ngtcp2_cid& original,
                        std::shared_ptr<const Certificate> certificate, Instant now);

    void receive(const QuicPath& path, Bytes packet, Instant now);
    void take_from_shard(const Datagram& datagram, Instant now);

    /// Sends what waits, and gives the time by which to call it again.
    Instant flush(Instant now);
    void close(Http3Error error, Instant now);

    /// Whether the last packet calls for an answer that should not wait for the next snapshot.
    bool has_urgent_work() const;
    bool is_closed() const { return quic_.is_closed(); }

private:
    /// Gives up its ids when it ends, also if the connection could not be made.
    struct OwnIds {
        OwnIds(QuicIds& thread_ids, std::size_t own_place) : ids(thread_ids), place(own_place) {}
        OwnIds(const OwnIds&) = delete;
        ~OwnIds();

        QuicId add(QuicId id);

        QuicIds& ids;
        std::size_t place;
        std::vector<QuicId> list;
    };

    enum class State : std::uint8_t { shaking_hands, awaiting_request, open, refused };

    void on_stream_data(std::int64_t stream, Bytes bytes, bool is_end) override;
    void on_stream_reset(std::int64_t stream) override;
    void on_datagram(Bytes datagram) override;
    QuicId issue_id() override { return own_ids_.add(context_.ids.unused()); }
    void retire_id(QuicId id) override;

    void advance(Instant now);

    const Context& context_;
    Tunnel tunnel_;
    OwnIds own_ids_;
    Http3HeaderReader request_;
    State state_ = State::shaking_hands;
    bool has_browser_left_ = false;
    Instant received_at_;
    QuicConnection quic_;
};

}  // namespace tactus::detail
