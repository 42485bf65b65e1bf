// An HTTP/1.1 server on threads of its own, which hands each request to one function.
#pragma once

#include <functional>
#include <memory>

#include <tactus/control/http/message.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Runs on any of the server's threads, on several at once, and may block briefly. A HEAD request
/// comes as a GET. An HttpError becomes its problem, and any other exception a 500.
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
};

class HttpServer {
public:
    /// Listens before it returns, or throws a std::runtime_error. `::` takes IPv4 clients too.
    HttpServer(const Address& bind, int threads, HttpHandler handler, HttpLimits limits = {});

    /// Waits for the handlers that are running, and closes every connection.
    ~HttpServer();

    /// With the port that the system chose, if `bind` asked for 0.
    Address address() const;

private:
    class Listener;
    std::unique_ptr<Listener> listener_;
};

}  // namespace tactus::detail
