#include <tactus/replay/fork.hpp>
#include <tactus/replay/replayer.hpp>

namespace tactus::detail {

Recording::Unpacked fork_point(const Recording& recording, const GameType& game,
                               std::optional<Step> step) {
    if (game.name != recording.title().game) {
        recording.fail("is of the game \"" + recording.title().game + "\", and the map is of \"" +
                       game.name + "\"");
    }
    const Step first = recording.first_step();
    const Step last = recording.last_step();
    if (step && (*step < first || *step > last)) {
        recording.fail("has the steps from " + std::to_string(first.number) + " to " +
                       std::to_string(last.number) + ", and not " + std::to_string(step->number));
    }

    // A fork of a finished match would end at once, and give the backend its result a second time.
    Replayer replayer(recording, recording.game_among(std::array{&game}));
    for (Step wanted = step.value_or(last);;) {
        const Recording::Block& block = recording.blocks()[recording.checkpoint_before(wanted)];
        replayer.seek(block.step);
        if (!replayer.world().header().finished) {
            return recording.unpack(block);
        }
        if (step || block.step == first) {
            recording.fail("was over by its checkpoint of step " +
                           std::to_string(block.step.number) + "; fork from an earlier one");
        }
        wanted = block.step - 1;
    }
}

}  // namespace tactus::detail
