// The HTTP API: health, metrics, matches and tickets. docs/http-api.md describes the routes.
#pragma once

#include <tactus/control/http/message.hpp>
#include <tactus/control/keys.hpp>
#include <tactus/control/match_directory.hpp>

namespace tactus {

class Api {
public:
    /// The host, the directory and the maps must outlive it.
    Api(Host& host, MatchDirectory& matches, HostedMaps& maps, const Keys& keys,
        std::vector<Address> advertise);

    /// Any thread may call it. Throws HttpError for a bad request.
    HttpResponse handle(const HttpRequest& request);

    /// Reads the maps again: tuning applies to running matches, and all else to new ones. Returns
    /// how many matches were retuned. A bad file is logged and thrown, and nothing changes.
    int reload_maps();

    /// From now on it is not ready.
    void begin_shutdown() { stopping_ = true; }

private:
    /// A request, and the match that its path names if it names one.
    struct Call {
        const HttpRequest& request;
        std::string_view match;
    };

    struct Endpoint {
        std::string_view method;
        std::string_view path;
        HttpResponse (Api::*answer)(const Call&);
    };

    HttpResponse dispatch(const HttpRequest& request);
    bool is_authorised(const HttpRequest& request) const;
    std::vector<Address> addresses_for(const HttpRequest& request) const;
    MatchSummary visit(const Call& call, FunctionRef<void(Match&, Instant)> work);

    HttpResponse health(const Call& call);
    HttpResponse readiness(const Call& call);
    HttpResponse metrics(const Call& call);
    HttpResponse list_maps(const Call& call);
    HttpResponse create_match(const Call& call);
    HttpResponse list_matches(const Call& call);
    HttpResponse get_match(const Call& call);
    HttpResponse end_match(const Call& call);
    HttpResponse issue_ticket(const Call& call);
    HttpResponse list_players(const Call& call);
    HttpResponse kick(const Call& call);
    HttpResponse reload(const Call& call);

    Host& host_;
    MatchDirectory& matches_;
    HostedMaps& maps_;
    Digest api_key_hash_;
    ClusterKey cluster_key_;
    std::vector<Address> advertise_;
    std::atomic<bool> stopping_{false};
};

}  // namespace tactus
