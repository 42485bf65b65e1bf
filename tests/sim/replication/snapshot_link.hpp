// The snapshot codec from a server's world to its clients' copies, without the network.
#pragma once

#include <set>

#include <tactus/core/assert.hpp>
#include <tactus/sim/replication/snapshot/received_world.hpp>
#include <tactus/sim/replication/snapshot/snapshot_writer.hpp>

#include "core/hex.hpp"

namespace tactus::detail {

/// One client, and what the server knows of it.
struct Viewer {
    Viewer(const World& world, Seat own_seat)
        : seat(own_seat),
          hidden(world.map().blocks()),
          replica(world.map(), own_seat),
          received(world.map(), world.step()) {}

    Seat seat;
    std::vector<std::uint64_t> hidden;  ///< By block: the slots that are out of its interest.
    std::set<std::uint64_t> acknowledged;
    Replica replica;
    ReceivedWorld received;
    std::optional<DesyncReport> alarm;  ///< Raised by the last snapshot that it took.
};

struct SentSnapshot {
    std::uint64_t number = 0;
    ByteVector bytes;
    bool is_complete = false;  ///< Nothing had to wait for room.
};

class SnapshotLink {
public:
    explicit SnapshotLink(const Map& map, std::uint64_t first_tick = 0) : ring_(map, first_tick) {}

    void capture(const World& world) {
        ring_.capture(world);
        writer_.begin_tick();
    }

    /// After `capture`. Checksums are always on their way, so that any false alarm is raised.
    SentSnapshot write(const World& world, Viewer& viewer, std::size_t budget = 4096) {
        std::vector<SlotSet> relevant;
        for (int block = 0; block < world.map().blocks(); ++block) {
            if (const std::uint64_t slots = world.alive()[block] & ~viewer.hidden[block]) {
                relevant.push_back({block, slots});
            }
        }
        Replica& replica = viewer.replica;
        replica.acknowledge([&](std::uint64_t sent) { return viewer.acknowledged.contains(sent); });
        replica.begin(ring_, ring_.tick(), world.seat(viewer.seat).team, relevant);
        replica.checksum_cursor() = replica.checksum_cursor().value_or(0);

        ByteVector bytes(budget);
        ByteWriter out(bytes);
        SnapshotHeader{static_cast<std::uint8_t>(ring_.tick()), world.step()}.write(out);
        const int withheld = writer_.write(ring_, replica, [](int) { return 1; }, out);
        require(out.ok(), "a snapshot keeps to its budget");
        bytes.resize(out.size());
        // Removals that find no room are not counted as withheld.
        return {ring_.tick(), bytes, withheld == 0 && out.room() >= 5 * max_group_overhead};
    }

    /// False if the client cannot decode it. It keeps no more of the past than baselines need.
    static bool receive(Viewer& viewer, const SentSnapshot& snapshot) {
        const std::optional<SnapshotHeader> header = viewer.received.decode(snapshot.bytes);
        if (header) {
            viewer.alarm = viewer.received.apply(header->step);
        }
        return header.has_value();
    }

    /// A tick on a perfect link.
    SentSnapshot deliver(const World& world, Viewer& viewer) {
        capture(world);
        SentSnapshot snapshot = write(world, viewer);
        require(receive(viewer, snapshot), "a snapshot decodes");
        viewer.acknowledged.insert(snapshot.number);
        return snapshot;
    }

    std::optional<Desync> resynchronise(Viewer& viewer, const DesyncReport& report) const {
        return viewer.replica.resynchronise(ring_, report);
    }

    std::uint64_t records_encoded() const { return writer_.records_encoded(); }

private:
    SnapshotRing ring_;
    SnapshotWriter writer_;
};

}  // namespace tactus::detail
