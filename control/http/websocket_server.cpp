#include <map>
#include <thread>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <netinet/tcp.h>
#include <sys/resource.h>

#include <tactus/control/http/backlog.hpp>
#include <tactus/control/http/beast_messages.hpp>
#include <tactus/control/http/endpoints.hpp>
#include <tactus/control/http/origin.hpp>
#include <tactus/control/http/websocket_server.hpp>
#include <tactus/core/rate_limiter.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/net/protocol/wire.hpp>
#include <tactus/shard/shard_queues.hpp>

namespace tactus::detail {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;

/// Waking this thread would cost a shard a system call, so it polls their queues at these
/// intervals.
constexpr Duration busy_interval = 1ms;
constexpr Duration idle_interval = 100ms;

/// A connection that is sent no game data for this long is closed. Only a player with a ticket is
/// sent any, so nobody else can hold a connection for longer.
constexpr Duration longest_without_data = 15s;

/// More than a client sends at the highest step rate. The shard has the exact limit.
constexpr Rate message_rate = Rate::per_second(400, 400);

/// What the kernel holds for a stalled reader cannot be replaced, so it is kept small.
constexpr int unsent_bytes_in_kernel = 4096;

/// What the connections share.
struct Shared {
    WebSocketSettings settings;
    ShardQueues& queues;
    WebSocketCounters counters{};
};

/// One browser. Its pending read owns it.
class Tunnel : public std::enable_shared_from_this<Tunnel> {
public:
    Tunnel(Socket socket, std::uint16_t number, Shared& shared)
        : shared_(shared), stream_(std::move(socket)) {
        Socket& plain = stream_.next_layer();
        ErrorCode ignored;
        address_ = address_of(plain.remote_endpoint(ignored));
        address_.tunnel = number;
        for (const auto& [option, value] :
             {std::pair{TCP_NODELAY, 1}, {TCP_NOTSENT_LOWAT, unsent_bytes_in_kernel}}) {
            setsockopt(plain.native_handle(), IPPROTO_TCP, option, &value, sizeof value);
        }
        stream_.binary(true);
        stream_.read_message_max(max_datagram_bytes);
    }

    void read_request() {
        boost::beast::http::async_read_header(
            stream_.next_layer(), buffer_, *parser_,
            [self = shared_from_this()](ErrorCode error, std::size_t header_bytes) {
                self->on_request(error, header_bytes);
            });
    }

    /// The answer is short, so the socket takes it all without blocking.
    void refuse(int status, std::string_view detail) { refuse(problem(status, detail)); }

    void refuse(HttpResponse answer) {
        ErrorCode ignored;
        stream_.next_layer().non_blocking(true, ignored);  // NOLINT(*-unused-return-value)
        boost::beast::http::write(stream_.next_layer(), to_beast(std::move(answer), false, false),
                                  ignored);
        shared_.counters.refused.add();
    }

    void send(const Datagram& datagram, Instant now) {
        if (datagram.from != address_ || !stream_.is_open()) {
            return;  // The datagram is for an earlier connection that had this tunnel number.
        }
        if (is_type(datagram.bytes, PacketType::server_data)) {
            played_at_ = now;
        }
        shared_.counters.replaced.add(backlog_.push(datagram.bytes, now));
        if (writing_.empty()) {
            write_next();
        }
    }

    void close_if_idle(Instant now) {
        if (ErrorCode ignored; now - played_at_ > longest_without_data) {
            stream_.next_layer().close(ignored);  // NOLINT(*-unused-return-value)
        }
    }

private:
    void on_request(ErrorCode error, std::size_t header_bytes) {
        if (!error && header_bytes > max_http_header_bytes) {
            error = boost::beast::http::error::header_limit;
        }
        try {
            if (!error) {
                upgrade(parser_->take());
            } else if (std::optional<HttpResponse> refusal = refusal_for(error)) {
                refuse(std::move(*refusal));
            }
        } catch (const HttpError& refusal) {
            refuse(refusal.status(), refusal.detail());
        }
    }

    void upgrade(HttpRequest request) {
        if (!request.headers.contains("upgrade")) {
            throw HttpError(426, "this port is for players' WebSockets; the API is on another");
        }
        if (!parser_->is_done()) {
            throw HttpError(413, "a request for a WebSocket has no body");
        }
        if (!has_allowed_origin(request, shared_.settings.origins)) {
            throw HttpError(403, "that origin is not in websocket.origins");
        }
        if (shared_.settings.trusts_proxy) {
            request.remote = address_;
            address_.ip = forwarded_address(request).ip;
        }
        parser_.reset();

        // The stream has a small buffer of its own, so it is given the few headers that it needs.
        boost::beast::websocket::request_type wanted(
            boost::beast::http::string_to_verb(request.method), "/", 11);
        for (const char* name :
             {"host", "connection", "upgrade", "sec-websocket-key", "sec-websocket-version"}) {
            wanted.set(name, request.headers[name]);
        }
        stream_.async_accept(wanted, [self = shared_from_this()](ErrorCode error) {
            if (!error) {
                self->read_message();
            }
        });
    }

    void read_message() {
        buffer_.clear();
        stream_.async_read(buffer_, [self = shared_from_this()](ErrorCode error, std::size_t size) {
            if (!error) {
                self->pass_on(size);
                self->read_message();
            }
        });
    }

    void pass_on(std::size_t size) {
        const Datagram datagram{address_,
                                {static_cast<std::uint8_t*>(buffer_.data().data()), size}};
        shared_.counters.received.add();
        if (!allowance_.allow(message_rate, SystemClock().now()) ||
            !shared_.queues.tunnel_in(datagram)) {
            shared_.counters.dropped.add();
        }
    }

    void write_next() {
        writing_ = backlog_.pop();
        shared_.counters.sent.add();
        stream_.async_write(asio::buffer(writing_),
                            [self = shared_from_this()](ErrorCode error, std::size_t /*size*/) {
                                self->writing_.clear();
                                if (!error && !self->backlog_.is_empty()) {
                                    self->write_next();
                                }
                            });
    }

    Shared& shared_;
    boost::beast::websocket::stream<Socket, false> stream_;
    Address address_;
    Instant played_at_ = SystemClock().now();
    boost::beast::flat_buffer buffer_;
    std::optional<HttpRequestParser> parser_{std::in_place};
    RateLimiter allowance_;
    Backlog backlog_;
    std::vector<std::uint8_t> writing_;
};

/// The usual soft limit of 1,024 would leave none for the API or the database.
void allow_many_descriptors() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

}  // namespace

class WebSocketServer::Hub {
public:
    Hub(const Address& bind, const WebSocketSettings& settings, ShardQueues& queues)
        : shared_{settings, queues}, tunnels_(settings.max_connections) {
        if (const ErrorCode error = listen_at(bind, acceptor_)) {
            throw std::runtime_error("cannot listen for WebSockets on " + to_string(bind) + ": " +
                                     error.message() + "; choose another websocket.listen");
        }
        allow_many_descriptors();
        accept();
        pump();
        thread_ = std::thread([this] { context_.run(); });
    }

    ~Hub() {
        is_stopping_ = true;
        thread_.join();
    }

    const WebSocketCounters& counters() const { return shared_.counters; }

private:
    void accept() {
        is_accepting_ = true;
        acceptor_.async_accept(context_, [this](ErrorCode error, Socket socket) {
            // After a failure it would only fail again at once, so the next sweep starts it.
            is_accepting_ = false;
            if (!error) {
                admit(std::move(socket));
                accept();
            }
        });
    }

    void admit(Socket socket) {
        const auto place = std::ranges::find_if(tunnels_, &std::weak_ptr<Tunnel>::expired);
        const auto number = static_cast<std::uint16_t>(place - tunnels_.begin() + 1);
        const auto tunnel = std::make_shared<Tunnel>(std::move(socket), number, shared_);
        if (place == tunnels_.end()) {
            tunnel->refuse(503, "the host has websocket.max_connections open");
            return;
        }
        *place = tunnel;
        tunnel->read_request();
        shared_.counters.connections.add();
        timer_.cancel();
    }

    void pump() {
        const bool is_last = is_stopping_;
        const Instant now = SystemClock().now();
        shared_.queues.each_tunnelled_out([&](const Datagram& datagram) {
            if (const auto tunnel = tunnels_[datagram.from.tunnel - 1].lock()) {
                tunnel->send(datagram, now);
            }
        });
        if (now >= next_sweep_) {
            sweep(now);
        }
        timer_.expires_after(shared_.counters.connections.value() > 0 ? busy_interval
                                                                      : idle_interval);
        timer_.async_wait([this, is_last](ErrorCode) { is_last ? context_.stop() : pump(); });
    }

    void sweep(Instant now) {
        next_sweep_ = now + 1s;
        std::uint64_t open = 0;
        for (const std::weak_ptr<Tunnel>& place : tunnels_) {
            if (const auto tunnel = place.lock()) {
                tunnel->close_if_idle(now);
                ++open;
            }
        }
        shared_.counters.connections.set(open);
        if (!is_accepting_) {
            accept();
        }
    }

    Shared shared_;
    asio::io_context context_{1};
    asio::basic_socket_acceptor<tcp, Executor> acceptor_{context_};
    asio::steady_timer timer_{context_};
    std::vector<std::weak_ptr<Tunnel>> tunnels_;  ///< By number, less one.
    Instant next_sweep_;
    bool is_accepting_ = false;
    std::atomic<bool> is_stopping_{false};
    std::thread thread_;
};

WebSocketServer::WebSocketServer(const Address& bind, const WebSocketSettings& settings,
                                 ShardQueues& queues)
    : hub_(std::make_unique<Hub>(bind, settings, queues)) {}

WebSocketServer::~WebSocketServer() = default;

const WebSocketCounters& WebSocketServer::counters() const {
    return hub_->counters();
}

}  // namespace tactus::detail
