#include <cmath>

#include <tactus/core/limits.hpp>
#include <tactus/profile/misprediction_log.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t report_row_bytes = 27;

/// So that no sum of sizes is infinite. A field that is not a number is wrong by this much.
constexpr float largest_size = 1e12F;

NetcodeProfile::Misprediction name_row(const GameType& game, const SeatMisprediction& given) {
    const Layout& layout = game.kinds[given.row.field.kind].layout();
    const int field = given.row.field.field;
    return {.seat = given.seat,
            .kind = layout.name,
            .entity = given.row.slot,
            .field = field == 0 ? "(exists)" : std::string_view(layout.fields[field]),
            .first_step = given.row.first_step};
}

}  // namespace

void MispredictionRow::write(ByteWriter& out) const {
    out.u16(field.kind);
    out.u16(field.field);
    out.u16(slot);
    out.u8(is_predicted ? 1 : 0);
    out.u64(first_step.number);
    out.u32(count);
    out.u32(std::bit_cast<std::uint32_t>(total_size));
    out.u32(std::bit_cast<std::uint32_t>(max_size));
}

std::optional<MispredictionRow> MispredictionRow::read(ByteReader& in, const Map& map) {
    const MispredictionRow row{.field = {in.u16(), in.u16()},
                               .slot = in.u16(),
                               .is_predicted = in.u8() != 0,
                               .first_step = {static_cast<std::int64_t>(in.u64())},
                               .count = in.u32(),
                               .total_size = std::bit_cast<float>(in.u32()),
                               .max_size = std::bit_cast<float>(in.u32())};
    if (!in.ok() || row.slot >= map.blocks() * block_slots) {
        return {};
    }
    const Kind* kind = map.pool_of_slot(row.slot).kind;
    const bool is_named = kind - map.game().kinds.data() == row.field.kind &&
                          row.field.field < kind->layout().fields.size();
    const bool has_sizes = row.max_size >= 0 && row.max_size <= largest_size &&
                           row.total_size >= 0 && std::isfinite(row.total_size);
    const bool has_step = row.first_step >= Step{} && row.first_step.number <= max_step_number;
    return is_named && has_sizes && has_step && row.count > 0 ? std::optional(row) : std::nullopt;
}

void describe_mispredictions(const GameType& game, std::span<const SeatMisprediction> rows,
                             NetcodeProfile& profile) {
    using Described = NetcodeProfile::Misprediction;
    std::set<FieldOfKind> predicted;
    for (const auto& [seat, row] : rows) {
        if (row.is_predicted) {
            predicted.insert(row.field);
        }
    }
    std::map<std::tuple<Seat, std::uint16_t, FieldOfKind>, Described> merged;
    for (const SeatMisprediction& given : rows) {
        const MispredictionRow& row = given.row;
        Described& sum =
            merged.try_emplace({given.seat, row.slot, row.field}, name_row(game, given))
                .first->second;
        const double total = sum.mean_size * static_cast<double>(sum.count) + row.total_size;
        sum.is_predicted = predicted.contains(row.field);
        sum.count += row.count;
        sum.mean_size = total / static_cast<double>(sum.count);
        sum.max_size = std::max<double>(sum.max_size, row.max_size);
        sum.first_step = std::min(sum.first_step, row.first_step);
    }
    profile.mispredictions.clear();
    for (const auto& [key, described] : merged) {
        profile.mispredictions.push_back(described);
    }
    std::ranges::stable_sort(profile.mispredictions, std::greater{}, [](const Described& one) {
        return std::pair(one.is_predicted, one.count);
    });
}

void MispredictionLog::add(FieldOfKind field, int slot, Step step, double size) {
    const Key key{field, static_cast<std::uint16_t>(slot)};
    const Entry first{{.field = field, .slot = key.second, .first_step = step}};
    MispredictionRow& row = entries_.try_emplace(key, first).first->second.row;
    const float bounded = size < largest_size ? static_cast<float>(size) : largest_size;
    ++row.count;
    row.total_size += bounded;
    row.max_size = std::max(row.max_size, bounded);
}

MispredictionRow MispredictionLog::row_of(const Entry& entry) const {
    MispredictionRow row = entry.row;
    row.is_predicted = predicted_.contains(row.field);
    return row;
}

void MispredictionLog::append_to(std::vector<SeatMisprediction>& rows, Seat seat) const {
    for (const auto& [key, entry] : entries_) {
        rows.push_back({seat, row_of(entry)});
    }
}

void MispredictionLog::write_report(ByteWriter& out) {
    std::vector<Entry*> waiting;
    waiting.reserve(entries_.size());
    for (auto& [key, entry] : entries_) {
        waiting.push_back(&entry);
    }
    const auto is_reported = [](const Entry* entry) {
        return entry->reported_count == entry->row.count;
    };
    std::ranges::stable_sort(waiting, {}, [&](const Entry* entry) {
        return std::pair(is_reported(entry), entry->reported_in);
    });
    waiting.resize(std::min(waiting.size(), max_report_bytes / report_row_bytes));
    ++reports_;
    for (Entry* entry : waiting) {
        const bool is_repeat = is_reported(entry);
        row_of(*entry).write(out);
        entry->reported_count = entry->row.count;
        entry->reported_in = reports_;
        if (is_repeat) {
            return;
        }
    }
}

}  // namespace tactus::detail
