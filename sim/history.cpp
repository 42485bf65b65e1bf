#include <tactus/core/cpu_features.hpp>
#include <tactus/core/prefetch.hpp>
#include <tactus/sim/history.hpp>

namespace tactus {

History::History(const Map& map) : map_(&map), capacity_(history_seconds * map.rate().per_second) {
    for (int block = 0; block < map.blocks(); ++block) {
        block_offsets_.push_back(codes_per_step_);
        codes_per_step_ += std::popcount(map.usable_slots(block)) *
                           map.pool_of_block(block).kind->rewound().size();
    }
    alive_.resize(capacity_ * map.blocks());
    codes_.resize(capacity_ * codes_per_step_);
}

std::size_t History::entry_of(Step step) const {
    const Step oldest = newest_ - std::max<std::int64_t>(held_ - 1, 0);
    return static_cast<std::size_t>(std::clamp(step, oldest, newest_).number % capacity_);
}

TACTUS_HOT void History::record(const World& world) {
    held_ = world.step() == newest_ + 1 ? std::min(held_ + 1, capacity_) : 1;
    newest_ = world.step();
    const std::size_t entry = entry_of(newest_);
    for (int block = 0; block < map_->blocks(); ++block) {
        const Pool& pool = map_->pool_of_block(block);
        const Columns columns = pool.kind->rewound();
        const std::uint64_t alive = world.alive()[block];
        alive_[entry * map_->blocks() + block] = alive;
        Code* rows = codes_.data() + entry * codes_per_step_ + block_offsets_[block];
        const auto count = static_cast<int>(std::bit_width(alive));
        read_rows(columns, world.stored(block * block_slots), pool.stride, count, rows);
        // The next step's rows were last touched three seconds ago.
        prefetch(rows + codes_per_step_, count * columns.size() * sizeof(Code));
    }
}

std::size_t History::saved_room() const {
    return 8 + alive_.size() * sizeof(std::uint64_t) + codes_.size() * sizeof(Code);
}

void History::save(Step newest, std::int64_t steps, ByteWriter& out) const {
    steps = newest == newest_ ? std::min(steps, held_) : 0;
    out.u16(steps);
    for (Step step = newest_ - steps + 1; step <= newest_; ++step) {
        const std::size_t entry = entry_of(step);
        for (int block = 0; block < map_->blocks(); ++block) {
            const std::size_t columns = map_->pool_of_block(block).kind->rewound().size();
            const std::uint64_t alive = alive_[entry * map_->blocks() + block];
            out.u64(alive);
            for (const int index : SetBits{alive}) {
                for (const Code code :
                     std::span(row_at(entry, block * block_slots + index), columns)) {
                    out.u32(code);
                }
            }
        }
    }
}

void History::restore(const World& world, ByteReader& in) {
    held_ = in.u16();
    newest_ = world.step();
    if (held_ > std::min(capacity_, newest_.number + 1)) {
        held_ = 0;
        in.fail();
    }
    for (Step step = newest_ - held_ + 1; step <= newest_; ++step) {
        const std::size_t entry = entry_of(step);
        for (int block = 0; block < map_->blocks(); ++block) {
            const std::size_t columns = map_->pool_of_block(block).kind->rewound().size();
            const std::uint64_t alive = in.u64() & map_->usable_slots(block);
            alive_[entry * map_->blocks() + block] = alive;
            Code* rows = codes_.data() + entry * codes_per_step_ + block_offsets_[block];
            for (const int index : SetBits{alive}) {
                for (Code& code : std::span(rows + index * columns, columns)) {
                    code = static_cast<Code>(in.u32());
                }
            }
        }
    }
    if (held_ == 0) {
        record(world);
    }
}

std::uint64_t History::candidates(int block, const View& view) const {
    return alive_[entry_of(view.shown()) * map_->blocks() + block];
}

std::uint64_t History::near_ray(int block, const View& view, const Ray& ray) const {
    const Kind& kind = *map_->pool_of_block(block).kind;
    const std::optional<std::size_t> position = kind.rewound_position();
    if (kind.declaration().reach == 0 || !position || view.fraction > fraction_parts) {
        return candidates(block, view);
    }
    const std::array entries{entry_of(view.from), entry_of(view.to)};
    const auto rows_at = [&](std::size_t entry) {
        return codes_.data() + entry * codes_per_step_ + block_offsets_[block] + *position;
    };
    const Code* from = rows_at(entries[0]);
    const Code* to = rows_at(entries[1]);
    const std::size_t width = kind.rewound().size();
    const std::int64_t unit = std::int64_t{1} << kind.rewound()[*position].shift();

    // From above, the ray is a line. An entity is shown in one of its two states, or between them.
    const auto off_line = [&](const Code* place) {
        return (place[0] * unit - ray.origin.x.raw()) * ray.direction.z.raw() -
               (place[2] * unit - ray.origin.z.raw()) * ray.direction.x.raw();
    };
    const std::int64_t reach = kind.declaration().reach.raw() * Fixed::one;

    const std::uint64_t in_both =
        alive_[entries[0] * map_->blocks() + block] & alive_[entries[1] * map_->blocks() + block];
    prefetch(from, std::bit_width(in_both) * width * sizeof(Code));
    prefetch(to, std::bit_width(in_both) * width * sizeof(Code));
    std::uint64_t far = 0;
    for (const int index : SetBits{in_both}) {
        const std::int64_t first = off_line(from + index * width);
        const std::int64_t last = off_line(to + index * width);
        far |= std::uint64_t{std::max(std::min(first, last), -std::max(first, last)) > reach}
               << index;
    }
    return candidates(block, view) & ~far;
}

const Code* History::row_at(std::size_t entry, int slot) const {
    const int block = slot / block_slots;
    const int index = slot % block_slots;
    if ((alive_[entry * map_->blocks() + block] & bit_at(index)) == 0) {
        return nullptr;
    }
    return codes_.data() + entry * codes_per_step_ + block_offsets_[block] +
           index * map_->pool_of_block(block).kind->rewound().size();
}

bool History::sample(int slot, const View& view, std::uint8_t* stored) const {
    return blend_rows(map_->pool_of_slot(slot).kind->rewound(), row_at(entry_of(view.from), slot),
                      row_at(entry_of(view.to), slot), view.fraction, stored);
}

}  // namespace tactus
