// What only goes wrong once a 16-bit counter has wrapped.
#include "support/trial_match.hpp"

namespace trial {
namespace {

TEST(LongRun, AnEntityIdleFor70000TicksIsSeenToMoveAndEvents70000PacketsApartEachArriveOnce) {
    TrialMatch match("steps_per_second = 100\n[tick]\ninterval_ms = 10");
    const Person& ann = match.join();
    const Person& ben = match.join();
    ann.order(Verb::drop);
    ann.scene().send(Say{"again"});
    match.rig.run_for(1s);
    const EntityId crate = ann.scene().only<Crate>().id();
    const std::uint64_t before = ben.client().stats().snapshots_received;

    match.rig.run_until([&] { return ben.client().stats().snapshots_received - before > 70'000; },
                        1h);
    ann.order(Verb::dent, 0, crate);
    ann.scene().send(Say{"again"});
    match.rig.run_for(1s);
    for (const Person* person : {&ann, &ben}) {
        EXPECT_EQ(person->scene().find<Crate>(crate)->position.y, 1);
        EXPECT_EQ(person->heard<Say>().size(), 2);
        EXPECT_EQ(person->client().stats().reconnects, 0);
    }
}

}  // namespace
}  // namespace trial
