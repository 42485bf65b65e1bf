// `tactus replay explain`: a list of a recording's shots, or all that is known of one.
#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tactus/app/commands.hpp>
#include <tactus/app/replay/explanation.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// Examines the shots that the command asks for, as the replay fires them.
class ShotFinder final : public StepOutput {
public:
    struct Found {
        int number = 0;
        Shot shot;
    };

    ShotFinder(const ExplainCommand& command, Replayer& replayer)
        : command_(command), replayer_(replayer) {
        replayer.observe(this);
    }

    /// Runs the next step, and returns its shots. None when there can be no more.
    std::optional<std::vector<Found>> run_step() {
        const bool is_past = (command_.shot && fired_ >= *command_.shot) ||
                             (command_.step && replayer_.world().step().number >= *command_.step);
        return !is_past && replayer_.advance() ? std::optional(std::exchange(found_, {}))
                                               : std::nullopt;
    }

private:
    void shot(Seat seat, const Ray& ray, const Impact& impact) override {
        ++fired_;
        if (command_.shot.value_or(fired_) == fired_ &&
            (!command_.step || *command_.step == replayer_.world().step().number) &&
            (command_.player.empty() || command_.player == replayer_.name_at(seat))) {
            found_.push_back({fired_, Shot::examine(replayer_, seat, ray, impact)});
        }
    }

    void record(int type, const void* event, const About& about) override {
        const auto* bytes = static_cast<const std::uint8_t*>(event);
        for (Found& found : found_) {
            if (about.actor && about.actor == found.shot.seat) {
                found.shot.consequences.push_back(
                    {type,
                     {bytes, bytes + replayer_.world().map().game().events[type].layout().size()}});
            }
        }
    }

    const ExplainCommand& command_;
    Replayer& replayer_;
    int fired_ = 0;
    std::vector<Found> found_;
};

Figures summary_of(const ShotFinder::Found& found) {
    const Shot& shot = found.shot;
    Figures summary;
    summary.add("shot", found.number);
    summary.add("step", shot.step.number);
    summary.add("player", shooter_of(shot));
    summary.add("verdict", std::string(Shot::verdict_names[static_cast<int>(shot.verdict)]));
    summary.add("target", shot.target ? name_of(*shot.target_body()) : "");
    summary.add("rewind_ms", std::round(to_milliseconds(shot.rewind())));
    summary.add("missed_by_m", shot.target ? length(shot.approach.offset) : 0);
    return summary;
}

std::string line_of(const ShotFinder::Found& found) {
    const Shot& shot = found.shot;
    return printable(fmt::format("{:6} {:9} {:6.0f}  {:16} {}", found.number, shot.step.number,
                                 to_milliseconds(shot.rewind()), shooter_of(shot),
                                 reason_for(shot)));
}

std::string wrapped(const std::string& text) {
    constexpr std::size_t width = 94;
    std::string lines;
    std::string_view rest = text;
    while (!rest.empty()) {
        const std::size_t end =
            rest.size() <= width ? rest.size() : std::min(rest.rfind(' ', width), rest.size());
        lines += fmt::format("  {}\n", rest.substr(0, end));
        rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    return lines;
}

void tell_of_one(const ExplainCommand& command, const ShotFinder::Found& found, const Map& map) {
    if (!command.svg.empty() && !(std::ofstream(command.svg)
                                  << draw(found.shot, found.number, map.level()) << std::flush)) {
        throw InputError("cannot write " + printable(command.svg) + ": " +
                         std::generic_category().message(errno));
    }
    const auto paragraphs = explain(found.shot, map.game());
    if (command.json) {
        Figures report = summary_of(found);
        for (const auto& [key, text] : paragraphs) {
            report.add(key, text);
        }
        report.print(true);
        return;
    }
    fmt::print("Shot {}, by {} at step {}\n", found.number, printable(shooter_of(found.shot)),
               found.shot.step.number);
    for (const auto& [key, text] : paragraphs) {
        fmt::print("\n{}\n{}",
                   key == "seen"     ? "What the shooter saw"
                   : key == "rewind" ? "The rewind"
                                     : "The result",
                   wrapped(printable(text)));
    }
}

}  // namespace

int ExplainCommand::run(Games games) const {
    if (std::error_code ignored; std::filesystem::equivalent(file, svg, ignored)) {
        throw InputError("--svg names the recording itself; give another file");
    }
    const Recording recording = Recording::load(file);
    Replayer replayer(recording, recording.game_among(games));
    ShotFinder finder(*this, replayer);
    std::optional<ShotFinder::Found> last;
    std::vector<std::string> lines;
    auto summaries = nlohmann::ordered_json::array();
    while (std::optional<std::vector<ShotFinder::Found>> shots = finder.run_step()) {
        for (ShotFinder::Found& found : *shots) {
            lines.push_back(line_of(found));
            if (json) {
                summaries.push_back(summary_of(found).json());
            }
            last = std::move(found);
        }
    }
    if (replayer.mismatch()) {
        throw std::runtime_error(
            printable(file) +
            ": the replay is not the match that was recorded, so it explains nothing: " +
            replayer.mismatch()->text());
    }
    const bool asks_for_one = shot || step || !svg.empty();
    if (lines.empty() && (asks_for_one || !player.empty())) {
        throw InputError(printable(file) +
                         (player.empty() ? ": has no such shot"
                                         : ": has no such shot by \"" + excerpt(player) + "\"") +
                         "; leave out the options to list those that it has");
    }
    if (lines.size() > 1 && !svg.empty()) {
        throw InputError(
            fmt::format("--svg draws one shot, and {} fit; choose with --shot N", lines.size()));
    }
    if (lines.size() == 1 && asks_for_one) {
        tell_of_one(*this, *last, replayer.world().map());
    } else if (json) {
        fmt::print("{}\n", dump_json({{"shots", summaries}}, 2));
    } else if (lines.empty()) {
        fmt::print("No shot was fired: the game cast no ray through a player's view.\n");
    } else {
        fmt::print("  shot      step rewind  player\n{}\nFor one in full: --shot N [--svg FILE]\n",
                   fmt::join(lines, "\n"));
    }
    return 0;
}

}  // namespace tactus::detail
