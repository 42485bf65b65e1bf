#include <tactus/match/spectators/spectator_feed.hpp>

namespace tactus::detail {
namespace {

constexpr int seconds_between_keyframes = 2;

/// How far a spectator may fall behind before they must start again.
constexpr int seconds_of_backlog = 6;

/// A tick may always take this much: its header, and a little news.
constexpr std::size_t least_tick_bytes = 48;

constexpr std::size_t most_event_bytes = 2 * max_message_bytes;

/// About one tick of a busy match, so that a single loss needs no second sending.
constexpr std::size_t repeated_bytes = 400;

std::int64_t seconds_of(Duration delay) {
    return std::chrono::ceil<std::chrono::seconds>(delay).count();
}

}  // namespace

SpectatorFeed::SpectatorFeed(const Map& map, const SpectatorSettings& settings)
    : map_(map),
      settings_(settings),
      replica_(map, Seat{}),
      item_(settings.bytes_per_second + least_tick_bytes),
      log_((settings.bytes_per_second + 2 * least_tick_bytes * map.rate().per_second) *
           (seconds_of(settings.delay) + seconds_between_keyframes + seconds_of_backlog)),
      credit_(settings.bytes_per_second),
      marks_((seconds_of(settings.delay) + 2) * map.rate().per_second) {
    entities_.reserve(map.blocks());
    events_.reserve(most_event_bytes);
}

bool SpectatorFeed::add_event(Bytes encoded) {
    const std::size_t size = events_.size();
    if (size + 2 + encoded.size() > std::min(events_.capacity(), credit_ / 2)) {
        return false;
    }
    events_.resize(size + 2 + encoded.size());
    ByteWriter out(MutableBytes(events_).subspan(size));
    out.sized_bytes(encoded);
    events_.resize(size + out.size());
    return true;
}

void SpectatorFeed::choose_entities(const SnapshotRing& ring) {
    entities_.clear();
    for (int block = 0; block < map_.blocks(); ++block) {
        // The game decides for each player who sees a filtered kind, so it is not for everyone.
        if (ring.alive(block) != 0 && !map_.pool_of_block(block).kind->declaration().filtered) {
            entities_.push_back({block, ring.alive(block)});
        }
    }
}

std::size_t SpectatorFeed::capture(SnapshotWriter& writer, const SnapshotRing& ring,
                                   SnapshotHeader header, Instant now) {
    if (waiting_ == marks_.size()) {
        return 0;
    }
    const int per_second = map_.rate().per_second;
    const std::int64_t steps = std::clamp<std::int64_t>(
        header.step - std::exchange(captured_at_, header.step), 1, per_second);
    credit_ = std::min<std::size_t>(credit_ + settings_.bytes_per_second * steps / per_second,
                                    settings_.bytes_per_second);

    // The feed loses nothing, so each tick is the next one's baseline.
    replica_.acknowledge([](std::uint64_t) { return true; });
    const bool is_keyframe =
        !keyframe_at_ || header.step - *keyframe_at_ >= seconds_between_keyframes * per_second;
    if (is_keyframe) {
        replica_.forget_baselines();
        keyframe_at_ = header.step;
    }
    choose_entities(ring);
    replica_.begin(ring, ring.tick(), 0, entities_);

    ByteWriter item(MutableBytes(item_).first(credit_ + least_tick_bytes));
    item.sized_bytes(events_);
    events_.clear();
    header.tick = static_cast<std::uint8_t>(ring.tick());
    header.write(item);
    const auto weight = [&](int slot) {
        return map_.pool_of_slot(slot).kind->declaration().priority;
    };
    if (map_.game().has_large_kinds) {
        writer.write_with_large(ring, replica_, weight, item, item.size() + item.room());
    } else {
        writer.write(ring, replica_, weight, item);
    }
    log_.append(item.written());
    credit_ -= std::min(credit_, item.size());
    marks_[(first_waiting_ + waiting_++) % marks_.size()] = {now, header, log_.end(), is_keyframe};
    return item.size();
}

void SpectatorFeed::release(Instant now) {
    for (; waiting_ > 0 && now - marks_[first_waiting_].taken_at >= settings_.delay; --waiting_) {
        if (marks_[first_waiting_].is_keyframe) {
            join_offset_ = released_.end;
        }
        released_ = marks_[first_waiting_];
        first_waiting_ = (first_waiting_ + 1) % marks_.size();
    }
}

void SpectatorFeed::forget() {
    replica_.clear();
    events_.clear();
    keyframe_at_.reset();
    waiting_ = 0;
    released_ = {.end = log_.end()};
    join_offset_.reset();
}

FeedTick SpectatorFeed::feed_tick() const {
    return {released_.header, log_, released_.end, repeated_bytes};
}

}  // namespace tactus::detail
