#include <utility>

#include <tactus/app/simulator/leak_audit.hpp>
#include <tactus/app/simulator/server_states.hpp>

namespace tactus::detail {

LeakAudit::LeakAudit(const HostedMap& rules)
    : interest_(rules.settings.interest),
      fog_(rules.fog),
      ever_allowed_(rules.map->seats(), Slots(rules.map->blocks())) {}

std::vector<LeakAudit::Subject> LeakAudit::subjects_in(const World& world) {
    std::vector<EntityId> ids(world.map().blocks() * block_slots);
    last_ids_.resize(ids.size());
    std::vector<Subject> subjects;
    world.each_slot(world.alive(), [&](int slot) {
        const EntityKind& kind = world.map().pool_of_slot(slot).kind->declaration();
        const EntityHeader& header = world.header_of(slot);
        const EntityId id = ids[slot] = world.id_of(slot);
        subjects.push_back({id, &kind, header.owner, header.team,
                            kind.always_relevant ? std::nullopt : world.position_of(id),
                            id != last_ids_[slot]});
    });
    last_ids_ = std::move(ids);
    return subjects;
}

bool LeakAudit::is_in_sight(const Viewer& viewer, const Subject& subject, bool was_allowed) const {
    if (!subject.place || (interest_.radius == 0 && !fog_)) {
        return true;
    }
    if (!viewer.eye) {
        return false;
    }
    const Fixed reach = was_allowed ? interest_.radius + interest_.hysteresis : interest_.radius;
    if (interest_.radius > 0 && distance_squared(*viewer.eye, *subject.place) > squared(reach)) {
        return false;
    }
    return !fog_ || !subject.kind->fogged ||
           fog_->can_see(fog_->cell_of(*viewer.eye), fog_->cell_of(*subject.place));
}

bool LeakAudit::may_know(const World& world, const Viewer& viewer, const Subject& subject,
                         bool was_allowed) const {
    if (subject.owner == viewer.seat) {
        return true;
    }
    const bool is_teammates =
        interest_.teammates && viewer.team != 0 && subject.team == viewer.team;
    return (is_teammates || is_in_sight(viewer, subject, was_allowed)) &&
           (!subject.kind->filtered || world.map().game().can_see(world, viewer.seat, subject.id));
}

void LeakAudit::allow_parents(const World& world, const Viewer& viewer, EntityId id,
                              Slots& allowed) {
    for (int depth = 0; depth < max_attachment_depth; ++depth) {
        id = world.map().pool_of_slot(id.slot).kind->parent(world.stored(id.slot));
        if (!world.contains(id)) {
            return;
        }
        if (!world.map().pool_of_slot(id.slot).kind->declaration().filtered ||
            world.map().game().can_see(world, viewer.seat, id)) {
            allowed[id.slot / block_slots] |= bit_at(id.slot % block_slots);
            ever_allowed_[viewer.seat.index][id.slot / block_slots] |=
                bit_at(id.slot % block_slots);
        }
    }
}

void LeakAudit::record(const World& world, int players) {
    const std::vector<Subject> subjects = subjects_in(world);
    Moment moment{world.step(), std::vector<Slots>(players, Slots(world.map().blocks()))};
    for (int index = 0; index < players; ++index) {
        const Seat seat = seat_at(index);
        const Viewer viewer{seat, world.seat(seat).team,
                            world.position_of(world.seat(seat).viewpoint())};
        const Slots* before = moments_.empty() ? nullptr : allowed_at(moments_.back().step, seat);
        for (const Subject& subject : subjects) {
            const int block = subject.id.slot / block_slots;
            const std::uint64_t bit = bit_at(subject.id.slot % block_slots);
            const bool was_allowed =
                before != nullptr && !subject.is_new && ((*before)[block] & bit) != 0;
            if (may_know(world, viewer, subject, was_allowed)) {
                moment.allowed[index][block] |= bit;
                ever_allowed_[index][block] |= bit;
                allow_parents(world, viewer, subject.id, moment.allowed[index]);
            }
        }
    }
    moments_.push_back(std::move(moment));
    while (world.map().rate().length(world.step() - moments_.front().step) > ServerStates::kept) {
        moments_.pop_front();
    }
}

const LeakAudit::Slots* LeakAudit::allowed_at(Step step, Seat seat) const {
    const auto found = std::ranges::lower_bound(moments_, step, {}, &Moment::step);
    return found != moments_.end() && found->step == step && seat.index < found->allowed.size()
               ? &found->allowed[seat.index]
               : nullptr;
}

void LeakAudit::add_leak(const World& server, int slot, Seat seat) {
    leaks_.emplace(seat.index, slot, server.id_of(slot).generation);
}

void LeakAudit::check_snapshot(const World& server, const ReceivedWorld& received, Seat seat) {
    const Slots* allowed = allowed_at(server.step(), seat);
    for (int block = 0; allowed != nullptr && block < server.map().blocks(); ++block) {
        // An older state is no news: its removal is still on the way.
        for (const int index : SetBits{received.latest().alive()[block] & ~(*allowed)[block]}) {
            const int slot = block * block_slots + index;
            if (received.state_at(slot, server.step()).sent_at == server.step()) {
                add_leak(server, slot, seat);
            }
        }
        // To call an entity out of view is to say that it exists.
        const std::uint64_t never_allowed = ~ever_allowed_[seat.index][block];
        for (const int index : SetBits{received.out_of_view(block) & never_allowed}) {
            add_leak(server, block * block_slots + index, seat);
        }
    }
}

void LeakAudit::check_whole_world(const World& server, const World& client, Seat seat) {
    const Slots* allowed = allowed_at(server.step(), seat);
    for (int block = 0; allowed != nullptr && block < server.map().blocks(); ++block) {
        const std::uint64_t known = client.alive()[block] & server.alive()[block];
        for (const int index : SetBits{known & ~(*allowed)[block]}) {
            add_leak(server, block * block_slots + index, seat);
        }
    }
}

}  // namespace tactus::detail
