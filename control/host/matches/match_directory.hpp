// The control plane's index of a host's matches. The shards own the matches and have the last word
// on their seats; this knows where each is, and remembers the recently ended.
#pragma once

#include <deque>
#include <map>

#include <tactus/control/host/matches/hosted_maps.hpp>
#include <tactus/shard/host.hpp>

namespace tactus::detail {

struct MatchSummary {
    MatchId id;
    std::shared_ptr<const Map> map;
    std::uint32_t epoch = 1;
    int shard = 0;
    Match::Status status = Match::Status::lobby;
    int players = 0;  ///< Connected.
    int seats_taken = 0;
    int spectators = 0;
    Step step;
    Duration interval{};
    TickReason tick_reason = TickReason::fixed;
};

struct PlayerSummary {
    Seat seat;
    Team team = 0;  ///< As the game has it, or until it has heard of them as their ticket does.
    Occupant occupant;
    Address address;
    Duration round_trip{};
    float loss = 0;
};

/// Any thread may call it. A call that needs a shard may throw ShardUnresponsive.
class MatchDirectory {
public:
    explicit MatchDirectory(Host& host) : host_(host), counts_(host.shards()) {}

    /// Starts it on the shard with the fewest players to expect. None if every shard is full.
    std::optional<MatchSummary> adopt(std::unique_ptr<HostedMatch> made, Shard::Need need);

    /// Starts a restored copy of a match on another shard. The original is still to be told.
    bool relocate(std::unique_ptr<HostedMatch> copy, int shard);

    /// Forgets a match that goes on elsewhere, or has been given up. It is still to be told.
    void strike_off(MatchId id);

    /// Whether it runs here, or has lately ended here.
    bool knows(MatchId id);

    int seats();

    /// Runs `work` on the match's shard if the match is still there, and gives its state after.
    /// None if there is no such match.
    std::optional<MatchSummary> visit(MatchId id, FunctionRef<void(Match&, Instant now)> work);

    std::optional<MatchSummary> find(MatchId id);

    /// Those still on a shard, by rising id, from the first after `after`.
    std::vector<MatchSummary> list(MatchId after, std::size_t limit);

    std::vector<MatchId> running_on(std::string_view map);

    /// Gives each running match the tuning that its map now has. Returns how many there were.
    int retune(const MapsByName& maps);

    std::vector<PlayerSummary> players(const MatchSummary& match);

    /// Frees the matches that the shards have finished with. `last_look` is given those that ended.
    void collect_retired(FunctionRef<void(Match&)> last_look);

private:
    /// Ended matches past this many are forgotten, oldest first.
    static constexpr std::size_t ended_kept = 10'000;

    /// Books the match on the emptiest untried shard, if there is one. This comes before the shard
    /// has it, so that the next request sees its load, and so that it cannot retire unknown.
    bool enter(MatchSummary& summary, std::vector<int>& untried);

    bool start(MatchSummary& summary, std::unique_ptr<HostedMatch>& made, Shard::Need need);
    std::optional<MatchSummary> recall(MatchId id);

    Host& host_;
    std::mutex mutex_;
    std::vector<int> counts_;  ///< Seats in each shard's matches.
    std::map<MatchId, MatchSummary> running_;
    std::map<MatchId, MatchSummary> ended_;
    std::deque<MatchId> ended_order_;
};

}  // namespace tactus::detail
