#include <numeric>
#include <utility>

#include <tactus/core/limits.hpp>
#include <tactus/sim/replication/interest.hpp>

namespace tactus::detail {
namespace {

constexpr std::int64_t max_interest_cells = 1 << 16;
constexpr std::uint16_t none = SnapshotRing::no_slot;

/// Stands in for the interest radius, in metres, for priorities and cell size when a map sets none.
constexpr Fixed usual_radius = 64;

std::optional<Vec3> viewpoint_of(const World& world, Seat seat) {
    return world.position_of(world.seat(seat).viewpoint());
}

}  // namespace

Interest::Interest(const Map& map, const InterestSettings& settings, const Fog* fog)
    : map_(&map),
      settings_(settings),
      fog_(fog),
      has_filter_(std::ranges::any_of(
          map.pools(), [](const Pool& pool) { return pool.kind->declaration().filtered; })),
      grid_(map.level().bounds(),
            std::max((settings.radius > 0 ? settings.radius : usual_radius) / 2, Fixed{1}),
            max_interest_cells),
      cell_starts_(grid_.cells() + 1),
      was_relevant_(map.blocks()),
      relevant_(map.blocks()) {
    const std::size_t slots = map.blocks() * block_slots;
    everywhere_.reserve(map.blocks());
    chosen_.reserve(map.blocks());
    std::size_t located = 0;
    for (const Pool& pool : map.pools()) {
        located += pool.kind->has_position() ? pool.capacity : 0;
    }
    unsorted_.reserve(located);
    cells_.reserve(located);
    placed_.reserve(located);
    next_on_team_.resize(slots);
}

bool Interest::is_placed(const Kind& kind) const {
    return !is_open() && kind.has_position() && !kind.declaration().always_relevant;
}

int Interest::fog_cell_of(const Kind& kind, Vec3 position) const {
    return fog_ != nullptr && kind.declaration().fogged ? fog_->cell_of(position) : -1;
}

void Interest::index(const World& world) {
    everywhere_.clear();
    unsorted_.clear();
    first_on_team_.fill(none);
    for (int block = 0; block < map_->blocks(); ++block) {
        const Pool& pool = map_->pool_of_block(block);
        const std::uint64_t alive = world.alive()[block];
        if (!is_placed(*pool.kind)) {
            if (alive != 0) {
                everywhere_.push_back({block, alive});
            }
            continue;
        }
        const std::uint8_t* first = world.stored(block * block_slots);
        for (const int index : SetBits{alive}) {
            const std::uint8_t* stored = first + index * pool.stride;
            const auto slot = static_cast<std::uint16_t>(block * block_slots + index);
            const Vec3 position = world.position_of(*pool.kind, stored);
            unsorted_.push_back({position, slot, fog_cell_of(*pool.kind, position)});
            if (const Team team = load<EntityHeader>(stored).team % max_teams; team != 0) {
                next_on_team_[slot] = std::exchange(first_on_team_[team], slot);
            }
        }
    }
    if (!is_open()) {
        sort_into_cells();
    }
}

void Interest::sort_into_cells() {
    std::ranges::fill(cell_starts_, 0);
    cells_.clear();
    for (const Placed& entity : unsorted_) {
        ++cell_starts_[cells_.emplace_back(grid_.index_of(entity.position))];
    }
    std::partial_sum(cell_starts_.begin(), cell_starts_.end(), cell_starts_.begin());
    placed_.resize(unsorted_.size());
    for (std::size_t index = 0; index < unsorted_.size(); ++index) {
        placed_[--cell_starts_[cells_[index]]] = unsorted_[index];
    }
}

void Interest::add(int block, std::uint64_t slots) {
    if (relevant_[block] == 0) {
        chosen_.push_back({block, 0});
    }
    relevant_[block] |= slots;
}

void Interest::add_nearby(Vec3 centre) {
    const bool limited = settings_.radius > 0;
    const Fixed reach =
        limited ? settings_.radius + settings_.hysteresis : Fixed{4 * max_level_extent - 1};
    const std::int64_t enters = limited ? squared(settings_.radius) : INT64_MAX;
    const std::int64_t stays = limited ? squared(reach) : INT64_MAX;
    const int own_cell = fog_ != nullptr ? fog_->cell_of(centre) : 0;
    grid_.each_row_near(centre, reach, [&](int first, int last) {
        for (std::uint32_t index = cell_starts_[first]; index < cell_starts_[last + 1]; ++index) {
            const Placed& entity = placed_[index];
            const int block = entity.slot / block_slots;
            const std::uint64_t bit = bit_at(entity.slot % block_slots);
            const std::int64_t limit = (was_relevant_[block] & bit) != 0 ? stays : enters;
            if (distance_squared(centre, entity.position) <= limit &&
                (entity.fog_cell < 0 || fog_->can_see(own_cell, entity.fog_cell))) {
                add(block, bit);
            }
        }
    });
}

void Interest::add_parents(const World& world) {
    const auto parent_of = [&](int slot) {
        return map_->pool_of_slot(slot).kind->parent(world.stored(slot));
    };
    for (std::size_t count = chosen_.size(), place = 0; place < count; ++place) {
        const int block = chosen_[place].block;
        const bool can_attach = map_->pool_of_block(block).kind->can_attach();
        for (const int index : SetBits{can_attach ? relevant_[block] : 0}) {
            const int slot = block * block_slots + index;
            EntityId parent = passes_filter(world, seat_, slot) ? parent_of(slot) : EntityId{};
            for (int depth = 0; depth < max_attachment_depth && world.contains(parent); ++depth) {
                add(parent.slot / block_slots, bit_at(parent.slot % block_slots));
                parent = parent_of(parent.slot);
            }
        }
    }
}

std::span<const SlotSet> Interest::choose(const World& world, const SnapshotRing& ring, Seat seat,
                                          std::span<const ReplicaBlock> last_sent) {
    world_ = &world;
    seat_ = seat;
    if (is_open() && !has_filter_) {
        return everywhere_;
    }
    chosen_.clear();
    for (const SlotSet& set : everywhere_) {
        add(set.block, set.slots);
    }
    for (int slot = ring.first_owned(seat); slot != none; slot = ring.next_owned(slot)) {
        add(slot / block_slots, bit_at(slot % block_slots));
    }
    const Team team = settings_.teammates ? world.seat(seat).team % max_teams : 0;
    for (int slot = first_on_team_[team]; slot != none; slot = next_on_team_[slot]) {
        add(slot / block_slots, bit_at(slot % block_slots));
    }
    if (const std::optional<Vec3> centre = viewpoint_of(world, seat); centre && !is_open()) {
        for (const ReplicaBlock& block : last_sent) {
            // An entity that has just taken over a slot must come within the radius like any other.
            was_relevant_[block.block] = block.relevant & ~ring.born_since(block.block, 1);
        }
        add_nearby(*centre);
        for (const ReplicaBlock& block : last_sent) {
            was_relevant_[block.block] = 0;
        }
    }
    if (map_->game().has_attachments) {
        add_parents(world);
    }

    std::ranges::sort(chosen_, {}, &SlotSet::block);
    for (SlotSet& set : chosen_) {
        set.slots = std::exchange(relevant_[set.block], 0);
        const bool filtered =
            has_filter_ && map_->pool_of_block(set.block).kind->declaration().filtered;
        for (const int index : SetBits{filtered ? set.slots : 0}) {
            set.slots &= passes_filter(world, seat, set.block * block_slots + index)
                             ? ~std::uint64_t{0}
                             : ~bit_at(index);
        }
    }
    return chosen_;
}

bool Interest::passes_filter(const World& world, Seat seat, int slot) const {
    return !map_->pool_of_slot(slot).kind->declaration().filtered ||
           world.header_of(slot).owner == seat ||
           map_->game().can_see(world, seat, world.id_of(slot));
}

int Interest::weight(int slot) const {
    const Kind& kind = *map_->pool_of_slot(slot).kind;
    const std::optional<Vec3> centre = viewpoint_of(*world_, seat_);
    if (!centre || !kind.has_position()) {
        return 4 * kind.declaration().priority;
    }
    const std::int64_t edge =
        std::max<std::int64_t>(squared(settings_.radius > 0 ? settings_.radius : usual_radius), 1);
    const std::int64_t away =
        std::min(distance_squared(*centre, world_->position_of(kind, world_->stored(slot))), edge);
    return kind.declaration().priority * static_cast<int>(8 * edge / (edge + 7 * away));
}

bool Interest::is_in_range(Vec3 centre, Vec3 place) const {
    return settings_.radius == 0 || distance_squared(centre, place) <= squared(settings_.radius);
}

bool Interest::overlooks(const World& world, Seat seat, Vec3 place) const {
    const std::optional<Vec3> centre = viewpoint_of(world, seat);
    return is_open() ||
           (centre && is_in_range(*centre, place) &&
            (fog_ == nullptr || fog_->can_see(fog_->cell_of(*centre), fog_->cell_of(place))));
}

bool Interest::witnesses(const World& world, Seat seat, int slot) const {
    const Kind& kind = *map_->pool_of_slot(slot).kind;
    const EntityHeader& header = world.header_of(slot);
    const bool is_teammates =
        settings_.teammates && header.team != 0 && header.team == world.seat(seat).team;
    if (is_placed(kind) && header.owner != seat && !is_teammates) {
        const Vec3 place = world.position_of(kind, world.stored(slot));
        const std::optional<Vec3> centre = viewpoint_of(world, seat);
        if (!(kind.declaration().fogged ? overlooks(world, seat, place)
                                        : centre && is_in_range(*centre, place))) {
            return false;
        }
    }
    return passes_filter(world, seat, slot);
}

}  // namespace tactus::detail
