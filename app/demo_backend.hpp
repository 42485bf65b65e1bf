// The part of `tactus demo` that a browser plays in. It does what a studio's backend would: it
// finds a match, with bots in it, and hands out a ticket. Unlike one, it asks for no key.
#pragma once

#include <list>
#include <mutex>

#include <tactus/app/loadgen/load_run.hpp>
#include <tactus/control/http/message.hpp>

namespace tactus::detail {

/// Any thread may call it.
class DemoBackend {
public:
    /// Both must outlive it.
    DemoBackend(Games games, const Signals& signals) : games_(games), signals_(signals) {}

    /// Once the server runs, and before it stops.
    void open(const std::string& url, const std::string& api_key);
    void close();

    /// For the routes under /demo/.
    HttpResponse answer(const HttpRequest& request);

private:
    struct DemoMatch {
        std::string map;
        std::unique_ptr<LoadRun> bots;
    };

    HttpResponse list_maps();
    HttpResponse issue_ticket(const HttpRequest& request);
    DemoMatch& start_match(const RemoteMap& map);

    Games games_;
    const Signals& signals_;
    std::string url_;
    std::string api_key_;

    std::timed_mutex mutex_;
    std::optional<ApiClient> api_;
    std::list<DemoMatch> matches_;
};

}  // namespace tactus::detail
