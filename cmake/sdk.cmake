# The targets that a studio links, whether Tactus is installed or part of its own build.
#
#   Tactus::game     for a game's rules: <tactus/game.hpp>
#   Tactus::client   for a client in C++: <tactus/client.hpp>
#   Tactus::server   for a server's main: <tactus/server.hpp>
#   Tactus::testing  for unit tests of a game's rules: <tactus/testing.hpp>
#   Tactus::bullet   for rules with rigid bodies, if Bullet is found: <tactus/bullet.hpp>
#
# Those named Tactus::private_* are what these are made of, and may change in any release.

function(tactus_public_target name side)
    add_library(tactus_public_${name} INTERFACE)
    add_library(Tactus::${name} ALIAS tactus_public_${name})
    set_target_properties(tactus_public_${name} PROPERTIES EXPORT_NAME ${name})
    target_link_libraries(tactus_public_${name} INTERFACE ${ARGN})
    set_property(GLOBAL APPEND PROPERTY TACTUS_${side}_TARGETS tactus_public_${name})
endfunction()

tactus_public_target(c_header client)
target_include_directories(tactus_public_c_header INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sdk/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(tactus_core PUBLIC tactus_public_c_header)

tactus_public_target(game client tactus_sim_game)
tactus_public_target(client client tactus_client)
add_library(Tactus::private_capi ALIAS tactus_capi)

include(${CMAKE_CURRENT_LIST_DIR}/bullet.cmake)
if(TARGET Tactus::bullet)
    set_target_properties(Tactus::bullet PROPERTIES IMPORTED_GLOBAL ON)
endif()

if(TACTUS_SERVER)
    tactus_public_target(server server tactus_app)
    tactus_public_target(testing server tactus_harness)
    if(TACTUS_ALLOCATOR)
        target_link_libraries(tactus_public_server INTERFACE tactus_allocator
            $<TARGET_OBJECTS:$<TARGET_NAME:tactus_allocator>>)
        set_target_properties(tactus_allocator PROPERTIES EXPORT_NAME private_allocator)
        set_property(GLOBAL APPEND PROPERTY TACTUS_server_TARGETS tactus_allocator)
    endif()
endif()
