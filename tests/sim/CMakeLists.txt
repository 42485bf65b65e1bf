add_library(sampler STATIC sampler.cpp)
target_link_libraries(sampler PUBLIC tactus_sim)
target_include_directories(sampler PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(sampler PRIVATE -O0)

tactus_test(sim_tests
    SOURCES history_test.cpp level_test.cpp map_test.cpp schema_test.cpp snapshot_test.cpp
            surface_test.cpp world_test.cpp
    LIBRARIES sampler rapidcheck)
