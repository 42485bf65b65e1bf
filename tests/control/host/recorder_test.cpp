// A host's recorder, with a real folder: retention, and a disk that fills.
#include <csignal>

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <tactus/control/storage/recordings/recorder.hpp>
#include <tactus/replay/replayer.hpp>

#include "support/bundled_maps.hpp"
#include "support/recorded.hpp"
#include "support/work_folder.hpp"

namespace tactus::detail {
namespace {

class Recorders : public testing::Test {
protected:
    static constexpr MatchId id{1};

    Recorders() {
        rig.join({});
        rig.join({});
    }

    void start(const RecordingSettings& settings) {
        recorder.emplace(settings, folder.path(), "a");
    }

    void play(int seconds) {
        std::vector<std::uint8_t> recording(rig.match().recorder().room());
        for (; seconds > 0; --seconds) {
            rig.run_for(1s);
            recorder->add({id, 1, rig.match().plan().hosted.map},
                          Bytes(recording).first(rig.match().recorder().take(recording)));
            recorder->list(id);
        }
    }

    /// Each is replayed, and must agree.
    std::vector<Recording> files() {
        std::vector<Recording> found;
        for (const Recorder::Listed& listed : recorder->list(id)) {
            const Recording& file =
                found.emplace_back(listed.name.text(), recorder->read(listed.name).value());
            Replayer replayer(file, game_type<duel::Duel>());
            while (replayer.advance()) {
            }
            EXPECT_FALSE(replayer.mismatch());
        }
        return found;
    }

    WorkFolder folder;
    Rig rig{{.id = id, .hosted = bundled_map("duel"), .endless = true, .is_recorded = true}};
    std::optional<Recorder> recorder;
};

TEST_F(Recorders, OnSeveralThreadsEachMatchGetsItsWholeFile) {
    recorder.emplace(RecordingSettings{.keep_free_bytes = 0}, folder.path(), "a", 4);
    std::vector<std::uint8_t> room(rig.match().recorder().room());
    for (int second = 0; second < 3; ++second) {
        rig.run_for(1s);
        const Bytes recording = Bytes(room).first(rig.match().recorder().take(room));
        for (std::uint64_t match = 1; match <= 20; ++match) {
            recorder->add({{match}, 1, rig.match().plan().hosted.map}, recording);
        }
    }
    ASSERT_EQ(files().size(), 1U);
    const std::uint64_t each = recorder->list(id).at(0).bytes;
    for (std::uint64_t match = 1; match <= 20; ++match) {
        EXPECT_EQ(recorder->list({match}).at(0).bytes, each);
    }
    EXPECT_EQ(recorder->figures().bytes_kept, 20 * each);
    EXPECT_EQ(recorder->figures().bytes_written, 20 * each);
}

TEST_F(Recorders, SignWithAKeyThatOutlivesARestart) {
    start({.keep_free_bytes = 0});
    play(2);
    recorder->finish(id, RecordingEnd::match_ended);
    start({.keep_free_bytes = 0});
    ASSERT_EQ(files().size(), 1U);
    EXPECT_EQ(files()[0].end(), RecordingEnd::match_ended);
    EXPECT_EQ(to_hex(files()[0].title().signer) + "\n", folder.read("signing-key.pub"));
}

TEST_F(Recorders, KeepTheNewestOfALongMatchWithinTheLimitInFilesThatFollowOn) {
    start({.limit_bytes = 12'000, .keep_free_bytes = 0});
    play(90);
    const std::vector<Recording> kept = files();
    ASSERT_GE(kept.size(), 2U);
    EXPECT_LE(recorder->figures().bytes_kept, 12'000U);
    EXPECT_GT(recorder->figures().files_expired, 0U);
    EXPECT_EQ(kept[0].end(), RecordingEnd::continued);
    EXPECT_EQ(kept[0].links().back().digest, kept[1].links().front().digest);
    EXPECT_EQ(kept.back().last_step(), rig.match().world().step());
}

TEST_F(Recorders, RemoveWhatIsTooOldAndNothingThatIsNotTheirs) {
    const std::string old_name = "recordings/" + RecordingName{{9}, 1, {0}}.text();
    for (const std::string& name : {old_name, std::string("recordings/notes.tactus")}) {
        folder.write(name, "old");
        std::filesystem::last_write_time(folder.path() / name,
                                         std::filesystem::file_time_type::clock::now() - 49h);
    }
    start({.retention = 48h, .keep_free_bytes = 0});
    play(1);
    EXPECT_FALSE(std::filesystem::exists(folder.path() / old_name));
    EXPECT_EQ(folder.read("recordings/notes.tactus"), "old");
    EXPECT_EQ(files().size(), 1U);
}

TEST_F(Recorders, LoseOnlyWhatCameWhileWritesFailed) {
    start({.keep_free_bytes = 0});
    play(3);
    // As on a full disk, one write is cut short and the rest fail.
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{recorder->figures().bytes_kept + 20, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    play(3);
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    play(6);

    const std::vector<Recording> kept = files();
    ASSERT_EQ(kept.size(), 2U);
    EXPECT_EQ(kept[0].end(), RecordingEnd::cut_short);
    EXPECT_NEAR(kept[0].last_step().number, 180, 2);
    EXPECT_EQ(kept[1].first_step(), Step{600});
    EXPECT_EQ(recorder->figures().failures, 1U);
}

TEST_F(Recorders, LeaveTheFreeSpaceThatTheyAreToldTo) {
    start({.keep_free_bytes = UINT64_MAX});
    play(2);
    EXPECT_TRUE(files().empty());
    EXPECT_GT(recorder->figures().failures, 0U);
}

TEST(RecordingNames, AreNeverPaths) {
    EXPECT_TRUE(RecordingName::read("00000000000000ab-2-600.tactus"));
    for (const char* name : {"../00000000000000ab-2-600.tactus", "ab-2-600.tactus", "signing-key",
                             "00000000000000ab-2-600.tactus/..", ""}) {
        EXPECT_FALSE(RecordingName::read(name)) << name;
    }
}

}  // namespace
}  // namespace tactus::detail
