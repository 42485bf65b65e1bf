# A studio's project, which the system tests build for C# and for Windows.
cmake_minimum_required(VERSION 3.25)
project(depot LANGUAGES CXX)

find_package(Tactus 0.2 REQUIRED)

add_executable(depot-server server.cpp)
target_link_libraries(depot-server PRIVATE Tactus::server)

tactus_add_client_library(depot-client GAME depot::Depot HEADER game.hpp)
