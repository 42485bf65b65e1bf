#include <tactus/app/simulator/rider_audit.hpp>

namespace tactus::detail {
namespace {

// A scene shows others in the past and its own player in the future, and eases a jump over a
// moment. Wherever the rider was on its parent within these times counts as its own motion. One
// that got on or off within them is on its way between two places, and is not judged.
constexpr Duration shown_before = 1s;
constexpr Duration shown_after = 500ms;

}  // namespace

void RiderAudit::note_scene(const World& drawn) {
    drawn.each_slot(drawn.alive(), [&](int slot) {
        const EntityId parent = drawn.map().pool_of_slot(slot).kind->parent(drawn.stored(slot));
        const std::optional<Pose> frame = drawn.pose_of(parent);
        const std::optional<Vec3> place =
            frame ? drawn.position_of(drawn.id_of(slot)) : std::nullopt;
        if (place && !ticks_.empty()) {
            ticks_.back().sightings.push_back({drawn.id_of(slot), parent, frame->to_local(*place)});
        }
    });
}

void RiderAudit::judge(const ServerStates& server, const World& now) {
    const StepRate rate = now.map().rate();
    const auto own_motion = [&](const Sighting& seen, Step around) -> std::optional<Box> {
        const Kind& kind = *now.map().pool_of_slot(seen.rider.slot).kind;
        std::optional<Box> range;
        for (Step step = around - rate.step_at(shown_before).number; step <= now.step(); ++step) {
            if (const World* world = server.at(step)) {
                const std::uint8_t* stored = world->stored(seen.rider.slot);
                if (!world->contains(seen.rider) || kind.parent(stored) != seen.parent) {
                    return {};
                }
                const Box point = Box::around(kind.position(stored), {});
                range = enclosing(range.value_or(point), point);
            }
        }
        return range;
    };
    ticks_.push_back({now.step()});
    for (; rate.length(now.step() - ticks_.front().step) >= shown_after; ticks_.pop_front()) {
        std::map<std::pair<EntityId, EntityId>, std::optional<Box>> ranges;
        for (const Sighting& seen : ticks_.front().sightings) {
            const auto [known, is_new] = ranges.try_emplace({seen.rider, seen.parent});
            if (is_new) {
                known->second = own_motion(seen, ticks_.front().step);
            }
            if (const std::optional<Box>& range = known->second) {
                Vec3 beyond;
                for (int axis = 0; axis < 3; ++axis) {
                    beyond[axis] = seen.place[axis] -
                                   std::clamp(seen.place[axis], range->min[axis], range->max[axis]);
                }
                ++compared_;
                worst_offset_m_ = std::max(worst_offset_m_, length(beyond).to_double());
            }
        }
    }
}

}  // namespace tactus::detail
