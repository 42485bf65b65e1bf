tactus_layer(console SOURCES figures.cpp signals.cpp USES support
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
add_subdirectory(harness)
add_subdirectory(loadgen)
add_subdirectory(simulator)

tactus_layer(app
    SOURCES check.cpp coordinate.cpp demo.cpp serve.cpp shell_help.cpp simulate.cpp
            demo/api.cpp demo/backend.cpp demo/bank.cpp demo/matches.cpp
            studio/bindings.cpp studio/csharp.cpp studio/new_project.cpp studio/pack.cpp
            studio/shape.cpp studio/typescript.cpp
            worlds/change.cpp worlds/inspect.cpp worlds/world_store.cpp
            doctor/doctor.cpp doctor/dpdk_findings.cpp doctor/machine.cpp doctor/system_findings.cpp
            doctor/xdp_findings.cpp
            replay/explain.cpp replay/explanation.cpp replay/inspect.cpp replay/reports.cpp
            replay/shot_picture.cpp replay/verify.cpp
            profile/commands.cpp profile/recorded_match.cpp profile/tables.cpp
    APART run.cpp
    USES client console coordinator loadgen simulator
    LIBRARIES CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(tactus_app PRIVATE TACTUS_VERSION="${PROJECT_VERSION}")

tactus_embed_starter(${CMAKE_CURRENT_BINARY_DIR}/generated/starter_files.inc)
target_include_directories(tactus_app PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_library(tactus_allocator OBJECT allocator.cpp)
target_link_libraries(tactus_allocator PUBLIC mimalloc)
target_include_directories(tactus_allocator PRIVATE ${TACTUS_INCLUDE_DIR})

if(PROJECT_IS_TOP_LEVEL)
    add_executable(tactus main.cpp)
    target_link_libraries(tactus PRIVATE Tactus::server tactus_games)
    set_target_properties(tactus PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
