// GameClient and the C API against a real server: its WebSocket, the system's resolver, and
// threads.
#include <future>

#include <gtest/gtest.h>

#include <tactus/capi/exported_game.hpp>
#include <tactus/client.h>
#include <tactus/client/game_client.hpp>
#include <tactus/net/io/client/name_lookup.hpp>
#include <tactus/net/protocol/ticket.hpp>

#include "cluster/metronome.hpp"
#include "cluster/rig.hpp"
#include "support/port.hpp"

namespace tactus::detail {

const GameType& exported_game() {
    return game_type<metronome::Metronome>();
}

namespace {

struct Beats {
    void add(int number) {
        irregular += count++ > 0 && number != last + 1 ? 1 : 0;
        last = number;
    }

    int count = 0;
    int last = 0;
    int irregular = 0;
};

struct CppPlayer {
    explicit CppPlayer(const std::string& ticket, ClientOptions options = {})
        : client(ticket, (options.connect_timeout = test_patience, options)) {}

    void frame() {
        client.update();
        while (const auto event = client.poll_event()) {
            beats.add(event->as<metronome::Beat>().value().number);
        }
    }

    GameClient<metronome::Metronome> client;
    Beats beats;
};

/// With `has_own_socket` it is an engine that carries the datagrams itself.
struct CPlayer {
    CPlayer(const std::string& ticket, bool has_own_socket)
        : is_engine(has_own_socket),
          client(is_engine ? tactus_client_open(ticket.c_str(), 0)
                           : tactus_client_connect(ticket.c_str())) {}
    ~CPlayer() {
        tactus_client_destroy(client);
        tactus_record_destroy(record);
    }

    void frame() {
        is_engine ? carry() : tactus_client_update(client);
        while (tactus_client_poll_event(client, record) != TACTUS_NO_EVENT) {
            beats.add(static_cast<int>(tactus_record_number(record, 0)));
        }
    }

    void carry() {
        const double now = to_seconds(SystemClock().now() - start);
        tactus_datagram datagram;
        while (const auto received = socket.receive(datagram.bytes)) {
            std::ranges::copy(received->from.ip, datagram.ip);
            datagram.port = received->from.port;
            datagram.size = static_cast<int>(received->bytes.size());
            tactus_client_receive_from(client, blocks_udp ? nullptr : &datagram, now);
        }
        tactus_client_advance(client, now);
        while (tactus_client_next_datagram(client, &datagram)) {
            const Address to{std::to_array(datagram.ip), static_cast<std::uint16_t>(datagram.port)};
            if (!blocks_udp) {
                socket.send(to, Bytes(datagram.bytes, datagram.size));
            }
        }
    }

    double statistic(const char* name) const { return tactus_client_statistic(client, name); }

    bool is_engine;
    Instant start = SystemClock().now();
    tactus_client* client;
    tactus_record* record = tactus_record_create();
    UdpSocket socket;
    bool blocks_udp = false;
    Beats beats;
};

bool play_until(auto& player, const auto& is_done) {
    return comes_true([&] {
        player.frame();
        return is_done();
    });
}

bool play_on(auto& player) {
    return play_until(player,
                      [&, goal = player.beats.count + 3] { return player.beats.count >= goal; });
}

class NativeClient : public testing::Test {
protected:
    void serve(int timeout_s = 120, const std::string& websocket = "") {
        folder.write("server.toml",
                     "maps = 'maps'\n[shards]\ncount = 1\npin = false\n"
                     "[websocket]\nenabled = true\n" +
                         websocket);
        folder.write("maps/beat.toml",
                     "game = 'metronome'\nmax_players = 8\n[connection]\n"
                     "timeout_s = " +
                         std::to_string(timeout_s));
        const std::string key(32, 'k');
        host.emplace(folder, Words{"serve", "--config", "server.toml", "--data-dir", "data"},
                     Words{"TACTUS_API_KEY=" + key}, key, TACTUS_CLUSTER_SERVER);
        match =
            "/v1/matches/" + host->post("/v1/matches", {{"map", "beat"}})["id"].get<std::string>();
    }

    std::string ticket() {
        return host->post(match + "/tickets",
                          {{"player", "p" + std::to_string(++players_)}})["ticket"];
    }

    std::string named_ticket() {
        Ticket named = Ticket::from_text(ticket()).value();
        named.names = {"localhost"};
        named.routes = {{Ticket::placeholder(0, named.routes[0].address.port)}};
        return named.to_text();
    }

    std::string pack() const {
        Child packing(folder, {"pack", "beat", "--maps", "maps", "-o", "shipped/"}, {},
                      TACTUS_CLUSTER_SERVER);
        EXPECT_EQ(packing.status(), 0) << packing.err();
        return packing.out().substr(0, packing.out().find('\n'));
    }

    WorkFolder folder;
    std::optional<Member> host;
    std::string match;

private:
    int players_ = 0;
};

TEST(NameLookups, OneThatHangsHoldsUpNeitherAPollNorItsDestructor) {
    std::promise<void> release;
    const auto has_finished = std::make_shared<std::atomic<bool>>(false);
    auto lookup = start_lookup([released = release.get_future().share(), has_finished] {
        released.wait_for(test_patience);
        *has_finished = true;
        return NameLookup::Answer{};
    });
    EXPECT_FALSE(lookup->answer());
    lookup.reset();
    EXPECT_FALSE(*has_finished);
    release.set_value();
    EXPECT_TRUE(comes_true([&] { return has_finished->load(); }));
}

TEST_F(NativeClient, JoinsByName) {
    serve();
    CppPlayer cpp(named_ticket());
    EXPECT_TRUE(play_on(cpp));
    CPlayer c(named_ticket(), false);
    EXPECT_TRUE(play_on(c));
}

TEST_F(NativeClient, AnEngineThatResolvesForItselfIsToldTheName) {
    serve();
    for (const auto& [text, name] : {std::pair(named_ticket(), "localhost"), {ticket(), ""}}) {
        const CPlayer engine(text, true);
        tactus_client_advance(engine.client, 0);
        tactus_datagram datagram;
        ASSERT_TRUE(tactus_client_next_datagram(engine.client, &datagram));
        EXPECT_STREQ(tactus_client_host_name(engine.client, &datagram), name);
    }
}

TEST_F(NativeClient, PlaysAndLeavesByWebSocketWhereNothingAnswersByUdp) {
    int port = 0;
    const Descriptor holder = reserve_port(port);
    serve(120, "listen = '127.0.0.1:" + std::to_string(port) + "'");
    Ticket tcp_only = Ticket::from_text(ticket()).value();
    tcp_only.routes[0].address.port = port;

    CppPlayer player(tcp_only.to_text());
    ASSERT_TRUE(play_on(player));
    EXPECT_TRUE(player.client.is_on_websocket());
    player.client.leave();
    EXPECT_TRUE(comes_true([&] { return host->get(match)["players"] == 0; }));
}

TEST_F(NativeClient, SaysWhyItsWebSocketFailed) {
    int port = 0;
    const Descriptor holder = reserve_port(port);
    CppPlayer player(Ticket{{{Address::ipv4({127, 0, 0, 1}, port)}}, {}, {1}}.to_text());
    ASSERT_TRUE(play_until(player, [&] { return !player.client.problem().empty(); }));
    EXPECT_TRUE(player.client.problem().ends_with("WebSocket failed: Connection refused"));
}

TEST_F(NativeClient, AnEnginesOwnSocketGetsNamesAndTheWebSocketAndBackWithNoEventLost) {
    serve();
    CPlayer engine(named_ticket(), true);
    tactus_client_manage_paths(engine.client);
    ASSERT_TRUE(play_on(engine));
    for (const bool is_blocked : {true, false}) {
        engine.blocks_udp = is_blocked;
        ASSERT_TRUE(
            play_until(engine, [&] { return engine.statistic("on_websocket") == is_blocked; }));
        ASSERT_TRUE(play_on(engine));
    }
    EXPECT_EQ(engine.beats.irregular, 0);
    EXPECT_EQ(engine.statistic("reconnects"), 0);
    EXPECT_EQ(engine.statistic("throttled_to_kbit"), 0);
}

TEST_F(NativeClient, InTheBackgroundItOutlastsTheTimeoutAndKeepsItsEvents) {
    serve(6);
    CppPlayer cpp(ticket());
    ASSERT_TRUE(play_on(cpp) && cpp.client.begin_background());
    CPlayer c(ticket(), false);
    ASSERT_TRUE(play_on(c) && tactus_client_begin_background(c.client));
    CPlayer engine(ticket(), true);
    ASSERT_TRUE(play_on(engine) && tactus_client_begin_background(engine.client));
    const Instant began = SystemClock().now();

    CppPlayer blocked(ticket());
    ASSERT_TRUE(play_on(blocked));
    const int beats_before = cpp.beats.count + c.beats.count;
    const std::uint64_t snapshots_before = cpp.client.stats().snapshots_received;
    ASSERT_TRUE(comes_true([&] {
        cpp.frame();
        c.frame();
        std::this_thread::sleep_for(100ms);
        return host->metric("tactus_disconnects_total") > 0;
    }));
    EXPECT_EQ(cpp.beats.count + c.beats.count, beats_before);
    EXPECT_EQ(cpp.client.stats().snapshots_received, snapshots_before);
    EXPECT_FALSE(cpp.client.scene());
    EXPECT_EQ(tactus_client_state(c.client), TACTUS_PLAYING);
    EXPECT_STREQ(tactus_client_map_name(c.client), "");

    const auto expect_none_missed = [](auto& player) {
        player.frame();
        ASSERT_TRUE(play_on(player));
        EXPECT_GT(player.beats.count, 30);
        EXPECT_EQ(player.beats.irregular, 0);
    };
    // Its clock stood still meanwhile, as an engine's game time does.
    engine.start += SystemClock().now() - began;
    tactus_client_end_background(engine.client);
    expect_none_missed(engine);
    EXPECT_EQ(engine.statistic("reconnects"), 0);
    tactus_client_leave(engine.client);

    tactus_client_end_background(c.client);
    expect_none_missed(c);
    EXPECT_EQ(c.statistic("reconnects"), 0);

    cpp.client.end_background();
    expect_none_missed(cpp);
    EXPECT_EQ(cpp.client.stats().reconnects, 0U);
}

TEST_F(NativeClient, MayJoinLeaveOrBeDestroyedInTheBackground) {
    serve();
    CppPlayer leaver(ticket());
    CPlayer doomed(ticket(), false);
    ASSERT_TRUE(leaver.client.begin_background() && tactus_client_begin_background(doomed.client));
    ASSERT_TRUE(comes_true([&] { return host->metric("tactus_connections_total") == 2; }));
    leaver.client.leave();
    EXPECT_EQ(leaver.client.reason(), DisconnectReason::left);
}

TEST_F(NativeClient, CachesAMapAsPackWritesItAndDownloadsNoneThatItWasGiven) {
    serve();
    const std::filesystem::path shipped = pack();
    const std::string cache = folder.path() / "cache";
    const auto join_from_c = [&](const char* shipped_folder, const std::string& added) {
        const auto* bytes = reinterpret_cast<const std::uint8_t*>(added.data());
        CPlayer player(ticket(), false);
        tactus_client_set_map_folders(player.client, shipped_folder, cache.c_str(), 1);
        EXPECT_EQ(tactus_client_add_map(player.client, bytes, added.size()), !added.empty());
        EXPECT_EQ(*tactus_client_problem(player.client) != 0, added.empty());
        EXPECT_TRUE(play_on(player));
    };
    const auto join_from_cpp = [&](const std::string& shipped_folder, const std::string& added) {
        CppPlayer player(ticket(),
                         {.shipped_maps_folder = shipped_folder, .map_cache_folder = cache});
        EXPECT_EQ(player.client.add_map(bytes_of(added)), !added.empty());
        EXPECT_EQ(player.client.problem().starts_with("cannot add the map: "), added.empty());
        EXPECT_TRUE(play_on(player));
    };
    const std::string shipped_folder = folder.path() / "shipped";
    join_from_c(shipped_folder.c_str(), "");
    join_from_c(nullptr, folder.read(shipped));
    join_from_cpp(shipped_folder, "");
    join_from_cpp("", folder.read(shipped));
    EXPECT_FALSE(std::filesystem::exists(cache)) << "a download would have been cached";

    join_from_c(nullptr, "");
    EXPECT_EQ(folder.read("cache" / shipped.filename()), folder.read(shipped));
    std::filesystem::remove_all(cache);
    join_from_cpp("", "");
    EXPECT_EQ(folder.read("cache" / shipped.filename()), folder.read(shipped));
}

TEST_F(NativeClient, SharesADownloadedMapThroughItsOptions) {
    serve();
    const auto maps = std::make_shared<MapCache>();
    const std::string cache = folder.path() / "cache";
    CppPlayer first(ticket(), {.maps = maps});
    ASSERT_TRUE(play_on(first));
    EXPECT_EQ(maps->size(), 1U);
    {
        CppPlayer second(ticket(), {.maps = maps, .map_cache_folder = cache});
        ASSERT_TRUE(play_on(second));
    }
    EXPECT_FALSE(std::filesystem::exists(cache));
}

}  // namespace
}  // namespace tactus::detail
