// The front of the API: who is calling, whether they may, how often, and what they ask for.
#pragma once

#include <functional>

#include <tactus/control/api/operations.hpp>
#include <tactus/control/http/message.hpp>
#include <tactus/control/http/pages.hpp>
#include <tactus/control/http/server.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/core/rate_limiter.hpp>

namespace tactus::detail {

struct RouterSettings {
    int requests_per_second = 0;
    std::filesystem::path pages;  ///< Empty: the bundled ones.

    /// If set, it gets the routes under /demo/, which need no key.
    std::function<HttpResponse(const HttpRequest&)> demo;
};

struct Call {
    Operation operation;
    const HttpRequest& request;
    std::string subject;  ///< The path's variable segment, decoded.

    /// The subject as a match's id. Throws a 404 if it cannot be one.
    MatchId match() const;
    HttpError no_such_match() const;
};

/// Any thread may call it.
class Router {
public:
    /// Answers all but the health check and what only the database has, which are the same
    /// everywhere.
    using Handler = std::function<HttpResponse(const Call&)>;

    Router(const LiveKeys& keys, HistoryStore& history, const RouterSettings& settings,
           Handler handler);

    HttpResponse handle(const HttpRequest& request);

    /// For an HttpServer that has `threads` and calls `handle`.
    static HttpLanes lanes(int threads);

    bool has_pages() const { return !pages_.is_empty(); }

private:
    bool allow(const LiveKeys::Caller& caller, const Address& from);
    HttpResponse route(const HttpRequest& request, Scope scope);
    HttpResponse answer(const Call& call);

    const LiveKeys& keys_;
    HistoryStore& history_;
    int requests_per_second_;
    Handler handler_;
    WebPages pages_;
    std::function<HttpResponse(const HttpRequest&)> demo_;

    std::mutex mutex_;
    std::map<std::size_t, RateLimiter> key_limits_;

    /// Addresses share these by a secret hash, so memory is fixed however many there are.
    std::array<RateLimiter, 1024> address_limits_;
    std::uint64_t address_salt_ = secure_random<std::uint64_t>();
};

}  // namespace tactus::detail
