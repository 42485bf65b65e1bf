// Stands in for a studio's backend in `tactus demo`, so that a browser can play. It finds a match,
// with bots in it, and hands out a ticket. Unlike a real backend, it asks for no key.
#pragma once

#include <list>
#include <mutex>

#include <tactus/app/loadgen/load_run.hpp>
#include <tactus/control/http/message.hpp>

namespace tactus::detail {

/// Any thread may call it.
class DemoBackend {
public:
    /// The games and the signals must outlive it.
    DemoBackend(Games games, const Signals& signals) : games_(games), signals_(signals) {}

    /// Call `open` once the server runs, and `close` before it stops.
    void open(const std::string& url, const std::string& api_key);
    void close();

    /// For the routes under /demo/.
    HttpResponse answer(const HttpRequest& request);

private:
    struct DemoMatch {
        std::string map;
        std::string id;
        std::unique_ptr<LoadRun> bots;  ///< Null where the server's own bots play.
    };

    HttpResponse list_maps();
    HttpResponse issue_ticket(const HttpRequest& request);
    DemoMatch& start_match(const RemoteMap& map);
    std::string create_filled_match(const RemoteMap& map) const;

    Games games_;
    const Signals& signals_;
    std::string url_;
    std::string api_key_;

    std::timed_mutex mutex_;
    std::optional<ApiClient> api_;
    std::list<DemoMatch> matches_;
};

}  // namespace tactus::detail
