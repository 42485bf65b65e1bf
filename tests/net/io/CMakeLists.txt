tactus_test(io_tests
    SOURCES simulated_network_test.cpp socket_test.cpp transport_test.cpp
    LIBRARIES tactus_io)
