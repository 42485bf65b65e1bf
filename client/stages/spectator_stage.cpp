#include <tactus/client/stages/presentation.hpp>
#include <tactus/client/stages/spectator_stage.hpp>

namespace tactus::detail {
namespace {

/// Added to a player's render delay. Smoothness matters more to a spectator, and this mostly leaves
/// time for what was lost to come again.
constexpr Duration spectator_buffer = 300ms;

}  // namespace

SpectatorStage::SpectatorStage(const StageParts& parts)
    : Stage(parts),
      feed_(parts.welcome.step),
      received_(*map_, parts.welcome.step),
      drawn_(*map_) {}

void SpectatorStage::apply(const std::optional<Echo>& /*echo*/, Instant now) {
    // The step stands still while a match is being played out, which says nothing of the route.
    if (std::exchange(clocked_step_, feed_.header().step) != feed_.header().step) {
        clocks_.on_snapshot(feed_.header(), {}, now);
    }
    feed_.apply();
    FeedReceiver& items = feed_.items();
    for (std::optional<Bytes> item; !is_broken_ && (item = items.front()); items.pop()) {
        is_broken_ = !items.is_opening() && !take_tick(*item);
    }
}

bool SpectatorStage::take_tick(Bytes item) {
    ByteReader in(item);
    ByteReader events(in.sized_bytes());
    const std::optional<SnapshotHeader> header = received_.decode(in.rest());
    if (!header) {
        return false;
    }
    // The live picture is a little behind the newest tick, so a little more is kept.
    received_.apply(header->step - (spectator_seconds + 2) * map_->rate().per_second);
    heard_step_ = header->step;
    if (options_.observer != nullptr) {
        options_.observer->snapshot(received_);
    }
    while (!events.at_end()) {
        if (!queue_event(events.sized_bytes())) {
            return false;
        }
    }
    return true;
}

Duration SpectatorStage::kept() const {
    return std::clamp<Duration>(live_ - map_->rate().time_of(received_.steps().front()), {},
                                spectator_seconds * 1s);
}

void SpectatorStage::seek(Duration behind) {
    behind_ = std::clamp(behind, Duration{}, kept());
    is_still_ = false;
}

int SpectatorStage::update(Instant now, float loss) {
    clocks_.update(now, loss);
    const StepRate rate = map_->rate();
    const Duration due = clocks_.render_time(now) - spectator_buffer;
    const Duration live = std::min(std::max({due, live_, rate.time_of(received_.steps().front())}),
                                   rate.time_of(received_.steps().back()));
    const Duration passed = has_scene_ ? live - live_ : Duration{};
    live_ = live;
    if (is_still_ && speed_ == 0) {
        // The picture is a copy, so it can stay after its snapshots have been dropped.
        behind_ += passed;
    } else {
        seek(behind_ + from_seconds(to_seconds(passed) * (1 - speed_)));
        draw();
        is_still_ = speed_ == 0;
    }
    find_watched();
    has_scene_ = true;
    release_events(rate.step_at(live_));
    stats_.tick_interval = clocks_.interval();
    stats_.render_delay = clocks_.delay() + spectator_buffer;
    stats_.lagging = due > live_;
    return 0;
}

void SpectatorStage::draw() {
    view_ = view_at(received_.steps(), map_->rate(), live_ - behind_);
    drawn_.header().step = view_.shown();
    for (int block = 0; block < map_->blocks(); ++block) {
        const Kind& kind = *map_->pool_of_block(block).kind;
        for (const int index :
             SetBits{received_.candidates(block, view_) | drawn_.alive()[block]}) {
            const int slot = block * block_slots + index;
            kind.set_to_defaults(drawn_.stored(slot));
            drawn_.set_presence(slot, received_.sample(slot, view_, drawn_.stored(slot)), false);
        }
    }
}

void SpectatorStage::find_watched() {
    avatar_ = chosen_ ? avatar_in(drawn_, chosen_) : EntityId{};
    drawn_.each_slot(drawn_.alive(), [&](int slot) {
        if (!avatar_ && drawn_.header_of(slot).is_avatar) {
            avatar_ = drawn_.id_of(slot);
        }
    });
    watched_ = avatar_ ? drawn_.header_of(avatar_.slot).owner : Seat{};
}

}  // namespace tactus::detail
