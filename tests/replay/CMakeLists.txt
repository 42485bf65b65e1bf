tactus_test(replay_tests SOURCES file_test.cpp replay_test.cpp shot_test.cpp
    LIBRARIES tactus_app tactus_games pugixml::pugixml)
