#include <cstdio>

#include <tactus/sim/world/difference.hpp>

namespace tactus::detail {
namespace {

std::string text_of_id(EntityId id) {
    return id ? "entity " + std::to_string(id.slot) + "." + std::to_string(id.generation) : "none";
}

std::optional<Difference> entity_difference(const World& first, const World& second, int slot) {
    const Layout& layout = first.map().pool_of_slot(slot).kind->layout();
    const Seat owner = (first.is_alive(slot) ? first : second).header_of(slot).owner;
    const auto flag = [&](const char* field, bool in_first) {
        return Difference{
            layout.name, slot, owner, field, in_first ? "yes" : "no", in_first ? "no" : "yes"};
    };
    if (first.is_alive(slot) != second.is_alive(slot)) {
        return flag("(exists)", first.is_alive(slot));
    }
    for (const LeafField& leaf : layout.leaves) {
        if (load_scalar(leaf.scalar, first.stored(slot) + leaf.offset) !=
            load_scalar(leaf.scalar, second.stored(slot) + leaf.offset)) {
            return Difference{layout.name,
                              slot,
                              owner,
                              leaf.path,
                              text_of_leaf(leaf, first.stored(slot)),
                              text_of_leaf(leaf, second.stored(slot))};
        }
    }
    if (first.is_dozing(slot) != second.is_dozing(slot)) {
        return flag("(dozing)", first.is_dozing(slot));
    }
    return {};
}

std::optional<Difference> engine_difference(const World& first, const World& second) {
    std::optional<Difference> found;
    Difference place{.kind = "(seat)"};
    const auto compare = [&]<class Value>(const char* field, Value one, Value other) {
        if (found || one == other) {
            return;
        }
        found = place;
        found->field = field;
        if constexpr (std::is_same_v<Value, EntityId>) {
            found->first = text_of_id(one);
            found->second = text_of_id(other);
        } else {
            found->first = std::to_string(one);
            found->second = std::to_string(other);
        }
    };
    for (; place.index < first.map().seats(); ++place.index) {
        const SeatState& one = first.seat(seat_at(place.index));
        const SeatState& other = second.seat(seat_at(place.index));
        compare("occupied", one.occupied, other.occupied);
        compare("connected", one.connected, other.connected);
        compare("eliminated", one.eliminated, other.eliminated);
        compare("team", one.team, other.team);
        compare("avatar", one.avatar, other.avatar);
        compare("watching", one.watching, other.watching);
    }
    place = {.kind = "(match)"};
    compare("step", first.step().number, second.step().number);
    compare("finished", first.header().finished, second.header().finished);
    compare("random", first.header().random.state, second.header().random.state);
    return found;
}

}  // namespace

std::string text_of_leaf(const LeafField& leaf, const void* object) {
    if (leaf.value_type == ValueType::entity) {
        return text_of_id(load<EntityId>(static_cast<const std::uint8_t*>(object) + leaf.offset));
    }
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.10g", leaf.get(object));
    return text.data();
}

std::string Difference::text() const {
    std::string place = kind == "(match)"
                            ? "the match"
                            : (kind == "(seat)" ? "seat" : kind) + " " + std::to_string(index);
    if (owner) {
        place += " (of seat " + std::to_string(owner.index) + ")";
    }
    return place + ", " + field + ": " + first + " against " + second;
}

std::optional<Difference> first_difference(const World& first, const World& second) {
    for (int block = 0; block < first.map().blocks(); ++block) {
        for (const int index : SetBits{first.alive()[block] | second.alive()[block]}) {
            if (auto found = entity_difference(first, second, block * block_slots + index)) {
                return found;
            }
        }
    }
    return engine_difference(first, second);
}

}  // namespace tactus::detail
