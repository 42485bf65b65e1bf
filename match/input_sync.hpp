// The server's side of lockstep and rollback. The match runs as it does under any model, on its own
// clock, so it waits for nobody. This passes each step's frame on to the players, and checks that
// they come to the same world.
//
// A player's feed opens with the whole state. So a late join, a reconnection, a move to another
// host and the repair of a desync are one thing: the feed starts again.
#pragma once

#include <tactus/match/session.hpp>
#include <tactus/sim/replication/step_input_codec.hpp>
#include <tactus/sim/world/running_checksum.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::detail {

class InputSync {
public:
    /// The simulation must outlive it.
    explicit InputSync(const Simulation& simulation);

    void before_step(StepInput& step_input);
    void after_step(const StepInput& step_input);

    /// For a client that holds nothing.
    void restart(Seat seat) { readers_[seat.index].feed.stop(); }

    /// True if the player's checksum is not the server's. They are then sent the state.
    bool repair_if_wrong(Seat seat, const StepChecksum& reported, Instant now);

    void send(MatchServices& services, const ConnectionSettings& settings,
              const SnapshotHeader& header, Seat seat, Session& session, Instant now);

private:
    struct Reader {
        FeedSender feed;
        RateLimiter repairs;
    };

    struct Checksum {
        Step step{-1};
        std::uint32_t sum = 0;
    };

    const World& world() const { return simulation_.world(); }
    Checksum& checksum_at(Step step);
    void refresh_state();

    const Simulation& simulation_;
    StepInputCodec codec_;
    std::vector<std::uint8_t> step_bytes_;
    FeedLog log_;
    RunningChecksum running_checksum_;
    std::array<Checksum, 64> checksums_;  ///< Eight seconds of them at the highest step rate.
    std::vector<Reader> readers_;

    // One state serves all who need one while it is being sent.
    std::vector<std::uint8_t> state_bytes_;
    Bytes state_;
    Step state_step_;
    std::uint64_t state_offset_ = 0;  ///< In the log, of the frame that follows it.
};

}  // namespace tactus::detail
