// What the tests of persistent worlds share: the mint, and the `worlds` command.
#pragma once

#include "cluster/fixture.hpp"

namespace tactus::detail {

class WorldTest : public ClusterTest {
protected:
    WorldTest() : ClusterTest(1s, "give_up_after_s = 1\n[worlds]\ncopy_s = 1\nkeep = 20") {
        rig.folder.write("maps/mint.toml", "game = 'mint'\nempty_timeout_s = 0\n");
    }

    struct Output {
        int status = 0;
        std::string out;
        std::string err;
    };

    /// Runs `worlds` with these words, on the hosts' config and data folder and on `database`.
    Output worlds(Words words) const {
        words.insert(words.begin(), "worlds");
        words.insert(words.end(), {"--config", "server.toml", "--data-dir", "data"});
        words.insert(words.end(), database.begin(), database.end());
        Child child(rig.folder, words, {}, TACTUS_CLUSTER_SERVER);
        const int status = child.status();
        return {status, child.out(), child.err()};
    }

    /// The world's copies that have this reason, newest first.
    std::vector<Json> copies(const Made& world, std::string_view reason) const {
        std::vector<Json> found =
            Json::parse(worlds({"list", world.id, "--json"}).out).at("copies");
        std::erase_if(found, [&](const Json& copy) { return copy.at("reason") != reason; });
        return found;
    }

    /// Which version of the mint the processes started from now on have.
    void set_patched(bool is_patched) const {
        std::filesystem::remove(rig.folder.path() / "patched");
        if (is_patched) {
            rig.folder.write("patched", "");
        }
    }

    static int stop(Member& member, int signal) {
        member.process().signal(signal);
        return member.process().status();
    }

    static bool runs(const Member& api, const Made& world) {
        ApiAnswer answer = api.call("GET", world.path);
        return answer.status == 200 && !answer.json["shard"].is_null() &&
               answer.json["status"] != "ended";
    }

    static std::string why_waiting(const Member& api, const Made& world) {
        const Json reason = api.get(world.path + "/history").at("waiting");
        return reason.is_null() ? "" : reason.get<std::string>();
    }

    /// Returns the order's tag.
    int order_banking(const Member& api, const Made& world) {
        api.call("POST", world.path + "/commands",
                 {{"type", "bank"}, {"data", {{"tag", ++last_tag_}}}});
        return last_tag_;
    }

    /// Until the message is in the outbox.
    bool bank(const Member& api, const Made& world) {
        const int first_tag = last_tag_ + 1;
        Instant next_order;
        return comes_true([&] {
            // An order is lost if the world is between hosts.
            if (const Instant now = SystemClock().now(); now >= next_order) {
                order_banking(api, world);
                next_order = now + 3s;
            }
            std::this_thread::sleep_for(50ms);
            const std::vector<Json> messages = outbox(api, world, "banked");
            return !messages.empty() && messages.back().at("tag") >= first_tag;
        });
    }

    /// Banks what is left, and checks that the messages cover every coin exactly once.
    void expect_each_coin_banked_once(const Member& api, const Made& world) {
        ASSERT_TRUE(bank(api, world));
        std::vector<std::pair<int, int>> ranges;
        for (const Json& message : outbox(api, world, "banked")) {
            ranges.emplace_back(message.at("from"), message.at("to"));
        }
        std::ranges::sort(ranges);
        int next = 0;
        for (const auto& [from, to] : ranges) {
            EXPECT_EQ(from, std::exchange(next, to)) << testing::PrintToString(ranges);
        }
        EXPECT_GT(next, 0);
        EXPECT_EQ(outbox(api, world, "result").size(), 0U);
    }

    Words on_postgres() const { return {"--database", rig.postgres.url()}; }

    Words database;

private:
    int last_tag_ = 0;
};

}  // namespace tactus::detail
