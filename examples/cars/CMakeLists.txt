cmake_minimum_required(VERSION 3.25)
project(cars LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Tactus 0.2 REQUIRED COMPONENTS server bullet)

add_executable(cars-server server.cpp)
target_link_libraries(cars-server PRIVATE Tactus::bullet Tactus::server)

# libtactus_game.so, which an engine loads. It is built only when named.
tactus_add_client_library(cars-client GAME cars::Game HEADER game.hpp LIBRARIES Tactus::bullet)
set_target_properties(cars-client PROPERTIES EXCLUDE_FROM_ALL ON)

enable_testing()
add_test(NAME bad-network
    COMMAND cars-server simulate configs/scenarios/bad-network.toml --check-determinism
            --maps configs/maps
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

install(TARGETS cars-server)
install(DIRECTORY configs/maps DESTINATION share/cars-server)
