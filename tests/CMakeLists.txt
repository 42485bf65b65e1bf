find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

tactus_precompile(tactus_test_headers HEADERS <fmt/format.h> <gtest/gtest.h> <nlohmann/json.hpp>
    LIBRARIES fmt::fmt GTest::gtest nlohmann_json::nlohmann_json OPTIONS -O0 -g0)

# The test programs that start threads; ThreadSanitizer builds and runs only these.
add_custom_target(threaded_tests)

# tactus_test(NAME [THREADED] [LONG] [OWN_FLAGS] SOURCES ... LIBRARIES ...)
# LONG tests are left out of the sanitizer runs. One with OWN_FLAGS shares no precompiled header.
function(tactus_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "THREADED;LONG;OWN_FLAGS" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${test_SOURCES})
    target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gtest_main)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(${name} PRIVATE TACTUS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_compile_options(${name} PRIVATE -O0 -g0 -Wno-conversion)
    if(NOT test_OWN_FLAGS)
        tactus_use_precompiled(${name} tactus_test_headers)
    endif()
    if(test_LONG AND TACTUS_SANITIZE)
        set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
        return()
    endif()
    set(label unit)
    if(test_THREADED)
        set(label threaded)
        add_dependencies(threaded_tests ${name})
    elseif(test_LONG)
        set(label long)
    endif()
    gtest_discover_tests(${name} DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${label})
endfunction()

# A PostgreSQL for tests and benchmarks to start. Its programs are not needed to build them.
execute_process(COMMAND pg_config --bindir OUTPUT_VARIABLE postgres_bin
                OUTPUT_STRIP_TRAILING_WHITESPACE)
add_library(tactus_test_postgres STATIC support/postgres.cpp)
target_include_directories(tactus_test_postgres PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tactus_test_postgres PUBLIC tactus_udp PRIVATE PkgConfig::pq)
target_compile_definitions(tactus_test_postgres PRIVATE TACTUS_POSTGRES_BIN="${postgres_bin}"
    TACTUS_POSTGRES_TEMPLATE="${CMAKE_CURRENT_BINARY_DIR}/postgres-data")

foreach(folder core sim net/protocol net/io match replay client shard control games app cli cluster
               bullet compatibility deploy layers sdk skips system fuzz)
    add_subdirectory(${folder})
endforeach()
