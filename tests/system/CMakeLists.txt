add_executable(chatter_program EXCLUDE_FROM_ALL chatter.cpp)
target_link_libraries(chatter_program PRIVATE tactus_app tactus_client nlohmann_json::nlohmann_json)
target_include_directories(chatter_program PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(chatter_program PRIVATE -O0)
