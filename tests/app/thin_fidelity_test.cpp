// Thin bots are a fair load only if the server has as much to do for them as for full ones.
#include <gtest/gtest.h>

#include "app/bot_group_rig.hpp"

namespace tactus::detail {
namespace {

using Work = std::map<std::string, double>;

Work work_so_far(BotGroupRig& match) {
    const PlayCounters& server = match.server();
    double deaths = 0;
    for (const auto score :
         WorldReader<arena::Arena>(match.rig.match().world()).all<arena::Score>()) {
        deaths += score->deaths;
    }
    return {{"shots", server.shots.value()},
            {"hits", server.hits.value()},
            {"deaths", deaths},
            {"events", server.events.value()},
            {"inputs", server.inputs.value()},
            {"bytes_received", match.rig.metrics().bytes_received.value()},
            {"bytes_sent", server.bytes_sent.value()}};
}

/// Of two minutes of a full arena match, in squads of this size.
Work work_of(int squad_size) {
    BotGroupRig match(bundled_map("arena"));
    for (int players = 0; players < 64; players += squad_size) {
        match.add_squad(squad_size);
    }
    match.run_for(5s);
    const Work before = work_so_far(match);
    match.run_for(120s);
    Work work = work_so_far(match);
    for (auto& [name, amount] : work) {
        amount -= before.at(name);
    }
    EXPECT_EQ(match.totals().playing, 64);
    EXPECT_EQ(match.totals().desyncs + match.totals().decode_errors, 0U);
    EXPECT_EQ(match.server().rewinds_clamped.value() + match.server().players_flagged.value(), 0U);
    return work;
}

TEST(ThinBots, CauseAsManyShotsHitsDeathsAndBytesAsFullBots) {
    const Work full = work_of(1);
    const Work thin = work_of(64);
    EXPECT_GT(full.at("deaths"), 500);
    for (const auto& [name, amount] : full) {
        std::printf("%-15s full %9.0f  thin %9.0f  ratio %.3f\n", name.c_str(), amount,
                    thin.at(name), thin.at(name) / amount);
        EXPECT_GT(thin.at(name), 0.95 * amount) << name;
        EXPECT_LT(thin.at(name), 1.1 * amount) << name;
    }
}

}  // namespace
}  // namespace tactus::detail
