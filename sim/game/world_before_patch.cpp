#include <charconv>

#include <tactus/sim/game/world_before_patch.hpp>
#include <tactus/sim/schema/number.hpp>
#include <tactus/sim/world/world_migration.hpp>

namespace tactus {

using namespace detail;

namespace {

const SavedKind& kind_with_slot(const WorldSchema& schema, int slot) {
    return *std::ranges::find_if(schema.kinds,
                                 [&](const SavedKind& kind) { return slot < kind.end_slot(); });
}

}  // namespace

struct WorldBeforePatch::Entity::Value {
    const FieldType* type;
    const std::uint8_t* at;

    std::optional<Value> find(std::string_view path) const {
        // A member's own name may have a dot in it, so the path is not simply split.
        const auto descend = [&](Value part, std::size_t length) -> std::optional<Value> {
            if (length == path.size()) {
                return part;
            }
            return path[length] == '.' ? part.find(path.substr(length + 1)) : std::nullopt;
        };
        if (type->has_elements()) {
            std::size_t index = 0;
            const auto parsed = std::from_chars(path.data(), path.data() + path.size(), index);
            if (parsed.ec != std::errc{} || index >= element_count(*type, at)) {
                return {};
            }
            return descend({type->parts.data(), at + offset_of_element(*type, index)},
                           parsed.ptr - path.data());
        }
        for (const FieldType& member : type->parts) {
            if (path.starts_with(member.name)) {
                if (const auto found = descend({&member, at + member.offset}, member.name.size())) {
                    return found;
                }
            }
        }
        return {};
    }
};

EntityId WorldBeforePatch::Entity::became() const {
    return migration_->successor_of(slot_);
}

Seat WorldBeforePatch::Entity::owner() const {
    return migration_->old_world().slots[slot_].header.owner;
}

Team WorldBeforePatch::Entity::team() const {
    return migration_->old_world().slots[slot_].header.team;
}

auto WorldBeforePatch::Entity::find(std::string_view path) const -> std::optional<Value> {
    return Value{&kind_with_slot(migration_->old_schema(), slot_).layout.type,
                 migration_->old_world().slots[slot_].fields.data()}
        .find(path);
}

bool WorldBeforePatch::Entity::has(std::string_view path) const {
    return find(path).has_value();
}

void WorldBeforePatch::Entity::refuse(std::string_view path, std::string_view wanted) const {
    migration_->report().refuse(
        kind_with_slot(migration_->old_schema(), slot_).name() + "." + std::string(path),
        has(path)
            ? "migrate() reads it as " + std::string(wanted) + ", which cannot hold it"
            : "migrate() reads it, and the old world lacks it; test version() or has() first");
}

std::size_t WorldBeforePatch::Entity::size(std::string_view path) const {
    if (const std::optional<Value> value = find(path); value && value->type->has_elements()) {
        return element_count(*value->type, value->at);
    }
    refuse(path, "list");
    return 0;
}

std::string_view WorldBeforePatch::Entity::text(std::string_view path) const {
    const std::optional<Value> value = find(path);
    if (value && value->type->sort == FieldType::Sort::text) {
        return text_of({value->at + offset_of_element(*value->type, 0), size(path)});
    }
    refuse(path, "text");
    return {};
}

auto WorldBeforePatch::Entity::follow(std::string_view path) const -> std::optional<Entity> {
    const std::optional<Value> value = find(path);
    if (!value || value->type->sort != FieldType::Sort::entity) {
        refuse(path, "entity");
        return {};
    }
    const auto id = load<EntityId>(value->at);
    return migration_->old_world().contains(id) ? std::optional(Entity(*migration_, id.slot))
                                                : std::nullopt;
}

void WorldBeforePatch::Entity::read(std::string_view path, FieldType::Sort sort,
                                    std::uint8_t* out) const {
    const std::optional<Value> value = find(path);
    if (value && value->type->sort == sort && sort == FieldType::Sort::entity) {
        store(out, migration_->new_id(load<EntityId>(value->at)));
    } else if (value && value->type->sort == sort) {
        std::copy_n(value->at, value->type->bytes, out);
    } else if (value && value->type->is_number() && sort != FieldType::Sort::entity) {
        const Number number = Number::read(value->type->sort, value->at);
        const auto [lowest, highest] = full_range(sort);
        const bool may_round =
            sort >= FieldType::Sort::fixed && number.value >= lowest && number.value <= highest;
        if (!number.write(sort, out) && !may_round) {
            refuse(path, name_of(sort));
        }
    } else {
        refuse(path, name_of(sort));
    }
}

int WorldBeforePatch::version() const {
    return migration_.old_schema().version;
}

bool WorldBeforePatch::has(std::string_view kind) const {
    return std::ranges::count(migration_.old_schema().kinds, kind, &SavedKind::name) > 0;
}

std::vector<WorldBeforePatch::Entity> WorldBeforePatch::all(std::string_view kind) const {
    if (!has(kind)) {
        migration_.report().refuse(kind,
                                   "migrate() reads it, and the old world has no such kind; test "
                                   "version() or has() first");
    }
    std::vector<Entity> entities;
    for (const SavedKind& saved : migration_.old_schema().kinds) {
        for (int slot = saved.first_slot; saved.name() == kind && slot < saved.end_slot(); ++slot) {
            if (migration_.old_world().slots[slot].is_alive) {
                entities.push_back({migration_, slot});
            }
        }
    }
    return entities;
}

}  // namespace tactus
