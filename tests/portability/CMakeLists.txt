# Programs that scripts/portability builds with each compiler and for each processor. They compile
# the few sources that they need of the upper layers, so that each build stays short.
if(TACTUS_WASM)
    add_executable(run_steps EXCLUDE_FROM_ALL run_steps.cpp
        ${PROJECT_SOURCE_DIR}/match/recording/sections.cpp)
    target_link_libraries(run_steps PRIVATE tactus_games tactus_sim_replication)
    target_link_options(run_steps PRIVATE LINKER:-z,stack-size=1048576) # As a client library has.
    return()
elseif(WIN32)
    return()
endif()

pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
add_executable(verify_recording verify_recording.cpp
    ${PROJECT_SOURCE_DIR}/match/recording/sections.cpp
    ${PROJECT_SOURCE_DIR}/net/protocol/crypto.cpp ${PROJECT_SOURCE_DIR}/replay/file_format.cpp
    ${PROJECT_SOURCE_DIR}/replay/recording.cpp ${PROJECT_SOURCE_DIR}/replay/replayer.cpp
    ${PROJECT_SOURCE_DIR}/replay/signature.cpp)
target_link_libraries(verify_recording PRIVATE tactus_games tactus_sim_replication PkgConfig::sodium PkgConfig::zstd)

add_library(run_steps OBJECT EXCLUDE_FROM_ALL run_steps.cpp) # For clang-tidy.
target_link_libraries(run_steps PRIVATE tactus_games tactus_sim_replication)
