# tests/sdk/check builds these against the installed SDK. They are listed here for clang-tidy.
file(GLOB_RECURSE studio_sources ${PROJECT_SOURCE_DIR}/examples/*.cpp
     ${PROJECT_SOURCE_DIR}/sdk/starter/*.cpp ${PROJECT_SOURCE_DIR}/tests/compatibility/0.*/*.cpp
     ${PROJECT_SOURCE_DIR}/tests/sdk/depot/*.cpp)
add_library(studio_sources OBJECT EXCLUDE_FROM_ALL ${studio_sources}
            ${PROJECT_SOURCE_DIR}/net/protocol/crypto_wasm.cpp)
set_target_properties(studio_sources PROPERTIES UNITY_BUILD OFF)
target_link_libraries(studio_sources PRIVATE Tactus::client)
target_include_directories(studio_sources SYSTEM PRIVATE /usr/include/bullet)
target_include_directories(studio_sources PRIVATE ${PROJECT_SOURCE_DIR}/examples/heist)
