add_library(bench_measurement STATIC measurement.cpp)
target_link_libraries(bench_measurement PUBLIC tactus_console tactus_shard fmt::fmt)

add_library(bench_support STATIC baseline.cpp kernel_floor.cpp served_load.cpp)
target_link_libraries(bench_support PUBLIC bench_measurement tactus_app tactus_games)
target_compile_definitions(bench_support PRIVATE TACTUS_PROGRAM="$<TARGET_FILE:tactus>")
if(TARGET tactus_dpdk)
    target_compile_definitions(bench_support
        PRIVATE TACTUS_DPDK_MODULE_FILE="$<TARGET_FILE:tactus_dpdk>")
endif()

# Only the baselines' own loops are timed in these programs. The rest need not be optimised.
function(tactus_benchmark name)
    add_executable(bench_${name} ${ARGN})
    if(NOT name MATCHES "^(kernel|browsers)$")
        target_compile_options(bench_${name} PRIVATE -O0)
    endif()
    target_link_libraries(bench_${name} PRIVATE bench_support)
    add_dependencies(bench_${name} tactus)
endfunction()

find_package(benchmark REQUIRED)
add_library(bench_fed STATIC fed_shard.cpp tape.cpp)
target_link_libraries(bench_fed PUBLIC bench_measurement tactus_simulator tactus_games)
target_compile_definitions(bench_fed PRIVATE TACTUS_MAPS_DIR="${PROJECT_SOURCE_DIR}/configs/maps")
foreach(name instructions micro outpost scaling)
    add_executable(bench_${name} ${name}.cpp)
    target_link_libraries(bench_${name} PRIVATE bench_fed ${TACTUS_ALLOCATOR})
endforeach()
target_link_libraries(bench_micro PRIVATE benchmark::benchmark)
find_package(Bullet REQUIRED)
target_include_directories(bench_outpost SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
target_link_libraries(bench_outpost PRIVATE ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY})
target_compile_definitions(bench_outpost PRIVATE TACTUS_MAPS_DIR="${PROJECT_SOURCE_DIR}/configs/maps"
    TACTUS_PUBLIC_MESHES="${PROJECT_SOURCE_DIR}/../shared/data/meshes")

pkg_check_modules(enet REQUIRED IMPORTED_TARGET libenet)
tactus_benchmark(kernel kernel.cpp enet.cpp)
target_link_libraries(bench_kernel PRIVATE PkgConfig::enet ${TACTUS_ALLOCATOR})
tactus_benchmark(dpdk dpdk.cpp)
target_link_libraries(bench_dpdk PRIVATE ${TACTUS_ALLOCATOR})
tactus_benchmark(xdp xdp.cpp)
target_include_directories(bench_xdp PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_xdp PRIVATE ${TACTUS_ALLOCATOR})
tactus_benchmark(flood flood.cpp)
target_link_libraries(bench_flood PRIVATE ${TACTUS_ALLOCATOR})

tactus_benchmark(browsers browsers.cpp)
target_compile_definitions(bench_browsers PRIVATE TACTUS_PROGRAM="$<TARGET_FILE:tactus>"
    TACTUS_MAPS_DIR="${PROJECT_SOURCE_DIR}/configs/maps")
target_link_libraries(bench_browsers PRIVATE tactus_test_browsers ${TACTUS_ALLOCATOR})

tactus_benchmark(maps maps.cpp)
target_compile_definitions(bench_maps PRIVATE TACTUS_MAPS_DIR="${PROJECT_SOURCE_DIR}/configs/maps")
target_link_libraries(bench_maps PRIVATE ${TACTUS_ALLOCATOR})

tactus_benchmark(recording recording.cpp)
target_compile_definitions(bench_recording PRIVATE
    TACTUS_MAPS_DIR="${PROJECT_SOURCE_DIR}/configs/maps")
target_link_libraries(bench_recording PRIVATE ${TACTUS_ALLOCATOR})

tactus_benchmark(history history.cpp)
target_compile_definitions(bench_history
    PRIVATE TACTUS_MAPS_DIR="${PROJECT_SOURCE_DIR}/configs/maps")
target_link_libraries(bench_history PRIVATE tactus_test_postgres ${TACTUS_ALLOCATOR})

foreach(name cluster host outage placement)
    tactus_benchmark(${name} ${name}.cpp)
    target_link_libraries(bench_${name} PRIVATE tactus_test_cluster)
    target_compile_definitions(bench_${name}
        PRIVATE TACTUS_MAPS_DIR="${PROJECT_SOURCE_DIR}/configs/maps")
endforeach()
target_sources(bench_host PRIVATE ticket_rate.cpp)
target_link_libraries(bench_host PRIVATE ${TACTUS_ALLOCATOR})
