#include <tactus/client/stages/pose_easing.hpp>

namespace tactus::detail {
namespace {

/// An entity that has not been drawn for this long has no place on screen to keep.
constexpr Duration longest_unseen = 250ms;

}  // namespace

void PoseEasing::apply(World& drawn, int slot, bool is_predicted) {
    const Kind& kind = *drawn.map().pool_of_slot(slot).kind;
    std::uint8_t* stored = drawn.stored(slot);
    LastDrawn now{drawn.id_of(slot), drawn.header_of(slot).teleports, is_predicted,
                  kind.parent(stored), now_};
    const Pose parent = drawn.pose_of(now.parent).value_or(Pose{});
    Pose own = kind.pose(stored);

    LastDrawn& last = last_[slot];
    if (last.id == now.id && last.teleports == now.teleports && now_ - last.at <= longest_unseen) {
        if (last.is_predicted != is_predicted || (is_predicted && last.parent != now.parent)) {
            const Pose kept = parent.to_local(last.pose);
            now.offset = {kept.position - own.position, kept.rotation * own.rotation.inverse()};
        } else if (last.offset != Pose{}) {
            const double left = std::exp(-to_seconds(now_ - last.at) / to_seconds(fade_ + 1ns));
            now.offset = blend(Pose{}, last.offset, Fixed::from_double(left));
            const bool has_faded = is_within(now.offset.position, {}, 0.001) &&
                                   abs(now.offset.rotation.w) == 1 &&
                                   now.offset.rotation == last.offset.rotation;
            now.offset = has_faded ? Pose{} : now.offset;
        }
    }
    if (now.offset != Pose{}) {
        own = {own.position + now.offset.position, now.offset.rotation * own.rotation};
        kind.set_pose(stored, own);
    }
    now.pose = parent.to_world(own);
    last = now;
}

}  // namespace tactus::detail
