#include <tactus/match/snapshot_sync.hpp>

namespace tactus::detail {

namespace {

/// Half as many baselines will do where they still span four times the longest fair round trip.
int baselines_to_keep(const MatchSettings& settings) {
    constexpr int half = baseline_ticks / 2;
    const Duration needed = 4 * std::max<Duration>(settings.rewind.max_round_trip, 200ms);
    return half * settings.tick.min >= needed ? half : baseline_ticks;
}

}  // namespace

SnapshotSync::SnapshotSync(const MatchPlan& plan)
    : ring_(*plan.hosted.map, plan.uptime.tick(), baselines_to_keep(plan.hosted.settings)),
      interest_(*plan.hosted.map, plan.hosted.settings.interest, plan.hosted.fog.get()),
      named_(plan.hosted.map->blocks()),
      named_next_(named_) {
    const Map& map = *plan.hosted.map;
    replicas_.reserve(map.seats());
    for (int index = 0; index < map.seats(); ++index) {
        replicas_.emplace_back(map, seat_at(index),
                               plan.hosted.settings.sync.model != SyncModel::snapshot);
    }
}

void SnapshotSync::capture(const World& world, const SnapshotHeader& header) {
    const int per_second = world.map().rate().per_second;
    checksums_due_ = header.step.number / per_second != header_.step.number / per_second;
    ring_.capture(world);
    header_ = header;
    header_.tick = static_cast<std::uint8_t>(ring_.tick());

    named_.swap(named_next_);
    std::ranges::fill(named_next_, 0);
    interest_.index(world);
}

std::span<const SlotSet> SnapshotSync::send(MatchServices& services, const World& world, Seat seat,
                                            Session& session, std::size_t budget_bytes,
                                            Instant now) {
    const Connection& connection = session.connection();
    Replica& replica = replicas_[seat.index];
    replica.acknowledge([&](std::uint64_t number) { return connection.is_acknowledged(number); });
    const std::span<const SlotSet> relevant =
        interest_.choose(world, ring_, seat, replica.blocks());
    replica.begin(ring_, connection.next_number(), world.seat(seat).team, relevant);
    for (ReplicaBlock& block : replica.blocks()) {
        block.urgent |= named_[block.block] & block.relevant;
    }
    if (checksums_due_ && !replica.checksum_cursor()) {
        replica.checksum_cursor() = 0;
    }

    ByteWriter packet = session.begin_snapshot(services, budget_bytes, now);
    header_.write(packet);
    const auto weight = [&](int slot) { return interest_.weight(slot); };
    const int withheld = services.writer.write(ring_, replica, weight, packet);
    session.finish(services, packet, now);
    services.counters.snapshots.add();
    services.counters.entities_withheld.add(withheld);
    return relevant;
}

}  // namespace tactus::detail
