// `tactus pack`.
#include <tactus/app/commands.hpp>
#include <tactus/app/studio/output.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/match/packed_map.hpp>

namespace tactus::detail {

int PackCommand::run(Games games) const {
    write_output(output, text_of(pack_map(MapCatalog(maps, games).load(map))));
    return 0;
}

}  // namespace tactus::detail
