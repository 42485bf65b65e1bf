// An HTTP/1.1 server on threads of its own, which hands each request to one function.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <tactus/control/http/message.hpp>
#include <tactus/control/http/tls/live_tls.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Runs on any of the server's threads, on several at once, under a RequestDeadline. A HEAD request
/// comes as a GET. An HttpError becomes its problem, RequestAbandoned and std::bad_alloc a 503, and
/// any other exception a 500.
using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

struct HttpLimits {
    /// Half of the usual allowance of descriptors. A further client gets 503.
    int max_connections = 512;

    /// From a request's first byte to its last, after which it gets 408. A client has as long again
    /// to take the response.
    Duration request_timeout = 10s;

    /// Between requests; then the connection is closed. It outlasts the 60 s for which proxies
    /// commonly keep a connection, so that none sends into one that is closing.
    Duration idle_timeout = 75s;

    /// From a request's last byte. One that is still waiting for a thread then gets 503, and is
    /// never carried out.
    Duration deadline = 5s;
};

/// With this header a caller brings the deadline forward, to so many milliseconds.
inline constexpr const char* deadline_header = "tactus-deadline-ms";

/// Keeps kinds of request from waiting behind each other.
struct HttpLanes {
    struct Choice {
        /// None: the answer takes no time, and is made by the thread that reads the sockets.
        std::optional<std::size_t> lane = 0;
        bool is_probe = false;  ///< It is served even past `max_connections`.
    };

    /// The most threads that each lane may use at once. Empty: there is one lane, with all of them.
    std::vector<int> widths;
    std::function<Choice(const HttpRequest&)> choose;
};

inline constexpr std::string_view https_only_detail =
    "this port takes HTTPS only; start the URL with https://";

struct HttpTls {
    CertificateSource certificates;  ///< Empty: the server speaks plain HTTP only.
    bool accepts_plain = false;      ///< If not, a plain request gets 400.
};

class HttpServer {
public:
    /// Listens before it returns, or throws a std::runtime_error. `::` takes IPv4 clients too.
    HttpServer(const Address& bind, int threads, HttpHandler handler, HttpLimits limits = {},
               HttpLanes lanes = {}, HttpTls tls = {});

    /// Waits for the handlers that are running, and closes every connection.
    ~HttpServer();

    /// With the port that the system chose, if `bind` asked for 0.
    Address address() const;

    /// As "https://127.0.0.1:8080".
    std::string url() const;

private:
    class Listener;
    std::unique_ptr<Listener> listener_;
};

}  // namespace tactus::detail
