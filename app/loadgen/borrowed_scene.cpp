#include <utility>

#include <tactus/app/loadgen/borrowed_scene.hpp>

namespace tactus {
namespace {

View extrapolated_to(Step step, const std::deque<Step>& snapshots) {
    const Step to = snapshots.back();
    if (snapshots.size() < 2 || step <= to) {
        return View::of(to);
    }
    const Step from = snapshots[snapshots.size() - 2];
    const std::int64_t fraction = (step - from) * fraction_parts / (to - from);
    return {from, to,
            static_cast<std::uint16_t>(std::min<std::int64_t>(fraction, max_view_fraction))};
}

}  // namespace

BorrowedScene::BorrowedScene(Client& scout)
    : world_(scout.drawn().map()), drawn_slots_(map().blocks()), avatars_(map().seats()) {}

void BorrowedScene::begin(Client& scout, Step now) {
    received_ = &scout.received();
    others_ = scout.view();
    own_ = extrapolated_to(now, received_->steps());
    world_.header().step = now;
    std::ranges::fill(drawn_slots_, 0);
    has_sought_avatars_ = false;

    const World& latest = received_->latest();
    if (const EntityId id = scout.avatar(); newcomer_kind_ == nullptr && latest.contains(id)) {
        newcomer_kind_ = map().pool_of_slot(id.slot).kind;
        const std::uint8_t* stored = latest.stored(id.slot);
        newcomer_.assign(stored, stored + newcomer_kind_->layout().size());
    }
}

EntityId BorrowedScene::avatar_of(Seat seat) {
    const World& latest = received_->latest();
    if (seat.index >= avatars_.size()) {
        return {};
    }
    if (!latest.contains(avatars_[seat.index]) && !std::exchange(has_sought_avatars_, true)) {
        std::ranges::fill(avatars_, EntityId{});
        latest.each_slot(latest.alive(), [&](int slot) {
            const EntityHeader& header = latest.header_of(slot);
            if (header.is_avatar && header.owner.index < avatars_.size()) {
                avatars_[header.owner.index] = latest.id_of(slot);
            }
        });
    }
    return avatars_[seat.index];
}

bool BorrowedScene::lend(AnyBot& bot, Seat seat, void* input) {
    seat_ = seat;
    avatar_ = avatar_of(seat);
    if (!avatar_) {
        bot.think(*this, input);
        return false;
    }
    const int slot = avatar_.slot;
    const Kind& kind = *map().pool_of_slot(slot).kind;
    std::uint8_t* stored = world_.stored(slot);
    draw_slot(slot);
    const bool is_seen_by_others = world_.is_alive(slot);
    set_aside_.assign(stored, stored + kind.layout().size());

    if (&kind == newcomer_kind_) {
        std::ranges::copy(newcomer_, stored);
    }
    world_.set_presence(slot, received_->sample(slot, own_, stored), false);
    bot.think(*this, input);

    std::ranges::copy(set_aside_, stored);
    world_.set_presence(slot, is_seen_by_others, false);
    return true;
}

void BorrowedScene::draw_pool(const Pool& pool) {
    for (int block = pool.first_block; block < pool.end_block; ++block) {
        const std::uint64_t possible = received_->candidates(block, others_) | world_.alive()[block];
        for (const int index : SetBits{possible & ~drawn_slots_[block]}) {
            draw_slot(block * block_slots + index);
        }
    }
}

void BorrowedScene::draw_slot(int slot) {
    const int block = slot / block_slots;
    const std::uint64_t bit = bit_at(slot % block_slots);
    if (block < map().blocks() && (~drawn_slots_[block] & bit) != 0 &&
        (map().usable_slots(block) & bit) != 0) {
        drawn_slots_[block] |= bit;
        map().pool_of_slot(slot).kind->set_to_defaults(world_.stored(slot));
        world_.set_presence(slot, received_->sample(slot, others_, world_.stored(slot)), false);
    }
}

}  // namespace tactus
