// The world at each of the last ticks, as rows of codes: the baselines that every client of a
// match shares.
#pragma once

#include <tactus/core/spare_memory.hpp>
#include <tactus/sim/replication/snapshot/format.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

class SnapshotRing {
public:
    /// The rows of one block at one tick. Only those of living entities mean anything.
    struct Rows {
        const Code* first;
        std::size_t width;

        const Code* operator[](int index) const { return first + index * width; }
    };

    static constexpr std::uint16_t no_slot = 0xffff;

    /// It keeps rows for `depth` ticks: a power of two, up to `baseline_ticks`.
    SnapshotRing(const Map& map, std::uint64_t first_tick, int depth = baseline_ticks);

    /// Starts a new tick with the world as it is.
    void capture(const World& world);

    /// For a client whose acknowledgements take nearly as long as the depth: for a while, every
    /// fourth tick is kept up to `baseline_ticks`.
    void keep_older_ticks() { keeps_older_until_ = tick_ + 2 * baseline_ticks; }

    /// Whether the newest tick is such a fourth.
    bool may_keep_newest_longer() const { return tick_ % older_stride == 0; }

    /// Bit `age` is set if that tick's rows are kept.
    std::uint32_t kept_ages() const { return kept_ages_; }

    /// Call it before a tick's steps. It does nothing in a world too large to stay in the cache.
    void prefetch_for_capture() const;

    /// Before the first capture.
    void each_spare(SpareMemory::Visitor visit) const;

    const Map& map() const { return *map_; }
    std::uint64_t tick() const { return tick_; }
    int depth() const { return depth_; }

    // An age counts ticks back from the newest, and must be one that is kept.
    Step step(int age = 0) const { return steps_[entry(age)]; }
    std::uint64_t alive(int block, int age = 0) const { return blocks_[block].alive[entry(age)]; }
    Rows rows(int block, Detail detail, int age = 0) const {
        const int exact = is_exact(detail) ? 1 : 0;
        const Store& store = blocks_[block].stores[exact];
        return {store.codes.data() + place(age) * store.per_tick, store.width};
    }

    /// The same as Kind::detail_for, from memory that is already in the cache.
    Detail detail_for(int block, Audience relation) const {
        return blocks_[block].details[static_cast<int>(relation)];
    }

    /// The entities whose fields at this detail have changed at any tick since that age.
    std::uint64_t changed_since(int block, Detail detail, int age) const {
        return changes_[blocks_[block].changes[static_cast<int>(detail)]][age];
    }

    /// As `changed_since`, for changes in a steady column only.
    std::uint64_t unsteady_since(int block, Detail detail, int age) const {
        return changes_[blocks_[block].steady_changes[static_cast<int>(detail)]][age];
    }

    /// The entities that have not been alive all the time since that age.
    std::uint64_t born_since(int block, int age) const { return blocks_[block].born[age]; }

    /// Whether, since the last tick, an entity has come or gone, or changed its owner or team.
    bool has_new_relations() const { return has_new_relations_; }

    /// The slots of the entities that a seat owns, in rising order, up to `no_slot`.
    int first_owned(Seat seat) const { return first_owned_[seat.index]; }
    int next_owned(int slot) const { return next_owned_[slot]; }

    /// The entities of a block that are on a team. Empty for a kind that sends teammates nothing
    /// extra.
    std::uint64_t on_team(int block, Team team) const {
        const std::vector<std::uint64_t>& teams = blocks_[block].teams;
        return teams.empty() || team == 0 ? 0 : teams[team % max_teams];
    }

private:
    using ByAge = std::array<std::uint64_t, baseline_ticks>;

    /// Rows of one precision, tick after tick.
    struct Store {
        std::uint32_t width = 0;
        std::uint32_t per_tick = 0;
        std::vector<Code> codes;
    };

    struct Block {
        std::array<Store, 2> stores;  ///< Coarse and exact.
        std::array<Detail, 3> details{};
        // Indices in `changes_`. The two are the same for a detail with no moving columns.
        std::array<std::uint16_t, detail_count> changes{};
        std::array<std::uint16_t, detail_count> steady_changes{};
        std::vector<std::uint64_t> teams;
        ByAge born{};
        ByAge alive{};  ///< By ring entry.
    };

    static constexpr int older_stride = 4;

    int older_places() const { return (baseline_ticks - depth_) / older_stride; }
    std::size_t place(int age) const {
        return age < depth_ ? (tick_ - age) & (depth_ - 1)
                            : depth_ + (tick_ - age) / older_stride % older_places();
    }
    void set_oldest_aside();
    std::size_t entry(int age) const { return (tick_ - age) % baseline_ticks; }
    /// The living entities whose bytes differ from the last tick's. Most of a world is at rest.
    std::uint64_t take_dirty(const World& world, int block);
    void capture_block(const World& world, int block, std::uint64_t dirty);
    void note_changes(int block, std::uint64_t dirty);
    void index_relations(const World& world, int block);

    const Map* map_;
    std::uint64_t tick_;
    int depth_;
    std::uint32_t kept_ages_;
    std::uint64_t keeps_older_until_ = 0;
    bool has_new_relations_ = true;
    std::array<Step, baseline_ticks> steps_{};
    std::vector<Block> blocks_;
    std::vector<ByAge> changes_;

    std::vector<std::uint8_t> last_entities_;
    std::vector<std::uint16_t> first_owned_;
    std::vector<std::uint16_t> next_owned_;
};

}  // namespace tactus::detail
