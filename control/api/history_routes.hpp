// The API's answers from the history. The caller has routed the request and checked its key.
#pragma once

#include <tactus/control/http/message.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/storage/objects/stored_events.hpp>

namespace tactus::detail {

// Each throws an HttpError: 400 for a bad query, 404 for an unknown match, and 503 while the
// database is away. `match` is the path's segment. docs/history.md gives the queries and answers.

/// GET /v1/history
HttpResponse serve_past_matches(HistoryStore& store, const HttpRequest& request);

/// GET /v1/matches/{id}/history
HttpResponse serve_match_history(HistoryStore& store, std::string_view match);

/// GET /v1/matches/{id}/events. It throws an ObjectStoreError too.
HttpResponse serve_events(HistoryStore& store, const HttpRequest& request, std::string_view match,
                          const EventFiles& files = {});

/// GET /v1/matches/{id}/sessions
HttpResponse serve_sessions(HistoryStore& store, const HttpRequest& request,
                            std::string_view match);

/// GET /v1/outbox. It throws 409 for a cursor from a past that the database does not have.
HttpResponse serve_outbox(HistoryStore& store, const HttpRequest& request);

}  // namespace tactus::detail
