// What the cluster's tests share: maps, players, and questions to ask of the outcome.
#pragma once

#include <csignal>

#include <gtest/gtest.h>

#include <tactus/games/realm/realm.hpp>

#include "cluster/metronome.hpp"
#include "cluster/onlookers.hpp"
#include "cluster/rig.hpp"
#include "control/failure.hpp"

namespace tactus::detail {

using Json = nlohmann::json;

struct BeatCounter {
    BeatCounter(const std::string& ticket, const ClientOptions& options)
        : client(ticket, options) {}

    void play();

    GameClient<metronome::Metronome> client;
    int last_beat = 0;
    int irregular_beats = 0;  ///< Those that were not the last plus one.
};

struct Adventurer {
    Adventurer(const std::string& ticket, const ClientOptions& options)
        : client(ticket, options), first_ticket(ticket) {}

    void play();
    bool has_travelled() const;

    /// None unless it is playing.
    std::optional<int> gold();

    GameClient<realm::Realm> client;
    std::string first_ticket;
    realm::Input input;
    int banked = 0;  ///< As the server has told it.
};

class ClusterTest : public testing::Test {
protected:
    /// A short lease makes for short tests, where a needless takeover would change no outcome.
    explicit ClusterTest(Duration lease = 1s, std::string_view more_config = "");
    void TearDown() override;

    struct Made {
        std::string id;
        std::string path;
        std::vector<std::string> tickets;
    };

    /// With a roster of "p0", "p1"...
    static Made create(const Member& api, const std::string& map, int players = 0);

    /// Of the metronome, and all its players join `listeners`.
    Made fill(const Member& api, int players);

    /// "ann" joins the town, is given 70 gold, and plays on beyond its portal.
    Adventurer& send_through_portal(const Member& api, const Made& town);

    static bool moves_to(const Member& api, const Made& match, const Member& host);

    /// The bodies of the match's messages of one type, in the order of delivery.
    static std::vector<Json> outbox(const Member& api, const Made& match, std::string_view type);

    /// Ends it, and checks that it has one result and that each beat is in its history once.
    static void expect_one_whole_story(const Member& api, const Made& match);

    Duration lease;
    ClusterRig rig;
    Onlookers<BeatCounter> listeners;
    Onlookers<Adventurer> heroes;
};

}  // namespace tactus::detail
