#include <fmt/format.h>

#include <tactus/app/replay/explanation.hpp>
#include <tactus/control/storage/history/game_json.hpp>

namespace tactus::detail {
namespace {

std::string text_of_point(Point point) {
    return fmt::format("({:.2f}, {:.2f}, {:.2f})", point.x, point.y, point.z);
}

std::string text_of_length(double metres) {
    return metres < 1 ? fmt::format("{:.1f} cm", 100 * metres) : fmt::format("{:.2f} m", metres);
}

Point middle_of(const Hitboxes& hitboxes) {
    const Box& first = hitboxes.begin()->bounds;
    return (Point::of(first.min) + Point::of(first.max)) * 0.5;
}

/// Where the ray passed, as the shooter would say it.
std::string side_of(const Shot& shot) {
    const Sight sight(shot.ray);
    const double right = dot(shot.approach.offset, sight.right);
    const double up = dot(shot.approach.offset, sight.up);
    if (std::abs(up) > std::abs(right)) {
        return up > 0 ? "above" : "below";
    }
    return right > 0 ? "to the right of" : "to the left of";
}

std::string what_was_seen(const Shot& shot) {
    std::string text = fmt::format(
        "{} fired from {} along {}, with {} that could be hit in the match.", shooter_of(shot),
        text_of_point(Point::of(shot.ray.origin)), text_of_point(Point::of(shot.ray.direction)),
        shot.bodies.size() == 1 ? "1 other" : fmt::format("{} others", shot.bodies.size()));
    if (const Shot::Body* target = shot.target_body()) {
        const bool is_claimed =
            shot.verdict == Shot::Verdict::clamped || shot.verdict == Shot::Verdict::rejected;
        text += fmt::format(
            " {} the crosshair was {}, {:.1f} m away at {}.",
            shot.approach.hits ? "Under" : "Nearest", name_of(*target), shot.approach.along,
            text_of_point(middle_of(is_claimed ? target->claimed : target->judged)));
    }
    return text;
}

std::string the_rewind(const Shot& shot) {
    const View& view = shot.view;
    std::string text =
        view.from == view.to
            ? fmt::format("The server judged it at step {}", view.from.number)
            : fmt::format("The server judged it {}% of the way from step {} to step {}",
                          100 * view.fraction / fraction_parts, view.from.number, view.to.number);
    text += fmt::format(", which is {:.0f} ms before the shot.", to_milliseconds(shot.rewind()));
    if (view.clamped_steps > 0) {
        text += fmt::format(
            " The shooter's own view was up to {:.0f} ms older still, which is more than the map "
            "allows.",
            to_milliseconds(shot.rate.length(view.clamped_steps)));
    }
    const Shot::Body* target = shot.target_body();
    if (target != nullptr && !target->judged.empty() && !target->present.empty() &&
        !target->is_gone) {
        text += fmt::format(
            " Since then {} had moved {}, and with no rewind the ray would have {}.",
            name_of(*target),
            text_of_length(length(middle_of(target->present) - middle_of(target->judged))),
            Approach::of(shot.ray, target->present)->hits ? "met them" : "passed them");
    }
    return text;
}

}  // namespace

std::string name_of(const Shot::Body& body) {
    return body.player.empty() ? fmt::format("{} {}", body.kind, body.slot) : body.player;
}

std::string shooter_of(const Shot& shot) {
    return !shot.player.empty() ? shot.player
           : shot.seat          ? fmt::format("seat {}", shot.seat.index)
                                : "nobody";
}

std::string text_of_event(const GameType& game, int type, const void* event) {
    const Layout& layout = game.events[type].layout();
    return layout.name + " " + JsonShape(layout).to_json(event);
}

std::string reason_for(const Shot& shot) {
    using enum Shot::Verdict;
    const std::string target = shot.target ? name_of(*shot.target_body()) : "";
    switch (shot.verdict) {
        case hit:
            return fmt::format("It hit {} at {:.1f} m, {} part {}.", target,
                               shot.impact.distance.to_double(),
                               shot.is_judged_by_game ? "by the game's own test, in" : "in hitbox",
                               shot.impact.part);
        case blocked:
            return fmt::format("It was on {} at {:.1f} m, but a solid stopped it at {:.1f} m.",
                               target, shot.approach.along, shot.clear_distance);
        case out_of_range:
            return fmt::format("It was on {} at {:.1f} m, but its range is {:.1f} m.", target,
                               shot.approach.along, shot.ray.range.to_double());
        case target_gone:
            return fmt::format("It was on {}, who had respawned or gone since that view.", target);
        case clamped:
            return fmt::format(
                "It was on {} as the shooter saw them, but the rewind was clamped and there it "
                "missed.",
                target);
        case rejected:
            return "The shooter's view was older than the map allows, and the map rejects such "
                   "shots.";
        case missed: break;
    }
    return shot.target
               ? fmt::format("It passed {} {} {}.", text_of_length(length(shot.approach.offset)),
                             side_of(shot), target)
               : fmt::format("Nobody was ahead of it, and it ended at {:.1f} m.",
                             shot.clear_distance);
}

std::vector<std::pair<std::string, std::string>> explain(const Shot& shot, const GameType& game) {
    std::string result = reason_for(shot);
    for (const auto& [type, event] : shot.consequences) {
        result += " The game recorded " + text_of_event(game, type, event.data()) + ".";
    }
    if (shot.verdict == Shot::Verdict::hit && !shot.is_judged_by_game && shot.target &&
        shot.target_body()->present.empty()) {
        result += " By then they could no longer be hit, so the game may not have counted it.";
    }
    return {{"seen", what_was_seen(shot)}, {"rewind", the_rewind(shot)}, {"result", result}};
}

}  // namespace tactus::detail
