#include <tactus/sim/snapshot/received_world.hpp>
#include <tactus/sim/snapshot/record.hpp>

namespace tactus {

ReceivedWorld::ReceivedWorld(const Map& map, Step near)
    : map_(&map), latest_(map), blocks_(map.blocks()) {
    latest_.header().step = near;
}

const Track& ReceivedWorld::track(int slot) const {
    static const Track empty;
    const std::vector<Track>& tracks = blocks_[slot / block_slots].tracks;
    return tracks.empty() ? empty : tracks[slot % block_slots];
}

Step ReceivedWorld::oldest_baseline() const {
    return steps_.size() < baseline_ticks ? Step{} : steps_[steps_.size() - baseline_ticks];
}

std::optional<SnapshotHeader> ReceivedWorld::decode(Bytes snapshot) {
    changes_.clear();
    codes_.clear();
    checksums_.clear();
    for (Block& block : blocks_) {
        block.named = 0;
        block.withheld = 0;
    }
    ByteReader in(snapshot);
    header_ = SnapshotHeader::read(in, latest_.step());
    if (header_.step.number < 0 || (!steps_.empty() && header_.step <= steps_.back())) {
        return {};
    }
    while (!in.at_end()) {
        decode_group(in);
    }
    return in.ok() ? std::optional(header_) : std::nullopt;
}

void ReceivedWorld::decode_group(ByteReader& in) {
    const GroupHeader group = GroupHeader::read(in);
    if (group.type == GroupHeader::checksums && group.block + group.argument <= map_->blocks()) {
        for (int index = 0; index < group.argument; ++index) {
            checksums_.push_back({group.block + index, in.u16()});
        }
        return;
    }
    const std::uint64_t slots = read_slot_mask(in);
    const bool absent = group.type == GroupHeader::absences;
    if (group.type == GroupHeader::checksums || group.block >= map_->blocks() ||
        (slots & ~map_->usable_slots(group.block)) != 0 ||
        (absent && group.argument >= absence_count)) {
        in.fail();
        return;
    }
    Block& block = blocks_[group.block];
    const auto absence = static_cast<Absence>(group.argument);
    if (absent && absence == Absence::withheld) {
        block.withheld |= slots;
    } else if ((block.named & slots) != 0) {
        in.fail();
    } else if (absent) {
        // A removal repeats until it is acknowledged.
        for (const int index : SetBits{slots & latest_.alive()[group.block]}) {
            changes_.push_back(
                {group.block * block_slots + index, {header_.step, absence}, oldest_baseline()});
        }
        block.named |= slots;
    } else {
        decode_records(in, group, slots);
        block.named |= slots;
    }
}

void ReceivedWorld::decode_records(ByteReader& in, const GroupHeader& group, std::uint64_t slots) {
    const Kind& kind = *map_->pool_of_block(group.block).kind;
    const auto detail = static_cast<Detail>(group.type);
    const auto tick = static_cast<std::uint8_t>(header_.tick - group.argument);
    const Baseline& baseline = baselines_[tick % baseline_ticks];
    const bool whole = group.argument == 0;
    if (std::ranges::count(kind.details(), detail) == 0 || (!whole && baseline.tick != tick)) {
        in.fail();
        return;
    }
    const Projection& projection = kind.projection(detail);
    RiceOrders orders;
    orders.read(projection, in);
    for (const int index : SetBits{slots}) {
        const int slot = group.block * block_slots + index;
        const Code* base = projection.defaults.data();
        if (!whole) {
            const Track::State state = track(slot).at(baseline.step);
            if (state.row == nullptr || state.version->detail != detail) {
                in.fail();
                return;
            }
            base = state.row;
        }
        changes_.push_back({slot,
                            {header_.step, {}, detail},
                            whole ? oldest_baseline() : baseline.step,
                            codes_.size()});
        codes_.insert(codes_.end(), base, base + projection.columns.size());
        decode_record(projection, orders, in, codes_.data() + changes_.back().first_code);
    }
}

std::optional<DesyncReport> ReceivedWorld::apply(Step keep_from) {
    latest_.header().step = header_.step;
    for (const Change& change : changes_) {
        apply(change, keep_from);
    }
    baselines_[header_.tick % baseline_ticks] = {header_.tick, header_.step};
    steps_.push_back(header_.step);
    while (steps_.size() > baseline_ticks && steps_[1] <= keep_from) {
        steps_.pop_front();
    }
    if (header_.tick % baseline_ticks == 0) {
        forget_the_departed(std::min(keep_from, oldest_baseline()));
    }
    for (const Checksum& checksum : checksums_) {
        if (auto report = verify(checksum)) {
            return report;
        }
    }
    return {};
}

void ReceivedWorld::apply(const Change& change, Step keep_from) {
    const Kind& kind = *map_->pool_of_slot(change.slot).kind;
    const Columns columns = kind.projection(change.version.detail).columns;
    const bool present = !change.version.absence;
    const std::span<const Code> row(codes_.data() + change.first_code,
                                    present ? columns.size() : 0);

    Block& block = blocks_[change.slot / block_slots];
    block.tracks.resize(block_slots);
    block.tracked |= bit_at(change.slot % block_slots);
    Track& track = block.tracks[change.slot % block_slots];
    track.forget_before(std::min(keep_from, change.needed_from));
    track.add(change.version, row,
              std::max(kind.row(Precision::declared).size(), kind.row(Precision::exact).size()));

    latest_.set_presence(change.slot, present, present && is_exact(change.version.detail));
    if (present) {
        kind.set_to_defaults(latest_.stored(change.slot));
        write_row(columns, row.data(), latest_.stored(change.slot));
        // Rules index by the owner, so it must be a seat whatever the server says.
        Seat& owner = latest_.header_of(change.slot).owner;
        owner = owner.index < map_->seats() ? owner : Seat{};
    }
}

void ReceivedWorld::forget_the_departed(Step keep_from) {
    for (int number = 0; number < map_->blocks(); ++number) {
        Block& block = blocks_[number];
        for (const int index : SetBits{block.tracked & ~latest_.alive()[number]}) {
            if (block.tracks[index].at(latest_.step()).version->step <= keep_from) {
                block.tracks[index] = {};
                block.tracked &= ~bit_at(index);
            }
        }
    }
}

std::optional<DesyncReport> ReceivedWorld::verify(const Checksum& checksum) const {
    const Kind& kind = *map_->pool_of_block(checksum.block).kind;
    const Block& block = blocks_[checksum.block];
    const auto held = [&](int index) {
        const Track::State state = block.tracks[index].at(header_.step);
        return HeldRow{index, &kind.projection(state.version->detail), state.row};
    };
    const SetBits checked{latest_.alive()[checksum.block] & ~block.withheld};
    std::uint16_t sum = 0;
    for (const int index : checked) {
        sum += held(index).hash(header_.step);
    }
    if (sum == checksum.sum) {
        return {};
    }
    DesyncReport report{.step = header_.step, .block = checksum.block, .withheld = block.withheld};
    for (const int index : checked) {
        report.add(kind, held(index));
    }
    return report;
}

std::uint64_t ReceivedWorld::candidates(int block, const View&) const {
    return blocks_[block].tracked;
}

bool ReceivedWorld::sample(int slot, const View& view, std::uint8_t* stored) const {
    const Track::State from = track(slot).at(view.from);
    const Track::State to = track(slot).at(view.to);
    const Track::State& shown = view.fraction < fraction_parts ? from : to;
    if (shown.row == nullptr) {
        return false;
    }
    // Rows of different details have different columns, so they cannot be blended.
    const auto row_of = [&](const Track::State& state) {
        const bool alike = state.row != nullptr && state.version->detail == shown.version->detail;
        return alike ? state.row : nullptr;
    };
    const Projection& projection = map_->pool_of_slot(slot).kind->projection(shown.version->detail);
    return blend_rows(projection.columns, row_of(from), row_of(to), view.fraction, stored);
}

bool ReceivedWorld::corrupt(Random& random) {
    std::vector<int> slots;
    latest_.each_slot(latest_.alive(), [&](int slot) { slots.push_back(slot); });
    if (slots.empty()) {
        return false;
    }
    const int slot = slots[random.below(slots.size())];
    const Kind& kind = *map_->pool_of_slot(slot).kind;
    Track& track = blocks_[slot / block_slots].tracks[slot % block_slots];
    const Columns columns = kind.projection(track.at(latest_.step()).version->detail).columns;
    const int last = static_cast<int>(columns.size()) - 1;
    track.corrupt(random.between(std::min(header_columns, last), last), random.between(1, 100));
    write_row(columns, track.at(latest_.step()).row, latest_.stored(slot));
    return true;
}

}  // namespace tactus
