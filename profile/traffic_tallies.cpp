#include <tactus/profile/traffic_tallies.hpp>
#include <tactus/sim/replication/input_batch.hpp>

namespace tactus::detail {
namespace {

using Direction = NetcodeProfile::Direction;
using Category = NetcodeProfile::Category;
using TrafficRows = std::vector<NetcodeProfile::Traffic>;

constexpr std::array<std::string_view, overhead_count> overhead_names{
    "packet headers",  "frame headers", "snapshot headers", "checksums", "feed", "map",
    "unplaced stream", "spare pieces",  "profile"};

void add_row(TrafficRows& rows, Direction direction, Category category, std::string_view name,
             std::string_view field, const BitTally& tally) {
    if (tally.bits > 0) {
        rows.push_back(
            {direction, category, name, field, static_cast<double>(tally.bits) / 8, tally.count});
    }
}

void add_kind_rows(TrafficRows& rows, const Layout& layout, const TrafficTallies::OfKind& kind) {
    add_row(rows, Direction::down, Category::entity, layout.name, "(framing)", kind.framing);
    for (std::size_t field = 0; field < kind.fields.size(); ++field) {
        add_row(rows, Direction::down, Category::entity, layout.name,
                field == 0 ? "(header)" : std::string_view(layout.fields[field]),
                kind.fields[field]);
    }
}

void add_input_rows(TrafficRows& rows, const MessageType& type, std::uint64_t count) {
    const auto add = [&](std::string_view field, std::uint64_t bits) {
        add_row(rows, Direction::up, Category::input, "input", field, {bits * count, count});
    };
    const Layout& layout = type.layout();
    std::vector<std::uint64_t> field_bits(layout.fields.size());
    std::uint64_t padding = 8 * type.max_bytes();
    for (const LeafField& leaf : layout.leaves) {
        const int bits = Column(leaf, 0, Precision::declared).code_bits();
        field_bits[leaf.field] += bits;
        padding -= bits;
    }
    for (std::size_t field = 0; field < field_bits.size(); ++field) {
        add(layout.fields[field], field_bits[field]);
    }
    add("(view)", 8 * encoded_view_bytes);
    add("(padding)", padding);
}

void add_one_way_rows(TrafficRows& rows, Direction direction, std::span<const MessageType> types,
                      const TrafficTallies::OneWay& tallies) {
    const Category category = direction == Direction::down ? Category::event : Category::command;
    for (std::size_t type = 0; type < types.size(); ++type) {
        add_row(rows, direction, category, types[type].layout().name, "", tallies.messages[type]);
    }
    for (std::size_t part = 0; part < overhead_count; ++part) {
        add_row(rows, direction, Category::protocol, overhead_names[part], "",
                tallies.overheads[part]);
    }
}

}  // namespace

TrafficTallies::TrafficTallies(const GameType& game_type)
    : game(&game_type),
      down{std::vector<BitTally>(game_type.events.size())},
      up{std::vector<BitTally>(game_type.commands.size())} {
    for (const Kind& kind : game_type.kinds) {
        kinds.push_back({.fields = std::vector<BitTally>(kind.layout().fields.size())});
    }
}

void TrafficTallies::describe(NetcodeProfile& profile) const {
    constexpr auto headers = static_cast<std::size_t>(Overhead::packet_headers);
    profile.packets_down = down.overheads[headers].count;
    profile.packets_up = up.overheads[headers].count;
    TrafficRows rows;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        add_kind_rows(rows, game->kinds[kind].layout(), kinds[kind]);
    }
    add_input_rows(rows, game->input, inputs);
    add_one_way_rows(rows, Direction::down, game->events, down);
    add_one_way_rows(rows, Direction::up, game->commands, up);
    std::ranges::stable_sort(rows, std::greater{}, &NetcodeProfile::Traffic::bytes);
    profile.traffic = std::move(rows);
}

}  // namespace tactus::detail
