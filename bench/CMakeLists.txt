add_library(bench_support STATIC measurement.cpp served_load.cpp)
target_link_libraries(bench_support PUBLIC tactus_app tactus_games fmt::fmt)
target_compile_definitions(bench_support PRIVATE TACTUS_PROGRAM="$<TARGET_FILE:tactus>")

function(tactus_benchmark name)
    add_executable(bench_${name} ${ARGN})
    target_link_libraries(bench_${name} PRIVATE bench_support)
    add_dependencies(bench_${name} tactus)
endfunction()

tactus_benchmark(flood flood.cpp)
tactus_benchmark(kernel kernel.cpp kernel_floor.cpp)
