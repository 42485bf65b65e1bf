// Events in the object store, and reading them together with those that are elsewhere.
#pragma once

#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/storage/objects/event_queue.hpp>
#include <tactus/control/storage/objects/object_store.hpp>

namespace tactus::detail {

/// Returns the bytes that it sent. The same events always make the same objects, so it is safe to
/// repeat. `created_at` is the match's, as the database has it.
std::uint64_t put_events(ObjectStore& store, MatchId match, WallTime created_at,
                         std::vector<EventRow> events, const std::stop_token& stop = {});

/// Where a match's events may be, beside the database.
struct EventFiles {
    ObjectStore* store = nullptr;  ///< Null: nowhere.
    EventQueue* queue = nullptr;   ///< Null but on a host.

    /// A search stops when its request has less than this left.
    Duration time_for_an_object = 1s;
};

struct FoundEvents {
    std::vector<EventRow> events;

    /// Set if the request's time ran short: there may be more after this key.
    std::optional<RowKey> searched_to{};
};

/// As HistoryStore::events, with each event once, wherever and however often it is kept. Throws an
/// ObjectStoreError or a DatabaseError.
FoundEvents find_events(HistoryStore& history, const EventFiles& files, const MatchRecord& match,
                        const RowFilter& filter);

}  // namespace tactus::detail
