# Not THREADED: ThreadSanitizer cannot see how DPDK's own libraries synchronise.
tactus_test(dpdk_tests
    SOURCES host_test.cpp memif_test.cpp veth_test.cpp
            ../../../cli/child.cpp ../../../shard/allocation_counter.cpp
    LIBRARIES tactus_client tactus_host tactus_games nlohmann_json::nlohmann_json)
target_compile_definitions(dpdk_tests PRIVATE
    TACTUS_PROGRAM="$<TARGET_FILE:tactus>" TACTUS_DPDK_MODULE="$<TARGET_FILE:tactus_dpdk>")
if(TACTUS_SANITIZE)
    target_compile_definitions(dpdk_tests PRIVATE TACTUS_SANITIZED)
endif()
add_dependencies(dpdk_tests tactus)

# The module's own code, with stand-ins for the calls in which real cards differ.
tactus_test(driver_tests OWN_FLAGS
    SOURCES port_test.cpp steering_test.cpp $<TARGET_OBJECTS:tactus_dpdk>
    LIBRARIES tactus_core PkgConfig::dpdk)
target_link_options(driver_tests BEFORE PRIVATE LINKER:--as-needed)
foreach(call allmulticast_enable dev_configure dev_info_get dev_set_mc_addr_list dev_start
             link_get_nowait stats_get)
    target_link_options(driver_tests PRIVATE LINKER:--wrap=rte_eth_${call})
endforeach()
set_target_properties(driver_tests PROPERTIES CXX_EXTENSIONS ON)
