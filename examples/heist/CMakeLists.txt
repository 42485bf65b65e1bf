# Builds the rules once, for the server, the client library and the tests.
cmake_minimum_required(VERSION 3.25)
project(heist LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Tactus 0.2 REQUIRED)

# A fused multiply-add on one side only would make every prediction slightly wrong.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror -ffp-contract=off)

add_library(heist-rules STATIC bot.cpp game.cpp)
set_target_properties(heist-rules PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(heist-rules PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(heist-rules PUBLIC Tactus::game)

tactus_add_client_library(heist-client GAME heist::Game HEADER game.hpp LIBRARIES heist-rules)

add_executable(heist-server server.cpp)
target_link_libraries(heist-server PRIVATE heist-rules Tactus::server)

add_executable(heist-player tests/player.cpp)
target_link_libraries(heist-player PRIVATE heist-rules Tactus::client)

set(maps ${PROJECT_SOURCE_DIR}/configs/maps)
enable_testing()
add_test(NAME bad-network
    COMMAND heist-server simulate ${PROJECT_SOURCE_DIR}/configs/scenarios/bad-network.toml
            --check-determinism --maps ${maps})
add_test(NAME meshes
    COMMAND ${PROJECT_SOURCE_DIR}/tests/meshes.sh $<TARGET_FILE:heist-server> ${maps})
add_test(NAME live
    COMMAND ${PROJECT_SOURCE_DIR}/tests/live.sh $<TARGET_FILE:heist-server>
            $<TARGET_FILE:heist-player> ${maps})

install(TARGETS heist-server)
install(DIRECTORY configs/maps DESTINATION share/heist-server)
