// `tactus replay verify`, `info` and `diff`.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/app/replay/explanation.hpp>
#include <tactus/control/config/text_file.hpp>
#include <tactus/control/history/game_json.hpp>
#include <tactus/control/input_error.hpp>
#include <tactus/control/text.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/replay/comparison.hpp>

namespace tactus {
namespace {

double seconds_in(const Recording& recording) {
    return to_seconds(StepRate{recording.title().steps_per_second}.length(recording.last_step() -
                                                                          recording.first_step()));
}

Figures outline_of(const Recording& recording) {
    const RecordingTitle& title = recording.title();
    Figures report;
    report.heading(printable(recording.name()));
    report.add("file", recording.name());
    report.add("match", to_string(title.match));
    report.add("game", title.game);
    report.add("map", title.map);
    report.add("first_step", recording.first_step().number);
    report.add("last_step", recording.last_step().number);
    report.add("seconds", seconds_in(recording));
    report.add("end", std::string(recording_end_names[static_cast<int>(recording.end())]));
    report.add("signer", to_hex(title.signer));
    return report;
}

/// Its 64 hex digits, or a file that holds them.
Key trusted_key(const std::string& given) {
    std::string text = key_from_hex(given) || !std::filesystem::exists(given)
                           ? given
                           : read_text_file(given, 4096);
    std::erase_if(text, [](char letter) {
        return std::string_view(" \t\r\n").find(letter) != std::string_view::npos;
    });
    const std::optional<Key> key = key_from_hex(text);
    if (!key) {
        throw InputError("--key: \"" + excerpt(given) +
                         "\" is neither 64 hex digits nor a file that holds them, such as a host's "
                         "signing-key.pub");
    }
    return *key;
}

void add_replay(const Recording& recording, const GameType& game, Figures& report,
                Figures::Texts& faults) {
    const Instant start = SystemClock().now();
    Replayer replayer(recording, game);
    while (replayer.advance() && !(replayer.mismatch() && replayer.mismatch()->difference)) {
    }
    report.add("hashes_checked", replayer.hashes_checked());
    report.add("world_hash", fmt::format("{:016x}", replayer.world().hash()));
    report.add_ratio("times_real_time", seconds_in(recording),
                     to_seconds(SystemClock().now() - start));
    if (replayer.mismatch()) {
        faults.push_back("the replay is not the match that was recorded: " +
                         replayer.mismatch()->text());
    }
}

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

/// One file's report is the object itself, so that the usual case is the simple one.
void print_all(const std::vector<Figures>& reports, bool json) {
    std::vector<std::string> texts(reports.size());
    std::ranges::transform(reports, texts.begin(), json ? &Figures::to_json : &Figures::to_text);
    if (reports.size() == 1) {
        reports.front().print(json);
    } else if (json) {
        fmt::print("{{\"recordings\": [{}]}}\n", fmt::join(texts, ", "));
    } else {
        fmt::print("{}", fmt::join(texts, "\n"));
    }
}

}  // namespace

int VerifyCommand::run(Games games) const {
    std::vector<Key> trusted(keys.size());
    std::ranges::transform(keys, trusted.begin(), trusted_key);
    std::map<Digest, std::string> earlier_links;
    std::vector<Figures> reports;
    bool are_all_good = true;
    for (const std::string& file : files) {
        const Recording recording = Recording::load(file);
        Figures& report = reports.emplace_back(outline_of(recording));
        Figures::Texts faults;
        const bool is_trusted = std::ranges::count(trusted, recording.title().signer) > 0;
        report.add("signer_checked", is_trusted);
        if (!trusted.empty() && !is_trusted) {
            faults.emplace_back("it is signed with another key than any that was given");
        }
        const std::vector<Recording::Link> links = recording.links();
        report.add("links_checked", links.size());
        if (const auto parent = earlier_links.find(links.front().previous);
            parent != earlier_links.end()) {
            report.add("chains_from", parent->second);
        }
        for (const Recording::Link& link : links) {
            earlier_links[link.digest] = fmt::format("{} at step {}", file, link.step.number);
        }
        if (!skips_replay) {
            add_replay(recording, recording.game_among(games), report, faults);
        }
        report.add("verified", faults.empty());
        report.add("faults", faults);
        are_all_good = are_all_good && faults.empty();
        if (recording.end() == RecordingEnd::cut_short) {
            fmt::print(stderr,
                       "{}: has no end, so it was cut short or is still being written; it is "
                       "checked up to step {}\n",
                       printable(file), recording.last_step().number);
        }
    }
    if (trusted.empty()) {
        fmt::print(stderr,
                   "Without --key this shows that a file is as its signer wrote it, and not who "
                   "that was.\n");
    }
    print_all(reports, json);
    return are_all_good ? 0 : 1;
}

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
    report.add("same", !found.parting);
    report.add("first_common_step", found.from.number);
    report.add("last_common_step", found.to.number);
    std::string text =
        fmt::format("Their worlds are the same at every step that both have, from {} to {}.\n",
                    found.from.number, found.to.number);
    if (found.parting) {
        const auto& [step, difference] = *found.parting;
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
        text += fmt::format("Their frames first differ at step {}: {}\n", found.cause_step.number,
                            found.cause);
    } else if (found.parting) {
        text += found.parting->step == found.from
                    ? "That is the first step that both have, so they began differently.\n"
                    : "Their frames are the same until then, so the maps differ or the game is not "
                      "deterministic.\n";
    }
    if (json) {
        report.print(true);
    } else {
        fmt::print("{}", text);
    }
    return found.parting ? 1 : 0;
}

}  // namespace tactus
