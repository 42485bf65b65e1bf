// The server as process 1 of a PID namespace, which the kernel spares most signals.
#include <csignal>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "cluster/rig.hpp"
#include "control/failure.hpp"

namespace tactus::detail {
namespace {

class ProcessOne : public testing::Test {
protected:
    ProcessOne() {
        folder.write("maps/beat.toml", "game = 'metronome'\n");
        folder.write("server.toml",
                     "maps = 'maps'\n[shards]\ncount = 1\npin = false\nwatchdog_s = 2\n");
    }

    /// For `sh`, with `before` run first. `unshare` ends with its child's status.
    static Words contained(const Words& arguments, const std::string& before = "") {
        Words words{"-c", before + "exec unshare --map-root-user --pid --fork --kill-child \"$@\"",
                    "sh", TACTUS_CLUSTER_SERVER};
        words.insert(words.end(), arguments.begin(), arguments.end());
        return words;
    }

    Member& serve(const std::string& before = "") {
        host.emplace(folder,
                     contained({"serve", "--config", "server.toml", "--data-dir", "data"}, before),
                     Words{"TACTUS_API_KEY=" + key}, key, "sh");
        return *host;
    }

    void break_a_match(const std::string& how) const {
        const std::string id = host->post("/v1/matches", {{"map", "beat"}})["id"];
        host->post("/v1/matches/" + id + "/tickets", {{"player", "ann"}});
        host->post("/v1/matches/" + id + "/commands",
                   {{"type", "fault"}, {"data", {{how, true}, {"after_steps", 60}}}});
    }

    /// Sends it to the child of `unshare`.
    static void signal_inside(const Child& outer, int number) {
        const std::string id = std::to_string(outer.pid());
        pid_t inner = 0;
        std::ifstream("/proc/" + id + "/task/" + id + "/children") >> inner;
        ASSERT_GT(inner, 1);
        ::kill(inner, number);
    }

    WorkFolder folder;
    std::string key = Keys::random().api;
    std::optional<Member> host;
};

TEST_F(ProcessOne, DiesWhenItsGameRaisesASignal) {
    serve();
    break_a_match("crashes");
    EXPECT_EQ(host->process().status(), 128 + SIGSEGV);
    EXPECT_TRUE(mentions(host->log(), "cause=SIGSEGV"));
}

TEST_F(ProcessOne, DiesWhenItsGameHangs) {
    serve();
    break_a_match("loops");
    EXPECT_EQ(host->process().status(), 128 + SIGABRT);
    EXPECT_TRUE(mentions(host->log(), "cause=stuck"));
}

TEST_F(ProcessOne, DiesWhenItsLastWordsHangToo) {
    // Its log is a pipe, which is read only up to the line that gives its ports.
    serve("mkfifo log; exec 3<>log; grep -m1 serving <&3 >&2 & exec 2>&3; ");
    break_a_match("loops");
    const Descriptor log(::open((folder.path() / "log").c_str(), O_WRONLY | O_NONBLOCK));
    while (::write(log.number(), "x", 1) == 1) {
    }
    const int status = host->process().status();
    EXPECT_TRUE(status == 128 + SIGALRM || status == 128 + SIGABRT) << status;
}

TEST_F(ProcessOne, StopsInGoodOrderOnSigterm) {
    signal_inside(serve().process(), SIGTERM);
    EXPECT_EQ(host->process().status(), 0);
}

TEST_F(ProcessOne, ACommandThatWaitsForNoSignalIsEndedByOne) {
    const std::filesystem::path config = folder.path() / "pipe.toml";
    ASSERT_EQ(::mkfifo(config.c_str(), 0600), 0);
    for (const int number : {SIGTERM, SIGINT, SIGABRT}) {
        // It is held in its start-up, reading a config that never ends.
        Child child(folder, contained({"serve", "--config", "pipe.toml"}), {}, "sh");
        int writer = -1;
        ASSERT_TRUE(comes_true([&] {
            writer = ::open(config.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
            return writer >= 0 || child.has_ended();
        }));
        const Descriptor held(writer);
        signal_inside(child, number);
        EXPECT_EQ(child.status(), 128 + number) << child.err();
    }
}

}  // namespace
}  // namespace tactus::detail
