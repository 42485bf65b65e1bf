#include <algorithm>
#include <bit>
#include <utility>

#include <tactus/core/bits.hpp>
#include <tactus/net/protocol/congestion.hpp>

namespace tactus::detail {
namespace {

// All times are in seconds.
constexpr float shortest_round = 0.2F;
constexpr float longest_round = 0.6F;
constexpr int samples_in_a_round = 3;
constexpr float base_lifetime = 10;
constexpr float shortest_stall = 0.7F;

/// Less delay than this is not taken for a queue.
constexpr float least_queue = 0.04F;

/// How much longer than a round trip's worth may be in flight: on a link that has shown no limit,
/// enough to ride out a stall; on one that has, enough for acknowledgements to come back.
constexpr float open_slack = 0.5F;
constexpr float paced_slack = 0.1F;

constexpr float large_packet_bytes = 512;

/// Of what the link delivered while it had a queue.
constexpr float pace_share = 0.9F;
constexpr float least_pace = 800;
constexpr float longest_drain = 2;

/// With room to spare after this many rounds with no queue, the pace is lifted.
constexpr int rounds_to_open = 8;

constexpr int rounds_to_doubt_a_queue = 3;

/// More loss than a radio link has. With it, a queue that does not grow is one that is full.
constexpr float overflow_loss = 0.4F;
/// A bulk transfer that loses this much overflows a queue that is too short to show as delay.
constexpr float bulk_overflow_loss = 0.45F;
constexpr int loss_packets = 32;

/// In bytes a second. Few games send a player this much, so it is a transfer.
constexpr float bulk_usage = 16384;

float seconds_between(std::uint32_t from, std::uint32_t to) {
    return static_cast<float>(static_cast<std::int32_t>(to - from)) * 1e-6F;
}

float seconds_in(Duration time) {
    return static_cast<float>(time.count()) * 1e-9F;
}

/// Of that many of the latest packets.
float share_lost(const Connection& connection, int packets) {
    const int known =
        static_cast<int>(std::min<std::uint64_t>(connection.packets_settled(), packets));
    const int arrived = std::popcount(connection.acknowledged().bits() & low_mask(known));
    return 1 - static_cast<float>(arrived) / static_cast<float>(known);
}

}  // namespace

void CongestionControl::begin_tick(const Connection& connection, Duration interval, Duration slot,
                                   Instant now) {
    const float elapsed = seconds_in(interval);
    const auto sent = static_cast<float>(connection.bytes_sent() -
                                         std::exchange(sent_before_, connection.bytes_sent()));
    usage_ += (sent / elapsed - usage_) / 8;
    // More packets a second are more bytes, and the pace stays until those have been seen to fit.
    if (seconds_in(slot) < std::exchange(slot_, seconds_in(slot))) [[unlikely]] {
        calm_rounds_ = std::min(calm_rounds_, rounds_to_open - 3);
    }
    if (connection.last_timed().bytes != timed_bytes_) {
        take_sample(connection, low_microseconds(now));
    }
    const auto in_flight = static_cast<float>(connection.bytes_in_flight());
    if (pace_ == 0) [[likely]] {
        allowance_ = static_cast<int>(window_ - in_flight);
        return;
    }
    // A little is saved up, so that a snapshot which is larger than most need not be cut.
    credit_ = std::min(credit_ - sent + pace_ * elapsed, pace_ * (slot_ + least_queue));
    if (is_draining_ && in_flight == 0) {
        credit_ = std::max(credit_, 1.0F);  // The link was faster than it seemed.
    }
    if (is_draining_ && credit_ <= 0) {
        drained_at_ = low_microseconds(now + interval / 2);
    } else {
        is_draining_ = false;
    }
    const float window = capacity_ * (base_ + jitter_ + slot_ + elapsed + paced_slack);
    allowance_ = static_cast<int>(std::min(credit_, window - in_flight));
}

float CongestionControl::threshold() const {
    // At a pace that fills the link, a packet's own time on it is a delay too.
    return least_queue + jitter_ / 2 + (pace_ > 0 ? slot_ / 2 : 0);
}

void CongestionControl::take_sample(const Connection& connection, std::uint32_t now) {
    const SentPacket& packet = connection.last_timed();
    const auto delivered =
        static_cast<float>(packet.bytes - std::exchange(timed_bytes_, packet.bytes));
    const float round_trip = seconds_in(connection.latest_round_trip());
    if (base_ == unknown) [[unlikely]] {
        base_began_ = now;
        base_ = seconds_in(connection.handshake_round_trip());
    }
    base_ = std::min(base_, round_trip);

    const bool has_queue = round_trip - base_ > threshold();
    // A transfer's usage lags far behind a window that is opening.
    const float headroom = round_.was_limited && usage_ > bulk_usage ? 4 : 1;
    const float wanted = std::max(headroom * usage_ * (base_ + jitter_ + open_slack), least_window);
    window_ = window_ > wanted ? window_ - (window_ - wanted) / 32
              : has_queue      ? window_
                               : std::min(window_ + 3 * delivered, wanted);
    const auto arrived = packet.time + static_cast<std::uint32_t>(round_trip * 1e6F);
    const float gap = seconds_between(std::exchange(last_arrived_, arrived), arrived);
    if (has_queue && window_ <= least_window && delivered >= large_packet_bytes) [[unlikely]] {
        // A link so slow that a packet's own time on it shows. The least window is a second of it.
        const float enough = delivered / std::max(gap, least_queue) * (base_ + paced_slack);
        window_ = std::clamp<float>(enough, max_datagram_bytes, window_);
    }
    if (drained_at_ && seconds_between(*drained_at_, packet.time) < 0) [[unlikely]] {
        return;
    }
    // What a link delivers across a stall says nothing of its rate.
    const bool has_stalled = round_trip > std::max(round_.most, base_ + queue_) + shortest_stall;
    if (!has_queue) {
        busy_since_.reset();
    } else if (!busy_since_ || has_stalled) {
        busy_since_ = {arrived, packet.bytes};
    }

    if (round_.samples == 0) {
        round_.began = now;
        round_.first_packet = static_cast<std::uint16_t>(connection.acknowledged().end());
    }
    round_.samples = static_cast<std::uint8_t>(std::min(round_.samples + 1, UINT8_MAX));
    round_.least = std::min(round_.least, round_trip);
    round_.most = std::max(round_.most, round_trip);
    const float length = seconds_between(round_.began, now);
    if (length >= (round_.samples >= samples_in_a_round ? shortest_round : longest_round)) {
        end_round(connection, now);
    }
}

void CongestionControl::end_round(const Connection& connection, std::uint32_t now) {
    const float queue_before = std::exchange(queue_, round_.least - base_);
    // The spread of a round in which the queue grew or shrank is not jitter.
    if (std::abs(queue_ - queue_before) < least_queue / 2 + jitter_) {
        jitter_ += (std::min(round_.most - round_.least, 0.1F) - jitter_) / 8;
    }
    next_base_ = std::min(next_base_, round_.least);
    if (seconds_between(base_began_, now) > base_lifetime) {
        base_ = std::exchange(next_base_, unknown);
        base_began_ = now;
    }
    was_limited_ = round_.was_limited;

    const PacketWindow& acknowledged = connection.acknowledged();
    // Both a short and a long stretch must show it, or it is the remains of an outage, or chance.
    const float lost_share =
        std::min(share_lost(connection, loss_packets / 4), share_lost(connection, loss_packets));
    const int packets = static_cast<std::uint16_t>(acknowledged.end() - round_.first_packet);
    if (drained_at_) {
        check_drain(connection, now);
    } else if (is_congested(queue_before > threshold(), lost_share, packets)) {
        slow_down(connection, lost_share, now);
    } else if (pace_ > 0) {
        speed_up(queue_ - queue_before, seconds_between(round_.began, now));
    }
    round_ = {};
}

bool CongestionControl::is_congested(bool was_high, float lost_share, int packets) {
    if (packets >= loss_packets && lost_share > bulk_overflow_loss && usage_ > 3 * bulk_usage) {
        return true;
    }
    if (queue_ <= threshold()) {
        plateau_ = unknown;
        return false;
    }
    // A longer path raises the delay once, and a sender that is too fast goes on raising it.
    // The first round of a longer path may have met it in one direction only.
    plateau_ = was_high ? std::min(plateau_, round_.least) : unknown;
    const bool is_growing = round_.least - plateau_ > 0.75F * least_queue + jitter_;
    return is_growing || round_.was_limited || lost_share > overflow_loss;
}

void CongestionControl::slow_down(const Connection& connection, float lost_share,
                                  std::uint32_t now) {
    const SentPacket& newest = connection.last_timed();
    const float busy_for = busy_since_ ? seconds_between(busy_since_->time, last_arrived_) : 0;
    float rate = usage_;
    if (busy_for >= shortest_round / 2) {
        rate = static_cast<float>(newest.bytes - busy_since_->bytes) / busy_for;
    } else if (busy_since_) {
        return;  // They came together, as after a stall, which says nothing of the link's rate.
    }
    rate *= 1 - lost_share;

    pace_before_drain_ = pace_;
    capacity_ = std::max(pace_ > 0 ? std::min(rate, pace_) : rate, least_pace);
    queued_rate_ = capacity_;
    pace_ = pace_share * capacity_;
    const float queued =
        static_cast<float>(connection.bytes_in_flight()) - capacity_ * (base_ + slot_);
    drain(std::clamp(queued, queue_ * capacity_ / 2, 2 * queue_ * capacity_), now);
    has_emptied_path_ = false;
    queue_before_drain_ = queue_;
}

/// Sends nothing until that many bytes have had time to leave.
void CongestionControl::drain(float bytes, std::uint32_t now) {
    credit_ = -std::clamp(bytes, 0.0F, longest_drain * pace_);
    is_draining_ = true;
    drained_at_ = now;
    busy_since_.reset();
    plateau_ = unknown;
    calm_rounds_ = steady_rounds_ = 0;
}

void CongestionControl::check_drain(const Connection& connection, std::uint32_t now) {
    drained_at_.reset();
    const bool has_fallen =
        queue_ <= least_queue + jitter_ / 2 || queue_ < queue_before_drain_ * 3 / 4;
    if (has_fallen) {
        is_confirmed_ = true;
    } else if (!std::exchange(has_emptied_path_, true)) {
        drain(static_cast<float>(connection.bytes_in_flight()), now);
    } else {
        base_ = next_base_ = round_.least;
        queue_ = 0;
        pace_ = pace_before_drain_;
        busy_since_.reset();
    }
}

void CongestionControl::speed_up(float growth, float length) {
    // A delay that neither grows nor drains, at less than the link's rate, is no queue of ours.
    const bool is_high = queue_ > threshold() * 3 / 4;
    const bool is_growing = growth > least_queue / 3 + jitter_ / 2;
    steady_rounds_ = is_high && !is_growing && growth > -least_queue ? steady_rounds_ + 1 : 0;
    if (is_growing || (is_high && steady_rounds_ < rounds_to_doubt_a_queue)) {
        // With few samples in a round, jitter alone can look like growth.
        calm_rounds_ = queue_ > threshold() / 2 ? 0 : calm_rounds_;
        return;
    }
    // Slowly near the rate at which there was a queue, and then ever faster. A round of few packets
    // takes longer, and counts for more.
    calm_rounds_ += length > 2 * shortest_round ? 2 : 1;
    capacity_ = std::max(capacity_, usage_);
    const float gain = 1 + std::min(0.01F * static_cast<float>(calm_rounds_ * calm_rounds_), 0.5F);
    pace_ = std::clamp(4 * capacity_, pace_, pace_ * gain);
    if (calm_rounds_ >= rounds_to_open && !round_.was_limited && pace_ > 1.5F * usage_) {
        pace_ = 0;
        is_confirmed_ = false;
    }
}

}  // namespace tactus::detail
