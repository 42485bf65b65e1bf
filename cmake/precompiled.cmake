# Library headers that are parsed once for many units. Parsing them is most of what a test, or a
# layer of the control plane, costs to compile.

set(TACTUS_STANDARD_HEADERS <algorithm> <array> <atomic> <charconv> <chrono> <cmath>
    <condition_variable> <deque> <filesystem> <fstream> <functional> <future> <map> <memory> <mutex>
    <optional> <ranges> <set> <span> <sstream> <string> <thread> <unordered_map> <variant> <vector>)

# tactus_precompile(NAME HEADERS ... [LIBRARIES ...] [OPTIONS ...])
# A target that has the same OPTIONS takes them with tactus_use_precompiled(TARGET NAME).
function(tactus_precompile name)
    cmake_parse_arguments(PARSE_ARGV 1 set "" "" "HEADERS;LIBRARIES;OPTIONS")
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
    set_target_properties(${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
    target_precompile_headers(${name} PRIVATE ${TACTUS_STANDARD_HEADERS} ${set_HEADERS})
    target_link_libraries(${name} PUBLIC ${set_LIBRARIES})
    target_compile_options(${name} PRIVATE ${set_OPTIONS})
    # hiredis brings this to some targets, and all that share a header must agree.
    target_compile_definitions(${name} PRIVATE _FILE_OFFSET_BITS=64)
endfunction()

function(tactus_use_precompiled target name)
    target_precompile_headers(${target} REUSE_FROM ${name})
    target_compile_definitions(${target} PRIVATE _FILE_OFFSET_BITS=64)
    get_target_property(libraries ${name} INTERFACE_LINK_LIBRARIES)
    target_link_libraries(${target} PRIVATE ${libraries})
endfunction()

# Or ccache would take each precompiled header for a new one.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>
                    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
