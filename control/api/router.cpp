#include <fmt/core.h>

#include <tactus/control/api/history_routes.hpp>
#include <tactus/control/api/router.hpp>
#include <tactus/control/cluster/peers.hpp>
#include <tactus/control/cluster/redis.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

std::string_view bearer_key_of(const HttpRequest& request) {
    constexpr std::string_view scheme = "bearer ";
    const auto header = request.headers.find("authorization");
    if (header == request.headers.end() || !lower_case(header->second).starts_with(scheme)) {
        return {};
    }
    return trimmed(std::string_view(header->second).substr(scheme.size()));
}

/// If the path fits the pattern, the segment that stands where its braces are.
std::optional<std::string_view> fit(std::string_view pattern, std::string_view path) {
    const std::size_t brace = pattern.find('{');
    if (brace == std::string_view::npos || !path.starts_with(pattern.substr(0, brace))) {
        return path == pattern ? std::optional(std::string_view{}) : std::nullopt;
    }
    const std::string_view segment = path.substr(brace, path.find('/', brace) - brace);
    const bool fits = path.substr(brace + segment.size()) == pattern.substr(pattern.find('}') + 1);
    return fits ? std::optional(segment) : std::nullopt;
}

HttpResponse with_header(HttpResponse response, const std::string& name, const std::string& value) {
    response.headers[name] = value;
    return response;
}

/// Requests are kept apart by what they may wait for.
enum class RequestLane : std::uint8_t { readiness, metrics, history, database, peer, page, match };
constexpr std::size_t request_lane_count = 7;

/// It leaves most of the database's connections to the rest, however slow the queries are.
constexpr int history_queries_at_once = 3;

RequestLane lane_of(Operation operation) {
    switch (operation) {
        case Operation::readiness: return RequestLane::readiness;
        case Operation::metrics: return RequestLane::metrics;
        // It must not queue behind requests that wait for what it would report.
        case Operation::status: return RequestLane::page;
        case Operation::past_matches:
        case Operation::match_history:
        case Operation::events:
        case Operation::sessions:
        case Operation::list_recordings:
        case Operation::get_recording: return RequestLane::history;
        case Operation::create_match:
        case Operation::join:
        case Operation::join_on_host:
        case Operation::list_matches:
        case Operation::end_match:
        case Operation::outbox: return RequestLane::database;
        case Operation::resume:
        case Operation::arrive:
        case Operation::rejoin:
        case Operation::confirm_seats:
        case Operation::move: return RequestLane::peer;
        default: return RequestLane::match;
    }
}

HttpLanes::Choice choose_lane(const HttpRequest& request) {
    const auto endpoint = std::ranges::find_if(endpoints, [&](const Endpoint& one) {
        return one.method == request.method && fit(one.path, request.path);
    });
    if (endpoint == endpoints.end()) {
        return {static_cast<std::size_t>(RequestLane::page)};
    }
    if (endpoint->operation == Operation::health) {
        return {.lane = std::nullopt, .is_probe = true};
    }
    const RequestLane lane = lane_of(endpoint->operation);
    return {.lane = static_cast<std::size_t>(lane),
            .is_probe = lane == RequestLane::readiness || lane == RequestLane::metrics};
}

HttpResponse dependency_problem(const std::exception& error) {
    return problem(503, fmt::format("{}{}", error.what(),
                                    RequestDeadline::has_passed()
                                        ? "; the request has reached its deadline, api.deadline_s"
                                        : ""));
}

}  // namespace

HttpLanes Router::lanes(int threads) {
    std::vector<int> widths(request_lane_count, threads / 2);
    // These wait only for shards, and thousands come in a second.
    widths[static_cast<std::size_t>(RequestLane::match)] = threads * 2 / 3;
    widths[static_cast<std::size_t>(RequestLane::history)] = history_queries_at_once;
    widths[static_cast<std::size_t>(RequestLane::metrics)] = 2;
    return {std::move(widths), choose_lane};
}

MatchId Call::match() const {
    const std::optional<std::uint64_t> id = parse_unsigned(subject, 16);
    if (!id) {
        throw no_such_match();
    }
    return {*id};
}

HttpError Call::no_such_match() const {
    return {404, "there is no match \"" + excerpt(subject) + "\""};
}

Router::Router(const LiveKeys& keys, HistoryStore& history, const RouterSettings& settings,
               Handler handler)
    : keys_(keys),
      history_(history),
      requests_per_second_(settings.requests_per_second),
      handler_(std::move(handler)),
      pages_(settings.pages),
      demo_(settings.demo) {}

HttpResponse Router::handle(const HttpRequest& request) {
    const LiveKeys::Caller caller = keys_.identify(bearer_key_of(request));
    if (!allow(caller, request.remote)) {
        return with_header(problem(429, fmt::format("more than {} requests a second; slow down, or "
                                                    "raise api.requests_per_second",
                                                    requests_per_second_)),
                           "Retry-After", "1");
    }
    if (caller.scope == Scope::anyone && request.path.find("/v1/") != std::string::npos) {
        return with_header(problem(401, "send the API key as: Authorization: Bearer KEY"),
                           "WWW-Authenticate", "Bearer");
    }
    if (demo_ && request.path.starts_with("/demo/")) {
        return demo_(request);
    }
    try {
        return route(request, caller.scope);
    } catch (const HttpError& error) {
        if (error.status() != 503) {
            throw;
        }
        return dependency_problem(error);
    } catch (const DatabaseError& error) {
        return dependency_problem(error);
    } catch (const ObjectStoreError& error) {
        return dependency_problem(error);
    } catch (const RedisError& error) {
        return dependency_problem(error);
    } catch (const PeerUnreachable& error) {
        return dependency_problem(error);
    }
}

bool Router::allow(const LiveKeys::Caller& caller, const Address& from) {
    // A request that a coordinator forwards has already counted against the limit there.
    if (caller.scope == Scope::peer) {
        return true;
    }
    const Bytes network = Bytes(from.ip).first(from.is_ipv4() ? 16 : 8);
    const std::scoped_lock lock(mutex_);
    RateLimiter& limiter =
        caller.scope == Scope::anyone
            ? address_limits_[hash_bytes(network, address_salt_) % address_limits_.size()]
            : key_limits_[caller.index];
    return limiter.allow(Rate::per_second(requests_per_second_, 2 * requests_per_second_),
                         SystemClock().now());
}

HttpResponse Router::route(const HttpRequest& request, Scope scope) {
    std::string allowed;
    for (const Endpoint& endpoint : endpoints) {
        const std::optional<std::string_view> segment = fit(endpoint.path, request.path);
        if (!segment) {
            continue;
        }
        if (endpoint.method != request.method) {
            allowed += (allowed.empty() ? "" : ", ") + std::string(endpoint.method);
            continue;
        }
        if (scope < endpoint.scope) {
            return problem(403, fmt::format("this needs the {} scope, and the key has only {}",
                                            scope_names[static_cast<int>(endpoint.scope)],
                                            scope_names[static_cast<int>(scope)]));
        }
        const std::optional<std::string> subject = percent_decoded(*segment);
        if (!subject) {
            return problem(400, "a % in the path lacks its two hex digits; write % as %25");
        }
        return answer({endpoint.operation, request, *subject});
    }
    if (allowed.empty()) {
        return pages_.answer(request).value_or(
            problem(404, "there is no route " + excerpt(request.path)));
    }
    return with_header(problem(405, "this route takes " + allowed), "Allow", allowed);
}

HttpResponse Router::answer(const Call& call) {
    switch (call.operation) {
        case Operation::health: return {200, "text/plain", "ok\n"};
        case Operation::past_matches: return serve_past_matches(history_, call.request);
        case Operation::match_history: return serve_match_history(history_, call.subject);
        case Operation::sessions: return serve_sessions(history_, call.request, call.subject);
        case Operation::outbox: return serve_outbox(history_, call.request);
        case Operation::reload:
        case Operation::move:
        case Operation::resume: {
            // Stopped halfway, these would leave hosts with different maps, or a match in doubt.
            const RequestDeadline none = RequestDeadline::lifted();
            return handler_(call);
        }
        default: return handler_(call);
    }
}

}  // namespace tactus::detail
