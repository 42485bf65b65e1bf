# What needs no installed SDK. tests/sdk/check runs the rest of these fixtures.
tactus_test(compatibility_tests SOURCES stored_test.cpp wire_test.cpp
    LIBRARIES tactus_app tactus_test_postgres PkgConfig::sodium)
target_compile_definitions(compatibility_tests PRIVATE TACTUS_POSTGRES_BIN="${postgres_bin}")
