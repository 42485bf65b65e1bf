tactus_test(game_tests
    SOURCES arena_test.cpp backend_test.cpp duel_test.cpp fog_test.cpp realm_test.cpp
            trial_test.cpp 
    LIBRARIES tactus_app tactus_games)
