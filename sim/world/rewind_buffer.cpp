#include <algorithm>

#include <tactus/core/cpu_features.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/core/prefetch.hpp>
#include <tactus/sim/world/rewind_buffer.hpp>

namespace tactus::detail {
namespace {

/// A column takes at least a byte of its entity, so this holds any row.
using RowBuffer = std::array<Code, max_entity_bytes>;

}  // namespace

void RewindBuffer::Cell::put(std::span<const Code> codes, std::uint8_t* rows,
                             std::size_t row_bytes) const {
    const auto put_as = [=, at = rows + offset, count = codes.size()]<class Low>(Low) {
        TACTUS_UNROLL(4)
        for (std::size_t index = 0; index < count; ++index) {
            store(at + index * row_bytes, static_cast<Low>(codes[index]));
        }
    };
    if (bytes == 1) {
        put_as(std::uint8_t{});
    } else if (bytes == 2) {
        put_as(std::uint16_t{});
    } else {
        put_as(std::uint32_t{});
    }
}

RewindBuffer::RewindBuffer(const Map& map)
    : map_(&map), capacity_(rewind_seconds * map.rate().per_second) {
    for (int number = 0; number < map.blocks(); ++number) {
        Block block{map.pool_of_block(number).kind->rewound(), step_bytes_};
        for (const Column& column : block.columns) {
            const int bytes = column.code_bits() <= 8 ? 1 : column.code_bits() <= 16 ? 2 : 4;
            block.cells.push_back({static_cast<std::uint32_t>(block.row_bytes),
                                   static_cast<std::uint32_t>(bytes),
                                   static_cast<std::uint32_t>(low_mask(8 * bytes)),
                                   static_cast<std::uint32_t>(column.lowest_code())});
            block.row_bytes += bytes;
        }
        step_bytes_ += std::popcount(map.usable_slots(number)) * block.row_bytes;
        blocks_.push_back(std::move(block));
    }
    alive_.resize(capacity_ * map.blocks());
    bytes_.resize(capacity_ * step_bytes_ + sizeof(Code));
}

std::size_t RewindBuffer::entry_of(Step step) const {
    const Step oldest = newest_ - std::max<std::int64_t>(steps_kept_ - 1, 0);
    return static_cast<std::size_t>(std::clamp(step, oldest, newest_).number % capacity_);
}

TACTUS_HOT void RewindBuffer::record(const World& world) {
    steps_kept_ = world.step() == newest_ + 1 ? std::min(steps_kept_ + 1, capacity_) : 1;
    newest_ = world.step();
    const std::size_t entry = entry_of(newest_);
    std::array<Code, block_slots> codes;
    for (int number = 0; number < map_->blocks(); ++number) {
        const Block& block = blocks_[number];
        alive_[entry * blocks_.size() + number] = world.alive()[number];
        const auto count = static_cast<int>(std::bit_width(world.alive()[number]));
        std::uint8_t* rows = bytes_.data() + offset_of(entry, number, 0);
        for (std::size_t column = 0; column < block.columns.size(); ++column) {
            block.columns[column].read_many(world.stored(number * block_slots),
                                            map_->pool_of_block(number).stride, count, codes.data(),
                                            1);
            block.cells[column].put(std::span(codes).first(count), rows, block.row_bytes);
        }
        // The next step's rows were last touched three seconds ago.
        prefetch(rows + step_bytes_, count * block.row_bytes);
    }
}

std::uint64_t RewindBuffer::candidates(int block, const View& view) const {
    return alive(entry_of(view.shown()), block);
}

std::uint64_t RewindBuffer::near_ray(int block, const View& view, const Ray& ray) const {
    const Kind& kind = *map_->pool_of_block(block).kind;
    if (kind.declaration().reach == 0 || view.fraction > fraction_parts) {
        return candidates(block, view);
    }
    const Block& kept = blocks_[block];
    const std::array entries{entry_of(view.from), entry_of(view.to)};
    const std::uint8_t* from = bytes_.data() + offset_of(entries[0], block, 0);
    const std::uint8_t* to = bytes_.data() + offset_of(entries[1], block, 0);
    const std::uint64_t in_both = alive(entries[0], block) & alive(entries[1], block);
    prefetch(from, std::bit_width(in_both) * kept.row_bytes);
    prefetch(to, std::bit_width(in_both) * kept.row_bytes);

    // From above, the ray is a line. An entity is shown in one of its two states, or between them.
    const std::size_t position = *kind.rewound_place().position;
    const Cell x = kept.cells[position];
    const Cell z = kept.cells[position + 2];
    const int shift = kept.columns[position].shift();
    const std::int64_t direction_x = ray.direction.x.raw();
    const std::int64_t direction_z = ray.direction.z.raw();
    const std::int64_t line = ray.origin.x.raw() * direction_z - ray.origin.z.raw() * direction_x;
    const auto off_line = [&](const std::uint8_t* row) {
        return ((x.get(row) * direction_z - z.get(row) * direction_x) << shift) - line;
    };
    const std::int64_t reach = kind.declaration().reach.raw() * Fixed::one;
    std::uint64_t far = 0;
    for (const int index : SetBits{in_both}) {
        const std::int64_t first = off_line(from + index * kept.row_bytes);
        const std::int64_t last = off_line(to + index * kept.row_bytes);
        const std::int64_t gap = std::max(std::min(first, last), -std::max(first, last));
        far |= std::uint64_t{gap > reach} << index;
    }
    // The position of one that is attached does not say where it is.
    if (const std::optional<std::size_t> parent = kind.rewound_place().parent) [[unlikely]] {
        for (const int index : SetBits{far}) {
            for (const std::uint8_t* rows : {from, to}) {
                const Code code = kept.cells[*parent].get(rows + index * kept.row_bytes);
                far &= std::bit_cast<EntityId>(code) ? ~bit_at(index) : far;
            }
        }
    }
    return candidates(block, view) & ~far;
}

bool RewindBuffer::sample(int slot, const View& view, std::uint8_t* stored) const {
    const int number = slot / block_slots;
    const Block& block = blocks_[number];
    const auto row_at = [&](Step step, RowBuffer& codes) -> const Code* {
        const std::size_t entry = entry_of(step);
        if ((alive(entry, number) & bit_at(slot % block_slots)) == 0) {
            return nullptr;
        }
        const std::uint8_t* row = bytes_.data() + offset_of(entry, number, slot % block_slots);
        for (std::size_t column = 0; column < block.columns.size(); ++column) {
            codes[column] = block.cells[column].get(row);
        }
        return codes.data();
    };
    RowBuffer from;
    RowBuffer to;
    return blend_rows(block.columns, row_at(view.from, from), row_at(view.to, to), view.fraction,
                      stored);
}

std::optional<RewindSource::Place> RewindBuffer::place_at(int slot, Step step) const {
    const int number = slot / block_slots;
    const std::size_t entry = entry_of(step);
    if ((alive(entry, number) & bit_at(slot % block_slots)) == 0) {
        return {};
    }
    const Block& block = blocks_[number];
    const std::uint8_t* row = bytes_.data() + offset_of(entry, number, slot % block_slots);
    return Place::in(map_->pool_of_block(number).kind->rewound_place(), block.columns,
                     [&](std::size_t column) { return block.cells[column].get(row); });
}

std::size_t RewindBuffer::saved_room(std::int64_t steps) const {
    return 2 + std::min(steps, capacity_) * (blocks_.size() * sizeof(std::uint64_t) + step_bytes_);
}

void RewindBuffer::save(Step newest, std::int64_t steps, ByteWriter& out) const {
    steps = newest == newest_ ? std::min(steps, steps_kept_) : 0;
    out.u16(steps);
    for (Step step = newest_ - steps + 1; step <= newest_; ++step) {
        const std::size_t entry = entry_of(step);
        for (int number = 0; number < map_->blocks(); ++number) {
            const Block& block = blocks_[number];
            out.u64(alive(entry, number));
            for (const int index : SetBits{alive(entry, number)}) {
                out.bytes({bytes_.data() + offset_of(entry, number, index), block.row_bytes});
            }
        }
    }
}

void RewindBuffer::restore(const World& world, ByteReader& in) {
    steps_kept_ = in.u16();
    newest_ = world.step();
    if (steps_kept_ > std::min(capacity_, newest_.number + 1)) {
        steps_kept_ = 0;
        in.fail();
    }
    for (Step step = newest_ - steps_kept_ + 1; step <= newest_; ++step) {
        const std::size_t entry = entry_of(step);
        for (int number = 0; number < map_->blocks(); ++number) {
            const Block& block = blocks_[number];
            alive_[entry * blocks_.size() + number] = in.u64() & map_->usable_slots(number);
            for (const int index : SetBits{alive(entry, number)}) {
                std::ranges::copy(in.bytes(block.row_bytes),
                                  bytes_.data() + offset_of(entry, number, index));
            }
        }
    }
    if (steps_kept_ == 0) {
        record(world);
    }
}

}  // namespace tactus::detail
