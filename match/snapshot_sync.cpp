#include <utility>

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
    if (context.map().game().has_large_kinds) {
        constexpr std::size_t each = PieceSender::room_bytes;
        const MutableBytes room = held_snapshots_.emplace(replicas_.size() * each).bytes();
        for (std::size_t index = 0; index < replicas_.size(); ++index) {
            large_.push_back({PieceSender(room.subspan(index * each, each))});
        }
    }
}

void SnapshotSync::restart(Seat seat) {
    replicas_[seat.index].clear();
    if (!large_.empty()) {
        large_[seat.index].pieces.clear();
    }
}

TACTUS_HOT void SnapshotSync::send_all(Seats& seats, Instant now) {
    seats.serve(
        now, [&](std::size_t index) { prefetch_replicas_after(index); },
        [&](Seat seat, Session& session) { send_snapshot<false>(seat, session, now); });
}

void SnapshotSync::send_all_with_large(Seats& seats, Instant now) {
    seats.serve(
        now, [](std::size_t) {},
        [&](Seat seat, Session& session) { send_snapshot<true>(seat, session, now); });
}

void SnapshotSync::prefetch_replicas_after(std::size_t index) const {
    if (index + 2 < replicas_.size()) {
        prefetch(&replicas_[index + 2], sizeof(Replica));
    }
    if (index + 1 < replicas_.size()) {
        replicas_[index + 1].prefetch_blocks(source_.ring());
    }
}

TACTUS_NOINLINE std::size_t SnapshotSync::allow_for_late_acknowledgements(const Replica& replica,
                                                                          const Session& session,
                                                                          Instant now) {
    const Duration tick = source_.header().interval;
    const Duration age = session.connection().age_of_acknowledged(now);
    if (!replica.takes_deltas() || age < source_.ring().depth() / 2 * tick) {
        return SIZE_MAX;
    }
    source_.keep_older_ticks();
    if (replica.baselines() != 0) {
        return SIZE_MAX;
    }
    // Every entity would be sent whole, so they take turns in the room that deltas had.
    const double usual = session.congestion().usage() * to_seconds(session.slot());
    return static_cast<std::size_t>(
        std::clamp(usual - network_header_bytes - tag_bytes, 0.0, 160.0));
}

bool SnapshotSync::waits_for_pieces(LargeSender& large, Session& session, Instant now) {
    const SnapshotRing& ring = source_.ring();
    if (large.pieces.is_holding()) {
        source_.keep_older_ticks();
        if (session.send_held_pieces(*context_.services, large.pieces, now)) {
            return true;
        }
        large.is_slow = std::cmp_greater_equal(ring.tick() - large.written_at, ring.depth());
    }
    return large.is_slow && !ring.may_keep_newest_longer();
}

template <bool HasLargeKinds>
void SnapshotSync::send_snapshot(Seat seat, Session& session, Instant now) {
    MatchServices& services = *context_.services;
    const World& world = context_.world();
    const SnapshotRing& ring = source_.ring();
    Interest& interest = source_.interest();
    const Connection& connection = session.connection();
    Replica& replica = replicas_[seat.index];

    // First, since it may send a packet, and so change the number of the next.
    std::optional<std::size_t> budget =
        HasLargeKinds && waits_for_pieces(large_[seat.index], session, now)
            ? std::nullopt
            : session.snapshot_budget(services, now);
    replica.acknowledge([&](std::uint64_t number) {
        return HasLargeKinds ? large_[seat.index].pieces.has_arrived(connection, number)
                             : connection.is_acknowledged(number);
    });
    const std::span<const SlotSet> relevant =
        interest.choose(world, ring, seat, replica.last_tick(ring));
    replica.begin(ring, connection.next_number(), world.seat(seat).team, relevant);
    replica.expedite(source_.expedited());
    if (source_.are_checksums_due() && !replica.checksum_cursor()) {
        replica.checksum_cursor() = 0;
    }

    if (!budget) [[unlikely]] {
        replica.skip();
        return;
    }
    if (replica.baselines() == 0 || std::countr_zero(replica.baselines()) >= ring.depth() * 3 / 4)
        [[unlikely]] {
        budget = std::min(*budget, allow_for_late_acknowledgements(replica, session, now));
    }

    const std::size_t most = context_.settings().connection.snapshot_bytes;
    const auto weight = [&](int slot) { return interest.weight(slot); };
    const bool is_throttled = *budget < most - tag_bytes;
    int withheld = 0;
    if constexpr (HasLargeKinds) {
        SnapshotWriter& writer = services.writer;
        LargeSender& large = large_[seat.index];
        ByteWriter snapshot = session.begin_large_snapshot(writer.large_snapshot_room(), most,
                                                           *budget, source_.header());
        withheld =
            writer.write_with_large(ring, replica, weight, snapshot, most - tag_bytes, *budget);
        session.finish_large_snapshot(services, snapshot, most, withheld > 0 && is_throttled,
                                      large.pieces, now);
        large.written_at = ring.tick();
        large.is_slow = false;
    } else {
        ByteWriter packet = session.begin_snapshot(services, most, *budget, source_.header(), now);
        withheld = services.writer.write(ring, replica, weight, packet, *budget);
        session.finish_snapshot(services, packet, withheld > 0 && is_throttled, now);
    }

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
