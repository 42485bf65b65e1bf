// What a game's `migrate` hook reads: the saved world, by the names that it was saved under.
#pragma once

#include <optional>
#include <vector>

#include <tactus/sim/schema/entity.hpp>
#include <tactus/sim/schema/fields.hpp>

namespace tactus {

namespace detail {
class WorldMigration;
}

/// Asking for a name that the old world lacks, or for a value as a type that cannot hold it,
/// refuses the migration. So a misspelling loses nothing.
class WorldBeforePatch {
public:
    /// A path names a field or a part of one: "gold", "position.x", "bag.2.count".
    class Entity {
    public:
        /// The id that it has now. None if it was dropped.
        EntityId became() const;

        Seat owner() const;
        Team team() const;

        bool has(std::string_view path) const;

        /// Of a list, array or text.
        std::size_t size(std::string_view path) const;

        /// The old entity that an EntityId field named, if it existed.
        std::optional<Entity> follow(std::string_view path) const;

        /// A number may be read as any type that holds it, and is rounded to a float, Fixed or
        /// Angle. An EntityId comes as it is in the new world, and a Text as a std::string_view.
        template <class T>
        T get(std::string_view path) const {
            if constexpr (std::is_same_v<T, Vec3>) {
                const std::string prefix = std::string(path) + ".";
                return {get<Fixed>(prefix + "x"), get<Fixed>(prefix + "y"),
                        get<Fixed>(prefix + "z")};
            } else if constexpr (std::is_same_v<T, std::string_view>) {
                return text(path);
            } else {
                constexpr detail::FieldType::Sort sort = detail::sort_of_scalar<T>();
                static_assert(sort != detail::FieldType::Sort::record,
                              "get() gives a bool, integer, enum, float, Fixed, Angle, Vec3, Step, "
                              "Seat, EntityId or std::string_view. Read a struct or a list by its "
                              "parts: \"bag.2.count\".");
                std::array<std::uint8_t, sizeof(T)> value{};
                read(path, sort, value.data());
                return std::bit_cast<T>(value);
            }
        }

    private:
        friend WorldBeforePatch;
        struct Value;

        Entity(const detail::WorldMigration& migration, int slot)
            : migration_(&migration), slot_(slot) {}

        std::optional<Value> find(std::string_view path) const;
        void refuse(std::string_view path, std::string_view wanted) const;
        void read(std::string_view path, detail::FieldType::Sort sort, std::uint8_t* out) const;
        std::string_view text(std::string_view path) const;

        const detail::WorldMigration* migration_;
        int slot_;
    };

    explicit WorldBeforePatch(const detail::WorldMigration& migration) : migration_(migration) {}

    /// The game's `version` when the world was saved.
    int version() const;

    bool has(std::string_view kind) const;

    /// Every entity of a kind, also of one that has been removed since.
    std::vector<Entity> all(std::string_view kind) const;

private:
    const detail::WorldMigration& migration_;
};

}  // namespace tactus
