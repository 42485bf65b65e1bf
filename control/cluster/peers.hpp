// Calls from one member of a cluster to a host's API, under a key derived from the cluster's.
#pragma once

#include <tactus/control/http/client.hpp>
#include <tactus/control/http/tls/live_tls.hpp>
#include <tactus/control/support/circuit_breaker.hpp>
#include <tactus/control/support/keys.hpp>
#include <tactus/core/rate_limiter.hpp>
#include <tactus/match/roster.hpp>

namespace tactus::detail {

/// The request may or may not have been carried out.
class PeerUnreachable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The host took no connection, refused the key, or is known to be silent, so the request was
/// certainly not carried out.
class PeerClosed : public PeerUnreachable {
public:
    using PeerUnreachable::PeerUnreachable;
};

/// The host and this member do not agree on TLS, which only an operator can mend.
class PeerMismatch : public PeerClosed {
public:
    using PeerClosed::PeerClosed;
};

/// A traveller from a match on another host.
struct Traveller {
    std::uint64_t build = 0;
    PlayerInfo player;
    std::uint64_t serial = 0;
};

/// Any thread may call it. It keeps a few connections to each host.
class Peers {
public:
    Peers(const LiveKeys& keys, const LiveTls& tls) : keys_(keys), tls_(tls) {}

    /// How long `request` would now wait for an answer.
    static Duration patience();

    /// Throws PeerUnreachable, and does so at once while the host is known to be silent.
    HttpResponse request(const Address& api, std::string_view method, std::string_view target,
                         std::string_view body = {}, HttpHeaders headers = {});

    /// Sends a caller's request on to `target`, with its key and its deadline, and gives an answer
    /// that can go back to the caller. Throws RequestAbandoned too.
    HttpResponse pass_on(const Address& api, const HttpRequest& original, std::string_view target);

    /// Asks a host to run a match from its checkpoint, in place of the owner at `epoch`. For a live
    /// move, `frozen_at` is the step of the checkpoint that is meant.
    HttpResponse ask_to_resume(const Address& api, MatchId match, std::uint32_t epoch,
                               std::optional<Step> frozen_at);

    /// Asks a host for a seat in one of its matches. None if it has none to give.
    std::optional<TravelDestination> send(const Address& api, MatchId match,
                                          const Traveller& traveller);

    /// Tells that host whether the traveller left their old match. Release 0.1 refuses to hear it.
    void settle(const Address& api, const SeatGrant& seat, bool has_left);

private:
    struct Idle {
        std::unique_ptr<HttpClient> client;
        Instant since;
        std::shared_ptr<const TlsTrust>
            trust;  ///< It is not used again once a reload replaces this.
    };

    struct Health {
        Health(const std::string& url, const LiveTls& tls);

        std::atomic<Instant> last_progress;  ///< Its last answer, or when it was last owed none.
        CircuitBreaker breaker;
    };

    /// Each request holds it while it waits.
    std::shared_ptr<Health> health_of(const std::string& url);
    Idle acquire(const std::string& url);
    void release(const std::string& url, Idle connection);

    /// Logs it too, since most callers just try another host.
    [[noreturn]] void fail_for_mismatch(const std::string& cause);

    const LiveKeys& keys_;
    const LiveTls& tls_;
    std::mutex mutex_;
    std::multimap<std::string, Idle> idle_;
    std::map<std::string, std::shared_ptr<Health>> health_;
    Instant next_sweep_;
    RateLimiter mismatch_warnings_;
};

// A host's answers to a join from another member. Release 0.1 gives the first to every one.
inline constexpr int no_seats_here = 404;
inline constexpr int no_host_can_seat = 424;  ///< For now. The caller is told 503.

/// A host names the shard in this header when it takes a match on.
inline constexpr const char* shard_header = "tactus-shard";

/// The `detail` of an `application/problem+json` response, or else its status.
std::string detail_of(const HttpResponse& problem);

}  // namespace tactus::detail
