#include <tactus/core/hash.hpp>
#include <tactus/match/packed_map.hpp>

namespace tactus::detail {
namespace {

constexpr std::string_view packed_map_magic = "TACTUSMP";

bool are_sound(const MatchSettings& settings, const GameType& game) {
    const auto& [model, delay, window] = settings.sync;
    const TickSettings& tick = settings.tick;
    return model <= SyncModel::rollback && delay <= max_sync_steps && window <= max_sync_steps &&
           5ms <= tick.min && tick.min <= tick.interval && tick.interval <= tick.max &&
           tick.max <= 1s && settings.interest.radius >= 0 && settings.interest.hysteresis >= 0 &&
           settings.after_elimination <= AfterElimination::leave &&
           settings.connection.event_buffer_bytes >= longest_of(game.events) + 8;
}

}  // namespace

std::vector<std::uint8_t> pack_map(const HostedMap& hosted) {
    const MatchSettings& settings = hosted.settings;
    std::vector<std::uint8_t> packed(64 + hosted.map->compiled().size());
    ByteWriter out(packed);
    out.bytes(bytes_of(packed_map_magic));
    out.u8(packed_map_version);
    out.u8(static_cast<std::uint8_t>(settings.sync.model));
    out.u8(settings.sync.input_delay_steps);
    out.u8(settings.sync.rollback_steps);
    for (const Duration time : {settings.tick.interval, settings.tick.min, settings.tick.max}) {
        out.u16(time / 1ms);
    }
    out.u32(settings.interest.radius.raw());
    out.u32(settings.interest.hysteresis.raw());
    out.u8(static_cast<std::uint8_t>(settings.after_elimination));
    out.sized_bytes(hosted.map->compiled());
    out.u64(hash_bytes(out.written()));
    packed.resize(out.size());
    return packed;
}

Result<HostedMap> unpack_map(const GameType& game, Bytes packed) {
    ByteReader in(packed);
    if (text_of(in.bytes(packed_map_magic.size())) != packed_map_magic) {
        return Problem{"it is not a packed map; make one with the server's `pack` command"};
    }
    if (const int version = in.u8(); version > packed_map_version) {
        return Problem{"it is a newer packed map, of format " + std::to_string(version)};
    }
    MatchSettings settings;
    settings.sync = {static_cast<SyncModel>(in.u8()), in.u8(), in.u8()};
    for (Duration* time : {&settings.tick.interval, &settings.tick.min, &settings.tick.max}) {
        *time = in.u16() * 1ms;
    }
    settings.interest.radius = Fixed::from_raw(static_cast<std::int32_t>(in.u32()));
    settings.interest.hysteresis = Fixed::from_raw(static_cast<std::int32_t>(in.u32()));
    settings.after_elimination = static_cast<AfterElimination>(in.u8());
    settings.connection.event_buffer_bytes = max_stream_buffer_bytes;
    const Bytes compiled = in.sized_bytes();
    const std::uint64_t hash = hash_bytes(packed.first(packed.size() - in.rest().size()));
    if (in.u64() != hash || !in.finished() || !are_sound(settings, game)) {
        return Problem{"the packed map is damaged or cut short"};
    }
    auto map = Map::load(game, compiled);
    if (!map) {
        return Problem{map.problem() + "; pack it again with this build of the game"};
    }
    return HostedMap{*map, settings};
}

}  // namespace tactus::detail
