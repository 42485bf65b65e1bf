// Stands in for a studio's backend in `tactus demo`, so that a browser can play. It finds a match,
// with bots in it, and hands out a ticket. Unlike a real backend, it asks for no key.
#pragma once

#include <mutex>

#include <tactus/app/demo/bank.hpp>
#include <tactus/app/demo/matches.hpp>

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
    HttpResponse list_maps();
    HttpResponse tell_balance(const HttpRequest& request);
    HttpResponse issue_ticket(const HttpRequest& request);

    /// A ticket for a seat that the player still has, if that is where they are to go.
    std::optional<HttpResponse> return_to_seat(const RemoteMap& map, const std::string& player,
                                               bool resumes);

    /// With no player it is a spectator's. None if the match is full or has ended.
    std::optional<HttpResponse> ticket_for(const RemoteMap& map, const std::string& match,
                                           const std::string& player);

    Games games_;
    const Signals& signals_;

    std::timed_mutex mutex_;
    std::optional<DemoApi> api_;
    std::optional<DemoMatches> matches_;
    DemoBank bank_;
};

}  // namespace tactus::detail
