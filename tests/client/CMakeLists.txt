tactus_test(client_tests SOURCES joining_test.cpp presentation_test.cpp LIBRARIES tactus_app)
