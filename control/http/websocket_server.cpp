#include <sstream>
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

#include <tactus/control/http/beast_messages.hpp>
#include <tactus/control/http/endpoints.hpp>
#include <tactus/control/http/origin.hpp>
#include <tactus/control/http/tls/stream.hpp>
#include <tactus/control/http/websocket_server.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

/// Beast finds this by its name when it closes a WebSocket.
template <class Socket, class Handler>
void async_teardown(boost::beast::role_type role, TlsStream<Socket>& stream, Handler&& handler) {
    stream.end_writing();
    boost::beast::websocket::async_teardown(role, stream.next_layer(),
                                            std::forward<Handler>(handler));
}

namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;

/// What the kernel holds for a stalled reader cannot be replaced, so it is kept small.
constexpr int unsent_bytes_in_kernel = 4096;

/// The wait after a failed accept. A process that is out of descriptors would otherwise spin.
constexpr Duration failed_accept_pause = 100ms;

/// What the connections of all threads share.
struct Shared {
    WebSocketSettings settings;
    CertificateSource certificates;
};

/// The answer is short, so the socket takes it all without blocking.
void send_refusal(TlsStream<Socket>& stream, HttpResponse answer) {
    std::ostringstream text;
    text << to_beast(std::move(answer), false, false);
    stream.write_now(bytes_of(text.str()));
}

/// One browser. Its pending read owns it.
class WebSocket : public std::enable_shared_from_this<WebSocket> {
public:
    /// It takes one from `open` as it ends.
    WebSocket(Socket socket, const Shared& shared, TunnelGroup& group, std::size_t place,
              std::atomic<int>& open)
        : shared_(shared),
          group_(group),
          open_(open),
          tunnel_(group, place, peer_of(socket), SystemClock().now()),
          stream_(std::move(socket)) {
        for (const auto& [option, value] :
             {std::pair{TCP_NODELAY, 1}, {TCP_NOTSENT_LOWAT, unsent_bytes_in_kernel}}) {
            setsockopt(tcp_socket().native_handle(), IPPROTO_TCP, option, &value, sizeof value);
        }
        stream_.binary(true);
        stream_.read_message_max(max_datagram_bytes);
    }

    ~WebSocket() { --open_; }

    void start() {
        stream_.next_layer().async_start(shared_.certificates,
                                         [self = shared_from_this()](ErrorCode error, std::size_t) {
                                             if (!error) {
                                                 self->read_request();
                                             }
                                         });
    }

    void send(const Datagram& datagram, Instant now) {
        if (stream_.is_open() && tunnel_.take_from_shard(datagram, now) && writing_.empty()) {
            write_next();
        }
    }

    void close_if_idle(Instant now) {
        if (ErrorCode ignored; tunnel_.is_idle(now)) {
            tcp_socket().close(ignored);  // NOLINT(*-unused-return-value)
        }
    }

private:
    static Address peer_of(const Socket& socket) {
        ErrorCode ignored;
        return address_of(socket.remote_endpoint(ignored));
    }

    Socket& tcp_socket() { return stream_.next_layer().next_layer(); }

    void read_request() {
        boost::beast::http::async_read_header(
            stream_.next_layer(), buffer_, *parser_,
            [self = shared_from_this()](ErrorCode error, std::size_t header_bytes) {
                self->on_request(error, header_bytes);
            });
    }

    void refuse(HttpResponse answer) {
        send_refusal(stream_.next_layer(), std::move(answer));
        group_.refused.add();
    }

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
            refuse(problem(refusal.status(), refusal.detail()));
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
            request.remote = tunnel_.address();
            tunnel_.set_browser_ip(forwarded_address(request));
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
                const auto* bytes = static_cast<std::uint8_t*>(self->buffer_.data().data());
                self->tunnel_.pass_to_shard({bytes, size}, SystemClock().now());
                self->read_message();
            }
        });
    }

    void write_next() {
        writing_ = tunnel_.backlog().pop();
        group_.sent.add();
        stream_.async_write(asio::buffer(writing_),
                            [self = shared_from_this()](ErrorCode error, std::size_t /*size*/) {
                                self->writing_.clear();
                                if (!error && !self->tunnel_.backlog().is_empty()) {
                                    self->write_next();
                                }
                            });
    }

    const Shared& shared_;
    TunnelGroup& group_;
    std::atomic<int>& open_;
    Tunnel tunnel_;
    boost::beast::websocket::stream<TlsStream<Socket>, false> stream_;
    boost::beast::flat_buffer buffer_;
    std::optional<HttpRequestParser> parser_{std::in_place};
    std::vector<std::uint8_t> writing_;
};

/// One thread, and the connections that it has been given.
class WebSocketThread {
public:
    WebSocketThread(const Shared& shared, TunnelGroup& group)
        : shared_(shared), group_(group), sockets_(group.queues.capacity()) {}

    asio::io_context& context() { return context_; }
    TunnelGroup& group() { return group_; }

    /// Any thread may ask. It counts those that are still on their way to this thread.
    int open_count() const { return open_; }

    void start() {
        pump();
        thread_ = std::jthread([this] {
            pthread_setname_np(pthread_self(), "websocket");
            context_.run();
        });
    }

    void stop() {
        is_stopping_ = true;
        thread_ = {};
    }

    /// From the thread that accepts, while `open_count` is below the group's capacity.
    void adopt(Socket socket) {
        ++open_;
        asio::post(context_, [this, given = std::move(socket)]() mutable {
            const auto place = std::ranges::find_if(sockets_, &std::weak_ptr<WebSocket>::expired);
            const auto made = std::make_shared<WebSocket>(std::move(given), shared_, group_,
                                                          place - sockets_.begin(), open_);
            *place = made;
            made->start();
            timer_.cancel();
        });
    }

private:
    void pump() {
        const bool is_last = is_stopping_;
        const Instant now = SystemClock().now();
        group_.queues.each_from_shards([&](std::size_t place, const Datagram& datagram) {
            if (const auto socket = sockets_[place].lock()) {
                socket->send(datagram, now);
            }
        });
        if (now >= next_sweep_) {
            sweep(now);
        }
        group_.connections.set(open_);
        timer_.expires_after(open_ > 0 ? TunnelGroup::busy_interval : TunnelGroup::idle_interval);
        timer_.async_wait([this, is_last](ErrorCode) { is_last ? context_.stop() : pump(); });
    }

    void sweep(Instant now) {
        next_sweep_ = now + 1s;
        for (const std::weak_ptr<WebSocket>& place : sockets_) {
            if (const auto socket = place.lock()) {
                socket->close_if_idle(now);
            }
        }
    }

    const Shared& shared_;
    TunnelGroup& group_;
    std::atomic<int> open_{0};  ///< It outlives the context, which owns the connections.
    asio::io_context context_{1};
    asio::steady_timer timer_{context_};
    std::vector<std::weak_ptr<WebSocket>> sockets_;  ///< By place.
    Instant next_sweep_;
    std::atomic<bool> is_stopping_{false};
    std::jthread thread_;
};

/// The usual soft limit of 1,024 would leave none for the API or the database.
void allow_many_descriptors() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

std::deque<WebSocketThread> make_threads(const Shared& shared, TunnelGroups& groups) {
    std::deque<WebSocketThread> threads;
    for (TunnelGroup& group : groups) {
        threads.emplace_back(shared, group);
    }
    return threads;
}

}  // namespace

/// It accepts on the first thread, and gives each connection to the thread that has the fewest.
class WebSocketServer::Listener {
public:
    Listener(const Address& bind, Shared shared, TunnelGroups& groups)
        : shared_(std::move(shared)), threads_(make_threads(shared_, groups)) {
        if (const ErrorCode error = listen_at(bind, acceptor_)) {
            throw std::runtime_error("cannot listen for WebSockets on " + to_string(bind) + ": " +
                                     error.message() + "; choose another websocket.listen");
        }
        allow_many_descriptors();
        accept();
        std::ranges::for_each(threads_, &WebSocketThread::start);
    }

    ~Listener() { std::ranges::for_each(threads_, &WebSocketThread::stop); }

private:
    void accept() {
        acceptor_.async_wait(tcp::acceptor::wait_read, [this](ErrorCode error) {
            if (!error && admit_next()) {
                accept();
            } else {
                pause_.expires_after(failed_accept_pause);
                pause_.async_wait([this](ErrorCode) { accept(); });
            }
        });
    }

    bool admit_next() {
        WebSocketThread& idlest =
            *std::ranges::min_element(threads_, {}, &WebSocketThread::open_count);
        ErrorCode error;
        acceptor_.non_blocking(true, error);  // NOLINT(*-unused-return-value)
        Socket socket = acceptor_.accept(idlest.context(), error);
        if (error) {
            return error == asio::error::would_block;
        }
        int open = 0;
        for (const WebSocketThread& thread : threads_) {
            open += thread.open_count();
        }
        if (open < shared_.settings.max_connections &&
            std::cmp_less(idlest.open_count(), idlest.group().queues.capacity())) {
            idlest.adopt(std::move(socket));
        } else {
            // A full host spends no handshake on saying so, and a TLS client just sees a failure.
            TlsStream<Socket> stream(std::move(socket));
            send_refusal(stream, problem(503, "the host has websocket.max_connections open"));
            threads_.front().group().refused.add();
        }
        return true;
    }

    Shared shared_;
    std::deque<WebSocketThread> threads_;
    asio::basic_socket_acceptor<tcp, Executor> acceptor_{threads_.front().context()};
    asio::steady_timer pause_{threads_.front().context()};
};

WebSocketServer::WebSocketServer(const Address& bind, const WebSocketSettings& settings,
                                 CertificateSource certificates, TunnelGroups& groups)
    : listener_(
          std::make_unique<Listener>(bind, Shared{settings, std::move(certificates)}, groups)) {}

WebSocketServer::~WebSocketServer() = default;

}  // namespace tactus::detail
