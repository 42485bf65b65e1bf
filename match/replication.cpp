#include <tactus/match/replication.hpp>

namespace tactus {

Replication::Replication(const Map& map, std::uint64_t first_tick)
    : ring_(map, first_tick), named_(map.blocks()), named_next_(map.blocks()) {
    replicas_.reserve(map.seats());
    for (int index = 0; index < map.seats(); ++index) {
        replicas_.emplace_back(map, seat_at(index));
    }
    everything_.reserve(map.blocks());
}

void Replication::capture(const World& world, const SnapshotHeader& header) {
    const int per_second = world.map().rate().per_second;
    checksums_due_ = header.step.number / per_second != header_.step.number / per_second;
    ring_.capture(world);
    header_ = header;
    header_.tick = static_cast<std::uint8_t>(ring_.tick());

    named_.swap(named_next_);
    std::ranges::fill(named_next_, 0);
    everything_.clear();
    for (int block = 0; block < world.map().blocks(); ++block) {
        if (const std::uint64_t alive = world.alive()[block]; alive != 0) {
            everything_.push_back({block, alive});
        }
    }
}

void Replication::send(MatchServices& services, const World& world, Seat seat, Session& session,
                       std::size_t budget_bytes, Instant now) {
    const Connection& connection = session.connection();
    Replica& replica = replicas_[seat.index];
    replica.acknowledge([&](std::uint64_t number) { return connection.is_acknowledged(number); });
    replica.begin(ring_, connection.next_number(), world.seat(seat).team, everything_);
    for (ReplicaBlock& block : replica.blocks()) {
        block.urgent |= named_[block.block] & block.relevant;
    }
    if (checksums_due_ && !replica.checksum_cursor()) {
        replica.checksum_cursor() = 0;
    }

    ByteWriter packet = session.begin_snapshot(services, budget_bytes, now);
    header_.write(packet);
    const auto weight = [&](int slot) {
        return world.map().pool_of_slot(slot).kind->declaration().priority;
    };
    const int withheld = services.writer.write(ring_, replica, weight, packet);
    session.finish(services, packet, now);
    services.counters.snapshots.add();
    services.counters.entities_withheld.add(withheld);
}

}  // namespace tactus
