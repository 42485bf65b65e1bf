add_library(sampler STATIC sampler.cpp)
target_link_libraries(sampler PUBLIC tactus_sim_replication)
target_include_directories(sampler PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(sampler PRIVATE -O0)

tactus_test(sim_tests
    SOURCES geometry/level_test.cpp geometry/surface_test.cpp replication/absence_test.cpp
            geometry/character_test.cpp replication/mesh_fog_test.cpp replication/snapshot_test.cpp
            schema/schema_test.cpp schema/word_decoder_test.cpp
            world/rewind_buffer_test.cpp world/map_test.cpp world/world_test.cpp
    LIBRARIES sampler rapidcheck)

tactus_test(field_migration_tests SOURCES schema/field_migration_test.cpp LIBRARIES tactus_sim_schema)

tactus_test(hooks_tests SOURCES game/hooks_test.cpp LIBRARIES Tactus::game)
add_test(NAME Hooks.EachMistakeIsRefusedInPlainWords
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/game/refused_hooks ${CMAKE_CXX_COMPILER}
                 ${TACTUS_INCLUDE_DIR} ${PROJECT_SOURCE_DIR}/sdk/include)
