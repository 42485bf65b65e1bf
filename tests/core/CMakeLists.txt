tactus_test(core_tests
    SOURCES bits_test.cpp bounded_test.cpp bytes_test.cpp fixed_test.cpp plain_lanes_test.cpp
            rotation_test.cpp spill_buffer_test.cpp time_test.cpp
    LIBRARIES tactus_core)
