#include "match/fleet.hpp"

namespace trial {

using namespace tactus::detail;

namespace {

const Runner& runner_on(const Fleet::Machine& machine, const Fleet::Guest& guest) {
    const World& world = machine.match().world();
    return *WorldReader<Trial>(world).find<Runner>(world.seat(guest.client.seat()).avatar);
}

TEST(Move, LosesNoEventOrCommandAndTheGameSeesNobodyGo) {
    Fleet fleet;
    Fleet::Guest& talker = fleet.join("talker");
    Fleet::Guest& listener = fleet.join("listener");
    fleet.loss = 0.1;
    std::vector<std::string> said;
    const auto talk = [&](Duration length) {
        for (const Instant end = fleet.now() + length; fleet.now() < end; fleet.run_for(20ms)) {
            const std::string line = "line " + std::to_string(said.size());
            if (talker.scene().send(Say{line.c_str()})) {
                said.push_back(line);
            }
        }
    };
    for (int round = 0; round < 6; ++round) {
        talk(round == 3 ? 20ms : 900ms);
        fleet.move(fleet.machines[round % 2], fleet.machines[(round + 1) % 2]);
    }
    talk(3s);
    fleet.run_for(2s);

    EXPECT_GT(said.size(), 200U);
    EXPECT_EQ(listener.heard, said);
    EXPECT_EQ(talker.heard, said);
    EXPECT_EQ(runner_on(fleet.machines[0], listener).absences, 0);
    EXPECT_EQ(fleet.machines[0].match().seats().connected(), 2);
}

TEST(Move, TheGapBetweenSnapshotsIsThreeRoundTripsAndATickOrTwo) {
    Fleet fleet;
    const Fleet::Guest& guest = fleet.join("guest");
    fleet.move(fleet.machines[0], fleet.machines[1]);
    fleet.run_for(1s);
    EXPECT_TRUE(guest.is_playing());
    EXPECT_LT(guest.client.stats().longest_snapshot_gap, 30ms + 4 * 20ms + 2 * 50ms);
    EXPECT_TRUE(fleet.machines[0].shard.is_empty());
}

TEST(Move, TheCopyRunsOnExactlyAsTheOriginalWouldHave) {
    Fleet fleet;
    Fleet::Guest& shooter = fleet.join("shooter");
    Fleet::Guest& target = fleet.join("target");
    target.input.north = 0.125;
    shooter.input = {.aim = east, .shoot = true};
    // The shot has arrived and has yet to be run, and needs the history to be judged.
    const Counter& inputs = fleet.machines[0].metrics.play.inputs;
    const std::uint64_t before = inputs.value();
    fleet.run_until([&] { return inputs.value() >= before + 4; }, 1s);
    ASSERT_EQ(runner_on(fleet.machines[0], shooter).shots, 0);

    shooter.port.is_cut = target.port.is_cut = true;
    fleet.run_for(10ms);
    ASSERT_EQ(runner_on(fleet.machines[0], shooter).shots, 0);
    const Match& copy =
        fleet.restore(fleet.machines[1], fleet.save(fleet.machines[0], Checkpoint::move), 2);
    struct Hashes final : MatchObserver {
        void after_step(const World& world) override { by_step[world.step()] = world.hash(); }
        std::map<Step, std::uint64_t> by_step;
    };
    std::array<Hashes, 2> hashes;
    fleet.machines[0].match().observe(&hashes[0]);
    fleet.machines[1].match().observe(&hashes[1]);
    const Step last = copy.world().step() + 30;
    fleet.run_for(1s);

    EXPECT_EQ(runner_on(fleet.machines[1], target).wounds, 1);
    EXPECT_EQ(hashes[0].by_step.at(last), hashes[1].by_step.at(last));
}

TEST(Move, OneThatFailsLeavesTheMatchWhereItWas) {
    Fleet fleet;
    Fleet::Guest& guest = fleet.join("guest");
    Match& match = fleet.machines[0].match();
    match.scheduler().freeze();
    const Step frozen_at = match.world().step();
    guest.scene().send(Say{"meanwhile"});
    fleet.run_for(1500ms);
    EXPECT_EQ(match.world().step(), frozen_at);
    EXPECT_FALSE(match.seats().reserve({"late"}, 9, fleet.now()));

    match.scheduler().thaw();
    fleet.run_for(1s);
    EXPECT_EQ(guest.heard, std::vector<std::string>{"meanwhile"});
    EXPECT_EQ(guest.client.stats().reconnects, 0U);
}

TEST(Move, APlayerWhoDoesNotFollowIsHeldLikeAnyOther) {
    Fleet fleet;
    Fleet::Guest& guest = fleet.join("guest");
    guest.port.is_cut = true;
    fleet.move(fleet.machines[0], fleet.machines[1]);
    fleet.run_for(6s);
    EXPECT_TRUE(runner_on(fleet.machines[1], guest).away);

    // The old host still points the way.
    guest.port.is_cut = false;
    EXPECT_TRUE(fleet.run_until([&] { return !runner_on(fleet.machines[1], guest).away; }, 1s));
}

TEST(Recovery, AClientFindsTheNewHostThroughItsFallback) {
    Fleet fleet;
    Fleet::Guest& guest = fleet.join("guest");
    guest.scene().send(Order{Verb::take, {}, 12});
    fleet.run_for(200ms);
    const auto saved = fleet.save(fleet.machines[0], Checkpoint::recovery);
    fleet.machines[0].port.is_cut = true;
    // Until the lease lapses, the fallback knows nothing better.
    fleet.machines[2].shard.forward(Fleet::id,
                                    {DisconnectReason::moved, fleet.machines[0].route(), 1});
    fleet.run_for(2500ms);
    fleet.restore(fleet.machines[1], saved, 2);
    fleet.machines[2].shard.forward(Fleet::id,
                                    {DisconnectReason::moved, fleet.machines[1].route(), 2});

    EXPECT_TRUE(fleet.run_until([&] { return guest.client.stats().reconnects == 1; }, 800ms));
    fleet.run_for(200ms);
    EXPECT_EQ(runner_on(fleet.machines[1], guest).inventory[0].count, 12);
    EXPECT_EQ(runner_on(fleet.machines[1], guest).absences, 1);
    EXPECT_EQ(Ticket::from_text(guest.client.ticket())->routes,
              (std::vector{fleet.machines[1].route(), fleet.machines[2].route()}));
}

TEST(Recovery, AHostThatPointsToADeadOneDoesNotHideTheFallback) {
    Fleet fleet;
    const SeatGrant grant = *fleet.machines[0].match().seats().reserve({"late"}, 5, fleet.now());
    fleet.move(fleet.machines[0], fleet.machines[1]);
    fleet.restore(fleet.machines[2], fleet.save(fleet.machines[1], Checkpoint::recovery), 3);
    fleet.machines[1].port.is_cut = true;
    const Fleet::Guest& guest = fleet.invite(grant);
    EXPECT_TRUE(fleet.run_until([&] { return guest.is_playing(); }, 1s));
}

TEST(Recovery, AClientNeverGoesBackToAnEarlierEpoch) {
    Fleet fleet;
    const Fleet::Guest& guest = fleet.join("guest");
    const auto stale = fleet.save(fleet.machines[0], Checkpoint::recovery);
    fleet.move(fleet.machines[0], fleet.machines[1]);
    fleet.run_for(1s);
    const Match& impostor = fleet.restore(fleet.machines[2], stale, 1);
    fleet.machines[1].port.is_cut = true;
    fleet.run_for(8s);
    EXPECT_EQ(impostor.seats().connected(), 0);
    EXPECT_EQ(guest.client.state(), ClientState::reconnecting);
}

TEST(Recovery, PlayersOfAMatchThatIsLostAreTold) {
    Fleet fleet;
    const Fleet::Guest& guest = fleet.join("guest");
    fleet.machines[0].port.is_cut = true;
    fleet.machines[2].shard.forward(Fleet::id, {DisconnectReason::match_crashed});
    fleet.run_for(1200ms);
    EXPECT_EQ(guest.client.state(), ClientState::closed);
    EXPECT_EQ(guest.client.reason(), DisconnectReason::match_crashed);
}

TEST(Recovery, KicksAndUnusedTicketsStayInForce) {
    Fleet fleet;
    fleet.join("cheat");
    fleet.machines[0].match().seats().release(fleet.grants[0].seat, DisconnectReason::kicked,
                                              fleet.now());
    const SeatGrant later = *fleet.machines[0].match().seats().reserve({"later"}, 5, fleet.now());
    const auto saved = fleet.save(fleet.machines[0], Checkpoint::recovery);
    fleet.machines[0].port.is_cut = true;
    const Match& match = fleet.restore(fleet.machines[2], saved, 2);

    const Fleet::Guest& cheat = fleet.invite(fleet.grants[0]);
    const Fleet::Guest& newcomer = fleet.invite(later);
    fleet.run_for(1s);
    EXPECT_EQ(cheat.client.reason(), DisconnectReason::kicked);
    EXPECT_TRUE(newcomer.is_playing());
    EXPECT_EQ(match.world().header().occupied_seats, 1);
}

TEST(Recovery, AHeldSeatKeepsTheTimeThatItHadLeft) {
    Fleet fleet("[connection]\nseat_hold_s = 10");
    fleet.join("guest").port.is_cut = true;
    fleet.run_for(5s + 6s);
    const Match& match =
        fleet.restore(fleet.machines[1], fleet.save(fleet.machines[0], Checkpoint::recovery), 2);
    fleet.run_for(3500ms);
    EXPECT_EQ(match.roster().taken(), 1);
    fleet.run_for(1s);
    EXPECT_EQ(match.roster().taken(), 0);
}

TEST(ClusterKeys, ATicketOutlivesTheRotationOfItsKeyUntilThatIsDropped) {
    Fleet fleet;
    const auto invite = [&](const char* name, std::uint64_t serial) -> const Fleet::Guest& {
        return fleet.invite(
            *fleet.machines[0].match().seats().reserve({name}, serial, fleet.now()));
    };
    fleet.machines[0].shard.rekey(ClusterKey(Key{2}, std::vector<Key>{Key{1}}));
    const Fleet::Guest& in_time = invite("in time", 1);
    fleet.run_for(1s);
    fleet.machines[0].shard.rekey(ClusterKey(Key{2}));
    const Fleet::Guest& too_late = invite("too late", 2);
    fleet.run_for(1s);
    EXPECT_TRUE(in_time.is_playing());
    EXPECT_FALSE(too_late.is_playing());
}

TEST(Checkpoint, OneThatCannotBeUsedIsRefusedWithTheCause) {
    Fleet fleet;
    fleet.join("guest");
    const std::vector<std::uint8_t> saved = fleet.save(fleet.machines[0], Checkpoint::move);
    const auto problem = [](const HostedMap& hosted, Bytes bytes) {
        return Match({.hosted = hosted}).restore(bytes).value_or(Problem{}).text;
    };
    const auto changed = [&](std::size_t index) {
        std::vector<std::uint8_t> copy = saved;
        ++copy[index];
        return copy;
    };
    std::vector<std::uint8_t> newer = saved;
    newer[0] = 3;
    EXPECT_EQ(problem(fleet.hosted, newer),
              "the checkpoint is of format 3, and this version of Tactus reads up to 2");
    EXPECT_EQ(problem(fleet.hosted, changed(1)),
              "the checkpoint was made by another build of the game");
    EXPECT_EQ(problem(trial_map("[capacity]\ncrate = 20"), saved),
              "the checkpoint does not fit: it was saved on a map with 16 for crate, and this map "
              "has 20");
    EXPECT_EQ(problem(trial_map("[rules]\nspeed = 9"), saved), "");
    for (std::size_t size = 0; size < saved.size(); size += 37) {
        EXPECT_EQ(problem(fleet.hosted, Bytes(saved).first(size)), "the checkpoint is damaged");
    }
}

}  // namespace
}  // namespace trial
