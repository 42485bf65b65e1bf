// What a shard says of matches that are no longer here: where they went, or that they crashed.
#pragma once

#include <algorithm>
#include <vector>

#include <tactus/core/ids.hpp>
#include <tactus/net/protocol/wire.hpp>

namespace tactus::detail {

class ForwardingTable {
public:
    /// Past this many the oldest is forgotten, and its late players ask their tickets' fallbacks.
    static constexpr std::size_t capacity = 4096;

    void add(MatchId id, const CloseMessage& close_message) {
        remove(id);
        ids_[next_] = id;
        answers_[next_] = StoredCloseMessage::of(close_message);
        next_ = (next_ + 1) % capacity;
    }

    void remove(MatchId id) { std::ranges::replace(ids_, id, MatchId{}); }

    CloseMessage answer_for(MatchId id) const {
        const auto found = std::ranges::find(ids_, id);
        if (found == ids_.end()) {
            return {DisconnectReason::unknown_match};
        }
        return answers_[found - ids_.begin()].whole();
    }

private:
    std::vector<MatchId> ids_ = std::vector<MatchId>(capacity);
    std::vector<StoredCloseMessage> answers_ = std::vector<StoredCloseMessage>(capacity);
    std::size_t next_ = 0;
};

}  // namespace tactus::detail
