// How much a connection may send, judged from delay: a round trip above its recent least means a
// queue. Loss alone does not, since radio links lose packets with no queue. It needs nothing of the
// peer but acknowledgements. docs/links.md describes it.
#pragma once

#include <tactus/net/protocol/connection.hpp>

namespace tactus::detail {

/// Times are in seconds, and bytes include network headers.
class CongestionControl {
public:
    /// Call it once a tick, before anything is sent. `slot` is the time between two sends.
    void begin_tick(const Connection& connection, Duration interval, Duration slot, Instant now);

    /// How much more may be sent in this tick. A packet may pass it, and is paid for later.
    int allowance(const Connection& connection) const {
        return allowance_ - static_cast<int>(connection.bytes_sent() - sent_before_);
    }

    /// The sender had more than the allowance.
    void note_limited() { round_.was_limited = true; }

    /// The link has been found to be slower than what the sender has for it.
    bool is_throttled() const { return pace_ > 0 && is_confirmed_ && was_limited_; }

    /// Zero unless it is throttled. Probing for more does not raise it.
    std::uint32_t throttled_to_kbit() const {
        return is_throttled() ? static_cast<std::uint32_t>(std::min(pace_, queued_rate_) / 125) : 0;
    }

    /// The bytes a second that it keeps to. Zero unless a queue has shown what the link can take.
    float pace() const { return is_confirmed_ ? pace_ : 0; }

    /// The bytes a second that were sent of late.
    float usage() const { return usage_; }

    /// How much longer than its least the last round trips were.
    Duration queue() const { return from_seconds(queue_); }
    bool has_queue() const { return pace_ > 0 || queue_ > threshold(); }

    /// The link has carried more than its first packet, and even the latest did not wait. So a
    /// second copy of something would delay nothing.
    bool has_room_for_copies() const {
        return !has_queue() && !busy_since_ && timed_bytes_ >= max_datagram_bytes / 2;
    }

private:
    static constexpr float unknown = 1e9F;

    /// Enough for the first snapshots of a join, and about a second of a very slow link.
    static constexpr float least_window = 3072;

    /// A few samples of the round trip. Jitter only ever adds delay, so their least is what counts.
    struct Round {
        std::uint32_t began = 0;
        float least = unknown;
        float most = 0;
        std::uint16_t first_packet = 0;
        std::uint8_t samples = 0;
        bool was_limited = false;
    };

    /// When a packet got to the peer, give or take a constant, and the bytes up to it.
    struct Delivery {
        std::uint32_t time = 0;
        std::uint32_t bytes = 0;
    };

    void take_sample(const Connection& connection, std::uint32_t now);
    void end_round(const Connection& connection, std::uint32_t now);
    void check_drain(const Connection& connection, std::uint32_t now);
    void drain(float bytes, std::uint32_t now);
    bool is_congested(bool was_high, float lost_share, int packets);
    void slow_down(const Connection& connection, float lost_share, std::uint32_t now);
    void speed_up(float growth, float length);
    float threshold() const;

    // What every tick touches.
    std::uint32_t sent_before_ = 0;   ///< The connection's bytes at the start of this tick.
    std::uint32_t timed_bytes_ = 0;   ///< Those up to the packet that gave the last sample.
    std::uint32_t last_arrived_ = 0;  ///< When it got to the peer, as in Delivery.
    int allowance_ = 0;
    float usage_ = 0;
    float window_ = least_window;  ///< The most bytes in flight.
    float pace_ = 0;               ///< Zero: only the window limits.
    float capacity_ = 0;  ///< The most that the link has been seen to carry with no queue growing.
    float credit_ = 0;
    float slot_ = 0;
    float base_ = unknown;  ///< The least round trip of the last 10 to 20 s.
    Round round_;
    std::optional<Delivery> busy_since_;  ///< The link has had a queue ever since.

    // What each round touches.
    float next_base_ = unknown;
    std::uint32_t base_began_ = 0;
    float queue_ = 0;
    float jitter_ = 0;
    float plateau_ = unknown;  ///< The least round since the queue passed the threshold.
    int calm_rounds_ = 0;
    int steady_rounds_ = 0;  ///< In a row, with a delay that stays high.
    bool was_limited_ = false;

    // A slowing down is checked: if the delay stays once the queue has had time to drain, it was
    // the path that changed.
    bool is_confirmed_ = false;
    bool is_draining_ = false;
    std::optional<std::uint32_t> drained_at_;
    bool has_emptied_path_ = false;  ///< The drain was of all that was in flight.
    float queue_before_drain_ = 0;
    float pace_before_drain_ = 0;
    float queued_rate_ = 0;  ///< What the link delivered when it last had a queue.
};

}  // namespace tactus::detail
