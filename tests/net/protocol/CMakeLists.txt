tactus_test(protocol_tests
    SOURCES connection_test.cpp frames_test.cpp handshake_test.cpp noise_test.cpp stream_test.cpp
            ticket_test.cpp transfer_test.cpp
    LIBRARIES tactus_protocol nlohmann_json::nlohmann_json rapidcheck
              $<TARGET_NAME_IF_EXISTS:Tactus::private_fast_aes>)
