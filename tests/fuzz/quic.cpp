// A WebTransport endpoint, given damaged packets, and the streams and datagrams of a browser that
// has shaken hands. The two ends talk over a pair of loopback sockets of their own.
#include <tactus/control/webtransport/generated_certificates.hpp>
#include <tactus/control/webtransport/quic_endpoint.hpp>
#include <tactus/net/io/socket_group.hpp>

#include "fuzz/fuzz.hpp"

namespace tactus::detail::fuzz {
namespace {

enum class QuicMove : std::uint8_t { wait, packet, damage, request, stream, datagram, count };

struct LoopbackSocket {
    SocketGroup bound{Address::ipv4({127, 0, 0, 1}, 0), 1, false};
    QuicSocket socket{bound.descriptor(0), bound.address()};
};

class Conversation final : private QuicEvents {
public:
    void make(const Move& move) {
        now_ += move.wait_ms * 1ms;
        const auto kind = static_cast<QuicMove>(move.options % static_cast<int>(QuicMove::count));
        std::string text(text_of(move.bytes));
        const bool can_write = browser_.is_established() && !browser_.has_ended();
        if (kind == QuicMove::packet) {
            endpoint_.receive({path_.remote, path_.local}, move.bytes, now_);
        } else if (kind == QuicMove::request && can_write && has_request_) {
            browser_.write(QuicConnection::request_stream, std::move(text), move.options > 127);
        } else if (kind == QuicMove::request && can_write) {
            has_request_ = browser_.open_request_stream(std::move(text));
        } else if (kind == QuicMove::stream && can_write) {
            browser_.open_one_way_stream(std::move(text));
        } else if (kind == QuicMove::datagram && can_write && !move.bytes.empty()) {
            browser_.send_datagram(move.bytes, {}, browser_socket_.socket, now_);
        }
        exchange(kind == QuicMove::damage ? Bytes(move.bytes) : Bytes{});
    }

private:
    void exchange(Bytes damage) {
        browser_.flush(browser_socket_.socket, now_);
        browser_socket_.socket.flush();
        host_socket_.socket.receive([&](const QuicPath& path, Bytes packet) {
            ByteVector damaged(packet.begin(), packet.end());
            flip(damaged, damage);
            endpoint_.receive(path, damaged, now_);
        });
        queues_.each_handed_off(0, [&](const Datagram& datagram) {
            require(datagram.from.tunnel != 0, "what reaches a shard names its tunnel");
            queues_.tunnel_out(0, datagram);
        });
        endpoint_.flush(now_);
        browser_socket_.socket.receive(
            [&](const QuicPath& path, Bytes packet) { browser_.receive(path, packet, now_); });
    }

    static std::shared_ptr<const Certificate> certificate() {
        static const LiveKeys keys(Keys::random());
        static GeneratedCertificates generated(keys);
        return generated.to_serve(wall_time_now());
    }

    void on_stream_data(std::int64_t /*stream*/, Bytes /*bytes*/, bool /*is_end*/) override {}
    void on_stream_reset(std::int64_t /*stream*/) override {}
    void on_datagram(Bytes /*datagram*/) override {}
    QuicId issue_id() override { return secure_random<QuicId>(); }
    void retire_id(QuicId /*id*/) override {}

    Instant now_{1h};
    bool has_request_ = false;
    LoopbackSocket host_socket_;
    LoopbackSocket browser_socket_;
    QuicPath path_{browser_socket_.bound.address(), host_socket_.bound.address()};
    ShardQueues queues_{1, true};
    TunnelGroup group_{queues_.add_tunnel_queues(2)};
    QuicIds ids_{0, 1};
    QuicEndpoint endpoint_{{group_, host_socket_.socket, ids_, {}}, certificate};
    QuicConnection browser_{*this, path_, now_};
};

Move move_of(QuicMove kind, std::string_view text = {}) {
    return {5, static_cast<std::uint8_t>(kind), {text.begin(), text.end()}};
}

}  // namespace

std::vector<ByteVector> seeds() {
    const Move wait = move_of(QuicMove::wait);
    const std::string request =
        http3_headers_frame({{":method", "CONNECT"}, {":protocol", "webtransport"}});
    const Script session{.moves = {wait, wait, wait,
                                   move_of(QuicMove::stream, http3_control_stream()),
                                   move_of(QuicMove::request, request),
                                   move_of(QuicMove::datagram, std::string(40, '\0')), wait}};
    const Script strays{.moves = {move_of(QuicMove::damage, std::string(30, '\0')),
                                  move_of(QuicMove::damage, std::string(60, '\0')),
                                  move_of(QuicMove::packet, std::string(1200, '\xc0')), wait}};
    return {session.to_bytes(), strays.to_bytes()};
}

void run(Bytes input) {
    Conversation conversation;
    for (const Move& move : Script::from(input).moves) {
        conversation.make(move);
    }
}

}  // namespace tactus::detail::fuzz
