#include <cmath>

#include <tactus/app/simulator/server_states.hpp>

namespace tactus::detail {
namespace {

bool has_changed(const World& before, const World& now, int slot) {
    const std::uint8_t* old = before.stored(slot);
    const std::uint8_t* current = now.stored(slot);
    const Layout& layout = now.map().pool_of_slot(slot).kind->layout();
    if (!before.is_alive(slot)) {
        return true;
    }
    return std::memcmp(old, current, layout.size()) != 0 &&
           std::ranges::any_of(layout.leaves, [&](const LeafField& leaf) {
               return leaf.audience != Audience::server && leaf.get(old) != leaf.get(current);
           });
}

/// Whether the client has each field that it should to the declared precision, and no other.
bool agrees(const World& server, const World& client, int slot, Seat seat) {
    const Kind& kind = *server.map().pool_of_slot(slot).kind;
    const EntityHeader& header = server.header_of(slot);
    const bool teamed = header.team != 0 && header.team == server.seat(seat).team;
    const Audience relation = header.owner == seat ? Audience::owner
                              : teamed             ? Audience::team
                                                   : Audience::everyone;
    const Predicted predicted = kind.declaration().predicted;
    const bool exact = predicted == Predicted::by_everyone ||
                       (predicted == Predicted::by_owner && relation == Audience::owner);

    const std::uint8_t* on_server = server.stored(slot);
    const std::uint8_t* on_client = client.stored(slot);
    return std::ranges::all_of(kind.layout().leaves, [&](const LeafField& leaf) {
        const std::uint8_t* source =
            leaf.audience <= relation ? on_server : kind.layout().defaults.data();
        if (load_scalar(leaf.scalar, source + leaf.offset) ==
            load_scalar(leaf.scalar, on_client + leaf.offset)) {
            return true;
        }
        // An angle just short of half a turn rounds down, so it may be a whole step off.
        const double steps = leaf.value_type == ValueType::angle ? 1 : 0.501;
        const double rounding = leaf.scalar == Scalar::f32 ? 0 : 0.5 / leaf.scale();
        const double tolerance = (exact ? 0 : leaf.precision * steps) + rounding;
        const double error = std::clamp(leaf.get(source), leaf.min, leaf.max) - leaf.get(on_client);
        return leaf.audience <= relation && std::abs(error) <= tolerance;
    });
}

}  // namespace

void ServerStates::record(const World& world) {
    Moment moment{world, moments_.empty() ? std::vector<Step>(world.map().blocks() * block_slots)
                                          : moments_.back().changed_at};
    world.each_slot(world.alive(), [&](int slot) {
        if (moments_.empty() || has_changed(moments_.back().world, world, slot)) {
            moment.changed_at[slot] = world.step();
        }
    });
    moments_.push_back(std::move(moment));
    while (world.map().rate().length(world.step() - moments_.front().world.step()) > kept) {
        moments_.pop_front();
    }
}

const ServerStates::Moment* ServerStates::moment_at(Step step) const {
    const auto step_of = [](const Moment& moment) { return moment.world.step(); };
    const auto found = std::ranges::lower_bound(moments_, step, {}, step_of);
    return found != moments_.end() && found->world.step() == step ? &*found : nullptr;
}

const World* ServerStates::at(Step step) const {
    const Moment* moment = moment_at(step);
    return moment != nullptr ? &moment->world : nullptr;
}

std::optional<ServerStates::Comparison> ServerStates::compare(const ReceivedWorld& received,
                                                              Seat seat) const {
    const World& client = received.latest();
    const Moment* moment = moment_at(client.step());
    if (moment == nullptr || !moment->relevant.contains(seat)) {
        return {};
    }
    const World& server = moment->world;
    Comparison result;
    for (const SlotSet& set : moment->relevant.at(seat)) {
        result.withheld += std::popcount(set.slots & ~client.alive()[set.block]);
    }
    client.each_slot(client.alive(), [&](int slot) {
        const Step sent_at = received.state_at(slot, client.step()).sent_at;
        const bool is_fresh = sent_at == client.step();
        result.updated += is_fresh ? 1 : 0;
        if (!server.is_alive(slot) || !agrees(server, client, slot, seat)) {
            const bool has_moved_on = !server.is_alive(slot) || moment->changed_at[slot] > sent_at;
            ++(has_moved_on && !is_fresh ? result.withheld : result.wrong);
        }
    });
    return result;
}

}  // namespace tactus::detail
