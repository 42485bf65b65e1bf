# tactus_add_client_library(TARGET GAME TYPE HEADER FILE [NAME FILE_NAME] [LIBRARIES ...])
#
# The C API of <tactus/client.h> for one game: a shared library, or for a browser a WebAssembly
# module. Its file is named tactus_game, which the C# binding looks for, unless NAME says otherwise.
function(tactus_add_client_library target)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "GAME;HEADER;NAME" "LIBRARIES")
    if(NOT given_GAME OR NOT given_HEADER OR given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Write it as: tactus_add_client_library(${target} GAME my::Game "
                            "HEADER game.hpp [NAME FILE_NAME] [LIBRARIES ...])")
    endif()
    if(NOT given_NAME)
        set(given_NAME tactus_game)
    endif()

    set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}-export.cpp)
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <tactus/capi/exported_game.hpp>
#include <tactus/client.h>

#include "@given_HEADER@"

const tactus::detail::GameType& tactus::detail::exported_game() {
    return game_type<::@given_GAME@>();
}

// Draws the whole C API into the library.
extern const auto tactus_anchor = &tactus_api_version;
]])

    if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
        add_executable(${target} ${source})
        set_target_properties(${target} PROPERTIES SUFFIX .wasm)
        target_link_options(${target} PRIVATE -mexec-model=reactor
            LINKER:--export-dynamic,--export=malloc,--export=free,--strip-all,-z,stack-size=1048576)
    else()
        add_library(${target} SHARED ${source})
    endif()
    if(CMAKE_SYSTEM_NAME STREQUAL Linux)
        set(exports ${CMAKE_CURRENT_BINARY_DIR}/${target}-exports.map)
        file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: tactus_*; local: *; };\n")
        target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    endif()

    if(WIN32)
        # MinGW would put "lib" in front, which .NET and Unity do not try on Windows.
        set_target_properties(${target} PROPERTIES PREFIX "")
    endif()
    if(MINGW)
        target_link_options(${target} PRIVATE $<$<CONFIG:Release>:-s>)
    endif()
    if(NOT TARGET tactus_client_libraries)
        add_custom_target(tactus_client_libraries)
    endif()
    add_dependencies(tactus_client_libraries ${target})

    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${given_NAME} CXX_VISIBILITY_PRESET hidden)
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${target} PRIVATE ${given_LIBRARIES} Tactus::private_capi
                                    INTERFACE Tactus::c_header)
endfunction()
