// `tactus pack`.
#include <iostream>

#include <tactus/app/commands.hpp>
#include <tactus/app/studio/output.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/match/packed_map.hpp>
#include <tactus/net/io/client/map_files.hpp>

namespace tactus::detail {

int PackCommand::run(Games games) const {
    const HostedMap hosted = MapCatalog(maps, games).load(map);
    std::error_code ignored;  // A folder that could not be made shows when its file is written.
    if (output.ends_with('/')) {
        std::filesystem::create_directories(output, ignored);
    } else if (!std::filesystem::is_directory(output, ignored)) {
        write_output(output, text_of(pack_map(hosted)));
        return 0;
    }
    // For a client to ship: just what it would download, under the name that it will look for.
    const auto file = std::filesystem::path(output) / map_file_name(hosted.download_hash());
    write_output(file, text_of(hosted.download()));
    std::cout << file.string() << '\n';
    return 0;
}

}  // namespace tactus::detail
