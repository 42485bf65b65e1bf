// A match's profile: what its players' sessions send and receive, and the mispredictions that their
// clients report when asked. It is made off the shard, and once made it does not allocate.
#pragma once

#include <tactus/match/session.hpp>
#include <tactus/profile/misprediction_log.hpp>
#include <tactus/profile/traffic_meter.hpp>

namespace tactus::detail {

/// All that a profile has found. Copying one over another of the same map does not allocate.
struct ProfileResults {
    explicit ProfileResults(const Map& map);

    NetcodeProfile describe() const;
    int players_reporting() const;

    TrafficTallies tallies;
    /// An equal share for each seat. A row with no count is unused.
    std::vector<SeatMisprediction> mispredictions;
    std::vector<std::uint8_t> has_reported;  ///< By seat.
    Duration length{};
    Duration played{};  ///< Summed over the players.
};

class MatchProfiler {
public:
    struct Plan {
        Duration length = Duration::max();
        /// The number under which clients are asked for their mispredictions, if they are.
        std::optional<std::uint32_t> request{};
    };

    MatchProfiler(std::shared_ptr<const Map> map, const Plan& plan);
    MatchProfiler(const MatchProfiler&) = delete;
    MatchProfiler& operator=(const MatchProfiler&) = delete;

    const Map& map() const { return *map_; }
    const ProfileResults& results() const { return results_; }

    /// Taps each session, until it is told to tap another or none.
    void attach(std::span<Session> sessions, SyncModel model, Instant now);

    /// Call it at the end of each tick. False once its time is up.
    bool tick(std::span<Session> sessions, MatchServices& services, Instant now);

private:
    class SeatTap final : public SessionTap {
    public:
        SeatTap(MatchProfiler& profiler, Seat seat)
            : profiler_(profiler), seat_(seat), meter_(profiler.results_.tallies) {}

        void follow(const StreamSender& events, const StreamReceiver& commands) override {
            meter_.follow(events, commands);
        }
        void sent(Bytes frames) override;
        void sent_in_pieces(Bytes frames) override;
        void received(Bytes frames) override;

    private:
        MatchProfiler& profiler_;
        Seat seat_;
        TrafficMeter meter_;
    };

    void take_report(Seat seat, Bytes report);
    void keep(Seat seat, const MispredictionRow& row);

    std::shared_ptr<const Map> map_;
    Plan plan_;
    ProfileResults results_;
    std::vector<SeatTap> taps_;
    bool has_snapshots_ = true;
    Instant ticked_at_;
    Instant next_request_;
};

}  // namespace tactus::detail
