// The matches of one shard. A match keeps its place for life, and connection ids name that place.
#pragma once

#include <tactus/match/match.hpp>
#include <tactus/shard/tick_inbox.hpp>

namespace tactus::detail {

/// Only the low bits of the salt count.
constexpr ConnectionId connection_id_at(std::uint8_t shard, int place, Seat seat,
                                        std::uint64_t salt) {
    return {salt << connection_id_place_bits | std::uint64_t{seat.index} << 24 |
            static_cast<std::uint64_t>(place) << 8 | shard};
}

class MatchPages;

/// Made and destroyed off the shard, so that the shard never allocates.
struct HostedMatch {
    explicit HostedMatch(MatchPlan plan)
        : inbox(plan.hosted.map->seats()),
          match(std::move(plan)),
          seat_handshakes(match.map().seats()) {}

    alignas(cache_line_bytes) TickInbox inbox;
    Match match;
    std::vector<SeatHandshakes> seat_handshakes;
    std::shared_ptr<void> memory_charge;  ///< Counts it against its host's memory while it lasts.
    std::shared_ptr<MatchPages> pages;  ///< For the host, which brings them in as seats are taken.

    /// Null unless it is a seat, or a place among the match's spectators.
    SeatHandshakes* handshakes(Seat seat) {
        if (is_spectator(seat)) {
            return match.spectators() != nullptr ? match.spectators()->handshakes(seat) : nullptr;
        }
        return seat.index < seat_handshakes.size() ? &seat_handshakes[seat.index] : nullptr;
    }
};

/// The match and the seat that a connection id names. The seat may not exist.
struct HostedSeat {
    HostedMatch* hosted = nullptr;
    Seat seat;

    /// Null if there is no such match or seat.
    SeatHandshakes* handshakes() const {
        return hosted != nullptr ? hosted->handshakes(seat) : nullptr;
    }
};

class MatchTable {
public:
    /// A connection id has 16 bits for the place.
    static constexpr int max_capacity = 65536;

    explicit MatchTable(int capacity) : matches_(capacity) {
        ids_.reserve(capacity);
        next_ticks_.reserve(capacity);
    }

    /// One more than the highest place that has been used.
    int places() const { return static_cast<int>(ids_.size()); }
    int size() const { return size_; }

    /// Null for an empty place or one out of range.
    HostedMatch* at(int place) const { return place < places() ? matches_[place].get() : nullptr; }

    HostedSeat seat_of(ConnectionId id) const {
        return {at(static_cast<int>(id.value >> 8 & 0xffff)), seat_at(id.value >> 24 & 0xffff)};
    }

    std::optional<int> find(MatchId id) const {
        const auto place = static_cast<int>(std::ranges::find(ids_, id) - ids_.begin());
        return at(place) != nullptr ? std::optional(place) : std::nullopt;
    }

    /// The lowest empty place, if there is one.
    std::optional<int> free_place() const {
        const auto place = std::find(matches_.begin(), matches_.end(), nullptr) - matches_.begin();
        return place < std::ssize(matches_) ? std::optional(static_cast<int>(place)) : std::nullopt;
    }

    void put(int place, std::unique_ptr<HostedMatch> hosted) {
        ids_.resize(std::max(places(), place + 1));
        next_ticks_.resize(ids_.size());
        ids_[place] = hosted->match.plan().id;
        next_ticks_[place] = hosted->match.scheduler().next_tick();
        matches_[place] = std::move(hosted);
        ++size_;
    }

    /// The match keeps its place while it sends its close messages, but is no longer found by its
    /// id.
    void unlist(int place) { ids_[place] = {}; }

    /// The caller now owns the match.
    HostedMatch* release(int place) {
        ids_[place] = {};
        next_ticks_[place] = Instant::max();
        --size_;
        return matches_[place].release();
    }

    /// Kept apart from the matches, so that finding the due ones touches little memory.
    Instant& next_tick(int place) { return next_ticks_[place]; }

private:
    std::vector<std::unique_ptr<HostedMatch>> matches_;
    std::vector<MatchId> ids_;
    std::vector<Instant> next_ticks_;
    int size_ = 0;
};

}  // namespace tactus::detail
