// Chooses which entities each client is sent. It always gets its own, and those of kinds that are
// relevant everywhere. The rest must be near, or on its team, and not hidden by fog or by the
// game's own filter. What an entity is attached to comes with it.
#pragma once

#include <tactus/sim/replication/fog.hpp>
#include <tactus/sim/replication/snapshot/replica.hpp>

namespace tactus::detail {

struct InterestSettings {
    Fixed radius = 0;       ///< Zero: any distance.
    Fixed hysteresis = 4;   ///< How much farther an entity must go before it leaves again.
    bool teammates = true;  ///< What belongs to the client's team is sent wherever it is.

    friend bool operator==(const InterestSettings&, const InterestSettings&) = default;
};

class Interest {
public:
    /// The map and the fog, if there is one, must outlive it.
    Interest(const Map& map, const InterestSettings& settings, const Fog* fog);

    /// Changes the settings. The grid keeps the cell size that it began with.
    void retune(const InterestSettings& settings) { settings_ = settings; }

    /// Sorts the entities into the grid. Call it once a tick, before `choose`.
    void index(const World& world);

    /// The entities for one client, by rising block; valid until the next call. `last_sent` is what
    /// the client was sent last time.
    std::span<const SlotSet> choose(const World& world, const SnapshotRing& ring, Seat seat,
                                    std::span<const ReplicaBlock> last_sent);

    /// How much an entity matters to the client of the last `choose`: its kind's priority,
    /// multiplied by up to eight when it is near.
    int weight(int slot) const;

    /// Whether a player would be sent this entity if it appeared now. It needs no index.
    bool witnesses(const World& world, Seat seat, int slot) const;

    /// Whether a place is within the player's radius and clear of fog.
    bool overlooks(const World& world, Seat seat, Vec3 place) const;

private:
    struct Placed {
        Vec3 position;
        std::uint16_t slot = 0;
        int fog_cell = 0;  ///< Below zero if fog does not hide it.
    };

    bool is_open() const { return settings_.radius == 0 && fog_ == nullptr; }
    bool is_placed(const Kind& kind) const;
    bool is_in_range(Vec3 centre, Vec3 place) const;
    bool passes_filter(const World& world, Seat seat, int slot) const;
    int fog_cell_of(const Kind& kind, Vec3 position) const;
    void sort_into_cells();
    void add(int block, std::uint64_t slots);
    void add_nearby(Vec3 centre);
    void add_parents(const World& world);

    const Map* map_;
    InterestSettings settings_;
    const Fog* fog_;
    bool has_filter_;
    Grid grid_;

    // This tick's index. The entities of cell i are placed_[cell_starts_[i] .. cell_starts_[i+1]).
    std::vector<SlotSet> everywhere_;
    std::vector<Placed> unsorted_;
    std::vector<std::uint32_t> cells_;
    std::vector<Placed> placed_;
    std::vector<std::uint32_t> cell_starts_;
    std::array<std::uint16_t, max_teams> first_on_team_{};
    std::vector<std::uint16_t> next_on_team_;

    // State of `choose` for the current client. The two masks by block are all zero between calls.
    const World* world_ = nullptr;
    Seat seat_;
    std::vector<std::uint64_t> was_relevant_;
    std::vector<std::uint64_t> relevant_;
    std::vector<SlotSet> chosen_;
};

}  // namespace tactus::detail
