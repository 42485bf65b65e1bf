tactus_layer(api
    SOURCES answers.cpp body.cpp history_routes.cpp recording_finder.cpp requests.cpp router.cpp
            profile_json.cpp server_status.cpp
    USES cluster
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
