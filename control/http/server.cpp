#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <fmt/core.h>

#include <tactus/control/http/endpoints.hpp>
#include <tactus/control/http/server.hpp>
#include <tactus/control/http/wire.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

namespace asio = boost::asio;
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

/// After a failed accept. Without descriptors it would otherwise fail again at once, for ever.
constexpr Duration accept_pause = 50ms;

/// Clients past the limit that are being told so. Any more are closed without a word.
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
    using Step = void (Connection::*)();

    void await_request() {
        reader_.emplace();
        continue_sent_ = false;
        set_deadline(service_.limits.idle_timeout);
        if (input_.empty()) {
            receive(&Connection::begin_request);
        } else {
            begin_request();
        }
    }

    void begin_request() {
        if (!expired_) {
            set_deadline(service_.limits.request_timeout);
            read_request();
        }
    }

    void read_request() {
        try {
            if (reader_->read(input_)) {
                respond(call_handler(), reader_->keep_alive());
            } else if (expired_) {
                refuse(408, "the request did not arrive in time; check its Content-Length");
            } else if (reader_->expects_continue() && !std::exchange(continue_sent_, true)) {
                output_ = "HTTP/1.1 100 Continue\r\n\r\n";
                send(&Connection::read_request);
            } else {
                receive(&Connection::read_request);
            }
        } catch (const HttpError& error) {
            refuse(error.status(), error.detail());
        }
    }

    HttpResponse call_handler() {
        try {
            HttpRequest request = reader_->take();
            request.local = local_;
            request.remote = remote_;
            if (reader_->is_head()) {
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

    void respond(const HttpResponse& response, bool keep_alive) {
        output_ = write_response(response, reader_ && reader_->is_head(), keep_alive);
        set_deadline(service_.limits.request_timeout);
        send(keep_alive ? &Connection::await_request : &Connection::linger);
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
        if (!expired_) {
            receive(&Connection::discard_input);
        }
    }

    /// Goes on to `next` with more input, or when the deadline has passed.
    void receive(Step next) {
        socket_.async_read_some(asio::buffer(block_), [self = shared_from_this(), next](
                                                          ErrorCode error, std::size_t count) {
            self->input_.append(self->block_.data(), count);
            if (!error || error == asio::error::operation_aborted) {
                std::invoke(next, self);
            }
        });
    }

    /// Goes on to `next` once all output is sent, if that is before the deadline.
    void send(Step next, std::size_t sent = 0) {
        socket_.async_write_some(
            asio::buffer(output_) + sent,
            [self = shared_from_this(), next, sent](ErrorCode error, std::size_t count) {
                if (error || self->expired_) {
                    return;
                }
                if (sent + count < self->output_.size()) {
                    self->send(next, sent + count);
                } else {
                    std::string{}.swap(self->output_);  // An idle client holds no large buffer.
                    std::invoke(next, self);
                }
            });
    }

    void set_deadline(Duration timeout) {
        expired_ = false;
        timer_.expires_after(timeout);
        timer_.async_wait([weak = weak_from_this()](ErrorCode) {
            // The wait also ends when the deadline is moved, so only the time can tell.
            const auto self = weak.lock();
            if (self && self->timer_.expiry() <= std::chrono::steady_clock::now()) {
                self->expired_ = true;
                self->socket_.cancel();
            }
        });
    }

    Service& service_;
    Socket socket_;
    Timer<Strand> timer_;
    Address local_;
    Address remote_;
    std::optional<HttpRequestReader> reader_;
    std::array<char, 4096> block_{};
    std::string input_;
    std::string output_;
    bool continue_sent_ = false;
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
