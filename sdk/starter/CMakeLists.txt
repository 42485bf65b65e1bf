cmake_minimum_required(VERSION 3.25)
project(starter LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

option(TACTUS_SERVER "Build the server too, and not only the client library" ON)
set(TACTUS_GIT_URL "" CACHE STRING "Where to fetch Tactus from. Empty: use the installed SDK")
set(TACTUS_GIT_TAG "HEAD" CACHE STRING "The tag or commit to fetch")

if(TACTUS_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(Tactus GIT_REPOSITORY ${TACTUS_GIT_URL} GIT_TAG ${TACTUS_GIT_TAG})
    FetchContent_MakeAvailable(Tactus)
elseif(TACTUS_SERVER)
    find_package(Tactus 0.2 REQUIRED)
else()
    find_package(Tactus 0.2 REQUIRED COMPONENTS client)
endif()

# libtactus_game.so: the C API for this game, which an engine loads.
tactus_add_client_library(starter-client GAME game::Game HEADER game.hpp)

if(TACTUS_SERVER)
    add_executable(starter-server server.cpp)
    target_link_libraries(starter-server PRIVATE Tactus::server)

    add_executable(starter-tests rules_test.cpp)
    target_link_libraries(starter-tests PRIVATE Tactus::testing)

    enable_testing()
    add_test(NAME rules COMMAND starter-tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    add_test(NAME bad-network
        COMMAND starter-server simulate configs/scenarios/bad-network.toml --check-determinism
                --maps configs/maps
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

    install(TARGETS starter-server)
    install(DIRECTORY configs/maps DESTINATION share/starter-server)
endif()
