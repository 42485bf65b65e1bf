// Snapshots: exact, private and convergent, whatever the world and the network do.
#include <cmath>

#include "net/protocol/lossy_wire.hpp"
#include "sim/replication/snapshot_link.hpp"
#include "sim/sampler.hpp"

namespace tactus::detail {
namespace {

using sampler::Body;

void scramble(Body& body, Random& random) {
    const auto coordinate = [&] { return random.between(Fixed{-64}, Fixed{64}); };
    switch (random.below(10)) {
        case 0: body.position = {coordinate(), coordinate(), coordinate()}; break;
        case 1: body.position.x = body.position.x * 0.99; break;
        case 2: body.yaw = random.angle(); break;
        case 3: body.heading = static_cast<float>(360 * random.unit()); break;
        case 4: body.label = std::string_view("crate").substr(random.below(6)); break;
        case 5: body.paint[random.below(2)] ^= INT8_MIN; break;
        case 6: body.plan = static_cast<int>(random.next()); break;
        case 7: body.bag.push_back({7, static_cast<std::int16_t>(random.below(500))}); break;
        case 8: body.bag.erase(0); break;
        default: body.code = body.secret = random.next();
    }
}

/// One change of any sort. Few slots are in play, so that each is used again and again.
void stir(World& world, Random& random) {
    const Pool& pool = world.map().pools()[random.below(3)];
    const int slot = pool.first_slot() + random.below(pool.capacity);
    const Seat seat = seat_at(random.below(world.map().seats()));
    const Seat owner = random.chance(0.3) ? seat : Seat{};
    if (!world.is_alive(slot)) {
        world.spawn(pool, owner);
        return;
    }
    switch (random.below(16)) {
        case 0: world.destroy(slot); break;
        case 1: world.header_of(slot).owner = owner; break;
        case 2: world.header_of(slot).team = random.below(3); break;
        case 3: world.seat(seat).team = random.chance(0.1) ? random.below(3) : 1; break;
        case 4: ++world.header_of(slot).teleports; break;
        default: scramble(sampler::body_at(world, slot), random);
    }
}

/// What a seat may know of an entity, worked out from the declarations and not by the codec.
Body known_to(Seat seat, const World& world, int slot) {
    Body body = sampler::body_in(world.stored(slot));
    const EntityHeader& header = world.header_of(slot);
    const bool owns = header.owner == seat;
    body.secret = 0;
    if (!owns) {
        body.bag = {};
        body.code = 0;
        body.plan = header.team != 0 && header.team == world.seat(seat).team ? body.plan : 0;
    }
    const Predicted predicted = world.map().pool_of_slot(slot).kind->declaration().predicted;
    if (predicted == Predicted::never || (predicted == Predicted::by_owner && !owns)) {
        for (int axis = 0; axis < 3; ++axis) {
            body.position[axis] = Fixed::from_raw((body.position[axis].raw() + 512) & ~1023);
        }
        body.yaw = Angle::from_raw(std::min((body.yaw.raw + 32) & ~63, INT16_MAX & ~63));
        body.heading = std::round(body.heading * 4) / 4;
    }
    return body;
}

struct Known {
    std::tuple<std::uint16_t, std::uint8_t, Seat, Team> header;
    Body body;

    Known(const EntityHeader& of, const Body& fields)
        : header(of.generation, of.teleports, of.owner, of.team), body(fields) {}

    friend bool operator==(const Known&, const Known&) = default;
};

/// By slot.
using Knowledge = std::map<int, Known>;

Knowledge due_to(const Viewer& viewer, const World& world) {
    Knowledge due;
    world.each_slot(world.alive(), [&](int slot) {
        if ((viewer.hidden[slot / block_slots] & bit_at(slot % block_slots)) == 0) {
            due.try_emplace(slot, world.header_of(slot), known_to(viewer.seat, world, slot));
        }
    });
    return due;
}

Knowledge held_by(const Viewer& viewer) {
    const World& copy = viewer.received.latest();
    Knowledge held;
    copy.each_slot(copy.alive(), [&](int slot) {
        held.try_emplace(slot, copy.header_of(slot), sampler::body_in(copy.stored(slot)));
    });
    return held;
}

/// A viewer behind a bad network, who checks each snapshot against the truth of its tick.
class RemoteViewer {
public:
    RemoteViewer(const World& world, Seat seat) : viewer(world, seat) {}

    void tick(SnapshotLink& link, const World& world, std::size_t budget, const WireFaults& faults,
              Random& random) {
        for (const std::uint64_t number : acknowledgements_.arrivals()) {
            viewer.acknowledged.insert(number);
        }
        snapshots_.send(
            std::make_shared<Sent>(Sent{link.write(world, viewer, budget), due_to(viewer, world)}),
            faults, random);
        for (const std::shared_ptr<Sent>& sent : snapshots_.arrivals()) {
            if (sent->snapshot.number > newest_) {
                newest_ = sent->snapshot.number;
                take(*sent);
                acknowledgements_.send(newest_, faults, random);
            }
        }
    }

    Viewer viewer;

private:
    struct Sent {
        SentSnapshot snapshot;
        Knowledge due;
    };

    void take(const Sent& sent) {
        RC_ASSERT(SnapshotLink::receive(viewer, sent.snapshot));
        RC_ASSERT(!viewer.alarm.has_value());
        const Step step = viewer.received.latest().step();
        const Knowledge held = held_by(viewer);
        for (const auto& [slot, known] : held) {
            if (viewer.received.state_at(slot, step).sent_at == step) {
                const bool is_exact = sent.due.contains(slot) && sent.due.at(slot) == known;
                RC_ASSERT(is_exact);
            }
        }
        RC_ASSERT(!sent.snapshot.is_complete || held == sent.due);
    }

    LossyWire<std::shared_ptr<Sent>> snapshots_;
    LossyWire<std::uint64_t> acknowledgements_;
    std::uint64_t newest_ = 0;
};

TEST(Snapshots, AreExactAndPrivateOverAnyLinkAndConvergeOnceItHeals) {
    check_property(60, [] {
        World world(*sampler::map());
        world.header().step = {(1 << 24) - any_between(0, 300)};
        SnapshotLink link(world.map(), any_between(0, 255));
        std::array<RemoteViewer, 2> remotes{{{world, {0}}, {world, {1}}}};
        const std::size_t budget = 140 + (1 << any_between(0, 11));
        const int most_changes = 1 << any_between(0, 6);
        WireFaults faults = WireFaults::any(any_between(0, 1) == 0 ? 4 : 45);
        const auto tick = [&](Random& random) {
            world.header().step = world.step() + 3;
            link.capture(world);
            for (RemoteViewer& remote : remotes) {
                remote.tick(link, world, budget, faults, random);
            }
        };

        Random random;
        for (int count = any_between(0, 300); count > 0; --count) {
            stir(world, random);
        }
        for (const std::uint64_t turn : any_turns(200)) {
            random = {turn};
            for (int count = random.between(0, most_changes); count > 0; --count) {
                stir(world, random);
            }
            if (random.chance(0.3)) {
                std::vector<std::uint64_t>& hidden = remotes[random.below(2)].viewer.hidden;
                hidden[random.below(hidden.size())] = random.chance(0.5) ? random.next() : 0;
            }
            tick(random);
        }

        faults = {};
        const auto has_converged = [&](const RemoteViewer& remote) {
            return held_by(remote.viewer) == due_to(remote.viewer, world);
        };
        for (int count = 0; count < 100 && !std::ranges::all_of(remotes, has_converged); ++count) {
            tick(random);
        }
        RC_ASSERT(std::ranges::all_of(remotes, has_converged));
    });
}

/// A world of crates that seat 0 has been sent.
class CrateYard : public testing::Test {
protected:
    CrateYard() {
        while (world.spawn(world.map().pools()[sampler::crates], {})) {
        }
        tick();
    }

    SentSnapshot tick() {
        world.header().step = world.step() + 60;
        return link.deliver(world, viewer);
    }

    World world{*sampler::map()};
    SnapshotLink link{world.map()};
    Viewer viewer{world, {0}};
    int first_crate = world.map().pools()[sampler::crates].first_slot();
};

TEST_F(CrateYard, AnEntityIdleForLongerThanTicksCanCountStillCostsOnlyItsChange) {
    for (int count = 0; count < 600; ++count) {
        ASSERT_EQ(tick().bytes.size(), 13U);
    }
    sampler::body_at(world, first_crate + 5).paint[1] = 1;
    EXPECT_EQ(to_hex(Bytes(tick().bytes).subspan(7, 3)), "010105");
    EXPECT_TRUE(held_by(viewer) == due_to(viewer, world));
}

TEST_F(CrateYard, ViewersWithOneBaselineShareTheirRecords) {
    const std::uint64_t before = link.records_encoded();
    link.capture(world);
    for (const Seat seat : {Seat{1}, Seat{2}}) {
        Viewer newcomer(world, seat);
        link.write(world, newcomer);
    }
    EXPECT_EQ(link.records_encoded() - before, 70U);
}

TEST_F(CrateYard, WhenEverythingChangesAndLittleFitsNothingStarves) {
    Random random;
    for (int count = 0; count < 20; ++count) {
        world.each_slot(world.alive(),
                        [&](int slot) { sampler::body_at(world, slot).yaw = random.angle(); });
        ++world.header().step;
        link.capture(world);
        const SentSnapshot snapshot = link.write(world, viewer, 140);
        ASSERT_FALSE(snapshot.is_complete);
        ASSERT_TRUE(SnapshotLink::receive(viewer, snapshot));
        viewer.acknowledged.insert(snapshot.number);
    }
    world.each_slot(world.alive(), [&](int slot) {
        EXPECT_LT(world.step() - viewer.received.state_at(slot, world.step()).sent_at, 10) << slot;
    });
}

TEST_F(CrateYard, ASnapshotThatIsRefusedChangesNothing) {
    const Knowledge before = held_by(viewer);
    world.destroy(first_crate);
    sampler::body_at(world, first_crate + 1).label = "new";
    ++world.header().step;
    link.capture(world);
    const SentSnapshot snapshot = link.write(world, viewer);
    SentSnapshot cut = snapshot;
    cut.bytes.pop_back();
    EXPECT_FALSE(SnapshotLink::receive(viewer, cut));
    EXPECT_TRUE(held_by(viewer) == before);
    EXPECT_TRUE(SnapshotLink::receive(viewer, snapshot));
    EXPECT_FALSE(SnapshotLink::receive(viewer, snapshot));
    EXPECT_TRUE(held_by(viewer) == due_to(viewer, world));
}

TEST_F(CrateYard, AServerCannotLeadAClientPastTheLastStep) {
    world.header().step = {max_step_number};
    Viewer late(world, {1});
    link.deliver(world, late);
    ++world.header().step;
    link.capture(world);
    EXPECT_FALSE(SnapshotLink::receive(late, link.write(world, late)));
}

TEST_F(CrateYard, ACorruptionIsLocatedByEntityAndFieldAndHealed) {
    const Layout& layout = world.map().pools()[sampler::crates].kind->layout();
    const Columns columns = world.map().pool_of_slot(first_crate).kind->row(Precision::declared);
    const auto rows = [&] {
        std::map<std::pair<int, std::size_t>, Code> codes;
        world.each_slot(world.alive(), [&](int slot) {
            const ReceivedState state = viewer.received.state_at(slot, world.step());
            const Kind& kind = *world.map().pool_of_slot(slot).kind;
            for (std::size_t at = 0; at < kind.projection(state.detail).columns.size(); ++at) {
                codes[{slot, at}] = state.row[at];
            }
        });
        return codes;
    };
    const auto sound = rows();
    Random random{1};
    for (int trial = 0; trial < 20; ++trial) {
        ASSERT_TRUE(viewer.received.corrupt(random));
        const auto damaged = rows();
        const auto [slot, column] = std::ranges::mismatch(sound, damaged).in1->first;
        tick();
        ASSERT_TRUE(viewer.alarm);

        const ByteVector wire = written_by([&](ByteWriter& out) { viewer.alarm->write(out); });
        const DesyncReport report = DesyncReport::read(wire, world.map(), world.step()).value();
        const Desync desync = link.resynchronise(viewer, report).value();
        EXPECT_EQ(desync.kind, "crate");
        EXPECT_EQ(desync.entity, world.id_of(slot));
        EXPECT_EQ(desync.field, layout.fields[layout.leaves[columns[column].leaf()].field]);
        EXPECT_FALSE(link.resynchronise(viewer, report));

        tick();
        EXPECT_FALSE(viewer.alarm);
        ASSERT_TRUE(rows() == sound);
    }
}

TEST(Snapshots, AnOwnerWhoIsNoSeatIsNobodyInTheLatestStateAndOnScreen) {
    MapSource source = sampler::map_source();
    source.seats = 30;
    const auto roomier = *Map::compile(sampler::game(), source);
    World world(*roomier);
    const int slot = world.spawn(roomier->pools()[sampler::crates], {29}).value();
    SnapshotLink link(*roomier);
    Viewer viewer(world, {0});
    viewer.received = ReceivedWorld(*sampler::map(), {});
    link.deliver(world, viewer);
    EXPECT_FALSE(viewer.received.latest().header_of(slot).owner);

    World drawn(*sampler::map());
    ASSERT_TRUE(viewer.received.sample(slot, {}, drawn.stored(slot)));
    EXPECT_FALSE(drawn.header_of(slot).owner);
}

TEST(SlotMask, EveryFormReadsBackInItsFewestBytes) {
    using Case = std::pair<std::uint64_t, const char*>;
    for (const Case& each :
         {Case{bit_at(63), "3f"}, Case{bit_at(63) | 2, "42013f"}, Case{~bit_at(9), "8109"},
          Case{UINT64_MAX, "80"}, Case{0x1ff, "c2ff01"}}) {
        const ByteVector bytes =
            written_by([&](ByteWriter& out) { write_slot_mask(out, each.first); });
        EXPECT_EQ(to_hex(bytes), each.second);
        ByteReader in(bytes);
        EXPECT_EQ(read_slot_mask(in), each.first);
    }
}

}  // namespace
}  // namespace tactus::detail
