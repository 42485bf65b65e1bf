tactus_layer(client PORTABLE
    SOURCES client.cpp client_profiler.cpp client_sending.cpp handshaker.cpp
            stages/clock_sync.cpp stages/lockstep_stage.cpp stages/input_log.cpp
            stages/player_stage.cpp stages/pose_easing.cpp stages/predictor.cpp stages/presentation.cpp
            stages/smoother.cpp stages/snapshot_stage.cpp stages/spectator_stage.cpp
            stages/stage.cpp stages/timeline.cpp
    USES profile)
if(NOT TACTUS_WASM)
    target_sources(tactus_client PRIVATE
        client_driver.cpp host_names.cpp path_chooser.cpp socket_client.cpp)
    # Apart, so that a program which opens no client's socket links no WebSocket or resolver.
    set_source_files_properties(socket_client.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    target_link_libraries(tactus_client PUBLIC tactus_udp)
endif()
