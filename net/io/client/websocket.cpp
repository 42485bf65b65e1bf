// A native client's WebSocket, on Boost.Beast. That is only headers, so a game's library needs
// nothing more at run time. It has no thread: each call does whatever work is ready.
#include <deque>
#include <utility>

#include <tactus/core/limits.hpp>
#include <tactus/net/io/client/network.hpp>

#ifdef TACTUS_HAS_BEAST
// Gives our copy of Boost a namespace of its own, so that a game may link another version.
#define boost tactus_boost  // NOLINT(readability-identifier-naming)
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#endif

namespace tactus::detail {
namespace {

class FailedWebSocket final : public ClientWebSocket {
public:
    explicit FailedWebSocket(std::string problem) : problem_(std::move(problem)) {}

    void send(Bytes /*datagram*/) override {}
    std::optional<MutableBytes> receive(MutableBytes /*buffer*/) override { return {}; }
    std::string_view problem() const override { return problem_; }

private:
    std::string problem_;
};

#ifdef TACTUS_HAS_BEAST

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

/// Each way. Past it the oldest to be sent is dropped, and what arrives is left in the socket.
constexpr std::size_t max_waiting_datagrams = 64;

/// In one call, so that a server which never stops sending cannot stall the game's update.
constexpr int max_handlers = 1024;

tcp::endpoint endpoint_of(const Address& address) {
    if (address.is_ipv4()) {
        return {asio::ip::address_v4(load<asio::ip::address_v4::bytes_type>(&address.ip[12])),
                address.port};
    }
    return {asio::ip::address_v6(address.ip), address.port};
}

std::string host_header(const tcp::endpoint& server, std::string_view name) {
    const std::string ip = server.address().to_string();
    const std::string host = !name.empty()              ? std::string(name)
                             : server.address().is_v4() ? ip
                                                        : "[" + ip + "]";
    return host + ":" + std::to_string(server.port());
}

class BeastWebSocket final : public ClientWebSocket {
public:
    BeastWebSocket(const tcp::endpoint& server, std::string_view name)
        : host_(host_header(server, name)) {
        stream_.binary(true);
        stream_.read_message_max(max_datagram_bytes);
        Socket& socket = stream_.next_layer();
        socket.open(server.protocol());
        socket.set_option(tcp::no_delay(true));
#ifdef __linux__
        // What the kernel holds through a stall cannot be dropped for newer inputs.
        const int unsent_bytes = 4096;
        setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes,
                   sizeof unsent_bytes);
        fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
#endif
        socket.async_connect(server, [this](ErrorCode error) {
            if (succeeded(error)) {
                upgrade();
            }
        });
    }

    void send(Bytes datagram) override {
        if (outgoing_.size() == max_waiting_datagrams) {
            outgoing_.pop_front();
        }
        outgoing_.emplace_back(datagram.begin(), datagram.end());
        write_next();
        run_ready_work();
    }

    std::optional<MutableBytes> receive(MutableBytes buffer) override {
        if (incoming_.empty()) {
            read_next();
            run_ready_work();
        }
        if (incoming_.empty()) {
            return {};
        }
        const MutableBytes datagram = buffer.first(incoming_.front().size());
        std::ranges::copy(incoming_.front(), datagram.begin());
        incoming_.pop_front();
        return datagram;
    }

    std::string_view problem() const override { return problem_; }

private:
    using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;
    using Message = std::vector<std::uint8_t>;

    bool succeeded(ErrorCode error) {
        if (error && problem_.empty()) {
            problem_ = error.message();
            is_open_ = false;
        }
        return !error;
    }

    void run_ready_work() {
        context_.restart();
        for (int count = 0; count < max_handlers && context_.poll_one() > 0; ++count) {
        }
    }

    void upgrade() {
        stream_.async_handshake(host_, "/", [this](ErrorCode error) {
            is_open_ = succeeded(error);
            read_next();
            write_next();
        });
    }

    void read_next() {
        if (!is_open_ || is_reading_ || incoming_.size() == max_waiting_datagrams) {
            return;
        }
        is_reading_ = true;
        buffer_.clear();
        stream_.async_read(buffer_, [this](ErrorCode error, std::size_t size) {
            is_reading_ = false;
            if (succeeded(error)) {
                const auto* first = static_cast<const std::uint8_t*>(buffer_.data().data());
                incoming_.emplace_back(first, first + size);
                read_next();
            }
        });
    }

    void write_next() {
        if (!is_open_ || is_writing_ || outgoing_.empty()) {
            return;
        }
        is_writing_ = true;
        being_written_ = std::move(outgoing_.front());
        outgoing_.pop_front();
        stream_.async_write(asio::buffer(being_written_), [this](ErrorCode error, std::size_t) {
            is_writing_ = false;
            if (succeeded(error)) {
                write_next();
            }
        });
    }

    std::string host_;
    std::string problem_;
    bool is_open_ = false;
    bool is_reading_ = false;
    bool is_writing_ = false;
    std::deque<Message> incoming_;
    std::deque<Message> outgoing_;
    Message being_written_;
    boost::beast::flat_buffer buffer_;

    // Last, so that unfinished operations are dropped before the buffers that they name.
    asio::io_context context_{1};
    boost::beast::websocket::stream<Socket, false> stream_{context_.get_executor()};
};

#endif

}  // namespace

std::unique_ptr<ClientWebSocket> SystemNetwork::open_websocket(
    [[maybe_unused]] const Address& to, [[maybe_unused]] std::string_view name) {
#ifdef TACTUS_HAS_BEAST
    try {
        return std::make_unique<BeastWebSocket>(endpoint_of(to), name);
    } catch (const std::runtime_error& error) {
        return std::make_unique<FailedWebSocket>(error.what());
    }
#else
    return std::make_unique<FailedWebSocket>("this client was built without Boost's headers");
#endif
}

}  // namespace tactus::detail
