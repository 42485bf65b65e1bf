add_executable(bench_kernel kernel.cpp kernel_floor.cpp served_run.cpp)
target_link_libraries(bench_kernel PRIVATE tactus_app fmt::fmt)
target_compile_definitions(bench_kernel PRIVATE TACTUS_PROGRAM="$<TARGET_FILE:tactus>")
add_dependencies(bench_kernel tactus)
