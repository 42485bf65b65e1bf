#include <utility>

#include <tactus/app/loadgen/shared_scene.hpp>

namespace tactus::detail {
namespace {

/// Beyond this many steps a guess at where an avatar has gone is worse than none.
constexpr std::int64_t most_steps_guessed = 15;

int steps_to_guess(std::int64_t steps) {
    return static_cast<int>(std::clamp<std::int64_t>(steps, 0, most_steps_guessed));
}

}  // namespace

void SharedScene::Sighting::note(const EntityHeader& header, Vec3 place, Step seen_at) {
    if (seen_at == step) {
        return;
    }
    const bool has_run_here = header.teleports == teleports && seen_at - step < most_steps_guessed;
    stride = has_run_here ? (place - position) / steps_to_guess(seen_at - step) : Vec3{};
    teleports = header.teleports;
    step = seen_at;
    position = place;
}

SharedScene::SharedScene(const Map& map) : world_(map), sightings_(map.seats()) {}

void SharedScene::begin(Client& scout, Step now) {
    scout_ = &scout;
    view_ = View::of(scout.newest().step());
    if (const ReceivedWorld* received = scout.received();
        received != nullptr && received->steps().size() > 1) {
        view_ = {received->steps().end()[-2], view_.to, fraction_parts};
    }
    world_.mirror(scout.newest());
    world_.header().step = now;
    has_sought_avatars_ = false;
    if (owner_fields_.kind == nullptr && world_.contains(scout.avatar())) {
        copy_owner_fields(scout.avatar());
    }
}

void SharedScene::copy_owner_fields(EntityId scout_avatar) {
    const Kind& kind = *map().pool_of_slot(scout_avatar.slot).kind;
    owner_fields_ = {
        &kind,
        kind.layout().has_float_position() ? std::nullopt : kind.layout().position_offset(),
        {}};
    const std::size_t public_columns = kind.projection(Detail::exact_everyone).columns.size();
    for (const Column& column :
         std::span(kind.projection(Detail::exact_owner).columns).subspan(public_columns)) {
        owner_fields_.fields.emplace_back(column, column.read(world_.stored(scout_avatar.slot)));
    }
}

EntityId SharedScene::avatar_of(Seat seat) {
    if (seat.index >= sightings_.size()) {
        return {};
    }
    const auto is_known = [&] { return world_.contains(sightings_[seat.index].avatar); };
    if (!is_known() && !std::exchange(has_sought_avatars_, true)) {
        world_.each_slot(world_.alive(), [&](int slot) {
            const EntityHeader& header = world_.header_of(slot);
            if (header.is_avatar && header.owner.index < sightings_.size() &&
                sightings_[header.owner.index].avatar != world_.id_of(slot)) {
                sightings_[header.owner.index] = {.avatar = world_.id_of(slot)};
            }
        });
    }
    return is_known() ? sightings_[seat.index].avatar : EntityId{};
}

bool SharedScene::lend(AnyBot& bot, Seat seat, void* input) {
    seat_ = seat;
    avatar_ = avatar_of(seat);
    if (!avatar_ || map().pool_of_slot(avatar_.slot).kind != owner_fields_.kind) {
        bot.think(*this, input);
        return static_cast<bool>(avatar_);
    }
    std::uint8_t* stored = world_.stored(avatar_.slot);
    for (const auto& [column, code] : owner_fields_.fields) {
        column.write(stored, code);
    }
    if (!owner_fields_.position_offset) {
        bot.think(*this, input);
        return true;
    }
    std::uint8_t* position = stored + *owner_fields_.position_offset;
    Sighting& seen = sightings_[seat.index];
    seen.note(load<EntityHeader>(stored), load<Vec3>(position), view_.to);
    store(position, seen.position + seen.stride * steps_to_guess(world_.step() - seen.step));
    bot.think(*this, input);
    store(position, seen.position);
    return true;
}

}  // namespace tactus::detail
