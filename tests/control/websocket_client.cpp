#include <netinet/tcp.h>

#include <tactus/control/http/tls/gnutls_support.hpp>
#include <tactus/net/io/descriptor.hpp>
#include <tactus/net/io/socket_address.hpp>

#include "control/browser_connection.hpp"

namespace tactus::detail {
namespace {

class WebSocketClient final : public BrowserConnection {
public:
    WebSocketClient(const Address& server, bool uses_tls)
        : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
        const int on = 1;
        setsockopt(socket_.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        const SocketAddress peer(server);
        is_closed =
            connect(socket_.number(), peer.data(), peer.size()) != 0 && errno != EINPROGRESS;
        if (uses_tls) {
            credentials_ = make_gnutls(gnutls_certificate_allocate_credentials,
                                       gnutls_certificate_free_credentials);
            gnutls_session_t tls = nullptr;
            check_gnutls(gnutls_init(&tls, GNUTLS_CLIENT | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL));
            tls_.reset(tls, gnutls_deinit);
            check_gnutls(gnutls_set_default_priority(tls));
            check_gnutls(gnutls_credentials_set(tls, GNUTLS_CRD_CERTIFICATE, credentials_.get()));
            gnutls_transport_set_int(tls, socket_.number());
        }
    }

    void poll(FunctionRef<void(Bytes)> visit) override {
        if (is_closed || !has_shaken_hands()) {
            return;
        }
        write_waiting();
        read_waiting();
        if (const std::size_t end = arrived_.find("\r\n\r\n");
            status == 0 && end != std::string::npos) {
            status = std::stoi(arrived_.substr(std::string_view("HTTP/1.1 ").size(), 3));
            arrived_.erase(0, end + 4);
        }
        while (status == 101 && arrived_.size() >= 4) {
            const Bytes bytes = bytes_of(arrived_);
            const std::size_t header = bytes[1] < 126 ? 2 : 4;
            const std::size_t size = bytes[1] < 126 ? bytes[1] : bytes[2] << 8 | bytes[3];
            if (bytes.size() < header + size) {
                break;
            }
            visit(bytes.subspan(header, size));
            arrived_.erase(0, header + size);
        }
    }

    /// A binary frame, with a mask of zeros.
    void send(Bytes datagram) override {
        if (!is_open() || !unsent_.empty()) {
            return;
        }
        const std::size_t size = datagram.size();
        unsent_ = size < 126 ? std::string{'\x82', static_cast<char>(0x80 | size)}
                             : std::string{'\x82', '\xfe', static_cast<char>(size >> 8),
                                           static_cast<char>(size)};
        unsent_.append(4, '\0').append(text_of(datagram));
        write_waiting();
    }

private:
    bool has_shaken_hands() {
        if (tls_ && certificate_hash == Digest{}) {
            if (const int result = gnutls_handshake(tls_.get()); result != 0) {
                is_closed = gnutls_error_is_fatal(result) != 0;
                return false;
            }
            unsigned count = 0;
            const gnutls_datum_t* chain = gnutls_certificate_get_peers(tls_.get(), &count);
            certificate_hash = sha256({Bytes(chain->data, chain->size)});
        }
        return true;
    }

    void write_waiting() {
        if (!unsent_.empty()) {
            const ssize_t count =
                tls_ ? gnutls_record_send(tls_.get(), unsent_.data(), unsent_.size())
                     : ::send(socket_.number(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
            unsent_.erase(0, std::max<ssize_t>(count, 0));
        }
    }

    void read_waiting() {
        for (std::array<char, 4096> buffer;;) {
            const ssize_t count = tls_
                                      ? gnutls_record_recv(tls_.get(), buffer.data(), buffer.size())
                                      : ::recv(socket_.number(), buffer.data(), buffer.size(), 0);
            if (count <= 0) {
                is_closed = count == 0 || (tls_ ? count != GNUTLS_E_AGAIN : errno != EAGAIN);
                return;
            }
            arrived_.append(buffer.data(), count);
        }
    }

    Descriptor socket_;
    std::shared_ptr<gnutls_certificate_credentials_st> credentials_;
    std::shared_ptr<gnutls_session_int> tls_;
    std::string unsent_ =
        "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
    std::string arrived_;
};

}  // namespace

std::unique_ptr<BrowserConnection> open_websocket(const Address& server, bool uses_tls) {
    return std::make_unique<WebSocketClient>(server, uses_tls);
}

}  // namespace tactus::detail
