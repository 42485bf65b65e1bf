// Many parties join at once through two coordinators. tests/system/join-burst runs it at full size.
#include <latch>

#include <fmt/core.h>

#include <tactus/core/random.hpp>

#include "cluster/join_fixture.hpp"

namespace tactus::detail {
namespace {

int from_environment(const char* name, int fallback) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoi(text) : fallback;
}

class JoinBurst : public JoinTest {
protected:
    // A slow machine must not fail for being slow.
    JoinBurst() : JoinTest(30s, "[api]\ndeadline_s = 80") {}
};

TEST_F(JoinBurst, EveryPartyIsSeatedWholeInFewMatches) {
    const int parties = from_environment("TACTUS_JOIN_PARTIES", 80);
    const int seats = from_environment("TACTUS_JOIN_SEATS", 10);
    rig.folder.write("maps/burst.toml",
                     fmt::format("game = 'metronome'\nmax_players = {}\n", seats));
    for (int host = from_environment("TACTUS_JOIN_HOSTS", 2); host > 0; --host) {
        rig.add_host();
    }
    const std::array coordinators{&rig.add_coordinator(), &rig.add_coordinator()};

    Random random{static_cast<std::uint64_t>(parties)};
    std::vector<Players> rosters(parties);
    int players = 0;
    for (Players& roster : rosters) {
        for (int left = random.between(1, 4); left > 0; --left) {
            roster.push_back("p" + std::to_string(players++));
        }
    }
    std::latch start(parties);
    const Instant began = SystemClock().now();
    const std::vector<ApiAnswer> answers = race(parties, [&](int index) {
        start.arrive_and_wait();
        return coordinators[index % 2]->call("POST", "/v1/join", party("burst", rosters[index]));
    });
    const Duration taken = SystemClock().now() - began;

    std::map<std::string, std::map<int, std::string>> given;  // By match and seat.
    std::size_t made = 0;
    for (int index = 0; index < parties; ++index) {
        const auto& [status, match] = answers[index];
        ASSERT_EQ(status / 100, 2) << match;
        ASSERT_EQ(match.at("tickets").size(), rosters[index].size());
        made += status == 201 ? 1 : 0;
        for (const Json& ticket : match["tickets"]) {
            EXPECT_TRUE(given[match["id"]].emplace(ticket["seat"], ticket["player"]).second)
                << ticket;
        }
    }
    for (const auto& [id, expected] : given) {
        std::map<int, std::string> seated;
        const Json listed = coordinators[0]->get("/v1/matches/" + id + "/players");
        for (const Json& player : listed["players"]) {
            seated.emplace(player["seat"], player["player"]);
        }
        EXPECT_EQ(seated, expected);
    }
    const std::size_t needed = (players + seats - 1) / seats;
    EXPECT_EQ(made, given.size());
    EXPECT_EQ(coordinators[1]->get_all("/v1/matches", "matches").size(), made);
    // Among few matches, one more is over 5%, and the last parties' sizes may call for it.
    EXPECT_LE(made, std::max(needed * 105 / 100, needed + 1));
    fmt::print(
        "{} parties of {} players were seated in {:.1f} s, in {} matches of {} seats; they need "
        "{}\n",
        parties, players, to_seconds(taken), made, seats, needed);
}

}  // namespace
}  // namespace tactus::detail
