cmake_minimum_required(VERSION 3.25)
project(Tactus VERSION 0.1.0 LANGUAGES CXX)

option(TACTUS_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TACTUS_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(TACTUS_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(TACTUS_SANITIZE "" CACHE STRING "Sanitizers to build with, as given to -fsanitize")

include(cmake/layer.cmake)
include(cmake/dependencies.cmake)

foreach(folder core sim net/protocol net/io match client shard control games app)
    add_subdirectory(${folder})
endforeach()

if(TACTUS_TESTS)
    enable_testing()
    add_subdirectory(tests)
    # The sanitizers run no benchmark, so there they are only listed, for clang-tidy.
    if(TACTUS_SANITIZE)
        add_subdirectory(bench EXCLUDE_FROM_ALL)
    else()
        add_subdirectory(bench)
    endif()
endif()
