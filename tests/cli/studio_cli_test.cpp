// The commands that write files for a studio. tests/sdk/check builds what they write.
#include <gtest/gtest.h>

#include "cli/child.hpp"
#include "control/failure.hpp"

namespace tactus::detail {
namespace {

TEST(NewCommand, NamesTheGameAfterItsFolderAndOverwritesNothing) {
    const WorkFolder folder;
    ASSERT_EQ(Child(folder, {"new", "games/2 Fast; \"Cars\"/"}).status(), 0);
    EXPECT_TRUE(mentions(folder.read("games/2 Fast; \"Cars\"/configs/maps/fast_cars.toml"),
                         "game = \"fast_cars\""));

    folder.write("mine/game.hpp", "my work");
    Child refused(folder, {"new", "mine"});
    EXPECT_EQ(refused.status(), 2);
    EXPECT_TRUE(mentions(refused.err(), "is not an empty folder"));
    EXPECT_EQ(folder.read("mine/game.hpp"), "my work");
}

TEST(BindingsCommand, NeedsToBeToldWhichOfSeveralGames) {
    const WorkFolder folder;
    Child unsure(folder, {"bindings", "csharp"});
    EXPECT_EQ(unsure.status(), 2);
    EXPECT_TRUE(mentions(unsure.err(), "choose among arena, realm, duel"));

    Child told(folder, {"bindings", "csharp", "--game", "duel"});
    ASSERT_EQ(told.status(), 0);
    EXPECT_TRUE(mentions(told.out(), "public struct RoundOver : Tactus.IEvent"));
}

}  // namespace
}  // namespace tactus::detail
