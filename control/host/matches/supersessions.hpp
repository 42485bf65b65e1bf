// Matches for which Redis or the database has refused a write, because their epoch is over.
#pragma once

#include <mutex>
#include <set>
#include <utility>

#include <tactus/core/ids.hpp>

namespace tactus::detail {

/// Any thread may call it.
class Supersessions {
public:
    using Noted = std::set<std::pair<MatchId, std::uint32_t>>;

    void note(MatchId match, std::uint32_t epoch) {
        const std::scoped_lock lock(mutex_);
        noted_.emplace(match, epoch);
    }

    Noted take() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(noted_, {});
    }

private:
    std::mutex mutex_;
    Noted noted_;
};

}  // namespace tactus::detail
