// How often, and by how much, one client was wrong about each field of each entity.
#pragma once

#include <map>
#include <set>

#include <tactus/profile/netcode_profile.hpp>
#include <tactus/sim/world/map.hpp>

namespace tactus::detail {

/// A field of a kind, by their indices. An entity's first field, its generation, stands for whether
/// it exists.
struct FieldOfKind {
    std::uint16_t kind = 0;
    std::uint16_t field = 0;

    friend auto operator<=>(const FieldOfKind&, const FieldOfKind&) = default;
};

/// One field's totals since the log began.
struct MispredictionRow {
    FieldOfKind field;
    std::uint16_t slot = 0;
    bool is_predicted = false;
    Step first_step;
    std::uint32_t count = 0;
    float total_size = 0;
    float max_size = 0;

    void write(ByteWriter& out) const;

    /// None if it is nothing that an honest client of the map could say.
    static std::optional<MispredictionRow> read(ByteReader& in, const Map& map);
};

struct SeatMisprediction {
    Seat seat;
    MispredictionRow row;
};

/// Sets the profile's mispredictions. Rows of the same seat, entity and field are added up.
void describe_mispredictions(const GameType& game, std::span<const SeatMisprediction> rows,
                             NetcodeProfile& profile);

class MispredictionLog {
public:
    /// The most that `write_report` writes.
    static constexpr std::size_t max_report_bytes = 512;

    void add(FieldOfKind field, int slot, Step step, double size);

    /// The client's own rules have changed this field, in some entity.
    void note_predicted(FieldOfKind field) { predicted_.insert(field); }

    void append_to(std::vector<SeatMisprediction>& rows, Seat seat) const;

    /// Writes rows that have changed since they were last written, and then one that has not, in
    /// turn. Each has its totals, so a lost report costs nothing in the end.
    void write_report(ByteWriter& out);

private:
    using Key = std::pair<FieldOfKind, std::uint16_t>;

    struct Entry {
        MispredictionRow row;
        std::uint32_t reported_count = 0;
        std::uint64_t reported_in = 0;  ///< The number of the last report that had it.
    };

    MispredictionRow row_of(const Entry& entry) const;

    std::map<Key, Entry> entries_;
    std::set<FieldOfKind> predicted_;
    std::uint64_t reports_ = 0;
};

}  // namespace tactus::detail
