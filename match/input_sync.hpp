// The server's side of lockstep and rollback. The match runs as it does under any model, on its own
// clock, so it waits for nobody. This passes each step's input on to the players, and checks that
// they come to the same world.
//
// A player's feed opens with the whole state. So a late join, a reconnection, a move to another
// host and the repair of a desync are one thing: the feed starts again.
#pragma once

#include <tactus/match/sync.hpp>
#include <tactus/sim/replication/step_input_codec.hpp>
#include <tactus/sim/world/running_checksum.hpp>

namespace tactus::detail {

class InputSync final : public Sync {
public:
    explicit InputSync(const MatchContext& context);

    void limit_tuning(MatchSettings& wanted) const override;
    void restart(Seat seat) override { readers_[seat.index].feed.stop(); }
    void before_step(StepInput& step_input) override;
    void after_step(const StepInput& step_input) override;
    bool sends_snapshots() const override { return false; }
    void send(Seats& seats, const SnapshotHeader& header, Instant now) override;

    /// A player whose checksum is not the server's is sent the whole state.
    std::optional<Desync> repair(Seat seat, const Frames& frames, Instant now) override;

private:
    struct Reader {
        FeedSender feed;
        RateLimiter repairs;
    };

    struct Checksum {
        Step step{-1};
        std::uint32_t sum = 0;
    };

    const World& world() const { return context_.world(); }
    Checksum& checksum_at(Step step);
    void refresh_state();
    void send_feed(Seat seat, Session& session, const SnapshotHeader& header, Instant now);

    const MatchContext& context_;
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
    std::uint64_t state_offset_ = 0;  ///< In the log, of the step input that follows it.
};

}  // namespace tactus::detail
