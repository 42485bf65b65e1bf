# The only target that sees DPDK, whose flags name a CPU and force a header on every file. It links
# nothing of ours, and `tactus` loads it when asked to.
add_library(tactus_dpdk MODULE
    device.cpp eal.cpp monitor.cpp offload.cpp pool.cpp port.cpp queue.cpp steering.cpp)
target_include_directories(tactus_dpdk PRIVATE ${TACTUS_INCLUDE_DIR})
target_link_libraries(tactus_dpdk PRIVATE PkgConfig::dpdk)
target_link_options(tactus_dpdk BEFORE PRIVATE LINKER:--as-needed)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(tactus_dpdk PRIVATE -mprfchw)  # A CPU without it does nothing.
endif()
set_target_properties(tactus_dpdk PROPERTIES
    OUTPUT_NAME tactus-dpdk
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    CXX_EXTENSIONS ON
    CXX_VISIBILITY_PRESET hidden)

# Any target that can load the module depends on it, so that both are built.
add_dependencies(tactus_io tactus_dpdk)
