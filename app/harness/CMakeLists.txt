tactus_layer(harness
    SOURCES offline_match.cpp player_scripts.cpp saved_world.cpp scripted_match.cpp test_map.cpp
            transcriber.cpp
    USES maps storage
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
