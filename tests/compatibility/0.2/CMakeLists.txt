# A project as it was written for release 0.2.
cmake_minimum_required(VERSION 3.25)
project(ferry LANGUAGES C CXX)

find_package(Tactus 0.2 REQUIRED)

add_executable(ferry-server server.cpp)
target_link_libraries(ferry-server PRIVATE Tactus::server)

add_executable(ferry-tests rules_test.cpp)
target_link_libraries(ferry-tests PRIVATE Tactus::testing)

add_executable(ferry-client client.cpp)
target_link_libraries(ferry-client PRIVATE Tactus::client)

tactus_add_client_library(ferry-library GAME ferry::Ferry HEADER game.hpp)
add_executable(ferry-c client.c)
target_link_libraries(ferry-c PRIVATE ferry-library)
