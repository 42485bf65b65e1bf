#include <tactus/control/webtransport/session.hpp>
#include <tactus/net/io/socket_group.hpp>
#include <tactus/net/io/system_clock.hpp>

#include "control/browser_connection.hpp"

namespace tactus::detail {
namespace {

class WebTransportClient final : public BrowserConnection, private QuicEvents {
public:
    WebTransportClient(const Address& server, const std::string& origin)
        : bound_(Address::ipv4({127, 0, 0, 1}, 0), 1, false),
          socket_(bound_.descriptor(0), bound_.address()),
          quic_(*this, {bound_.address(), server}, SystemClock().now()) {
        if (!origin.empty()) {
            request_["origin"] = origin;
        }
    }

    ~WebTransportClient() override {
        quic_.close(static_cast<std::uint64_t>(Http3Error::none), socket_, SystemClock().now());
        socket_.flush();
    }

    void poll(FunctionRef<void(Bytes)> visit) override {
        const Instant now = SystemClock().now();
        visit_ = &visit;
        while (socket_.receive(
            [&](const QuicPath& path, Bytes packet) { quic_.receive(path, packet, now); })) {
        }
        visit_ = nullptr;
        if (!request_.empty() && quic_.is_established()) {
            certificate_hash = quic_.server_certificate_hash();
            quic_.open_one_way_stream(http3_control_stream());
            quic_.open_request_stream(http3_headers_frame(std::exchange(request_, {})));
        }
        // As a browser does, it lets acknowledgements wait for a datagram to go with.
        if (!is_open() || now - flushed_at_ > 25ms) {
            flush(now);
        }
        is_closed = quic_.has_ended();
    }

    void send(Bytes datagram) override {
        if (is_open()) {
            const Instant now = SystemClock().now();
            quic_.send_datagram(webtransport_datagram_prefix, datagram, socket_, now);
            flush(now);
        }
    }

private:
    void flush(Instant now) {
        flushed_at_ = now;
        quic_.flush(socket_, now);
        socket_.flush();
    }

    void on_stream_data(std::int64_t stream, Bytes bytes, bool /*is_end*/) override {
        if (stream == QuicConnection::request_stream) {
            answer_.read(bytes);
            status = answer_.headers() ? std::stoi(answer_.headers()->at(":status")) : 0;
        }
    }

    void on_datagram(Bytes datagram) override {
        if (take_quic_integer(datagram) == QuicConnection::request_stream) {
            (*visit_)(datagram);
        }
    }

    void on_stream_reset(std::int64_t /*stream*/) override {}
    QuicId issue_id() override { return secure_random<QuicId>(); }
    void retire_id(QuicId /*id*/) override {}

    HttpHeaders request_{{":method", "CONNECT"},
                         {":protocol", "webtransport"},
                         {":scheme", "https"},
                         {":authority", "game.example:7778"},
                         {":path", "/"}};
    Http3HeaderReader answer_;
    const FunctionRef<void(Bytes)>* visit_ = nullptr;
    Instant flushed_at_;
    SocketGroup bound_;
    QuicSocket socket_;
    QuicConnection quic_;
};

}  // namespace

std::unique_ptr<BrowserConnection> open_webtransport(const Address& server,
                                                     const std::string& origin) {
    return std::make_unique<WebTransportClient>(server, origin);
}

}  // namespace tactus::detail
