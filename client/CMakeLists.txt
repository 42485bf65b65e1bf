tactus_layer(client PORTABLE
    SOURCES client.cpp clock_sync.cpp frame_stage.cpp handshaker.cpp input_log.cpp
            player_stage.cpp predictor.cpp presentation.cpp smoother.cpp snapshot_stage.cpp
            spectator_stage.cpp stage.cpp timeline.cpp
    USES sim protocol)
if(NOT TACTUS_WASM)
    target_link_libraries(tactus_client PUBLIC tactus_udp)
endif()
