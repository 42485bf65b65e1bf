tactus_test(game_tests
    SOURCES arena_test.cpp backend_test.cpp duel_test.cpp fog_test.cpp outpost_test.cpp realm_test.cpp
            trial_test.cpp
    LIBRARIES tactus_app tactus_games)
tactus_test(own_hits_tests SOURCES own_hits_test.cpp LIBRARIES tactus_simulator)
add_test(NAME Scenario.scrum COMMAND tactus simulate ${CMAKE_CURRENT_SOURCE_DIR}/scrum/scenario.toml
                                     --maps ${CMAKE_CURRENT_SOURCE_DIR}/scrum/maps)
