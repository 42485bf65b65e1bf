// A recording's file: whatever has happened to it is either said, or does no harm.
#include <gtest/gtest.h>

#include <tactus/replay/replayer.hpp>

#include "control/failure.hpp"
#include "support/bundled_maps.hpp"
#include "support/recorded.hpp"

namespace tactus::detail {
namespace {

const std::string& short_duel() {
    static const std::string bytes = RecordedRig(bundled_map("duel")).with_bots(2).play(3).finish();
    return bytes;
}

std::string refusal_of(const std::string& bytes) {
    return failure_of<BadRecording>([&] { Recording("a.tactus", bytes); });
}

TEST(RecordingFile, AnyChangedByteIsReported) {
    ASSERT_EQ(refusal_of(short_duel()), "(no error)");
    for (std::size_t place = 0; place < short_duel().size(); ++place) {
        std::string changed = short_duel();
        changed[place] = static_cast<char>(changed[place] ^ 1 << place % 8);
        ASSERT_TRUE(refusal_of(changed).starts_with("a.tactus: is ")) << place;
    }
}

TEST(RecordingFile, DamageIsPlacedAndWhatIsSoundBeforeItIsSaid) {
    std::string changed = short_duel();
    changed[changed.size() - 100] ^= 1;
    EXPECT_TRUE(mentions(refusal_of(changed), "is damaged at byte"));
    EXPECT_TRUE(mentions(refusal_of(changed), "sound, up to step"));
    EXPECT_TRUE(mentions(refusal_of(short_duel() + "x"), "something follows its end"));
}

TEST(RecordingFile, OneCutShortAnywherePlaysUpToTheCut) {
    std::set<std::int64_t> last_steps;
    for (std::size_t size = 1; size < short_duel().size(); size += 13) {
        const std::string cut = short_duel().substr(0, size);
        if (last_steps.empty() && refusal_of(cut) != "(no error)") {
            continue;
        }
        const Recording recording("cut", cut);
        EXPECT_EQ(recording.end(), RecordingEnd::cut_short);
        if (last_steps.insert(recording.last_step().number).second) {
            Replayer replayer(recording, game_type<duel::Duel>());
            replayer.seek(recording.last_step());
            EXPECT_EQ(replayer.world().step(), recording.last_step());
            EXPECT_FALSE(replayer.mismatch());
        }
    }
    EXPECT_EQ(last_steps.size(), 4U);  // The start, and each second.
}

TEST(RecordingFile, OneWhoseEndNeverReachedTheDiskPlaysUpToThere) {
    const std::size_t sound = short_duel().size() - 200;
    for (std::size_t size = sound; size < sound + 100; ++size) {
        EXPECT_GT(
            Recording("a", short_duel().substr(0, size) + std::string(4096, '\0')).last_step(),
            Step{100})
            << size;
    }
}

TEST(RecordingFile, ANewerOneAndWhatIsNoneAreRefusedByName) {
    std::string newer = short_duel();
    newer[recording_magic.size()] = 2;
    EXPECT_TRUE(mentions(refusal_of(newer), "is a newer recording, of format 2"));
    EXPECT_TRUE(mentions(refusal_of(""), "is empty"));
    EXPECT_TRUE(mentions(refusal_of("map = 'arena'\n"), "is not a Tactus recording"));
    EXPECT_TRUE(mentions(failure_of<BadRecording>([] {
                             Recording("a", short_duel()).game_among(bundled_games().first(1));
                         }),
                         "is of the game \"duel\""));
}

}  // namespace
}  // namespace tactus::detail
