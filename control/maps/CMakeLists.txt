tactus_layer(maps
    SOURCES level_config.cpp map_catalog.cpp map_config.cpp meshes/mesh_config.cpp meshes/model.cpp
            navmesh/navmesh_config.cpp rules_config.cpp tiled/element.cpp tiled/files.cpp
            tiled/importer.cpp tiled/shape.cpp tiled/terrain.cpp tiled/tile_data.cpp
            tiled/tiled_config.cpp tiled/tileset.cpp tiled/xml.cpp
            meshes/gltf.cpp meshes/gltf_accessors.cpp meshes/obj.cpp navmesh/baking.cpp
    APART tiled/json.cpp
    USES match support
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::sodium PkgConfig::zstd
              pugixml::pugixml ZLIB::ZLIB PkgConfig::tinygltf PkgConfig::tinyobj
              Tactus::private_recast)
