# A project as it was written for release 0.1.
cmake_minimum_required(VERSION 3.25)
project(relic LANGUAGES C CXX)

find_package(Tactus 0.1 REQUIRED)

add_executable(relic-server server.cpp)
target_link_libraries(relic-server PRIVATE Tactus::server)

add_executable(relic-client client.cpp)
target_link_libraries(relic-client PRIVATE Tactus::client)

tactus_add_client_library(relic-library GAME relic::Relic HEADER game.hpp)
add_executable(relic-c client.c)
target_link_libraries(relic-c PRIVATE relic-library)
