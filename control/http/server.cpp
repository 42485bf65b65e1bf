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

#include <tactus/control/http/beast_messages.hpp>
#include <tactus/control/http/endpoints.hpp>
#include <tactus/control/http/server.hpp>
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
    std::atomic<int> connections{0};
};

/// One client. Exactly one read or write is pending at any time, and owns the connection, so it
/// closes when a step starts no other. All steps run on the socket's strand.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Socket socket, Service& service)
        : service_(service), socket_(std::move(socket)), timer_(socket_.get_executor()) {
        ++service_.connections;
    }

    ~Connection() { --service_.connections; }

    void start(bool admitted) {
        ErrorCode error;
        socket_.set_option(tcp::no_delay{true}, error);  // NOLINT(*-unused-return-value)
        local_ = address_of(socket_.local_endpoint(error));
        remote_ = address_of(socket_.remote_endpoint(error));
        if (admitted) {
            await_request();
        } else {
            refuse(503, "the server has too many open connections; reuse them, or try again");
        }
    }

private:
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
        http::async_read_header(socket_, input_, *parser_, then(&Connection::on_header));
    }

    void on_header(ErrorCode error, std::size_t header_bytes) {
        if (!error && header_bytes > max_http_header_bytes) {
            error = http::error::header_limit;
        }
        if (error || parser_->is_done()) {
            on_request(error, 0);
        } else if (parser_->expects_continue()) {
            output_ = BeastResponse(http::status::continue_, 11);
            http::async_write(socket_, output_, then(&Connection::read_body));
        } else {
            read_body({}, 0);
        }
    }

    void read_body(ErrorCode error, std::size_t /*bytes*/) {
        if (!error) {
            http::async_read(socket_, input_, *parser_, then(&Connection::on_request));
        }
    }

    void on_request(ErrorCode error, std::size_t /*bytes*/) {
        if (!error) {
            respond(call_handler(), parser_->keep_alive());
        } else if (error == asio::error::operation_aborted) {
            refuse(408, "the request did not arrive in time; check its Content-Length");
        } else if (std::optional<HttpResponse> refusal = refusal_for(error)) {
            respond(std::move(*refusal), false);
        }
    }

    HttpResponse call_handler() {
        try {
            HttpRequest request = parser_->take();
            request.local = local_;
            request.remote = remote_;
            if (parser_->is_head()) {
                request.method = "GET";
            }
            return service_.handler(request);
        } catch (const HttpError& error) {
            return problem(error.status(), error.detail());
        } catch (const std::exception& error) {
            return problem(500, error.what());
        } catch (...) {
            return problem(500, "the handler failed");
        }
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
        http::async_write(socket_, output_, then(&Connection::on_response_sent));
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
        ::shutdown(socket_.native_handle(), SHUT_WR);
        set_deadline(linger_timeout);
        discard_input();
    }

    void discard_input() {
        input_.clear();
        receive(&Connection::discard_input);
    }

    /// Fills the empty input buffer and goes on to `next`, unless the deadline passes first.
    void receive(void (Connection::*next)()) {
        socket_.async_read_some(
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
    Socket socket_;
    Timer<Strand> timer_;
    Address local_;
    Address remote_;
    std::optional<HttpRequestParser> parser_;

    /// Its size also limits a chunk's first line and the trailers, which Beast's parser does not.
    boost::beast::flat_buffer input_{max_http_header_bytes};
    BeastResponse output_;
    bool expired_ = false;
};

}  // namespace

class HttpServer::Listener {
public:
    Listener(const Address& bind, HttpHandler handler, HttpLimits limits)
        : service_{std::move(handler), limits} {
        if (const ErrorCode error = listen_at(bind, acceptor_)) {
            throw std::runtime_error(explain_listen_failure(bind, error));
        }
        address_ = address_of(acceptor_.local_endpoint());
        accept();
    }

    ~Listener() { context_.stop(); }

    void add_thread() {
        threads_.emplace_back([this] { context_.run(); });
    }

    Address address() const { return address_; }

private:
    void accept() {
        acceptor_.async_accept(asio::make_strand(context_), [this](ErrorCode error, Socket socket) {
            if (error) {
                pause_.expires_after(accept_pause);
                pause_.async_wait([this](ErrorCode) { accept(); });
            } else {
                admit(std::move(socket));
                accept();
            }
        });
    }

    void admit(Socket socket) {
        const int room = service_.limits.max_connections - service_.connections;
        if (room > -max_refusals) {
            const Strand strand = socket.get_executor();
            const auto connection = std::make_shared<Connection>(std::move(socket), service_);
            asio::post(strand, [connection, room] { connection->start(room > 0); });
        }
    }

    // Destroyed from the last up: the threads are joined, then the context drops the connections.
    Service service_;
    asio::io_context context_;
    Acceptor acceptor_{context_};
    Timer<Executor> pause_{context_};
    Address address_;
    std::vector<std::jthread> threads_;
};

HttpServer::HttpServer(const Address& bind, int threads, HttpHandler handler, HttpLimits limits)
    : listener_(std::make_unique<Listener>(bind, std::move(handler), limits)) {
    for (int index = 0; index < std::max(threads, 1); ++index) {
        listener_->add_thread();
    }
}

HttpServer::~HttpServer() = default;

Address HttpServer::address() const {
    return listener_->address();
}

}  // namespace tactus::detail
