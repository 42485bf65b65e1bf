tactus_test(io_tests
    SOURCES simulated_network_test.cpp socket_test.cpp transport_test.cpp
    LIBRARIES tactus_io)

tactus_test(ethernet_tests THREADED
    SOURCES ethernet/link_control_test.cpp ethernet/shared_card_test.cpp ethernet/udp_test.cpp
    LIBRARIES tactus_io)

if(TARGET tactus_dpdk)
    add_subdirectory(dpdk)
else()
    add_test(NAME Dpdk.Skipped COMMAND sh -c "echo 'DPDK is not installed'; exit 77")
    set_tests_properties(Dpdk.Skipped PROPERTIES SKIP_RETURN_CODE 77)
endif()
