#include <tactus/core/cpu_features.hpp>
#include <tactus/match/snapshot_sync.hpp>

namespace tactus::detail {

SnapshotSync::SnapshotSync(const MatchContext& context, SnapshotSource& source)
    : context_(context), source_(source) {
    const bool sends_deltas = context.settings().sync.model != SyncModel::snapshot;
    replicas_.reserve(context.map().seats());
    for (int index = 0; index < context.map().seats(); ++index) {
        replicas_.emplace_back(context.map(), seat_at(index), sends_deltas);
    }
}

TACTUS_HOT void SnapshotSync::send_all(Seats& seats, Instant now) {
    seats.serve(
        now, [&](std::size_t index) { prefetch_replicas_after(index); },
        [&](Seat seat, Session& session) { send_snapshot(seat, session, now); });
}

void SnapshotSync::prefetch_replicas_after(std::size_t index) const {
    if (index + 2 < replicas_.size()) {
        prefetch(&replicas_[index + 2], sizeof(Replica));
    }
    if (index + 1 < replicas_.size()) {
        replicas_[index + 1].prefetch_blocks(source_.ring());
    }
}

void SnapshotSync::send_snapshot(Seat seat, Session& session, Instant now) {
    MatchServices& services = *context_.services;
    const World& world = context_.world();
    const SnapshotRing& ring = source_.ring();
    Interest& interest = source_.interest();
    const Connection& connection = session.connection();
    Replica& replica = replicas_[seat.index];

    replica.acknowledge([&](std::uint64_t number) { return connection.is_acknowledged(number); });
    const std::span<const SlotSet> relevant =
        interest.choose(world, ring, seat, replica.last_tick(ring));
    replica.begin(ring, connection.next_number(), world.seat(seat).team, relevant);
    for (ReplicaBlock& block : replica.blocks()) {
        block.urgent |= source_.expedited(block.block) & block.relevant;
    }
    if (source_.are_checksums_due() && !replica.checksum_cursor()) {
        replica.checksum_cursor() = 0;
    }

    ByteWriter packet =
        session.begin_snapshot(services, context_.settings().connection.snapshot_bytes, now);
    source_.header().write(packet);
    const auto weight = [&](int slot) { return interest.weight(slot); };
    const int withheld = services.writer.write(ring, replica, weight, packet);
    session.finish(services, packet, now);

    services.counters.snapshots.add();
    services.counters.entities_withheld.add(withheld);
    if (context_.observer != nullptr) {
        context_.observer->relevant(seat, relevant);
    }
}

std::optional<Desync> SnapshotSync::repair(Seat seat, const Frames& frames, Instant /*now*/) {
    const std::optional<DesyncReport> report =
        frames.desync ? DesyncReport::read(*frames.desync, context_.map(), context_.world().step())
                      : std::nullopt;
    return report ? replicas_[seat.index].resynchronise(source_.ring(), *report) : std::nullopt;
}

}  // namespace tactus::detail
