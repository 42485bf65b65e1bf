#include <algorithm>
#include <atomic>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <tactus/control/http/beast_messages.hpp>
#include <tactus/control/http/endpoints.hpp>
#include <tactus/control/http/lane_pool.hpp>
#include <tactus/control/http/server.hpp>
#include <tactus/control/http/tls/stream.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/function_ref.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

// Each connection has a strand, so that its timer and its socket never run at once.
using Executor = asio::io_context::executor_type;
using Strand = asio::strand<Executor>;
using Acceptor = asio::basic_socket_acceptor<tcp, Executor>;
using Socket = asio::basic_stream_socket<tcp, Strand>;
template <class On>
using Timer = asio::basic_waitable_timer<std::chrono::steady_clock,
                                         asio::wait_traits<std::chrono::steady_clock>, On>;

/// How long a client may go on sending after our last response.
constexpr Duration linger_timeout = 2s;

/// How often a connection that is past its deadline has its pending read or write cancelled.
constexpr Duration cancel_interval = 50ms;

/// The wait after a failed accept. A process that is out of descriptors would otherwise spin.
constexpr Duration accept_pause = 50ms;

/// How many clients past `max_connections` may be getting a 503 at once. Any more are just closed.
constexpr int max_refusals = 64;

/// How long such a client has to show that it is a probe.
constexpr Duration probe_patience = 1s;

/// Some clients close their half of the connection as soon as they have sent a request, and still
/// read the answer. That looks just like leaving, so it counts as such only after this long.
constexpr Duration half_close_grace = 250ms;

constexpr std::string_view too_many_connections =
    "the server has too many open connections; reuse them, or try again";

bool has_client_gone(int socket) {
    pollfd watched{.fd = socket, .events = POLLRDHUP};
    if (::poll(&watched, 1, 0) != 1) {
        return false;
    }
    // The kernel's clock also counts the time for which this process was stopped.
    tcp_info info{};
    socklen_t size = sizeof info;
    ::getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
    return (watched.revents & (POLLERR | POLLHUP)) != 0 ||
           info.tcpi_last_data_recv * 1ms > half_close_grace;
}

Duration time_allowed(const HttpRequest& request, Duration most) {
    const auto header = request.headers.find(deadline_header);
    const auto asked_ms =
        header == request.headers.end() ? std::nullopt : parse_unsigned(header->second);
    return asked_ms && std::cmp_less(*asked_ms, most / 1ms)
               ? static_cast<std::int64_t>(*asked_ms) * 1ms
               : most;
}

/// What `answer` gives, or the problem for what it throws.
HttpResponse answer_or_problem(FunctionRef<HttpResponse()> answer) {
    try {
        return answer();
    } catch (const HttpError& error) {
        return problem(error.status(), error.detail());
    } catch (const RequestAbandoned& error) {
        return problem(503, error.what());
    } catch (const std::bad_alloc&) {
        return problem(503, "the server is out of memory");
    } catch (const std::exception& error) {
        return problem(500, error.what());
    } catch (...) {
        return problem(500, "the handler failed");
    }
}

std::string explain_listen_failure(const Address& address, const ErrorCode& error) {
    std::string_view fix = "choose an address that this machine has, such as 127.0.0.1";
    if (error == asio::error::address_in_use) {
        fix = "stop the program that holds the port, or choose another with --http";
    } else if (error == asio::error::access_denied) {
        fix = "choose a port above 1023 with --http";
    }
    return fmt::format("cannot listen for HTTP on {}: {}; {}", to_string(address), error.message(),
                       fix);
}

/// What all connections share. It outlives them.
struct Service {
    HttpHandler handler;
    HttpLimits limits;
    HttpLanes lanes;
    HttpTls tls;
    std::atomic<int> connections{0};
};

/// One client. Exactly one read, write or handler is pending at any time, and owns the connection,
/// so it closes when a step starts no other. All but the handler run on the socket's strand.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Socket socket, Service& service, LanePool& pool)
        : service_(service),
          pool_(pool),
          stream_(std::move(socket)),
          timer_(socket_.get_executor()) {
        ++service_.connections;
    }

    ~Connection() { --service_.connections; }

    void start(bool admitted) {
        ErrorCode error;
        socket_.set_option(tcp::no_delay{true}, error);  // NOLINT(*-unused-return-value)
        local_ = address_of(socket_.local_endpoint(error));
        remote_ = address_of(socket_.remote_endpoint(error));
        is_admitted_ = admitted;
        set_deadline(admitted ? service_.limits.request_timeout : probe_patience);
        stream_.async_start(service_.tls.certificates, then(&Connection::on_started));
    }

private:
    void on_started(ErrorCode error, std::size_t /*bytes*/) {
        if (error) {
            return;
        }
        if (is_admitted_) {
            await_request();
        } else if (service_.lanes.choose) {
            parser_.emplace();
            set_deadline(probe_patience);
            http::async_read_header(stream_, input_, *parser_, then(&Connection::on_extra_client));
        } else {
            refuse(503, too_many_connections);
        }
    }

    void on_extra_client(ErrorCode error, std::size_t /*bytes*/) {
        if (!error && parser_->is_done()) {
            dispatch();
        } else {
            refuse(503, too_many_connections);
        }
    }

    void await_request() {
        parser_.emplace();
        set_deadline(service_.limits.idle_timeout);
        await_first_byte();
    }

    void await_first_byte() {
        // Some clients follow a body with a line break that they do not count.
        const std::string_view waiting(static_cast<const char*>(input_.data().data()),
                                       input_.size());
        input_.consume(std::min(waiting.find_first_not_of("\r\n"), waiting.size()));
        if (input_.size() > 0) {
            read_header();
        } else {
            receive(&Connection::await_first_byte);
        }
    }

    void read_header() {
        set_deadline(service_.limits.request_timeout);
        http::async_read_header(stream_, input_, *parser_, then(&Connection::on_header));
    }

    void on_header(ErrorCode error, std::size_t header_bytes) {
        if (!error && header_bytes > max_http_header_bytes) {
            error = http::error::header_limit;
        }
        if (error || parser_->is_done()) {
            on_request(error, 0);
        } else if (parser_->expects_continue()) {
            output_ = BeastResponse(http::status::continue_, 11);
            http::async_write(stream_, output_, then(&Connection::read_body));
        } else {
            read_body({}, 0);
        }
    }

    void read_body(ErrorCode error, std::size_t /*bytes*/) {
        if (!error) {
            http::async_read(stream_, input_, *parser_, then(&Connection::on_request));
        }
    }

    void on_request(ErrorCode error, std::size_t /*bytes*/) {
        if (!error) {
            dispatch();
        } else if (error == asio::error::operation_aborted) {
            refuse(408, "the request did not arrive in time; check its Content-Length");
        } else if (std::optional<HttpResponse> refusal = refusal_for(error)) {
            respond(std::move(*refusal), false);
        }
    }

    void dispatch() {
        try {
            request_ = parser_->take();
        } catch (const HttpError& error) {
            answer(problem(error.status(), error.detail()));
            return;
        }
        request_.local = local_;
        request_.remote = remote_;
        if (parser_->is_head()) {
            request_.method = "GET";
        }
        const HttpLanes::Choice choice =
            service_.lanes.choose ? service_.lanes.choose(request_) : HttpLanes::Choice{};
        const bool needs_tls = service_.tls.certificates && !service_.tls.accepts_plain;
        if (needs_tls && !stream_.is_encrypted()) {
            refuse(400, https_only_detail);
        } else if (!is_admitted_ && !choice.is_probe) {
            refuse(503, too_many_connections);
        } else if (choice.lane) {
            enqueue(*choice.lane);
        } else {
            answer(answer_or_problem([&] { return service_.handler(request_); }));
        }
    }

    void enqueue(std::size_t lane) {
        const Instant due =
            std::chrono::steady_clock::now() + time_allowed(request_, service_.limits.deadline);
        const LanePool::JobId job =
            pool_.submit(lane, [self = shared_from_this(), due, socket = socket_.native_handle(),
                                strand = socket_.get_executor()]() mutable {
                HttpResponse response = answer_or_problem([&] {
                    const RequestDeadline deadline(due, [&] { return has_client_gone(socket); });
                    RequestDeadline::check();
                    return self->service_.handler(self->request_);
                });
                asio::post(strand, [owner = std::move(self), made = std::move(response)]() mutable {
                    owner->answer(std::move(made));
                });
            });
        timer_.expires_at(due);
        timer_.async_wait([weak = weak_from_this(), lane, job](ErrorCode error) {
            const auto self = weak.lock();
            if (!error && self && self->pool_.cancel(lane, job)) {
                self->answer(problem(503,
                                     "the request was not carried out, as it waited behind others "
                                     "of its kind until its deadline, api.deadline_s; try again"));
            }
        });
    }

    void answer(HttpResponse response) {
        request_ = {};
        respond(std::move(response), is_admitted_ && parser_->keep_alive());
    }

    void refuse(int status, std::string_view detail) { respond(problem(status, detail), false); }

    void respond(HttpResponse response, bool keep_alive) {
        const bool answers_head = parser_ && parser_->is_head();
        try {
            output_ = to_beast(std::move(response), answers_head, keep_alive);
        } catch (const std::logic_error& error) {  // Beast takes no header of over 64 KiB.
            output_ = to_beast(problem(500, error.what()), answers_head, keep_alive);
        }
        set_deadline(service_.limits.request_timeout);
        http::async_write(stream_, output_, then(&Connection::on_response_sent));
    }

    void on_response_sent(ErrorCode error, std::size_t /*bytes*/) {
        if (error) {
            return;
        }
        std::string{}.swap(output_.body());  // An idle client holds no large buffer.
        if (output_.keep_alive()) {
            await_request();
        } else {
            linger();
        }
    }

    /// Closing with bytes unread resets the connection, which can cost the client our response. So
    /// we end our half, and read on until it ends its own.
    void linger() {
        stream_.end_writing();
        set_deadline(linger_timeout);
        discard_input();
    }

    void discard_input() {
        input_.clear();
        receive(&Connection::discard_input);
    }

    /// Fills the empty input buffer and goes on to `next`, unless the deadline passes first.
    void receive(void (Connection::*next)()) {
        stream_.async_read_some(
            input_.prepare(input_.max_size()),
            [self = shared_from_this(), next](ErrorCode error, std::size_t count) {
                self->input_.commit(count);
                if (!error && !self->expired_) {
                    std::invoke(next, self);
                }
            });
    }

    /// The callback for a read or write of Beast's. It keeps the connection alive until it has run.
    struct Completion {
        std::shared_ptr<Connection> connection;
        void (Connection::*step)(ErrorCode, std::size_t);

        void operator()(ErrorCode error, std::size_t bytes) const {
            std::invoke(step, connection, error, bytes);
        }
    };

    Completion then(decltype(Completion::step) step) { return {shared_from_this(), step}; }

    /// After `timeout`, the pending read or write fails with `operation_aborted`. Beast's
    /// `tcp_stream` has deadlines too, but it closes the socket, and a 408 could not be sent.
    void set_deadline(Duration timeout) {
        expired_ = false;
        cancel_after(timeout);
    }

    void cancel_after(Duration timeout) {
        timer_.expires_after(timeout);
        timer_.async_wait([weak = weak_from_this()](ErrorCode) {
            // The wait also ends when the deadline is moved, so check that it has really passed.
            const auto self = weak.lock();
            if (self && self->timer_.expiry() <= std::chrono::steady_clock::now()) {
                self->expired_ = true;
                self->socket_.cancel();
                // One operation of Beast's is many on the socket, and a cancel that falls between
                // two of them is lost.
                self->cancel_after(cancel_interval);
            }
        });
    }

    Service& service_;
    LanePool& pool_;
    TlsStream<Socket> stream_;
    Socket& socket_ = stream_.next_layer();
    Timer<Strand> timer_;
    Address local_;
    Address remote_;
    std::optional<HttpRequestParser> parser_;
    HttpRequest request_;  ///< The handler's, until it has answered.
    bool is_admitted_ = false;

    /// Its size also limits a chunk's first line and the trailers, which Beast's parser does not.
    boost::beast::flat_buffer input_{max_http_header_bytes};
    BeastResponse output_;
    bool expired_ = false;
};

}  // namespace

class HttpServer::Listener {
public:
    Listener(const Address& bind, int threads, HttpHandler handler, HttpLimits limits,
             HttpLanes lanes, HttpTls tls)
        : service_{std::move(handler), limits, std::move(lanes), std::move(tls)},
          pool_(threads,
                service_.lanes.widths.empty() ? std::vector{threads} : service_.lanes.widths) {
        if (const ErrorCode error = listen_at(bind, acceptor_)) {
            throw std::runtime_error(explain_listen_failure(bind, error));
        }
        address_ = address_of(acceptor_.local_endpoint());
        accept();
        thread_ = std::jthread([this] { serve_sockets(); });
    }

    ~Listener() {
        pool_.stop();
        // Behind the last handlers' responses, so that those are sent.
        asio::post(context_, [this] { context_.stop(); });
    }

    Address address() const { return address_; }
    bool has_tls() const { return service_.tls.certificates != nullptr; }

private:
    void serve_sockets() {
        while (!context_.stopped()) {
            try {
                context_.run();
            } catch (const std::bad_alloc&) {
                log(LogLevel::error, "out of memory, so an HTTP connection was closed");
            }
        }
    }

    void accept() {
        acceptor_.async_accept(asio::make_strand(context_), [this](ErrorCode error, Socket socket) {
            if (error) {
                pause_.expires_after(accept_pause);
                pause_.async_wait([this](ErrorCode) { accept(); });
            } else {
                accept();
                admit(std::move(socket));
            }
        });
    }

    void admit(Socket socket) {
        const int room = service_.limits.max_connections - service_.connections;
        if (room > -max_refusals) {
            const Strand strand = socket.get_executor();
            const auto connection =
                std::make_shared<Connection>(std::move(socket), service_, pool_);
            asio::post(strand, [connection, room] { connection->start(room > 0); });
        }
    }

    // Destroyed from the last up: the thread is joined, then the pool and the context drop the
    // connections.
    Service service_;
    asio::io_context context_;
    Acceptor acceptor_{context_};
    Timer<Executor> pause_{context_};
    Address address_;
    LanePool pool_;
    std::jthread thread_;
};

HttpServer::HttpServer(const Address& bind, int threads, HttpHandler handler, HttpLimits limits,
                       HttpLanes lanes, HttpTls tls)
    : listener_(std::make_unique<Listener>(bind, threads, std::move(handler), limits,
                                           std::move(lanes), std::move(tls))) {}

HttpServer::~HttpServer() = default;

Address HttpServer::address() const {
    return listener_->address();
}

std::string HttpServer::url() const {
    return (listener_->has_tls() ? "https://" : "http://") + to_string(address());
}

}  // namespace tactus::detail
