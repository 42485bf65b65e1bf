#include <utility>

#include <tactus/client/stages/clock_sync.hpp>

namespace tactus::detail {
namespace {

constexpr int averaged_samples = 16;
constexpr int strays_for_a_change = 3;
constexpr int leanings_for_a_change = 8;
constexpr Duration least_stray = 20ms;

constexpr int rises_for_a_climb = 4;
constexpr Duration least_rise = 1ms;
/// A sample tells of a packet that was sent about this many samples ago.
constexpr int samples_of_foresight = 6;

constexpr int clock_slew_percent = 5;
/// To keep ahead of a queue that is filling.
constexpr int climbing_slew_percent = 25;
/// After throttling, the scene may be half a second further behind than it need be.
constexpr int catching_up_slew_percent = 25;
constexpr Duration time_to_catch_up = 3s;
constexpr Duration input_jump = 50ms;
constexpr Duration render_jump = 80ms;

/// How much of the greatest margin may go to stalls. Jitter needs the rest, since an input that
/// comes earlier than that margin is not fully compensated.
constexpr int stall_margin_percent = 85;

/// The server reads packets once a millisecond.
constexpr Duration least_margin = 2ms;

/// Above this loss the margin leaves time for two repeats of an input; below it, for one. A new
/// connection is taken to be lossy until it has shown otherwise.
constexpr float lossy = 0.001F;
constexpr Duration time_to_learn_loss = 3s;

/// With more jitter than this, a late packet is likely enough that it should not hold a whole tick.
constexpr Duration most_lean_deviation = 4ms;

}  // namespace

Duration OffsetFilter::climb() const {
    if (rises_ < rises_for_a_climb) {
        return {};
    }
    return std::max(last_ - mean_, Duration{}) + samples_of_foresight * last_rise_;
}

void OffsetFilter::add(Duration sample, bool is_moving) {
    // A queue that fills adds a little to each sample. One large step is a stall or a new route.
    const Duration rise = count_ > 0 ? sample - std::exchange(last_, sample) : Duration{};
    last_ = sample;
    last_rise_ += (std::clamp(rise, -least_stray, least_stray) - last_rise_) / 4;
    const bool is_above = sample - mean_ > std::max<Duration>(deviation_, 4ms);
    rises_ = last_rise_ > least_rise && (is_above || rises_ >= rises_for_a_climb) ? rises_ + 1 : 0;

    const Duration bound = std::max(4 * deviation_, least_stray);
    const Duration error = sample - mean_;
    const int side = error > bound ? 1 : error < -bound ? -1 : 0;
    strays_ = side * strays_ > 0 ? strays_ + side : side;
    const int leaning = error > least_stray ? 1 : error < -least_stray ? -1 : 0;
    leanings_ = leaning * leanings_ > 0 ? leanings_ + leaning : leaning;
    if (count_ == 0 || std::abs(strays_) == strays_for_a_change ||
        std::abs(leanings_) >= (is_moving ? 2 : leanings_for_a_change)) {
        mean_ = sample;
        count_ = 1;
        strays_ = leanings_ = 0;
        return;
    }
    count_ = std::min(count_ + 1, averaged_samples);
    const Duration counted = std::clamp(error, -bound, bound);
    mean_ += counted / count_;
    deviation_ += (std::chrono::abs(counted) - deviation_) / averaged_samples;
}

void Slewed::follow(Duration target, Duration elapsed, int percent, Duration jump_beyond) {
    if (!value_ || std::chrono::abs(target - *value_) > jump_beyond) {
        value_ = target;
        return;
    }
    const Duration most = elapsed * percent / 100;
    *value_ += std::clamp(target - *value_, -most, most);
}

ClockSync::ClockSync(StepRate rate, const Welcome& welcome)
    : rate_(rate),
      max_margin_(welcome.max_input_margin),
      max_extra_delay_(welcome.max_extra_delay) {}

void ClockSync::on_snapshot(const SnapshotHeader& header, const std::optional<Echo>& echo,
                            Instant now) {
    interval_ = header.interval;
    const Duration step_time = rate_.time_of(header.step);
    downlink_sample_ = step_time - now.time_since_epoch();
    ticks_.reset();
    if (tick_phase_ && interval_ > Duration{}) {
        ticks_ = {rate_, step_time + *tick_phase_, interval_};
    }
    if (echo) {
        uplink_sample_ =
            step_time + header.phase - echo->ack_delay - echo->sent_at.time_since_epoch();
        stride_.note_delays(*uplink_sample_, now - echo->sent_at - echo->ack_delay, now);
        uplink_sample_ = stride_.lasting_delay(*uplink_sample_, echo->sent_at);
    }
}

Duration ClockSync::slowing_within(Duration time) const {
    // The next snapshot may move the target a little, too.
    const Duration too_far = lead_.value() - (uplink_.mean() + margin_ + update_wait_) + 200us;
    return std::max(std::min(too_far, time * (clock_slew_percent + 1) / 100), Duration{});
}

void ClockSync::note_update_wait(Duration wait) {
    update_wait_ += (std::min(wait, 2 * rate_.length()) - update_wait_) / 32;
}

void ClockSync::update(Instant now, float loss) {
    const Duration elapsed = first_update_ ? now - last_update_ : Duration{};
    first_update_ = first_update_.value_or(now);
    last_update_ = now;
    stride_.note_loss(loss);
    if (const auto sample = std::exchange(uplink_sample_, std::nullopt)) {
        uplink_.add(*sample, stride_.is_delay_moving(now));
    }
    if (const auto sample = std::exchange(downlink_sample_, std::nullopt)) {
        downlink_.add(*sample);
    }

    if (knows_uplink()) {
        const int repeats = loss > lossy || now - *first_update_ < time_to_learn_loss ? 2 : 1;
        is_clean_ = repeats == 1 && stride_.steps() == 1 && !stalls_.has_any(now) &&
                    uplink_.deviation() <= most_lean_deviation;
        const Duration usual =
            rate_.length(repeats + stride_.steps() - 1) + 2 * uplink_.deviation() + least_margin;
        const Duration for_stalls =
            std::min(stalls_.recurring(now), max_margin_ * stall_margin_percent / 100);
        stall_margin_.follow(std::max(for_stalls - usual, Duration{}), elapsed, clock_slew_percent,
                             Duration::max());
        margin_ = std::min(usual + stall_margin_.value(), max_margin_);
        const Duration climb = std::min(uplink_.climb(), max_margin_ - margin_);
        const Duration lead = uplink_.mean() + margin_ + update_wait_ + climb;
        const bool hurries = climb > Duration{} && lead > lead_.value();
        lead_.follow(lead, elapsed, hurries ? climbing_slew_percent : clock_slew_percent,
                     input_jump);
    }
    // Two ticks, so that one lost snapshot leaves no gap. A change of tick rate is always eased.
    const Duration extra = std::min(2 * downlink_.deviation() + least_margin, max_extra_delay_);
    lag_.follow(downlink_.mean(), elapsed, clock_slew_percent, render_jump);
    const Duration delay = 2 * interval_ + extra;
    const bool catches_up =
        delay < delay_.value() && throttled_at_ && now - *throttled_at_ < time_to_catch_up;
    delay_.follow(delay, elapsed, catches_up ? catching_up_slew_percent : render_delay_slew_percent,
                  Duration::max());
}

}  // namespace tactus::detail
