#include <tactus/sim/world/zones.hpp>

namespace tactus::detail {
namespace {

constexpr std::int64_t max_zone_cells = 1 << 16;

/// One slot in each eight, so that the dozers' work is spread evenly over the steps.
constexpr std::uint64_t every_eighth = 0x0101010101010101;
static_assert(doze_steps == 8);

bool may_doze(const Pool& pool) {
    return pool.kind->declaration().dozes;
}

}  // namespace

Zones::Zones(const Map& map)
    : has_dozers_(map.hot_radius() > 0 && std::ranges::any_of(map.pools(), may_doze)),
      grid_(map.level().bounds(), std::max(map.hot_radius() / 4, Fixed{1}),
            has_dozers_ ? max_zone_cells : 1),
      is_hot_(grid_.cells()) {}

void Zones::update(World& world) {
    if (!has_dozers_) {
        return;
    }
    const auto phase = static_cast<int>(world.step().number % doze_steps);
    if (phase == 0) {
        redraw(world);
    }
    for (const Pool& pool : world.map().pools()) {
        for (int block = pool.first_block; may_doze(pool) && block < pool.end_block; ++block) {
            world.set_awake(block, ~world.dozing()[block] | every_eighth << phase);
        }
    }
}

void Zones::wake_all(World& world) {
    for (int block = 0; block < world.map().blocks(); ++block) {
        world.set_awake(block, ~std::uint64_t{0});
    }
}

void Zones::redraw(World& world) {
    std::ranges::fill(is_hot_, 0);
    for (int index = 0; index < world.map().seats(); ++index) {
        if (const std::optional<Vec3> centre =
                world.position_of(world.seat(seat_at(index)).avatar)) {
            grid_.each_row_near(*centre, world.map().hot_radius(), [&](int first, int last) {
                std::fill(is_hot_.begin() + first, is_hot_.begin() + last + 1, 1);
            });
        }
    }
    for (const Pool& pool : world.map().pools()) {
        for (int block = pool.first_block; may_doze(pool) && block < pool.end_block; ++block) {
            std::uint64_t dozing = 0;
            const std::uint8_t* first = world.stored(block * block_slots);
            for (const int index : SetBits{world.alive()[block]}) {
                const Vec3 position = world.position_of(*pool.kind, first + index * pool.stride);
                dozing |= is_hot_[grid_.index_of(position)] != 0 ? 0 : bit_at(index);
            }
            world.set_dozing(block, dozing);
        }
    }
}

}  // namespace tactus::detail
