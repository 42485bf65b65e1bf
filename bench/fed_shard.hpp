// A real shard whose matches each replay a tape. Packets come from memory, encrypted, and
// snapshots are sealed and thrown away, so all that is measured is the shard's own work.
#pragma once

#include <tactus/shard/shard.hpp>

#include "tape.hpp"

namespace tactus::detail::bench {

struct FedOptions {
    bool is_recorded = true;
    /// Without it the shard's clock stands still in a wake, so every run does exactly the same.
    bool times_phases = true;
};

/// One tick's cipher work, with one key: the packets of a full match opened and sealed.
class CipherWork {
public:
    CipherWork();
    void run();

private:
    static constexpr std::size_t header_bytes = 11;

    Aead cipher_;
    std::array<std::uint8_t, 69> sealed_input_{};
    std::array<std::uint8_t, 350> snapshot_{};
};

class FedShard final : private Transport, private Clock {
public:
    /// Matches start over this long, so that those which tick together are at different places on
    /// the tape, and the CPU cannot learn one's branches from another's.
    static constexpr Duration stagger = 2s;
    /// By then every player of every match is playing.
    static constexpr Duration warm_up = stagger + 1500ms;

    /// The tape must outlive it.
    FedShard(const Tape& tape, int matches, FedOptions options = {});

    /// Plays this much game time as fast as it can. Returns the real time that the shard took.
    Duration run(Duration length);

    /// Throws unless every match has played exactly the recorded game, with no packet dropped.
    void verify() const;

    int matches() const { return static_cast<int>(replays_.size()); }
    const ShardMetrics& metrics() const { return *metrics_; }
    /// Real time, since the start.
    Duration time_in(Phase phase) const;

private:
    struct Replay {
        Instant begins_at;
        Match* match = nullptr;
        int place = 0;
        Instant first_tick;
        std::uint64_t connected = 0;  ///< A bit for each seat.
    };

    void begin(Replay& replay);
    void feed(Replay& replay);

    Instant now() const override;
    std::span<const Datagram> receive() override;
    MutableBytes prepare() override;
    void send(const Address& to, std::size_t size) override;
    void flush() override {}

    const Tape& tape_;
    FedOptions options_;
    std::vector<std::uint8_t> recording_;
    Instant game_time_{1h};
    std::optional<Instant> woken_at_;  ///< In real time, during a wake.
    SessionKeys keys_;
    Aead sealing_;
    std::vector<Replay> replays_;
    int begun_ = 0;
    Random order_;

    std::vector<std::uint8_t> inbound_;
    std::vector<Datagram> datagrams_;
    std::size_t delivered_ = 0;
    std::vector<std::uint8_t> outbound_;
    std::size_t sent_bytes_ = 0;

    ShardQueues queues_{1};
    std::unique_ptr<ShardMetrics> metrics_ = std::make_unique<ShardMetrics>();
    Shard shard_;
};

}  // namespace tactus::detail::bench
