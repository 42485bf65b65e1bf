// What a host's control plane does for a rig's matches: it checkpoints, moves and recovers them,
// and finds seats for travellers. The matches' own code does the saving, restoring and handing
// over.
#pragma once

#include <tactus/app/simulator/auditor.hpp>
#include <tactus/app/simulator/scenario.hpp>

namespace tactus::detail {

class SimulatedHost {
public:
    /// All three must outlive it.
    SimulatedHost(const Scenario& scenario, Rig& rig, Auditor& auditor);

    /// Null unless clients are to have the maps already.
    const std::shared_ptr<MapCache>& shipped_maps() const { return shipped_; }

    void each_match(FunctionRef<void(Match&)> visit) const {
        for (const Entry& entry : matches_) {
            visit(*entry.match);
        }
    }

    /// Only a scenario with a crash takes checkpoints.
    void checkpoint_if_due();

    /// Freezes a match, or all of them, and saves it. At `until` a restored copy goes on.
    void begin_move(std::optional<MatchId> only, Instant until);

    /// The server is gone. At `until` a new one restores every match from its last checkpoint.
    void crash(Instant until);

    /// Finishes the moves and the recovery whose time has come.
    void run_due();

    void stop_counting();

private:
    struct Entry {
        Match* match = nullptr;
        std::vector<std::uint8_t> checkpoint{};
        std::vector<std::uint8_t> moving{};  ///< Empty unless it is frozen for a move.
        Instant arrives_at{};
    };

    std::vector<std::uint8_t> save(const Match& match, Checkpoint kind);
    void restore(Entry& entry, MatchPlan plan, Checkpoint kind);
    void checkpoint_all();
    void finish_move(Entry& entry);
    void recover();

    void ship(const HostedMap& hosted);
    const HostedMap* destination_named(const std::string& name);
    std::optional<SeatGrant> find_seat(const TravelRequest& request);
    void arrange(const TravelRequest& request);
    Match& match_of(MatchId id) { return *matches_[id.value - 1].match; }

    /// The run's counts, or ones that nobody reads once the run is over.
    SimulationCounts& counts() { return is_counting_ ? auditor_.counts() : discarded_; }

    const Scenario& scenario_;
    Rig& rig_;
    Auditor& auditor_;
    bool takes_checkpoints_;
    std::vector<Entry> matches_;  ///< By id, from 1.
    std::map<std::string, HostedMap> maps_;
    std::shared_ptr<MapCache> shipped_;
    Instant checkpoint_due_;
    std::optional<Instant> down_until_;

    /// A crash undoes the outbox messages that were posted since the last checkpoint.
    std::uint64_t messages_at_checkpoint_ = 0;
    std::uint64_t messages_undone_ = 0;

    bool is_counting_ = true;
    SimulationCounts discarded_;
};

}  // namespace tactus::detail
