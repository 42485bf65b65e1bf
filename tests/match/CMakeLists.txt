tactus_test(match_tests
    SOURCES delivery_test.cpp governor_test.cpp hostile_test.cpp interest_test.cpp move_test.cpp
            rewind_test.cpp spectator_test.cpp sync_test.cpp
    LIBRARIES tactus_simulator)
tactus_test(link_tests
    SOURCES batch_test.cpp late_input_test.cpp lean_input_test.cpp link_test.cpp stream_flow_test.cpp
    LIBRARIES tactus_simulator)
tactus_test(journeys_tests SOURCES journeys_test.cpp large_entity_test.cpp rules_calls_test.cpp
    LIBRARIES tactus_simulator)
tactus_test(overload_tests SOURCES overload_test.cpp LIBRARIES tactus_shard)
tactus_test(long_run_tests LONG SOURCES long_run_test.cpp LIBRARIES tactus_simulator)
tactus_test(patch_tests SOURCES patch_test.cpp LIBRARIES tactus_match)
