#include <cmath>

#include <tactus/client/stages/smoother.hpp>

namespace tactus::detail {
namespace {

double change_in(const LeafField& leaf, double from, double to) {
    return leaf.blend == Blend::angle ? std::remainder(to - from, 360) : to - from;
}

}  // namespace

bool Smoother::Tracked::is_still(const std::uint8_t* stored) const {
    const auto header = load<EntityHeader>(stored);
    return header.generation == id.generation && header.teleports == teleports &&
           kind->parent(stored) == parent;
}

double Smoother::Tracked::read(const Value& value, const std::uint8_t* stored) const {
    double likeness = 0;
    if (value.leaf->blend == Blend::rotation) {
        for (const Value& part : std::span(&value - value.leaf->quat_part, 4)) {
            likeness += part.earlier * part.leaf->get(stored);
        }
    }
    return likeness < 0 ? -value.leaf->get(stored) : value.leaf->get(stored);
}

void Smoother::track(const World& world) {
    std::erase_if(tracked_, [&](const Tracked& tracked) {
        return !world.contains(tracked.id) || !world.is_awake(tracked.id.slot) ||
               !tracked.is_still(world.stored(tracked.id.slot));
    });
    std::size_t place = 0;
    world.each_slot(world.awake(), [&](int slot) {
        if (place == tracked_.size() || tracked_[place].id.slot != slot) {
            const Kind* kind = world.map().pool_of_slot(slot).kind;
            Tracked added{world.id_of(slot), world.header_of(slot).teleports, kind,
                          kind->parent(world.stored(slot))};
            for (const LeafField& leaf : kind->layout().leaves) {
                if (leaf.blend != Blend::none) {
                    added.values.push_back({&leaf, leaf.get(world.stored(slot))});
                }
            }
            tracked_.insert(tracked_.begin() + static_cast<std::ptrdiff_t>(place),
                            std::move(added));
        }
        ++place;
    });
}

void Smoother::remember(const World& world) {
    track(world);
    for (Tracked& tracked : tracked_) {
        for (Value& value : tracked.values) {
            value.expected = tracked.read(value, world.stored(tracked.id.slot));
        }
        // Apart, since reading a Quat's part needs the earlier value of all four.
        for (Value& value : tracked.values) {
            value.earlier = value.expected;
        }
    }
}

void Smoother::before_correction(const World& world) {
    track(world);
    for (Tracked& tracked : tracked_) {
        tracked.is_expected = true;
        for (Value& value : tracked.values) {
            value.expected = tracked.read(value, world.stored(tracked.id.slot));
        }
    }
}

bool Smoother::after_correction(const World& world) {
    track(world);
    bool corrected = false;
    for (Tracked& tracked : tracked_) {
        if (tracked.is_expected && absorb(tracked, world.stored(tracked.id.slot))) {
            corrected = true;
        }
    }
    return corrected;
}

bool Smoother::absorb(Tracked& tracked, const std::uint8_t* stored) const {
    double moved_squared = 0;
    double off_squared = 0;
    for (Value& value : tracked.values) {
        const double moved = change_in(*value.leaf, value.expected, tracked.read(value, stored));
        value.moved = moved;
        if (value.leaf->blend == Blend::linear) {
            moved_squared += moved * moved;
            off_squared += (value.remainder - moved) * (value.remainder - moved);
        }
    }
    const bool visible = std::sqrt(moved_squared) >= settings_.ignore_below_m;
    const bool snaps = std::sqrt(off_squared) > settings_.snap_above_m;
    for (Value& value : tracked.values) {
        // The last step's motion is kept, so that the picture does not move at all.
        value.earlier += value.moved;
        const bool blends = visible || value.leaf->blend != Blend::linear;
        value.remainder = snaps ? 0 : value.remainder - (blends ? value.moved : 0);
    }
    return visible;
}

void Smoother::fade(Duration elapsed) {
    const double kept =
        std::exp(-to_seconds(elapsed) / to_seconds(std::max(settings_.fade, Duration{1})));
    for (Tracked& tracked : tracked_) {
        for (Value& value : tracked.values) {
            value.remainder = std::abs(value.remainder) < 1e-6 ? 0 : value.remainder * kept;
        }
    }
}

void Smoother::apply(int slot, double fraction, std::uint8_t* stored) const {
    const auto slot_of = [](const Tracked& tracked) { return int{tracked.id.slot}; };
    const auto tracked = std::ranges::lower_bound(tracked_, slot, {}, slot_of);
    if (tracked == tracked_.end() || tracked->id.slot != slot || !tracked->is_still(stored)) {
        return;
    }
    const auto drawn = [&](const Value& value) {
        const double now = tracked->read(value, stored);
        return now - change_in(*value.leaf, value.earlier, now) * (1 - fraction) + value.remainder;
    };
    for (const Value& value : tracked->values) {
        if (value.leaf->blend != Blend::rotation) {
            value.leaf->set(stored, drawn(value));
        } else if (value.leaf->quat_part == 0) {
            const auto part = [&](int index) { return Fixed::from_double(drawn((&value)[index])); };
            store(stored + value.leaf->offset, normalize(Quat{part(0), part(1), part(2), part(3)}));
        }
    }
}

}  // namespace tactus::detail
