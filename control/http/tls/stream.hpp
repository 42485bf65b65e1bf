// A TCP socket for Beast that speaks TLS if the client does. One type serves for both, so Beast's
// templates are compiled once, and one port takes both.
#pragma once

#include <functional>
#include <optional>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>

#include <tactus/control/http/tls/live_tls.hpp>
#include <tactus/control/http/tls/session.hpp>

namespace tactus::detail {

/// One read and one write may be pending at once. Their handlers must keep the stream alive, and
/// run on the socket's executor.
template <class Socket>
class TlsStream {
public:
    using executor_type = Socket::executor_type;
    using ErrorCode = boost::system::error_code;
    using Done = std::function<void(ErrorCode, std::size_t)>;

    explicit TlsStream(Socket socket) : socket_(std::move(socket)) {}

    executor_type get_executor() { return socket_.get_executor(); }
    Socket& next_layer() { return socket_; }
    bool is_encrypted() const { return tls_.has_value(); }

    /// Waits for the client's first byte, and shakes hands if that begins TLS. `certificates` must
    /// last until `done`, which is called at once if it is empty.
    void async_start(const CertificateSource& certificates, Done done) {
        if (!certificates) {
            done({}, 0);
            return;
        }
        ErrorCode ignored;
        socket_.native_non_blocking(true, ignored);  // NOLINT(*-unused-return-value)
        drive([this, &certificates] { return start(certificates); }, std::move(done));
    }

    template <class Buffers, class Handler>
    void async_read_some(const Buffers& buffers, Handler&& handler) {
        if (!tls_) {
            socket_.async_read_some(buffers, std::forward<Handler>(handler));
            return;
        }
        MutableBytes room;
        for (auto part = boost::asio::buffer_sequence_begin(buffers);
             room.empty() && part != boost::asio::buffer_sequence_end(buffers); ++part) {
            const boost::asio::mutable_buffer buffer = *part;
            room = {static_cast<std::uint8_t*>(buffer.data()), buffer.size()};
        }
        drive([this, room] { return tls_->read(room); }, erase(std::forward<Handler>(handler)));
    }

    template <class Buffers, class Handler>
    void async_write_some(const Buffers& buffers, Handler&& handler) {
        if (!tls_) {
            socket_.async_write_some(buffers, std::forward<Handler>(handler));
            return;
        }
        // Gathered, so that a header and what follows it share a record and a packet.
        record_.resize(std::min(boost::asio::buffer_size(buffers), TlsSession::record_bytes));
        boost::asio::buffer_copy(boost::asio::buffer(record_), buffers);
        drive([this] { return tls_->write(record_); }, erase(std::forward<Handler>(handler)));
    }

    /// For a last short message, which is lost if the socket has no room for it.
    void write_now(Bytes bytes) {
        if (tls_) {
            tls_->write(bytes);
            tls_->end_writing();
        } else {
            ::send(socket_.native_handle(), bytes.data(), bytes.size(),
                   MSG_DONTWAIT | MSG_NOSIGNAL);
        }
    }

    void end_writing() {
        if (tls_) {
            tls_->end_writing();
        }
        ::shutdown(socket_.native_handle(), SHUT_WR);
    }

private:
    using Status = TlsSession::Status;
    using Step = std::function<TlsSession::Progress()>;

    /// Beast's handlers can only be moved, and a std::function must be able to copy its own.
    template <class Handler>
    static Done erase(Handler&& handler) {
        return [held = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](
                   ErrorCode error, std::size_t bytes) { (*held)(error, bytes); };
    }

    TlsSession::Progress start(const CertificateSource& certificates) {
        if (!tls_) {
            std::uint8_t first = 0;
            const ssize_t count = ::recv(socket_.native_handle(), &first, 1, MSG_PEEK);
            if (count != 1) {
                return {count < 0 && errno == EAGAIN ? Status::wants_read : Status::closed};
            }
            if (first != TlsSession::first_byte) {
                return {};
            }
            try {
                tls_.emplace(socket_.native_handle(), certificates());
            } catch (const std::runtime_error&) {
                return {Status::failed};
            }
        }
        return tls_->shake_hands();
    }

    /// Repeats `step` whenever the socket is ready for it, until it finishes.
    void drive(Step step, Done done) {
        // A closed socket's number may be another connection's by now.
        const TlsSession::Progress progress =
            socket_.is_open() ? step() : TlsSession::Progress{Status::failed};
        if (progress.status == Status::wants_read || progress.status == Status::wants_write) {
            socket_.async_wait(
                progress.status == Status::wants_read ? Socket::wait_read : Socket::wait_write,
                [this, again = std::move(step), then = std::move(done)](ErrorCode error) mutable {
                    error ? then(error, 0) : drive(std::move(again), std::move(then));
                });
            return;
        }
        ErrorCode error;
        if (progress.status == Status::closed) {
            error = boost::asio::error::eof;
        } else if (progress.status == Status::failed) {
            error = boost::asio::error::connection_reset;
        }
        boost::asio::post(get_executor(), [then = std::move(done), error, progress] {
            then(error, progress.bytes);
        });
    }

    Socket socket_;
    std::optional<TlsSession> tls_;
    std::vector<std::uint8_t> record_;  ///< What is being written, until the socket has taken it.
};

}  // namespace tactus::detail
