// Deleting history that is past its time.
#pragma once

#include <stop_token>

#include <tactus/control/storage/history/store.hpp>

namespace tactus::detail {

/// Deletes matches that ended before `cutoff`, with all their rows, and older rows of any other
/// match and of the outbox. With `has_webhook`, messages that it has yet to take are spared. It
/// works in short statements, and several processes may do it at once. Returns the rows deleted.
std::int64_t expire_history(HistoryStore& store, WallTime cutoff, bool has_webhook,
                            const std::stop_token& stop = {});

}  // namespace tactus::detail
