#include <array>
#include <memory>
#include <system_error>

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <tactus/control/http/client.hpp>
#include <tactus/control/http/wire.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/wait.hpp>

namespace tactus::detail {
namespace {

Instant now() {
    return SystemClock{}.now();
}

/// Returns 0, or the reason as an `errno`.
int connect_socket(const Descriptor& socket, const addrinfo& peer, Instant deadline) {
    if (::connect(socket.number(), peer.ai_addr, peer.ai_addrlen) != 0 && errno != EINPROGRESS) {
        return errno;
    }
    if (!wait_until_ready(socket, POLLOUT, deadline)) {
        return ETIMEDOUT;
    }
    const int on = 1;
    ::setsockopt(socket.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    int error = 0;
    socklen_t size = sizeof error;
    ::getsockopt(socket.number(), SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
}

}  // namespace

HttpClient::HttpClient(std::string_view url, std::string bearer_key, Duration timeout)
    : url_(parse_url(url)), bearer_key_(std::move(bearer_key)), timeout_(timeout) {
    if (printable(bearer_key_) != bearer_key_) {
        throw InputError("the API key holds a line break or another control character; remove it");
    }
}

HttpResponse HttpClient::request(std::string_view method, std::string_view target,
                                 std::string_view body, HttpHeaders headers) {
    if (!target.starts_with('/') || !is_visible_ascii(target)) {
        throw std::runtime_error(fmt::format(
            "cannot request \"{}\"; start a path with / and percent-encode it", excerpt(target)));
    }
    headers["Host"] = url_.authority;
    if (!bearer_key_.empty()) {
        headers["Authorization"] = "Bearer " + bearer_key_;
    }
    if (!body.empty()) {
        headers["Content-Type"] = "application/json";
    }
    const std::string message =
        write_request(method, url_.prefix + std::string{target}, headers, body);
    const Instant deadline = now() + timeout_;

    // A kept connection that has something to read has been closed by the server. One that closes
    // under our request may have had it carried out, so only a request that is safe to repeat is.
    std::optional<HttpResponse> response;
    bool may_send = true;
    if (Descriptor kept = std::move(kept_); kept && !wait_until_ready(kept, POLLIN, now())) {
        response = exchange(std::move(kept), message, method == "HEAD", deadline);
        may_send = !response && method != "POST" && method != "PATCH";
    }
    if (may_send) {
        response = exchange(connect(deadline), message, method == "HEAD", deadline);
    }
    if (!response) {
        throw std::runtime_error(fmt::format(
            "{} closed the connection without answering; see the server's log", url_.authority));
    }
    return std::move(*response);
}

Descriptor HttpClient::connect(Instant deadline) const {
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (const int error = ::getaddrinfo(url_.host.c_str(), url_.port.c_str(), &hints, &first)) {
        throw NotConnected(fmt::format("cannot reach {}: {}; check the host's name", url_.authority,
                                       ::gai_strerror(error)));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner{first, ::freeaddrinfo};

    int error = 0;
    for (const addrinfo* peer = first; peer != nullptr; peer = peer->ai_next) {
        Descriptor socket{::socket(peer->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
        error = socket ? connect_socket(socket, *peer, deadline) : errno;
        if (error == 0) {
            return socket;
        }
    }
    throw NotConnected(fmt::format("cannot reach {}: {}; is the server running?", url_.authority,
                                   std::generic_category().message(error)));
}

std::optional<HttpResponse> HttpClient::exchange(Descriptor socket, std::string_view message,
                                                 bool is_head, Instant deadline) {
    send(socket, message, deadline);
    std::string input;
    if (!receive(socket, input, deadline)) {
        return std::nullopt;
    }
    HttpResponseReader reader{is_head};
    try {
        while (!reader.read(input)) {
            if (receive(socket, input, deadline)) {
                continue;
            }
            if (!reader.read_end()) {
                throw HttpError(502, "it was cut short");
            }
            return reader.take();
        }
    } catch (const HttpError& error) {
        throw std::runtime_error(
            fmt::format("cannot read the answer from {}: {}; is that the "
                        "server's HTTP port?",
                        url_.authority, error.detail()));
    }
    if (reader.keep_alive() && input.empty()) {
        kept_ = std::move(socket);
    }
    return reader.take();
}

void HttpClient::send(const Descriptor& socket, std::string_view message, Instant deadline) const {
    while (!message.empty()) {
        const ssize_t count = ::send(socket.number(), message.data(), message.size(), MSG_NOSIGNAL);
        if (count >= 0) {
            message.remove_prefix(count);
        } else if (errno == EAGAIN) {
            wait(socket, POLLOUT, deadline);
        } else {
            return;  // The server stopped reading, and may have said why.
        }
    }
}

bool HttpClient::receive(const Descriptor& socket, std::string& input, Instant deadline) const {
    std::array<char, 16384> block;
    ssize_t count = 0;
    do {
        wait(socket, POLLIN, deadline);
        count = ::recv(socket.number(), block.data(), block.size(), 0);
    } while (count < 0 && errno == EAGAIN);
    input.append(block.data(), std::max<ssize_t>(count, 0));
    return count > 0;
}

void HttpClient::wait(const Descriptor& socket, short events, Instant deadline) const {
    if (now() >= deadline || !wait_until_ready(socket, events, deadline)) {
        throw std::runtime_error(
            fmt::format("{} did not answer within {} s; is the server overloaded?", url_.authority,
                        to_seconds(timeout_)));
    }
}

}  // namespace tactus::detail
