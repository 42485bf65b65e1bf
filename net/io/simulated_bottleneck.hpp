// One direction of a simulated link: the queue in front of its rate, and its runs of loss.
#pragma once

#include <deque>
#include <vector>

#include <tactus/core/bytes.hpp>
#include <tactus/core/function_ref.hpp>
#include <tactus/core/random.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

class SimulatedBottleneck {
public:
    /// A packet that has got through: how long it waited for its turn, and when its last bit left.
    using Deliver = FunctionRef<void(Bytes packet, Duration waited, Instant left_at)>;

    /// Drops the packet if those before it would take longer than `longest_wait`. Call `run` first.
    void push(Bytes packet, double kbit, Duration longest_wait, Instant now) {
        if (waiting_.empty() || time_for(unsent_bits_, kbit) <= longest_wait) {
            waiting_.push_back({{packet.begin(), packet.end()}, bits_of(packet), now});
            unsent_bits_ += bits_of(packet);
            turn_began_ = waiting_.size() == 1 ? now : turn_began_;
        }
    }

    /// Sends at that rate from the last call until now. A rate of zero is no limit.
    void run(double kbit, Instant now, Deliver deliver) {
        while (!waiting_.empty()) {
            Waiting& head = waiting_.front();
            const Instant done = ran_to_ + time_for(head.unsent_bits, kbit);
            const double sent =
                done <= now ? head.unsent_bits : to_seconds(now - ran_to_) * kbit * 1000;
            head.unsent_bits -= sent;
            unsent_bits_ -= sent;
            if (done > now) {
                break;
            }
            deliver(head.bytes, turn_began_ - head.since, done);
            ran_to_ = turn_began_ = done;
            waiting_.pop_front();
        }
        ran_to_ = now;
    }

    bool empty() const { return waiting_.empty(); }

    /// Loses that share of packets, in runs of `burst` on average. With 1 each is lost by itself.
    bool loses(double share, double burst, Random& random) {
        const double chance = burst <= 1 || share >= 1  ? share
                              : is_losing_ && share > 0 ? 1 - 1 / burst
                                                        : share / (1 - share) / burst;
        is_losing_ = random.chance(chance);
        return is_losing_;
    }

private:
    static constexpr std::size_t ipv4_and_udp_bytes = 28;

    struct Waiting {
        std::vector<std::uint8_t> bytes;
        double unsent_bits = 0;
        Instant since;
    };

    static double bits_of(Bytes packet) {
        return 8 * static_cast<double>(packet.size() + ipv4_and_udp_bytes);
    }
    static Duration time_for(double bits, double kbit) {
        return kbit > 0 ? from_seconds(bits / kbit / 1000) : Duration{};
    }

    std::deque<Waiting> waiting_;
    double unsent_bits_ = 0;
    Instant ran_to_;
    Instant turn_began_;  ///< For the first packet that waits.
    bool is_losing_ = false;
};

}  // namespace tactus::detail
