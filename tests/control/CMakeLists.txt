tactus_test(support_tests THREADED
    SOURCES support/config_syntax_test.cpp support/config_table_test.cpp support/text_file_test.cpp
            support/text_test.cpp support/worker_thread_test.cpp
    LIBRARIES tactus_support)

# Certificates and browsers' connections, for tests and benchmarks.
add_library(tactus_test_browsers STATIC certificates.cpp websocket_client.cpp webtransport_client.cpp)
target_include_directories(tactus_test_browsers PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tactus_test_browsers PUBLIC tactus_webtransport PRIVATE PkgConfig::gnutls)

tactus_test(http_tests THREADED
    SOURCES http/http_client_test.cpp http/http_server_test.cpp http/tls_test.cpp
    LIBRARIES tactus_http tactus_test_browsers)

tactus_test(webtransport_tests THREADED
    SOURCES webtransport/generated_certificates_test.cpp webtransport/http3_test.cpp
            webtransport/tunnels_test.cpp
    LIBRARIES tactus_test_browsers)

tactus_test(maps_tests SOURCES maps/mesh_file_test.cpp maps/tiled_test.cpp LIBRARIES tactus_maps)
tactus_test(public_mesh_tests LONG OWN_FLAGS SOURCES maps/public_mesh_test.cpp LIBRARIES tactus_maps)
target_compile_options(public_mesh_tests PRIVATE -O2)

tactus_test(storage_tests THREADED
    SOURCES api/history_routes_test.cpp api/outbox_cursor_test.cpp
            storage/game_json_test.cpp storage/outbox_test.cpp
            storage/object_store_test.cpp storage/recording_uploads_test.cpp
            storage/stored_events_test.cpp
            storage/store_test.cpp storage/webhook_test.cpp storage/world_copies_test.cpp
            storage/writer_test.cpp
    LIBRARIES tactus_api tactus_test_postgres)

tactus_test(checkpoint_json_tests SOURCES storage/checkpoint_json_test.cpp LIBRARIES tactus_storage)

tactus_test(journal_rows_tests
    SOURCES storage/journal_rows_test.cpp
    LIBRARIES tactus_app tactus_games)

tactus_test(host_tests THREADED
    SOURCES host/api_test.cpp host/live_maps_test.cpp host/match_registry_test.cpp
            host/public_address_test.cpp host/recorder_test.cpp host/server_config_test.cpp
            host/websocket_test.cpp
    LIBRARIES tactus_app tactus_games)
