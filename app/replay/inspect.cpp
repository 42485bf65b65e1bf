// `tactus replay info` and `diff`.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/app/replay/explanation.hpp>
#include <tactus/app/replay/reports.hpp>
#include <tactus/control/storage/history/game_json.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/replay/comparison.hpp>

namespace tactus::detail {
namespace {

Figures::Texts landmarks_in(const Recording& recording, const GameType* game) {
    Figures::Texts texts;
    for (const Landmark& landmark : recording.landmarks()) {
        std::vector<std::uint8_t> event(game != nullptr ? largest_struct(game->events) : 0);
        const std::optional<int> type =
            game != nullptr ? decode_message(game->events, landmark.message, event.data())
                            : std::nullopt;
        texts.push_back(fmt::format(
            "step {}: {}", landmark.step.number,
            type ? text_of_event(*game, *type, event.data()) : std::string(landmark.name)));
    }
    return texts;
}

void add_world_at(const Recording& recording, const GameType& game, Step step, Figures& report) {
    if (step < recording.first_step() || step > recording.last_step()) {
        throw InputError(fmt::format("{}: has the steps from {} to {}, and not {}",
                                     printable(recording.name()), recording.first_step().number,
                                     recording.last_step().number, step.number));
    }
    Replayer replayer(recording, game);
    replayer.seek(step);
    const World& world = replayer.world();
    Figures::Texts entities;
    world.each_slot(world.alive(), [&](int slot) {
        const Layout& layout = world.map().pool_of_slot(slot).kind->layout();
        entities.push_back(fmt::format("{} {}: {}", layout.name, slot,
                                       JsonShape(layout).to_json(world.stored(slot))));
    });
    report.heading(fmt::format("At step {}", step.number));
    report.add("world_hash", fmt::format("{:016x}", world.hash()));
    report.add("entities", entities);
}

}  // namespace

int InfoCommand::run(Games games) const {
    std::vector<Figures> reports;
    for (const std::string& file : files) {
        const Recording recording = Recording::load(file);
        const RecordingTitle& title = recording.title();
        const auto game = std::ranges::find(games, title.build_id, &GameType::build_id);
        Figures& report = reports.emplace_back(outline_of(recording));
        report.add("format", int{recording_version});
        report.add("bytes", recording.size());
        report.add("build", fmt::format("{:016x}", title.build_id));
        report.add("playable", game != games.end());
        report.add("host", title.host);
        report.add("epoch", title.epoch);
        if (title.unix_ms > 0 && title.unix_ms < std::int64_t{1} << 46) {
            report.add("begun_at",
                       fmt::format("{:%FT%TZ}",
                                   fmt::gmtime(static_cast<std::time_t>(title.unix_ms / 1000))));
        }
        std::set<std::string> players;
        for (const Recording::Block& block : recording.blocks()) {
            const Recording::Unpacked unpacked =
                block.is_checkpoint ? recording.unpack(block) : Recording::Unpacked{};
            for (const auto& [seat, name] : unpacked.checkpoint.names) {
                players.emplace(name);
            }
        }
        report.add("players", Figures::Texts(players.begin(), players.end()));
        Figures::Texts checkpoints;
        for (const Recording::Link& link : recording.links()) {
            checkpoints.push_back(
                fmt::format("step {}: {}", link.step.number, to_hex(link.digest)));
        }
        report.add("checkpoints", checkpoints);
        report.add("landmarks", landmarks_in(recording, game != games.end() ? *game : nullptr));
        if (step) {
            add_world_at(recording, recording.game_among(games), {*step}, report);
        }
    }
    print_all(reports, json);
    return 0;
}

int DiffCommand::run(Games games) const {
    const Recording one = Recording::load(first);
    const Recording other = Recording::load(second);
    const GameType& game = one.game_among(games);
    if (&other.game_among(games) != &game) {
        other.fail("is of another game than " + first);
    }
    const Comparison found = compare(one, other, game);
    Figures report;
    report.add("same", !found.divergence);
    report.add("first_common_step", found.from.number);
    report.add("last_common_step", found.to.number);
    std::string text =
        fmt::format("Their worlds are the same at every step that both have, from {} to {}.\n",
                    found.from.number, found.to.number);
    if (found.divergence) {
        const auto& [step, difference] = *found.divergence;
        report.add("step", step.number);
        report.add("kind", difference.kind);
        report.add("entity", difference.index);
        report.add("field", difference.field);
        report.add("first", difference.first);
        report.add("second", difference.second);
        text = fmt::format("They part at step {}: {}\n", step.number, difference.text());
    }
    if (!found.cause.empty()) {
        report.add("frames_part_at", found.cause_step.number);
        report.add("frames_differ_in", found.cause);
        text += fmt::format("Their step inputs first differ at step {}: {}\n",
                            found.cause_step.number, found.cause);
    } else if (found.divergence) {
        text += found.divergence->step == found.from
                    ? "That is the first step that both have, so they began differently.\n"
                    : "Their step inputs are the same until then, so the maps differ or the game "
                      "is not "
                      "deterministic.\n";
    }
    if (json) {
        report.print(true);
    } else {
        fmt::print("{}", text);
    }
    return found.divergence ? 1 : 0;
}

}  // namespace tactus::detail
