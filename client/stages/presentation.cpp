#include <tactus/client/stages/presentation.hpp>
#include <tactus/client/stages/stage.hpp>

namespace tactus::detail {

Presentation::Presentation(const ReceivedWorld& received, const Predictor& predictor, Seat seat,
                           const Smoothing& smoothing)
    : received_(received),
      predictor_(predictor),
      seat_(seat),
      world_(received.latest().map()),
      drawn_slots_(world_.map().blocks()),
      easing_(smoothing.fade) {}

void Presentation::advance(Duration render_time, Duration max_extrapolation, double step_fraction) {
    const StepRate rate = world_.map().rate();
    const Duration furthest = rate.time_of(received_.steps().back()) + max_extrapolation;
    lagging_ = render_time > furthest;
    view_ = view_at(received_.steps(), rate, std::min(render_time, furthest));
    step_fraction_ = step_fraction;
    world_.header().step = predictor_.step();
    std::ranges::fill(drawn_slots_, 0);
    std::erase_if(foreseen_, [&](const auto& entry) { return entry.second <= view_.shown(); });
    if (!predictor_.world().contains(avatar_)) {
        avatar_ = avatar_in(predictor_.world(), seat_);
    }
}

View view_at(const std::deque<Step>& steps, StepRate rate, Duration time) {
    if (steps.size() == 1 || time <= rate.time_of(steps.front())) {
        return View::of(steps.front());
    }
    std::size_t to = steps.size() - 1;
    while (to > 1 && rate.time_of(steps[to - 1]) > time) {
        --to;
    }
    const auto fraction_from = [&](std::size_t from) {
        const Duration start = rate.time_of(steps[from]);
        return (time - start) * fraction_parts / (rate.time_of(steps[to]) - start);
    };
    // A tick may have fewer steps than most, and so be too short to extrapolate far enough from.
    const bool is_too_short =
        to > 1 && fraction_from(to - 1) > max_view_fraction + fraction_parts / 64;
    const std::size_t from = is_too_short ? to - 2 : to - 1;
    return {
        steps[from], steps[to],
        static_cast<std::uint16_t>(std::min<std::int64_t>(fraction_from(from), max_view_fraction))};
}

void Presentation::draw_pool(const Pool& pool) {
    for (int block = pool.first_block; block < pool.end_block; ++block) {
        const std::uint64_t possible = received_.candidates(block, view_) |
                                       predictor_.world().awake()[block] | world_.alive()[block];
        for (const int index : SetBits{possible & ~drawn_slots_[block]}) {
            draw_slot(block * block_slots + index);
        }
    }
}

void Presentation::draw_slot(int slot) {
    const int block = slot / block_slots;
    const std::uint64_t bit = bit_at(slot % block_slots);
    if (block < world_.map().blocks() &&
        (world_.map().usable_slots(block) & ~drawn_slots_[block] & bit) != 0) {
        drawn_slots_[block] |= bit;
        const Kind& kind = *world_.map().pool_of_slot(slot).kind;
        world_.set_presence(slot, blend(slot) && (!kind.has_pose() || place(kind, slot)), false);
    }
}

bool Presentation::blend(int slot) {
    const Kind& kind = *world_.map().pool_of_slot(slot).kind;
    std::uint8_t* stored = world_.stored(slot);
    if (predictor_.world().is_awake(slot)) {
        std::memcpy(stored, predictor_.world().stored(slot), kind.layout().size());
        predictor_.smoother().apply(slot, step_fraction_, stored);
        return true;
    }
    // What we predicted and have since destroyed is gone, though older snapshots still show it.
    const ReceivedState shown = received_.state_at(slot, view_.shown());
    if (shown.row != nullptr && is_exact(shown.detail) && !predictor_.world().is_alive(slot)) {
        return false;
    }
    kind.set_to_defaults(stored);
    const bool present = received_.sample(slot, view_, stored);
    if (present && !foreseen_.empty()) {
        overlay_foreseen(kind, slot);
    }
    return present;
}

/// False for an entity whose parent has not arrived, since there is no telling where it is.
bool Presentation::place(const Kind& kind, int slot) {
    const auto drawn_pose_of = [&](EntityId id) {
        if (id) {
            draw_slot(id.slot);
        }
        const std::optional<Pose> pose = world_.pose_of(id);
        return pose ? pose : predictor_.world().pose_of(id);
    };
    std::uint8_t* stored = world_.stored(slot);
    const bool is_predicted = predictor_.world().is_awake(slot);
    if (kind.can_attach() && !is_predicted) {
        blend_between_parents(received_, kind, slot, view_, drawn_pose_of, stored);
    }
    if (const EntityId parent = kind.parent(stored)) {
        const std::optional<Pose> frame = drawn_pose_of(parent);
        if (!frame) {
            return is_predicted;
        }
        if (!world_.contains(parent)) {
            kind.set_pose(stored, frame->to_world(kind.pose(stored)));
            kind.set_parent(stored, {});
        }
    }
    if (kind.declaration().predicted != Predicted::never) {
        easing_.apply(world_, slot, is_predicted);
    }
    return true;
}

void Presentation::overlay_foreseen(const Kind& kind, int slot) {
    const EntityId id = world_.id_of(slot);
    if (!foreseen_.contains(id) || !predictor_.world().contains(id)) {
        return;
    }
    const std::uint8_t* predicted = predictor_.world().stored(slot);
    for (const LeafField& leaf : std::span(kind.layout().leaves).subspan(header_columns)) {
        if (leaf.blend == Blend::none) {
            store_scalar(leaf.scalar, world_.stored(slot) + leaf.offset,
                         load_scalar(leaf.scalar, predicted + leaf.offset));
        }
    }
}

}  // namespace tactus::detail
