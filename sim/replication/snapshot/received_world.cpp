#include <tactus/core/prefetch.hpp>
#include <tactus/sim/replication/snapshot/received_world.hpp>
#include <tactus/sim/replication/snapshot/splices.hpp>

namespace tactus::detail {
namespace {

/// Games index by the owner, so it must be a seat whatever the server says.
void vet_owner(const Map& map, std::uint8_t* stored) {
    Seat& owner = reinterpret_cast<EntityHeader*>(stored)->owner;
    owner = owner.index < map.seats() ? owner : Seat{};
}

}  // namespace

ReceivedWorld::ReceivedWorld(const Map& map, Step nearby)
    : map_(&map), latest_(map), blocks_(map.blocks()) {
    latest_.header().step = nearby;
}

Step ReceivedWorld::oldest_baseline() const {
    return steps_.size() < baseline_ticks ? Step{} : steps_[steps_.size() - baseline_ticks];
}

std::optional<SnapshotHeader> ReceivedWorld::decode(Bytes snapshot) {
    checksums_.clear();
    for (Block& block : blocks_) {
        block.named = 0;
        block.withheld = 0;
        block.leaving_view = 0;
    }
    ByteReader in(snapshot);
    header_ = SnapshotHeader::read(in, latest_.step());
    if (header_.step.number < 0 || header_.step.number > max_step_number ||
        (!steps_.empty() && header_.step <= steps_.back())) {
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
        return;
    }
    if ((block.named & slots) != 0) {
        in.fail();
        return;
    }
    if (block.named == 0) {
        block.pages.draft(header_.step);
    }
    block.named |= slots;
    block.leaving_view |= absent && absence == Absence::out_of_view ? slots : 0;
    if (!absent) {
        decode_records(in, group, slots);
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
    BlockPages& pages = blocks_[group.block].pages;
    const Page& base = pages.at(baseline.step);
    if (!whole && std::popcount(slots) > block_slots / 4) {
        base.prefetch_all();
    }
    for (const int index : SetBits{slots}) {
        const ReceivedState from =
            whole ? ReceivedState{projection.defaults.data(), detail} : base.at(index);
        if (from.row == nullptr || from.detail != detail) {
            in.fail();
            return;
        }
        Code* row =
            pages.draft().put(index, {from.row, detail, header_.step}, projection.columns.size());
        decode_splices(projection, in, row);
        decode_record(projection, orders, in, row);
    }
}

std::optional<DesyncReport> ReceivedWorld::apply(Step keep_from) {
    latest_.header().step = header_.step;
    baselines_[header_.tick % baseline_ticks] = {header_.tick, header_.step};
    steps_.push_back(header_.step);
    while (steps_.size() > baseline_ticks && steps_[1] <= keep_from) {
        steps_.pop_front();
    }
    keep_from = std::min(keep_from, oldest_baseline());
    for (int number = 0; number < map_->blocks(); ++number) {
        if (blocks_[number].named != 0) {
            apply_block(number, keep_from);
        } else if (header_.tick % baseline_ticks == 0) {
            blocks_[number].pages.forget_if_empty(keep_from);
        }
    }
    for (const Checksum& checksum : checksums_) {
        if (auto report = verify(checksum)) {
            return report;
        }
    }
    return {};
}

void ReceivedWorld::apply_block(int number, Step keep_from) {
    const Kind& kind = *map_->pool_of_block(number).kind;
    Block& block = blocks_[number];
    Page& page = block.pages.draft();
    const Page& before = block.pages.at(header_.step);
    for (const int index : SetBits{before.present() & ~block.named}) {
        const ReceivedState unchanged = before.at(index);
        page.put(index, unchanged, kind.projection(unchanged.detail).columns.size());
    }
    // The stores below would otherwise miss the cache one after another.
    for (const int index : SetBits{block.named}) {
        prefetch(latest_.stored(number * block_slots + index), kind.layout().size());
    }
    for (const int index : SetBits{block.named}) {
        show_latest(number * block_slots + index, page.at(index));
    }
    block.out_of_view = (block.out_of_view & ~block.named) | block.leaving_view;
    block.pages.commit(keep_from);
}

void ReceivedWorld::show_latest(int slot, const ReceivedState& state) {
    const bool present = state.row != nullptr;
    latest_.set_presence(slot, present, present && is_exact(state.detail));
    if (present) {
        const Kind& kind = *map_->pool_of_slot(slot).kind;
        std::uint8_t* stored = latest_.stored(slot);
        kind.set_to_defaults(stored);
        write_row(kind.projection(state.detail).columns, state.row, stored);
        vet_owner(*map_, stored);
    }
}

std::optional<DesyncReport> ReceivedWorld::verify(const Checksum& checksum) const {
    const Kind& kind = *map_->pool_of_block(checksum.block).kind;
    const Block& block = blocks_[checksum.block];
    const Page& page = block.pages.at(header_.step);
    const auto row_of = [&](int index) {
        const ReceivedState state = page.at(index);
        return ChecksumRow{index, &kind.projection(state.detail), state.row};
    };
    const SetBits checked{latest_.alive()[checksum.block] & ~block.withheld};
    std::uint16_t sum = 0;
    for (const int index : checked) {
        sum += row_of(index).hash(header_.step);
    }
    if (sum == checksum.sum) {
        return {};
    }
    DesyncReport report{.step = header_.step, .block = checksum.block, .withheld = block.withheld};
    for (const int index : checked) {
        report.add(kind, row_of(index));
    }
    return report;
}

std::uint64_t ReceivedWorld::candidates(int block, const View& view) const {
    return blocks_[block].pages.at(view.shown()).present();
}

bool ReceivedWorld::sample(int slot, const View& view, std::uint8_t* stored) const {
    const ReceivedState from = state_at(slot, view.from);
    const ReceivedState to = state_at(slot, view.to);
    const Detail detail = (view.shown() == view.from ? from : to).detail;
    // Rows of different details have different columns, so they cannot be blended.
    const bool present = blend_rows(map_->pool_of_slot(slot).kind->projection(detail).columns,
                                    from.detail == detail ? from.row : nullptr,
                                    to.detail == detail ? to.row : nullptr, view.fraction, stored);
    vet_owner(*map_, stored);
    return present;
}

std::optional<RewindSource::Place> ReceivedWorld::place_at(int slot, Step step) const {
    const ReceivedState state = state_at(slot, step);
    if (state.row == nullptr) {
        return {};
    }
    const Kind& kind = *map_->pool_of_slot(slot).kind;
    return Place::in(kind.sent_place(), kind.projection(state.detail).columns,
                     [&](std::size_t column) { return state.row[column]; });
}

bool ReceivedWorld::corrupt(Random& random) {
    std::vector<int> slots;
    latest_.each_slot(latest_.alive(), [&](int slot) { slots.push_back(slot); });
    if (slots.empty()) {
        return false;
    }
    const int slot = slots[random.below(slots.size())];
    const Kind& kind = *map_->pool_of_slot(slot).kind;
    const Detail detail = state_at(slot, latest_.step()).detail;
    const int last = static_cast<int>(kind.projection(detail).columns.size()) - 1;
    const int column = random.between(std::min(header_columns, last), last);
    const int error = random.between(1, 100);
    // Damage every page, or the next delta from an older baseline would mend it unnoticed.
    blocks_[slot / block_slots].pages.each_page([&](Page& page) {
        const ReceivedState state = page.at(slot % block_slots);
        if (state.row != nullptr && state.detail == detail) {
            Code& code = page.row(slot % block_slots)[column];
            code = static_cast<Code>(std::int64_t{code} + error);
        }
    });
    show_latest(slot, state_at(slot, latest_.step()));
    return true;
}

}  // namespace tactus::detail
